"""The blunders of the auction games, and a beginner's way of playing them."""

from libc.stdint cimport uint64_t

from cardtable.ai.auction.counting cimport Count, bidding_limit, count_hand, losers, masters, per_point
from cardtable.ai.auction.greedy cimport greedy_move
from cardtable.ai.search.sense cimport SOUND, CardSense
from cardtable.engine.auction.clues cimport live_cards
from cardtable.engine.auction.deal cimport partner_of
from cardtable.engine.auction.layout cimport BETTEL, BID, BURY, GIVE, GIVING, POINTS, TRICKS, TRUMP, Deal
from cardtable.engine.auction.melds cimport DIX, PINOCHLE, gain_as_trump, meld_points, tally_of
from cardtable.engine.auction.scoring cimport bidding_side
from cardtable.engine.auction.state cimport AuctionState
from cardtable.engine.bits cimport lowest
from cardtable.engine.core cimport NOBODY, Move, Moves, Standing, side_of
from cardtable.engine.rng cimport Rng, fraction, scramble
from cardtable.engine.tricks.cards cimport (
    ACE,
    DIAMONDS,
    FACES,
    SPADES,
    TEN,
    Cards,
    Faces,
    above,
    count_in,
    faces_of,
    no_cards,
    only,
    rank_of,
    remove,
    suit_of,
    whole_rank,
    whole_suit,
    without,
)
from cardtable.engine.tricks.play cimport Tricks, beating, playable, points_of, side_is_winning

cdef enum:
    SLIP = 1
    BLUNDER = 2

# In the points of `per_point`.
cdef enum:
    TRUMP_WORTH_NAMING = 100  # what naming its own suit must add to a meld, to take the bid from a partner
    CLEAR_MARGIN = 20  # of its count over the price, to do so while a rival is still bidding
    MELD_WORTH_KEEPING = 60  # rather than pass the bidder one of its cards
    WILDEST_OVERBID = 80  # of the price over its count
    BEARABLE_OVERBID = 30  # with a partner. More can pay, but a person could not bear it.
    WORST_MISCOUNT = 90


cdef bint has_an_excuse(const Deal* deal) noexcept nogil:
    """The hand is nearly a Durch, or a rival would win the match with the bid."""
    cdef int seat = deal.standing.to_move
    if deal.options.durch and losers(deal.tricks.hands[seat], live_cards(deal, seat), True) <= deal.options.kitty_size:
        return True
    if deal.bidder == NOBODY or bidding_side(deal) == side_of(&deal.standing, seat):
        return False
    return deal.standing.deals_left == 1 or deal.standing.scores[bidding_side(deal)] + deal.bid >= deal.standing.target


cdef int fault_of_bid(const Deal* deal, int price) noexcept nogil:
    cdef int seat = deal.standing.to_move
    cdef Cards hand = deal.tricks.hands[seat]
    cdef Count count = count_hand(deal, hand)
    cdef float scale = per_point(&deal.options)
    cdef int overbid = BEARABLE_OVERBID if deal.standing.side_mask == 1 else WILDEST_OVERBID
    if count.trump == NOBODY:
        return BLUNDER
    if scale * (price - bidding_limit(deal, count)) > overbid and not has_an_excuse(deal):
        return SLIP
    if deal.standing.side_mask != 1 or deal.bidder != partner_of(seat):
        return SOUND
    if scale * gain_as_trump(&deal.options.melds, hand, tally_of(hand), count.trump) >= TRUMP_WORTH_NAMING:
        return SOUND
    if deal.seats[seat ^ 1].passed_at and deal.seats[seat ^ 3].passed_at:
        return BLUNDER
    return SOUND if scale * (bidding_limit(deal, count) - price) >= CLEAR_MARGIN else BLUNDER


cdef inline float meld_lost(const Deal* deal, int face) noexcept nogil:
    cdef Cards hand = deal.tricks.hands[deal.standing.to_move]
    cdef int left = meld_points(&deal.options.melds, without(hand, face), deal.trump)
    return per_point(&deal.options) * (meld_points(&deal.options.melds, hand, deal.trump) - left)


cdef int fault_of_giving(const Deal* deal, int face) noexcept nogil:
    """To the bidder, who wants trump and aces, and a pinochle's cards if trump is one of their suits."""
    cdef Faces wanted = deal.tricks.trumps & ~(DIX * whole_rank(0)) | whole_rank(ACE)
    cdef Faces welcome = wanted | deal.tricks.trumps | (<Faces>PINOCHLE if deal.trump in (DIAMONDS, SPADES) else 0)
    cdef Faces held = faces_of(deal.tricks.hands[deal.standing.to_move]) & wanted
    while held and not (welcome >> face) & 1:
        if meld_lost(deal, lowest(held)) < MELD_WORTH_KEEPING:
            return BLUNDER
        held &= held - 1
    return SOUND


cdef int fault_of_shedding(const Deal* deal, int face) noexcept nogil:
    """A partner can meld the dix just as well."""
    if deal.phase == GIVING and suit_of(face) == deal.trump and (DIX >> rank_of(face)) & 1:
        return SOUND
    cdef float lost = meld_lost(deal, face)
    cdef bint is_a_trick = suit_of(face) == deal.trump or (
        rank_of(face) == ACE and deal.phase != GIVING and not deal.options.is_binokel
    )
    return SLIP * (lost > 0) + BLUNDER * (lost >= MELD_WORTH_KEEPING) + SLIP * is_a_trick


cdef int fault_of_shedding_for_durch(const Deal* deal, int face) noexcept nogil:
    """The losers go first, and of those the ones that no master protects."""
    cdef Cards hand = deal.tricks.hands[deal.bidder], live = live_cards(deal, deal.bidder)
    if losers(without(hand, face), live, True) >= losers(hand, live, True):
        return BLUNDER
    return SLIP * (faces_of(hand) & masters(live) & whole_suit(suit_of(face)) != 0)


cdef bint is_settled(const Deal* deal, Cards live) noexcept nogil:
    """Whether no seat that is yet to play, after the one to move, can take the trick from the side that is winning."""
    cdef const Tricks* tricks = &deal.tricks
    cdef int steps, seat
    for steps in range(1, tricks.rules.players - tricks.size):
        seat = (tricks.to_move + steps) % tricks.rules.players
        if (seat ^ tricks.winner) & tricks.rules.side_mask:
            if faces_of(live) & beating(tricks, tricks.winning_face) & ~deal.seats[seat].ruled_out:
                return False
    return True


cdef Faces spare_counters(const Deal* deal, Cards live) noexcept nogil:
    """The legal cards of ten points or more that have no prospect of winning a trick of their own."""
    cdef const Tricks* tricks = &deal.tricks
    cdef Faces rest = playable(tricks) & ~tricks.trumps & ~masters(live), found = 0
    cdef int face
    while rest:
        face = lowest(rest)
        rest &= rest - 1
        if points_of(&tricks.rules, face) >= points_of(&tricks.rules, TEN):
            if count_in(live, above(face)) > count_in(tricks.hands[tricks.to_move], above(face)):
                found |= only(face)
    return found


cdef int fault_of_play(const Deal* deal, int face) noexcept nogil:
    cdef const Tricks* tricks = &deal.tricks
    cdef int points = points_of(&tricks.rules, face)
    if not tricks.size or (beating(tricks, tricks.winning_face) >> face) & 1:
        return SOUND
    cdef Cards live = live_cards(deal, tricks.to_move)
    cdef Faces lower = playable(tricks) & whole_suit(suit_of(face)) & (only(face) - 1)
    if side_is_winning(tricks):
        if points < points_of(&tricks.rules, TEN) and is_settled(deal, live):
            return SLIP * (spare_counters(deal, live) & ~beating(tricks, tricks.winning_face) != 0)
        return SOUND
    if tricks.rules.side_mask != 1 and tricks.to_move != deal.bidder:  # it may help the other defender to set the bid
        if tricks.winner != deal.bidder or tricks.size + 1 < tricks.rules.players:
            return SOUND
    elif tricks.rules.side_mask == 1 and tricks.size == 1 and not is_settled(deal, live):
        return SOUND
    return SLIP * (lower != 0 and points_of(&tricks.rules, lowest(lower)) < points)


cdef class AuctionSense(CardSense):
    def __cinit__(self):
        self.state_type = AuctionState

    cdef void find_faults(self, const Standing* head, const Moves* moves, bint for_points, int* faults) noexcept nogil:
        cdef const Deal* deal = <const Deal*>head
        cdef int i, move
        for i in range(moves.count):
            move = min(moves.items[i], <Move>BID)
            if move == BID:
                faults[i] = fault_of_bid(deal, moves.items[i] - BID)
            elif BURY <= move < TRUMP and deal.contract not in (POINTS, BETTEL):
                faults[i] = fault_of_shedding_for_durch(deal, move - BURY)
            elif move >= TRUMP or deal.contract != POINTS:
                faults[i] = SOUND
            elif move < GIVE:
                faults[i] = fault_of_play(deal, move)
            elif move < BURY and head.to_move != deal.bidder:
                faults[i] = fault_of_giving(deal, move - GIVE)
            else:
                faults[i] = fault_of_shedding(deal, move % FACES)

    cdef int appeal(self, const Standing* head, Move move) noexcept nogil:
        """It miscounts its hand, hoards its aces and trumps, leads court cards, and follows as cheaply as it can."""
        cdef const Deal* deal = <const Deal*>head
        cdef Cards hand = deal.tricks.hands[head.to_move]
        cdef int miscount = scramble(<uint64_t>hand.layers[1] << FACES | hand.layers[0]) % (2 * WORST_MISCOUNT)
        cdef Move usual = greedy_move(deal, <int>((miscount - WORST_MISCOUNT) / per_point(&deal.options)))
        if deal.phase != TRICKS or deal.contract != POINTS or move >= GIVE or usual >= GIVE:
            return 100 * (move == usual) - 100
        if not deal.tricks.size:
            return (0 if rank_of(move) >= TEN else rank_of(move)) - 7 * (suit_of(move) == deal.trump)
        return -rank_of(move)

    cdef void forget(self, Standing* head, float share, Rng* rng) noexcept nogil:
        """It forgets cards that were played, the melds that were shown, and who is out of a suit."""
        cdef Deal* deal = <Deal*>head
        cdef Faces faces
        cdef int seat
        for seat in range(head.players if deal.phase == TRICKS and share > 0 else 0):
            deal.seats[seat].received = no_cards()
            faces = faces_of(deal.seats[seat].played)
            while faces:
                if fraction(rng) < share:
                    remove(&deal.seats[seat].played, lowest(faces))
                faces &= faces - 1
            if fraction(rng) < share:
                deal.seats[seat].ruled_out, deal.seats[seat].known = 0, no_cards()
