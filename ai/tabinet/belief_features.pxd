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
from cardtable.ai.tabinet.sums cimport played_for, sums_of
from cardtable.engine.bits cimport bit, lowest, size
from cardtable.engine.core cimport Move, side_of
from cardtable.engine.tabinet.captures cimport sweep
from cardtable.engine.tabinet.cards cimport Cards, played_value
from cardtable.engine.tabinet.deal cimport HAND_SIZE, Deal, capture_of, card_of, points, refusal

cdef enum:
    GAINS = 6  # see `gain_class`

cdef struct CardRows:
    Row kind[HAND_SIZE][KINDS]  # cards that the seat has played in this round
    Row rank_unseen[HAND_SIZE][4]  # cards played, others of its rank
    # These two are written for each of those plays.
    Row comparison[2][2][GAINS][GAINS]  # near the target, the same rank was played, this card's gain, that one's
    Row discard[KINDS][KINDS]  # that card, this one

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
            found.count += 1


cdef inline int gain_class(const Deal* deal, Cards table, int card, Cards capture) noexcept nogil:
    """0 for no capture, and otherwise one more than its points."""
    return 1 + clamp(points(deal, capture | bit(card)) + (capture == table), GAINS - 2) if capture else 0


cdef inline void put_plays(
    FeatureWriter* out, const CardRows* rows, const Deal* deal, const SeatHistory* past, bint near, int card
) noexcept nogil:
    cdef int i, played, could, did
    for i in range(past.count):
        played = card_of(past.moves[i])
        could = gain_class(deal, past.tables[i], card, sweep(past.tables[i], played_value(card)))
        did = gain_class(deal, past.tables[i], played, capture_of(past.moves[i]))
        one_hot(out, &rows.comparison[near][same_rank(card) == same_rank(played)][could][did])
        put(out, &rows.discard[kind_of(deal, played)][kind_of(deal, card)], not did)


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
            takers = unseen & played_for(sums_of(deal, past.tables[i]).plain)
            put(&out, &rows.takers_when_it_discarded, size(takers) / <float>max(1, size(unseen)))
    end_shared(batch, &out)
    while rest:
        card, option = lowest(rest), batch.options
        rest &= rest - 1
        hidden.card[option], hidden.copies[option], hidden.held[option] = card, 1, (deal.hands[seat] >> card) & 1
        one_hot(&out, &rows.card.kind[played][kind_of(deal, card)])
        one_hot(&out, &rows.card.rank_unseen[played][size(unseen & same_rank(card)) - 1])
        put_plays(&out, &rows.card, deal, &past, need <= 6, card)
        end_option(batch, &out)
