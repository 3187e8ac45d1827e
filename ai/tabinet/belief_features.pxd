# What the belief is told of Tabinet: for each unseen card, how one seat's play bears on its holding it.
# The comment on a block names its dimensions.

from cardtable.ai.nn.features cimport HiddenCards, History
from cardtable.ai.nn.inputs cimport (
    FeatureBatch,
    FeatureWriter,
    Row,
    clamp,
    end_option,
    end_shared,
    one_hot,
    put,
    writer_for,
)
from cardtable.ai.tabinet.distinct_moves cimport KINDS, kind_of
from cardtable.ai.tabinet.summaries cimport (
    ROUNDS,
    hand_size_dealt,
    need_of,
    rounds_left,
    same_rank,
    seat_before,
    still_out,
)
from cardtable.ai.tabinet.sums cimport Sums, played_for, sums_of, takers_of, with_card
from cardtable.engine.bits cimport bit, lowest, size
from cardtable.engine.core cimport Move, side_of
from cardtable.engine.tabinet.captures cimport sweep
from cardtable.engine.tabinet.cards cimport Cards, played_value, scoring_cards
from cardtable.engine.tabinet.deal cimport HAND_SIZE, Deal, capture_of, card_of, points, refusal

cdef enum:
    GAINS = 6  # see `gain_class`
    RISKS = 6  # see `risk_class`

cdef struct CardRows:
    Row kind[HAND_SIZE][KINDS]  # cards that the seat has played in this round
    Row rank_unseen[HAND_SIZE][4]  # cards played, others of its rank
    # The rest are written for each of those plays.
    Row comparison[2][2][GAINS][GAINS]  # near the target, the same rank was played, this card's gain, that one's
    Row discard[KINDS][KINDS]  # that card, this one
    # The play was a capture; it is the latest; this card's gain before it, and after; that gain takes the card laid.
    Row set_up[2][2][GAINS][GAINS][2]
    Row risk[RISKS][RISKS][2][2]  # of laying that card, and this one; that one scores, this one does
    Row unseen_gain[GAINS][4]  # this card's after the play, others of its rank

cdef struct BeliefRows:
    Row held[ROUNDS][HAND_SIZE + 1]
    Row need[13]
    Row takers_when_it_discarded
    CardRows card

# One seat's plays in this round, the latest first, and the tables that it faced.
cdef struct SeatHistory:
    int count
    Move moves[HAND_SIZE]
    Cards tables[HAND_SIZE]
    Sums sums[HAND_SIZE]


cdef inline void read_history(
    const Deal* deal, const History* history, int seat, int played, SeatHistory* found
) noexcept nogil:
    cdef Cards table = deal.table
    cdef int mover = deal.standing.to_move, i
    cdef Move move
    found.count = 0
    for i in range(history.count - 1, -1, -1):
        move = history.moves[i]
        if move == refusal() or found.count >= played:
            break
        mover = seat_before(deal, mover)
        table ^= capture_of(move) or bit(card_of(move))
        if mover == seat:
            found.tables[found.count], found.moves[found.count] = table, move
            found.sums[found.count] = sums_of(deal, table)
            found.count += 1


cdef inline int gain_class(const Deal* deal, Cards table, int card, Cards capture) noexcept nogil:
    """0 for no capture, and otherwise one more than its points."""
    return 1 + clamp(points(deal, capture | bit(card)) + (capture == table), GAINS - 2) if capture else 0


cdef inline int risk_class(const Deal* deal, Sums table, Cards unseen, int card) noexcept nogil:
    """By how many of the cards that the seat may have feared could score, once it had laid this one."""
    cdef Cards feared = takers_of(with_card(deal, table, card)).one & (unseen | deal.hands[deal.standing.to_move])
    return clamp((size(feared & ~bit(card)) + 1) >> 1, RISKS - 1)


cdef inline void put_plays(
    FeatureWriter* out, const CardRows* rows, const Deal* deal, const SeatHistory* past, Cards unseen, bint near,
    int card,
) noexcept nogil:
    cdef int i, played, could, did, later, run, other
    cdef Cards left, capture
    for i in range(past.count):
        played = card_of(past.moves[i])
        left = past.tables[i] ^ (capture_of(past.moves[i]) or bit(played))
        capture = sweep(left, played_value(card))
        could = gain_class(deal, past.tables[i], card, sweep(past.tables[i], played_value(card)))
        did = gain_class(deal, past.tables[i], played, capture_of(past.moves[i]))
        later = gain_class(deal, left, card, capture)
        one_hot(out, &rows.comparison[near][same_rank(card) == same_rank(played)][could][did])
        one_hot(out, &rows.set_up[did > 0][i == 0][could][later][(capture >> played) & 1])
        if not did:
            one_hot(out, &rows.discard[kind_of(deal, played)][kind_of(deal, card)])
            one_hot(out, &rows.unseen_gain[later][size(unseen & same_rank(card)) - 1])
            run, other = risk_class(deal, past.sums[i], unseen, played), risk_class(deal, past.sums[i], unseen, card)
            one_hot(out, &rows.risk[run][other][(scoring_cards() >> played) & 1][(scoring_cards() >> card) & 1])


cdef inline void write_belief_inputs(
    const BeliefRows* rows, const Deal* deal, const History* history, int seat, FeatureBatch* batch, HiddenCards* hidden
) noexcept nogil:
    cdef FeatureWriter out = writer_for(batch, rows)
    cdef Cards unseen = still_out(deal, deal.standing.to_move), takers
    cdef int held = size(deal.hands[seat]), need = need_of(deal, side_of(&deal.standing, seat)), i, card, option
    cdef int dealt = hand_size_dealt(deal)
    cdef int played = clamp(dealt - held, HAND_SIZE - 1)
    cdef Cards rest = unseen if 0 < held < size(unseen) else 0
    cdef SeatHistory past
    read_history(deal, history, seat, dealt - held, &past)
    hidden.base_odds = held / <float>max(1, size(unseen) - held)
    one_hot(&out, &rows.held[rounds_left(deal)][held])
    one_hot(&out, &rows.need[clamp(need, 12)])
    for i in range(past.count):
        if not capture_of(past.moves[i]):
            takers = unseen & played_for(past.sums[i].plain)
            put(&out, &rows.takers_when_it_discarded, size(takers) / <float>max(1, size(unseen)))
    end_shared(batch, &out)
    while rest:
        card, option = lowest(rest), batch.options
        rest &= rest - 1
        hidden.card[option], hidden.copies[option], hidden.held[option] = card, 1, (deal.hands[seat] >> card) & 1
        one_hot(&out, &rows.card.kind[played][kind_of(deal, card)])
        one_hot(&out, &rows.card.rank_unseen[played][size(unseen & same_rank(card)) - 1])
        put_plays(&out, &rows.card, deal, &past, unseen, need <= 6, card)
        end_option(batch, &out)
