# What the value network is told of Tabinet: every hand, but not the order of the stock.
# The comment on a block names its dimensions. A side is "near" when it needs at most 8.

from cardtable.ai.nn.features cimport side_after
from cardtable.ai.nn.inputs cimport FeatureBatch, FeatureWriter, Row, clamp, end_shared, one_hot, put, writer_for
from cardtable.ai.tabinet.distinct_moves cimport KINDS, QUICK_STEPS, kind_of, same_kind, tabla_scores, winning_capture
from cardtable.ai.tabinet.score_features cimport ProgressRows, ScoreRows, put_progress, put_score
from cardtable.ai.tabinet.summaries cimport (
    ROUNDS,
    SAFE,
    cards_lead,
    exposure,
    need_of,
    points_left,
    rounds_left,
    same_rank,
    still_out,
)
from cardtable.ai.tabinet.sums cimport Sums, Takers, clearing, played_for, points_for, sums_of, takers_of, with_card
from cardtable.engine.bits cimport bit, lowest, size
from cardtable.engine.core cimport NOBODY, side_of
from cardtable.engine.tabinet.captures cimport sweep
from cardtable.engine.tabinet.cards cimport Cards, played_value, scoring_cards
from cardtable.engine.tabinet.deal cimport HAND_SIZE, REFUSALS, Deal, leftovers_side, points

cdef enum:
    HANDS_IN_FULL = 3

cdef struct HandRows:
    Row card[2][2][KINDS]  # near, another of its rank is held
    Row card_now[KINDS][4]  # what it could take, by `points_for`
    Row discard[2][4][4]  # it scores; what the next seat could then take, and what this seat could
    Row safest_discard[4][HAND_SIZE + 1]  # what the next seat could then take, cards held
    Row best_capture[8][8][2]  # points, cards, near
    Row second_capture[5]  # points
    Row best_points
    Row can_win
    Row can_clear
    Row takers[HAND_SIZE + 1][HAND_SIZE + 1]  # cards held, those that can capture
    Row exposed[2][3]  # would get the leftovers, cards that can capture
    Row scoring_cards[13][HAND_SIZE + 1]  # need
    Row best_for_need[13][6]  # need, points
    Row cards_for_need[16][ROUNDS][5]  # need, the lead in cards

cdef struct RaceRows:
    Row needs[11][11]  # of the side to move, of the next

cdef struct ValueRows:
    ProgressRows progress
    RaceRows race
    Row table_size[12][2]  # the last round
    Row table_total[31]
    Row table_points[2][10]  # the last round
    Row stock_points[ROUNDS]
    Row stock_that_scores
    Row stock_that_clears
    Row refusals_left[REFUSALS + 1]
    Row ranks[13][3][3][2][3]  # held by the mover, by the next seat, on the table, in the stock
    HandRows hands[HANDS_IN_FULL]  # from the mover on
    Row fourth_hand_points
    ScoreRows between_deals
    RaceRows race_between_deals


cdef inline void put_race(FeatureWriter* out, const RaceRows* rows, int need, int other_need) noexcept nogil:
    put(out, &rows.needs[clamp(need, 10)][clamp(other_need, 10)], min(need, other_need) < 10)


cdef inline void put_hand(
    FeatureWriter* out, const HandRows* rows, const Deal* deal, int seat, const Sums* sums
) noexcept nogil:
    cdef Cards hand = deal.hands[seat], rest = hand, able = hand & played_for(sums.plain), capture
    cdef int side = side_of(&deal.standing, seat), need = need_of(deal, side), takers = size(able), card, gain
    cdef int best = 0, second = 0, rank  # captures are ranked by 8 * points + cards
    cdef int lead_class = clamp((cards_lead(deal, side) + 15) // 6, 4)
    cdef bint wins = False, near = need <= 8, exposed = exposure(deal, side, points_left(deal)) < SAFE
    while rest:
        card = lowest(rest)
        rest &= rest - 1
        one_hot(out, &rows.card[near][hand & same_rank(card) != bit(card)][kind_of(deal, card)])
    while able:
        card = lowest(able)
        able &= ~same_kind(deal, card)
        capture = sweep(deal.table, played_value(card))
        gain = points(deal, capture | bit(card)) + (capture == deal.table and tabla_scores(deal, side))
        wins = wins or gain == need or (gain > need and winning_capture(deal, side, card, QUICK_STEPS))
        rank = 8 * gain + clamp(size(capture), 7)
        best, second = max(best, rank), max(second, min(best, rank))
    rank = clamp(best, 63)
    one_hot(out, &rows.best_capture[rank >> 3][rank & 7][near])
    put(out, &rows.second_capture[clamp(second >> 3, 4)], second > 0)
    put(out, &rows.best_points, (best >> 3) / <float>4)
    put(out, &rows.can_win, wins)
    put(out, &rows.can_clear, hand & clearing(deal.table, sums) != 0)
    one_hot(out, &rows.takers[size(hand)][takers])
    put(out, &rows.exposed[leftovers_side(deal) == side][clamp(takers, 2)], exposed)
    put(out, &rows.scoring_cards[clamp(need, 12)][size(hand & scoring_cards())], need <= 12)
    put(out, &rows.best_for_need[clamp(need, 12)][clamp(best >> 3, 5)], need <= 12)
    put(out, &rows.cards_for_need[clamp(need, 15)][rounds_left(deal)][lead_class], need < 16)


cdef inline void put_tactics(
    FeatureWriter* out, const HandRows* rows, const Deal* deal, int seat, Sums sums
) noexcept nogil:
    cdef Cards hand = deal.hands[seat], rest = hand, theirs = deal.hands[deal.next_seat[seat]]
    cdef Takers now = takers_of(sums), after
    cdef int safest = 3, card, given
    while rest:
        card = lowest(rest)
        rest &= ~same_rank(card)
        after = takers_of(with_card(deal, sums, card))
        given = points_for(&after, theirs)
        safest = min(safest, given)
        put(out, &rows.card_now[kind_of(deal, card)][points_for(&now, bit(card))], now.any & bit(card) != 0)
        one_hot(out, &rows.discard[(scoring_cards() >> card) & 1][given][points_for(&after, hand ^ bit(card))])
    one_hot(out, &rows.safest_discard[safest][size(hand)])


cdef inline void put_ranks(
    FeatureWriter* out, const ValueRows* rows, Cards own, Cards theirs, Cards table, Cards stock
) noexcept nogil:
    """For each rank that is in sight."""
    cdef Cards rest = own | theirs | table, rank
    cdef int card, own_count, their_count, stock_count
    while rest:
        card = lowest(rest)
        rank = same_rank(card)
        rest &= ~rank
        own_count, their_count = clamp(size(own & rank), 2), clamp(size(theirs & rank), 2)
        stock_count = clamp(size(stock & rank), 2)
        one_hot(out, &rows.ranks[card >> 2][own_count][their_count][table & rank != 0][stock_count])


cdef inline void put_deal(FeatureWriter* out, const ValueRows* rows, const Deal* deal) noexcept nogil:
    cdef int seat = deal.standing.to_move, later = deal.next_seat[seat], rounds = rounds_left(deal), i
    cdef int side = side_of(&deal.standing, seat), rival = side_of(&deal.standing, later)
    cdef Cards stock = still_out(deal, seat)
    cdef Sums sums = sums_of(deal, deal.table)
    for i in range(deal.standing.players):
        stock &= ~deal.hands[i]
    put_progress(out, &rows.progress, deal)
    put_race(out, &rows.race, need_of(deal, side), need_of(deal, rival))
    one_hot(out, &rows.table_size[clamp(size(deal.table), 11)][rounds == 0])
    one_hot(out, &rows.table_total[clamp(sums.total, 30)])
    one_hot(out, &rows.table_points[rounds == 0][clamp(points(deal, deal.table), 9)])
    put(out, &rows.stock_points[rounds], points(deal, stock) / <float>8)
    put(out, &rows.stock_that_scores, size(stock & played_for(sums.one)) / <float>max(1, size(stock)))
    put(out, &rows.stock_that_clears, size(stock & clearing(deal.table, &sums)) / <float>max(4, size(stock)) * 4)
    put(out, &rows.refusals_left[deal.refusals_left], deal.refusals_left > 0)
    put_ranks(out, rows, deal.hands[seat], deal.hands[later], deal.table, stock)
    for i in range(min(deal.seats_dealt_in, <int>HANDS_IN_FULL)):
        put_hand(out, &rows.hands[i], deal, seat, &sums)
        put_tactics(out, &rows.hands[i], deal, seat, sums)
        seat = deal.next_seat[seat]
    if deal.seats_dealt_in > HANDS_IN_FULL:
        put(out, &rows.fourth_hand_points, points(deal, deal.hands[seat]) / <float>3)


cdef inline void write_value_inputs(const ValueRows* rows, const Deal* deal, FeatureBatch* batch) noexcept nogil:
    cdef FeatureWriter out = writer_for(batch, rows)
    cdef int first, second
    if deal.standing.to_move == NOBODY:
        first, second = side_after(&deal.standing, 0), side_after(&deal.standing, 1)
        put_score(&out, &rows.between_deals, deal)
        put_race(&out, &rows.race_between_deals, need_of(deal, first), need_of(deal, second))
    else:
        put_deal(&out, rows, deal)
    end_shared(batch, &out)
