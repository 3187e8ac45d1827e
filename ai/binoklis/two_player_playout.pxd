# `plain`'s tricks for two players, with the hands in registers and no branch that depends on a card.
# It makes the same moves from the same random numbers as the general rules in deal.pxd, as a test checks.

from libc.stdint cimport uint32_t

from cardtable.engine.binoklis.cards cimport (
    NINE,
    Cards,
    Faces,
    minus,
    once,
    plus,
    points,
    suit_of,
    whole_suit,
    without,
)
from cardtable.engine.binoklis.deal cimport beating, end_melding, end_trick
from cardtable.engine.binoklis.layout cimport Deal
from cardtable.engine.binoklis.melds cimport (
    BINOKLIS,
    DOUBLE_BINOKLIS,
    EIGHT,
    FOUR,
    GRAND_BINOKLIS,
    RUN,
    TRUMP_NINE,
    meld_cards,
    melds_held,
    suits_with_queen,
)
from cardtable.engine.bits cimport bit
from cardtable.engine.rng cimport Rng

ctypedef int (*Picker)(Rng* rng, Faces faces) noexcept nogil


cdef inline bint can_play_tricks(const Deal* deal) noexcept nogil:
    """Whether `play_tricks` can go on from here, given that the seat to move has nothing to announce."""
    return (
        deal.standing.players == 2 and not deal.trick_size and not deal.opening_melds
        and not deal.options.declare_before_draw
        and deal.standing.totals[1 - deal.standing.to_move] < deal.standing.target
    )


cdef inline uint32_t melds_worth_trying(const Deal* deal, Cards hand, Cards face_up) noexcept nogil:
    """Every legal meld, and a few more: those that are held, and that have a card which may be concealed."""
    cdef Faces hidden = once(minus(hand, face_up))
    cdef uint32_t touched = suits_with_queen(hidden | hidden >> 1)  # or with a king
    touched |= (hidden & meld_cards(deal, RUN) != 0) << RUN
    touched |= (hidden & meld_cards(deal, BINOKLIS) != 0) << BINOKLIS
    touched |= (hidden & meld_cards(deal, GRAND_BINOKLIS) != 0) << GRAND_BINOKLIS
    touched |= 1 << DOUBLE_BINOKLIS | 0xF << EIGHT | 0xF << FOUR
    return melds_held(deal, hand) & touched | ((hidden >> (8 * deal.trump + NINE)) & 1) << TRUMP_NINE


cdef inline Faces either(Faces wanted, Faces otherwise) noexcept nogil:
    return wanted | otherwise & -<Faces>(wanted == 0)


cdef inline void take_up(Deal* deal, int seat, int face) noexcept nogil:
    cdef Cards face_up = deal.face_up[seat]
    deal.face_up[seat] = without(face_up, face) & face_up
    deal.uses[seat][face] >>= 8


cdef inline void play_tricks(Deal* deal, Rng* rng, Picker pick) noexcept nogil:
    """Play at least one trick, and go on until the winner of one may have something to announce."""
    cdef int seat = deal.standing.to_move, stock = deal.stock_size, left = deal.tricks_left, led, answer, lost, gained
    cdef Cards leader = deal.hands[seat], follower = deal.hands[1 - seat], exchanged
    cdef Faces faces, trumps = whole_suit(deal.trump)
    cdef bint melding = stock > 0
    if not melding:
        end_melding(deal)
    while True:
        led = pick(rng, once(leader))
        faces = once(follower)
        if not melding:
            faces = either(faces & whole_suit(suit_of(led)), either(faces & trumps, faces))
            if (deal.options.leads_to_beat >> led) & 1:
                faces = either(faces & beating(deal, led), faces)
        answer = pick(rng, faces)
        leader, follower = without(leader, led), without(follower, answer)
        if melding:
            take_up(deal, seat, led)
            take_up(deal, 1 - seat, answer)
        lost = (beating(deal, led) >> answer) & 1
        exchanged = (leader ^ follower) & -<Cards>lost
        leader, follower, seat = leader ^ exchanged, follower ^ exchanged, seat ^ lost
        gained = points(led) + points(answer)
        if left == 1:
            deal.winner, deal.trick_points = seat, gained
            break
        left -= 1
        deal.taken[seat] += gained
        deal.standing.totals[seat] += gained
        if melding:
            stock -= 2
            leader, follower = plus(leader, bit(deal.stock[stock + 1])), plus(follower, bit(deal.stock[stock]))
            if melds_worth_trying(deal, leader, deal.face_up[seat]) & deal.options.declarable or not stock:
                break
        if deal.standing.totals[seat] >= deal.standing.target:
            break
    deal.hands[seat], deal.hands[1 - seat], deal.standing.to_move = leader, follower, seat
    deal.stock_size, deal.tricks_left, deal.declarable = stock, left, deal.options.declarable if melding else 0
    if not leader:
        end_trick(deal)
