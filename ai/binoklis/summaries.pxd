# Small summaries of Binoklis cards, which the networks' features share.

from cardtable.engine.binoklis.cards cimport (
    ACE,
    DIAMONDS,
    SPADES,
    TEN,
    Cards,
    Faces,
    copies,
    doubled,
    plus,
    rank_of,
    suit_of,
    whole_rank,
    whole_suit,
)
from cardtable.engine.binoklis.layout cimport Deal
from cardtable.engine.bits cimport size

# How many values each summary has.
cdef enum:
    TOPS = 9
    POWERS = 12
    ROLES = 36
    SUIT_ROLES = 6
    SPLITS = 6
    THREE_WAY_SPLITS = 10


cdef inline int count_in(Cards cards, Faces faces) noexcept nogil:
    return size(cards & doubled(faces))


cdef inline int tops(Cards cards, int suit) noexcept nogil:
    """A suit's aces and tens."""
    return 3 * copies(cards, 8 * suit + ACE) + copies(cards, 8 * suit + TEN)


cdef inline int power(const Deal* deal, int face) noexcept nogil:
    """Its rank and whether it is a trump."""
    return 6 * (suit_of(face) == deal.trump) + rank_of(face)


cdef inline int role(const Deal* deal, int face) noexcept nogil:
    """Its power, and whether it is a diamond or a spade, which matters to melds."""
    return POWERS * ((suit_of(face) == DIAMONDS) + 2 * (suit_of(face) == SPADES)) + power(deal, face)


cdef inline int draws_left(const Deal* deal) noexcept nogil:
    cdef int players = deal.standing.players
    return deal.stock_size >> 1 if players == 2 else deal.stock_size // players


cdef inline Cards other_hands(const Deal* deal, int seat) noexcept nogil:
    cdef Cards cards = 0
    cdef int other
    for other in range(deal.standing.players):
        cards = plus(cards, 0 if other == seat else deal.hands[other])
    return cards


cdef inline Cards other_melds(const Deal* deal, int seat) noexcept nogil:
    cdef Cards cards = 0
    cdef int other
    for other in range(deal.standing.players):
        cards = plus(cards, 0 if other == seat else deal.face_up[other])
    return cards


cdef inline int suit_role(const Deal* deal, int suit) noexcept nogil:
    """Whether it is trump, and whether it is diamonds or spades."""
    return 2 * ((suit == DIAMONDS) + 2 * (suit == SPADES)) + (suit == deal.trump)


cdef inline int low_count(Cards cards, int suit) noexcept nogil:
    """Those below the ten, which guard it."""
    return count_in(cards, whole_suit(suit) & ~(whole_rank(ACE) | whole_rank(TEN)))


cdef inline int split(Cards first, Cards second, int face) noexcept nogil:
    """How the two copies of a card are shared among two places and anywhere else."""
    return min(3 * copies(first, face) + copies(second, face), SPLITS - 1)


cdef inline int three_way_split(Cards first, Cards second, Cards third, int face) noexcept nogil:
    cdef int a = copies(first, face), b = copies(second, face)
    cdef int before_a = 6 * a - 3 * (a == 2), before_b = (3 - a) * b - (b == 2)
    return before_a + before_b + copies(third, face)
