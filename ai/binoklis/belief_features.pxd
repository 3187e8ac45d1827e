# What the belief is told of Binoklis: for each unseen card, how one seat's play bears on its holding it.
# The comment on a block names its dimensions. A card's "partner" is, for a king or a queen, the rest of its marriage.

from cardtable.ai.binoklis.history cimport SeatHistory, read_seat
from cardtable.ai.binoklis.prospects cimport stock_cards
from cardtable.ai.binoklis.summaries cimport POWERS, ROLES, count_in, other_hands, other_melds, power, role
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
from cardtable.engine.binoklis.cards cimport (
    ACE,
    JACK,
    NINE,
    PACK_SIZE,
    Cards,
    Faces,
    copies,
    minus,
    once,
    plus,
    whole_rank,
    whole_suit,
)
from cardtable.engine.binoklis.layout cimport Deal
from cardtable.engine.binoklis.melds cimport EIGHT, family_of, meld_cards
from cardtable.engine.bits cimport bit, lowest, size

cdef enum:
    AGES = 4  # of two tricks each

cdef struct CardRows:
    Row role[ROLES]
    Row tricks[POWERS][13]  # played so far
    Row copies[POWERS][3][2]  # unseen, the seat shows one
    Row partner[POWERS][2][2]  # is unseen, the seat shows it
    Row played[POWERS][AGES]
    Row partner_played[POWERS][AGES]
    Row spared[POWERS][AGES][3]  # the trick had no points, under ten, more
    Row last_given[POWERS][POWERS]  # that card, this one
    Row completes[8][2]  # the set of families of melds, the seat has lately led without declaring

cdef struct BeliefRows:
    Row tricks[13][2]  # played so far, the stock is gone
    Row passed[7]  # its age, or 6 for never
    Row players[3]
    Row strong_share
    Row weak_share
    CardRows card

cdef inline int age_class(int age) noexcept nogil:
    return clamp(age >> 1, AGES - 1)


cdef inline void put_card(
    FeatureWriter* out, const CardRows* rows, const Deal* deal, const SeatHistory* past, Cards pool, Cards shown,
    int tricks, int face,
) noexcept nogil:
    cdef int kind = power(deal, face), partner = face ^ 1, completes = 0, meld
    cdef int richness = (past.spared_points[face] > 0) + (past.spared_points[face] >= 10)
    for meld in range(EIGHT):
        completes |= (minus(meld_cards(deal, meld), shown) == bit(face)) << family_of(meld)
    one_hot(out, &rows.role[role(deal, face)])
    one_hot(out, &rows.tricks[kind][tricks])
    one_hot(out, &rows.copies[kind][copies(pool, face)][copies(shown, face) > 0])
    one_hot(out, &rows.partner[kind][copies(pool, partner) > 0][copies(shown, partner) > 0])
    put(out, &rows.played[kind][age_class(past.played[face])], past.played[face] >= 0)
    put(out, &rows.partner_played[kind][age_class(past.played[partner])], past.played[partner] >= 0)
    put(out, &rows.spared[kind][age_class(past.spared[face])][richness], past.spared[face] >= 0)
    if past.last_given >= 0:
        one_hot(out, &rows.last_given[power(deal, past.last_given)][kind])
    put(out, &rows.completes[completes][0 <= past.passed <= 2], completes != 0)


cdef inline void write_belief_inputs(
    const BeliefRows* rows, const Deal* deal, const History* history, int seat, FeatureBatch* batch, HiddenCards* hidden
) noexcept nogil:
    cdef FeatureWriter out = writer_for(batch, rows)
    cdef int mover = deal.standing.to_move, face, option
    cdef Cards live = plus(other_hands(deal, mover), stock_cards(deal)), shown = deal.face_up[seat]
    cdef Cards pool = minus(minus(live, other_melds(deal, mover)), bit(deal.stock[0]) if deal.stock_size else 0)
    cdef Cards concealed = minus(deal.hands[seat], shown)
    cdef int gone = PACK_SIZE - size(live) - size(deal.hands[mover]), tricks = clamp(gone // deal.standing.players, 12)
    cdef Faces faces = once(pool) if 0 < size(concealed) < size(pool) else 0
    cdef Faces strong = whole_suit(deal.trump) | whole_rank(ACE)
    cdef Faces weak = (whole_rank(NINE) | whole_rank(JACK)) & ~whole_suit(deal.trump)
    cdef SeatHistory past
    read_seat(deal, history, seat, &past)
    hidden.base_odds = size(concealed) / <float>max(1, size(pool) - size(concealed))
    one_hot(&out, &rows.tricks[tricks][deal.stock_size == 0])
    one_hot(&out, &rows.passed[clamp(past.passed, 5) if past.passed >= 0 else 6])
    one_hot(&out, &rows.players[deal.standing.players - 2])
    put(&out, &rows.strong_share, count_in(pool, strong) / <float>max(1, size(pool)))
    put(&out, &rows.weak_share, count_in(pool, weak) / <float>max(1, size(pool)))
    end_shared(batch, &out)
    while faces:
        face, option = lowest(faces), batch.options
        faces &= faces - 1
        hidden.card[option], hidden.copies[option] = face, copies(pool, face)
        hidden.held[option] = copies(concealed, face)
        put_card(&out, &rows.card, deal, &past, pool, shown, tricks, face)
        end_option(batch, &out)
