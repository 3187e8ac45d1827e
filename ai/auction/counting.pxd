# How a beginner counts a hand. `greedy` bids by this, and the networks are told of it.

from cardtable.engine.auction.deal cimport namable
from cardtable.engine.auction.layout cimport Deal, Options
from cardtable.engine.auction.melds cimport Tally, gain_as_trump, meld_points, points_without_trump, tally_of
from cardtable.engine.bits cimport highest
from cardtable.engine.core cimport NOBODY
from cardtable.engine.tricks.cards cimport (
    ACE,
    TEN,
    Cards,
    Faces,
    count_in,
    faces_of,
    whole_rank,
    whole_suit,
)

# In the points of `per_point`. Each is where `greedy` does best against itself.
cdef enum:
    PARTNERS_HELP = 60
    KREUZBINOKEL_HELP = 20
    PASSED_CARD = 30
    # For a card of the kitty and a hand of ten. More cards make more melds, and so does Binokel's shorter pack.
    KITTY_CARD = 14
    DABB_CARD = 24

cdef struct Count:
    int trump  # NOBODY if the hand may name none
    int points


cdef inline float per_point(const Options* options) noexcept nogil:
    """The bots measure in points of which a deal's tricks have 250, whatever the rules."""
    return <float>250 / options.trick_points


cdef inline int trick_count(const Options* options, Cards hand, int trump) noexcept nogil:
    """A trick for each ace and for each long trump, and half of one for a ten behind an ace."""
    cdef int long_trumps = max(0, count_in(hand, whole_suit(trump)) - options.hand_size // 6)
    cdef int guarded_tens = count_in(hand, (faces_of(hand) & whole_rank(ACE)) >> (ACE - TEN))
    cdef int halves = 2 * (count_in(hand, whole_rank(ACE)) + long_trumps) + guarded_tens
    return options.trick_points * min(halves, 2 * options.hand_size) // (2 * options.hand_size)


cdef inline int partners_help(const Options* options) noexcept nogil:
    """What a partner's own meld and tricks usually add."""
    if options.tricks.side_mask != 1:
        return 0
    return options.trick_points * (KREUZBINOKEL_HELP if options.is_binokel else PARTNERS_HELP) // 250


cdef inline int hope_of_cards(const Options* options) noexcept nogil:
    """What the kitty or the cards passed usually add."""
    cdef int kitty = (DABB_CARD if options.is_binokel else KITTY_CARD) * options.kitty_size * options.hand_size // 10
    return options.trick_points * (kitty + PASSED_CARD * options.cards_passed) // 250


cdef inline int count_for(const Options* options, Cards hand, int trump) noexcept nogil:
    return meld_points(&options.melds, hand, trump) + trick_count(options, hand, trump)


cdef inline Count count_hand(const Deal* deal, Cards hand) noexcept nogil:
    """Its own meld and likely tricks, with its best suit as trump."""
    cdef Tally tally = tally_of(hand)
    cdef Faces suits = namable(deal, hand)
    cdef Count best = Count(NOBODY, 0)
    cdef int suit, points, plain = points_without_trump(&deal.options.melds, tally), merit, best_merit = -1
    for suit in range(4):
        if (suits >> (8 * suit)) & 1:
            points = plain + gain_as_trump(&deal.options.melds, hand, tally, suit)
            points += trick_count(&deal.options, hand, suit)
            merit = 32 * points + count_in(hand, whole_suit(suit)) + count_in(hand, <Faces>3 << (8 * suit + TEN))
            if merit > best_merit:
                best, best_merit = Count(suit, points), merit
    return best


cdef inline int bidding_limit(const Deal* deal, Count count) noexcept nogil:
    return 0 if count.trump == NOBODY else count.points + partners_help(&deal.options) + hope_of_cards(&deal.options)


cdef inline Faces masters(Cards live) noexcept nogil:
    """The faces that no live card of their suit can beat once they are led."""
    cdef Faces found = 0, rivals
    cdef int suit
    for suit in range(4):
        rivals = faces_of(live) & whole_suit(suit)
        found |= whole_suit(suit) & (~<Faces>0 << highest(rivals) if rivals else ~<Faces>0)
    return found


cdef inline int losers(Cards hand, Cards live, bint with_luck) noexcept nogil:
    """The cards that a Durch could lose. `with_luck`, no rival holds more than two thirds of a suit."""
    cdef Faces sure = masters(live), suit
    cdef int found = 0, i, against
    for i in range(4):
        suit = whole_suit(i)
        against = count_in(live, suit)
        if count_in(hand, sure & suit) < ((2 * against + 2) // 3 if with_luck else against):
            found += count_in(hand, suit & ~sure)
    return found
