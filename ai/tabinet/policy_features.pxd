# What the policy is told of Tabinet: what the seat to move sees, and what each of its moves would do.
# The comment on a block names its dimensions. The "holder" is the side that would get the leftovers.

from cardtable.ai.nn.inputs cimport (
    FeatureBatch,
    FeatureWriter,
    Row,
    clamp,
    end_option,
    end_shared,
    one_hot,
    put,
    two_hot,
    writer_for,
)
from cardtable.ai.tabinet.distinct_moves cimport KINDS, kind_of, tabla_scores
from cardtable.ai.tabinet.score_features cimport ProgressRows, put_progress
from cardtable.ai.tabinet.summaries cimport (
    FAR,
    ROUNDS,
    SAFE,
    exposure,
    need_of,
    points_left,
    rounds_left,
    same_rank,
    still_out,
)
from cardtable.ai.tabinet.sums cimport Sums, Takers, clearing, points_for, sums_of, takers_of, with_card
from cardtable.engine.bits cimport bit, lowest, size
from cardtable.engine.core cimport Move, Moves, side_of
from cardtable.engine.tabinet.captures cimport sweep
from cardtable.engine.tabinet.cards cimport Cards, played_value, scoring_cards
from cardtable.engine.tabinet.deal cimport (
    HAND_SIZE,
    MOST_CARDS,
    MOST_CARDS_POINTS,
    REFUSALS,
    Deal,
    capture_of,
    card_of,
    leftovers_side,
    points,
    refusal,
)

cdef enum:
    RIVAL_NEEDS = 5  # from 1 to 4, or more
    LARGEST_TABLE_IN_FULL = 12  # a larger one is described only by its sums

cdef struct RefusalRows:
    Row refusals_left[REFUSALS + 1]
    Row table_points
    Row hand_points
    Row best_capture[8]

# The table that a move leaves. A threat is the chance that the next seat holds a card that could take so much.
cdef struct TableLeftRows:
    Row total[21]
    Row points
    Row threat_of_any[RIVAL_NEEDS]
    Row threat_of_one[RIVAL_NEEDS]
    Row threat_of_two[RIVAL_NEEDS]
    Row threat_of_three[RIVAL_NEEDS]
    Row threat_of_just_one[RIVAL_NEEDS]
    Row threat_of_tabla[4]  # points on the table
    Row likely_threats[2][5]  # the next seat has cards; of any, one, two or three points, or a tabla
    Row likely_takers[5][5][2]  # ranks that could take a point, or two; the next seat has cards
    Row kept_clears
    Row kept_best[4][2][2]  # by `points_for`; a likely card could take a point, or two
    Row kept_takers[3][3][3]  # of any group, of a point, of two
    Row kept_wins[5]  # need

cdef struct PlayRows:
    Row decides[2]  # burns, wins
    Row card[KINDS][2][2]  # captures, another of its rank is kept
    Row discard[KINDS][4]  # unseen cards of its rank
    Row gain[7]  # need, in sixes
    Row cards_taken[ROUNDS]
    Row captures[HAND_SIZE + 1][2]  # cards held, the last round
    Row tabla[2]  # cancels
    Row close_need[16][2]  # after the move, captures
    Row need[2][FAR]  # early in the deal, after the move
    Row scoring_cards_kept[8][HAND_SIZE]  # need after the move
    Row nearly_most_cards[8][2]  # need after the move, has them
    Row reaches_most_cards
    Row captures_exposed[ROUNDS][2][SAFE]  # is the holder, exposure
    Row rival_exposure[2][2][SAFE]  # captures, is the holder
    Row gain_exposed[SAFE]
    Row leftovers[2][3]  # its last card; they would leave it short, win or burn it
    Row leftover_points[2]  # its last card
    TableLeftRows table_left

# A play takes away the rows of the cards that it removes, so the network sees the hand and the table as they would be.
cdef struct CardRows:
    Row held[KINDS][4][2]  # unseen cards of its rank, the next seat may well hold one
    Row on_table[KINDS][4][2][2]  # the same, and the next seat has laid it in this round

cdef struct PolicyRows:
    ProgressRows progress
    CardRows cards
    Row unseen_points
    RefusalRows refusal
    PlayRows play

# What is worked out once for all the moves.
cdef struct Turn:
    Cards hand
    Cards unseen
    # Those of them that the next seat has not passed up the use of.
    Cards likely
    Cards possible  # as far as points go
    Cards laid  # by the next seat, in this round
    Sums sums
    float likely_share
    bint rival_has_cards
    float share  # the chance that the next seat holds, or is dealt, any one unseen card
    int side
    int rival  # the next seat's side
    int need
    int rival_need  # as one of RIVAL_NEEDS
    int rounds
    int held
    int pile
    int points_left
    int exposure
    bint holder
    bint tabla_cancels

# What one play does.
cdef struct Outcome:
    Cards capture
    Cards kept
    Cards table
    int card_points
    int gain  # with a tabla
    int need  # after it
    int taken  # cards


cdef inline void read_turn(const Deal* deal, Turn* turn) noexcept nogil:
    cdef int seat = deal.standing.to_move, later = deal.next_seat[seat], side = side_of(&deal.standing, seat)
    turn.hand, turn.unseen, turn.sums = deal.hands[seat], still_out(deal, seat), sums_of(deal, deal.table)
    turn.share = (size(deal.hands[later]) or HAND_SIZE) / <float>max(1, size(turn.unseen))
    turn.rival_has_cards = deal.hands[later] != 0
    turn.likely = turn.possible = turn.unseen
    turn.laid = deal.clues[later].laid if turn.rival_has_cards else 0
    if turn.rival_has_cards and deal.top < deal.end:
        turn.possible &= ~deal.clues[later].passed_up_points
        turn.likely = turn.possible & ~deal.clues[later].passed_up
    turn.likely_share = (size(deal.hands[later]) or HAND_SIZE) / <float>max(2, size(turn.likely) + size(turn.possible))
    turn.side, turn.rival = side, side_of(&deal.standing, later)
    turn.need, turn.rival_need = need_of(deal, side), clamp(need_of(deal, turn.rival) - 1, RIVAL_NEEDS - 1)
    turn.rounds, turn.held, turn.pile = rounds_left(deal), size(turn.hand), size(deal.piles[side])
    turn.points_left = points_left(deal)
    turn.exposure, turn.holder = exposure(deal, side, turn.points_left), leftovers_side(deal) == side
    turn.tabla_cancels = deal.tabla_side != side and deal.tablas[deal.tabla_side] and deal.options.tablas_cancel


cdef inline void put_refusal(FeatureWriter* out, const RefusalRows* rows, const Deal* deal, Cards hand) noexcept nogil:
    cdef Cards capture
    cdef int best = 0, card
    one_hot(out, &rows.refusals_left[deal.refusals_left])
    put(out, &rows.table_points, points(deal, deal.table) / <float>2)
    put(out, &rows.hand_points, points(deal, hand) / <float>3)
    while hand:
        card = lowest(hand)
        hand &= hand - 1
        capture = sweep(deal.table, played_value(card))
        if capture:
            best = max(best, 4 * (points(deal, capture | bit(card)) + (capture == deal.table)) + size(capture))
    two_hot(out, rows.best_capture, best / <float>4)


cdef inline float threat(const Turn* turn, Cards cards) noexcept nogil:
    """About the chance that the next seat has one of `cards`."""
    cdef float expected = size(turn.unseen & cards) * turn.share
    return expected / (<float>0.6 + <float>0.6 * expected)


cdef inline float likely_threat(const Turn* turn, Cards cards) noexcept nogil:
    """As `threat`, by the clues. A card that could have captured, but for no points, counts as half."""
    cdef float expected = (size(turn.likely & cards) + size(turn.possible & cards)) * turn.likely_share
    return 1 - 1 / (1 + expected * (1 + <float>0.7 * expected))


cdef inline int ranks_in(Cards cards) noexcept nogil:
    cards |= cards >> 1
    return size((cards | cards >> 2) & 0x1111111111111ULL)


cdef inline void put_cards(
    FeatureWriter* out, const CardRows* rows, const Deal* deal, const Turn* turn, Cards cards, bint held, int sign
) noexcept nogil:
    cdef int card, kind, unseen, likely
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        kind, unseen = kind_of(deal, card), size(turn.unseen & same_rank(card))
        likely = turn.possible & same_rank(card) != 0
        if held:
            put(out, &rows.held[kind][unseen][likely], sign)
        else:
            put(out, &rows.on_table[kind][unseen][likely][(turn.laid >> card) & 1], sign)


cdef inline void put_table_left(
    FeatureWriter* out, const TableLeftRows* rows, const Deal* deal, const Turn* turn, const Outcome* after, Sums sums
) noexcept nogil:
    cdef Takers takers = takers_of(sums)
    cdef Cards any_ = takers.any, one = takers.one, two = takers.two, three = takers.three
    cdef Cards clears = clearing(after.table, &sums), kept = after.kept
    cdef int rival_need = turn.rival_need, table_points = points(deal, after.table)
    cdef Cards winning = one & ~two if after.need == 1 else two
    one_hot(out, &rows.total[clamp(sums.total, 20)])
    put(out, &rows.points, table_points / <float>3)
    put(out, &rows.threat_of_any[rival_need], threat(turn, any_))
    put(out, &rows.threat_of_one[rival_need], threat(turn, one))
    put(out, &rows.threat_of_two[rival_need], threat(turn, two))
    put(out, &rows.threat_of_three[rival_need], threat(turn, three))
    put(out, &rows.threat_of_just_one[rival_need], threat(turn, one & ~two) if rival_need < RIVAL_NEEDS - 1 else 0)
    put(out, &rows.threat_of_tabla[clamp(table_points, 3)], threat(turn, clears))
    cdef const Row* likely = rows.likely_threats[turn.rival_has_cards]
    put(out, &likely[0], likely_threat(turn, any_))
    put(out, &likely[1], likely_threat(turn, one))
    put(out, &likely[2], likely_threat(turn, two))
    put(out, &likely[3], likely_threat(turn, three))
    put(out, &likely[4], likely_threat(turn, clears))
    cdef int for_one = clamp(ranks_in(turn.possible & one), 4), for_two = clamp(ranks_in(turn.possible & two), 4)
    one_hot(out, &rows.likely_takers[for_one][for_two][turn.rival_has_cards])
    one_hot(out, &rows.kept_best[points_for(&takers, kept)][for_one > 0][for_two > 0])
    put(out, &rows.kept_clears, kept & clears != 0)
    one_hot(out, &rows.kept_takers[clamp(size(kept & any_), 2)][clamp(size(kept & one), 2)][clamp(size(kept & two), 2)])
    put(out, &rows.kept_wins[clamp(after.need, 4)], after.need < 5 and kept & winning != 0)


cdef inline void put_leftovers(
    FeatureWriter* out, const PlayRows* rows, const Deal* deal, const Turn* turn, const Outcome* after
) noexcept nogil:
    cdef bint captures = after.capture != 0, last_card = turn.held == 1
    cdef int rival_exposure = exposure(deal, turn.rival, turn.points_left - after.card_points), gained
    if turn.exposure < SAFE:
        put(out, &rows.captures_exposed[turn.rounds][turn.holder][turn.exposure], captures)
    if rival_exposure < SAFE:
        one_hot(out, &rows.rival_exposure[captures][turn.holder][rival_exposure])
    if turn.exposure < SAFE:
        put(out, &rows.gain_exposed[turn.exposure], after.gain / <float>2)
    if captures and not turn.rounds and turn.held <= 2:
        gained = points(deal, after.table)
        gained += MOST_CARDS_POINTS * (turn.pile + after.taken + size(after.table) >= MOST_CARDS)
        put(out, &rows.leftovers[last_card][(gained >= after.need) + (gained > after.need)], turn.need < FAR)
        put(out, &rows.leftover_points[last_card], points(deal, after.table) / <float>2)


cdef inline void put_play(
    FeatureWriter* out, const PlayRows* rows, const Deal* deal, const Turn* turn, Move move
) noexcept nogil:
    cdef int card = card_of(move), kind = kind_of(deal, card)
    cdef bint captures = capture_of(move) != 0
    cdef Outcome after
    after.capture, after.kept = capture_of(move), turn.hand ^ bit(card)
    after.table = deal.table ^ (after.capture or bit(card))
    after.card_points = points(deal, after.capture | bit(card)) if captures else 0
    after.gain = after.card_points + (not after.table and tabla_scores(deal, turn.side))
    after.need, after.taken = turn.need - after.gain, size(after.capture) + captures
    if turn.need < FAR and after.need <= 0:
        one_hot(out, &rows.decides[after.need == 0])
        return
    cdef int pile = turn.pile + after.taken, close_need = clamp(after.need, 7)
    one_hot(out, &rows.card[kind][captures][after.kept & same_rank(card) != 0])
    put(out, &rows.discard[kind][size(turn.unseen & same_rank(card))], not captures)
    put(out, &rows.gain[clamp(turn.need // 6, 6)], after.gain / <float>2)
    put(out, &rows.cards_taken[turn.rounds], after.taken / <float>4)
    put(out, &rows.captures[turn.held][turn.rounds == 0], captures)
    put(out, &rows.tabla[turn.tabla_cancels], not after.table)
    put(out, &rows.close_need[clamp(after.need, 15)][captures], after.need < 16)
    put(out, &rows.need[turn.rounds > 1][clamp(after.need, FAR - 1)], turn.need < FAR)
    put(out, &rows.scoring_cards_kept[close_need][size(after.kept & scoring_cards())], after.need < 8)
    put(out, &rows.nearly_most_cards[close_need][pile >= MOST_CARDS], after.need < 8 and pile >= 20)
    put(out, &rows.reaches_most_cards, turn.pile < MOST_CARDS <= pile)
    put_leftovers(out, rows, deal, turn, &after)
    cdef Sums sums = sums_of(deal, after.table) if captures else with_card(deal, turn.sums, card)
    put_table_left(out, &rows.table_left, deal, turn, &after, sums)


cdef inline void write_policy_inputs(
    const PolicyRows* rows, const Deal* deal, const Moves* moves, FeatureBatch* batch
) noexcept nogil:
    cdef FeatureWriter out = writer_for(batch, rows)
    cdef Turn turn
    cdef Cards card, capture
    cdef int i
    read_turn(deal, &turn)
    put_progress(&out, &rows.progress, deal)
    put(&out, &rows.unseen_points, points(deal, turn.unseen) / <float>10)
    cdef Cards table = deal.table if size(deal.table) <= LARGEST_TABLE_IN_FULL else 0
    put_cards(&out, &rows.cards, deal, &turn, turn.hand, True, 1)
    put_cards(&out, &rows.cards, deal, &turn, table, False, 1)
    end_shared(batch, &out)
    for i in range(moves.count):
        if moves.items[i] == refusal():
            put_refusal(&out, &rows.refusal, deal, turn.hand)
        else:
            card, capture = bit(card_of(moves.items[i])), capture_of(moves.items[i])
            put_play(&out, &rows.play, deal, &turn, moves.items[i])
            put_cards(&out, &rows.cards, deal, &turn, card, True, -1)
            put_cards(&out, &rows.cards, deal, &turn, capture & table if capture else card, False, -1 if capture else 1)
        end_option(batch, &out)
