"""The blunders of Binoklis, and a beginner's way of playing it."""

from libc.stdint cimport uint32_t

from cardtable.ai.binoklis.prospects cimport Prospects, find_prospects, stock_cards
from cardtable.ai.binoklis.summaries cimport draws_left
from cardtable.ai.search.sense cimport SOUND, CardSense
from cardtable.engine.binoklis.cards cimport (
    ACE,
    NINE,
    TEN,
    Cards,
    Faces,
    doubled,
    minus,
    once,
    plus,
    points,
    rank_of,
    suit_of,
    whole_rank,
    whole_suit,
    without,
)
from cardtable.engine.binoklis.deal cimport CLAIM, DECLARE, DRAW, beating, playable
from cardtable.engine.binoklis.layout cimport Deal
from cardtable.engine.binoklis.melds cimport TRUE_MELDS, TRUMP_NINE, best_meld, declare, legal_melds, meld_points
from cardtable.engine.binoklis.state cimport BinoklisState
from cardtable.engine.bits cimport bit, lowest, size
from cardtable.engine.core cimport Move, Moves, Standing, behind_by, is_out, side_of
from cardtable.engine.rng cimport Rng, below, fraction, pick

# Faults add up, and each is worse than all those before it together.
cdef enum:
    NOT_THE_LOWEST = 1  # to a lost trick, with a lower card of the suit that is good for nothing else
    WASTES_A_CARD = 2  # an ace, a ten or a trump to a lost trick, or a card of a meld that is ready
    WRONG_MELD = 4
    PASSES_A_MELD = 8
    GIVES_THE_MATCH = 16

cdef enum:
    MELD_WORTH_KEEPING = 40
    DRAWS_FOR_A_SECOND_MELD = 3  # with fewer, or with a rival this near the target, the biggest meld cannot wait
    NEAR_THE_TARGET = 100
    MUCH_BIGGER = 60  # nor can one that is worth this much more, unless it would spoil the smaller


cdef bint is_lost_to_a_rival(const Deal* deal) noexcept nogil:
    """Whether the trick is a rival's for certain, unless the seat to move beats it."""
    cdef const Standing* standing = &deal.standing
    if not deal.trick_size or side_of(standing, deal.winner) == side_of(standing, standing.to_move):
        return False
    cdef bint partner_to_play = standing.sides < standing.players and deal.trick_size == 1
    return not partner_to_play or deal.winning_face == 8 * deal.trump + ACE


cdef Faces cards_of_ready_melds(const Deal* deal) noexcept nogil:
    cdef Prospects melds
    cdef Faces needed = 0
    find_prospects(deal, deal.standing.to_move, 0, 0, &melds)
    while melds.ready:
        if meld_points(deal, lowest(melds.ready)) >= MELD_WORTH_KEEPING:
            needed |= melds.vital[lowest(melds.ready)]
        melds.ready &= melds.ready - 1
    return needed


cdef int fault_of_play(const Deal* deal, int face, Faces needed) noexcept nogil:
    if deal.trick_size and (beating(deal, deal.winning_face) >> face) & 1:
        return SOUND
    cdef int fault = WASTES_A_CARD * ((needed >> face) & 1)
    if not is_lost_to_a_rival(deal):
        return fault
    cdef int rival = side_of(&deal.standing, deal.winner)
    cdef Faces lower = playable(deal) & whole_suit(suit_of(face)) & (<Faces>bit(face) - 1)
    if lower & whole_rank(NINE) or (lower and not deal.stock_size):
        fault |= NOT_THE_LOWEST
    if rank_of(face) >= TEN or suit_of(face) == deal.trump:
        fault |= WASTES_A_CARD
    if deal.standing.totals[rival] + deal.trick_points + points(face) >= deal.standing.target:
        fault |= 0 if is_out(&deal.standing, rival) else GIVES_THE_MATCH
    return fault


cdef bint is_needless_high_trump(const Deal* deal, int face, Faces needed) noexcept nogil:
    """Strong play sometimes banks one so, but it looks like a slip."""
    if suit_of(face) != deal.trump or rank_of(face) < TEN or deal.trick_size + 1 < deal.standing.players:
        return False
    cdef Faces lower = playable(deal) & whole_suit(deal.trump) & (<Faces>bit(face) - 1) & ~needed
    return lower & beating(deal, deal.winning_face) != 0


cdef uint32_t melds_left_after(const Deal* deal, int meld) noexcept nogil:
    cdef Deal after = deal[0]
    declare(&after, meld)
    return legal_melds(&after, deal.standing.to_move, TRUE_MELDS)


cdef bint is_wrong_meld(const Deal* deal, int meld, uint32_t melds) noexcept nogil:
    """`melds` are all the true melds that could be declared."""
    cdef const Standing* standing = &deal.standing
    cdef int side = side_of(standing, standing.to_move), best = meld_points(deal, best_meld(deal, melds))
    cdef int need = standing.target - standing.totals[side]
    cdef bint last_chance = draws_left(deal) < DRAWS_FOR_A_SECOND_MELD and not deal.opening_melds
    if need <= best or last_chance or (need - behind_by(standing, side) <= NEAR_THE_TARGET and not deal.opening_melds):
        return meld_points(deal, meld) < best
    if meld_points(deal, meld) + MUCH_BIGGER <= best and not deal.opening_melds:
        return (melds_left_after(deal, best_meld(deal, melds)) >> meld) & 1
    # Where any number may be declared, one that the other would spoil comes first.
    cdef uint32_t spoilt = melds & ~melds_left_after(deal, meld) & ~bit(meld) if deal.opening_melds else 0
    while spoilt:
        if (melds_left_after(deal, lowest(spoilt)) >> meld) & 1:
            return True
        spoilt &= spoilt - 1
    return False


cdef class BinoklisSense(CardSense):
    def __cinit__(self):
        self.state_type = BinoklisState

    cdef void find_faults(self, const Standing* head, const Moves* moves, bint for_points, int* faults) noexcept nogil:
        cdef const Deal* deal = <const Deal*>head
        cdef uint32_t melds = legal_melds(deal, head.to_move, deal.declarable)
        cdef Faces needed = cards_of_ready_melds(deal) if draws_left(deal) > 1 else 0
        cdef int i, move
        for i in range(moves.count):
            move = moves.items[i]
            if move == CLAIM or move == DECLARE + TRUMP_NINE:
                faults[i] = SOUND
            elif DECLARE <= move < CLAIM:
                faults[i] = WRONG_MELD * is_wrong_meld(deal, move - DECLARE, melds & TRUE_MELDS)
            elif melds:
                faults[i] = PASSES_A_MELD
            elif move == DRAW:
                faults[i] = SOUND
            else:
                faults[i] = fault_of_play(deal, move, needed)
                if for_points and is_needless_high_trump(deal, move, needed):
                    faults[i] |= NOT_THE_LOWEST

    cdef int appeal(self, const Standing* head, Move move) noexcept nogil:
        """It cashes its aces and then leads court cards, wins every trick that it can, and saves nothing for later."""
        cdef const Deal* deal = <const Deal*>head
        if move >= DECLARE:
            return meld_points(deal, move - DECLARE) if move < CLAIM else 0
        cdef int cost = points(move) + 12 * (suit_of(move) == deal.trump)
        if not deal.trick_size:
            return (-1 if rank_of(move) == TEN else points(move)) - 13 * (suit_of(move) == deal.trump)
        if side_of(head, deal.winner) == side_of(head, head.to_move):
            return -cost
        return 100 * ((beating(deal, deal.winning_face) >> move) & 1) - cost

    cdef void forget(self, Standing* head, float share, Rng* rng) noexcept nogil:
        """A forgotten card takes the place of a hidden one. What play has given away is forgotten likewise."""
        cdef Deal* deal = <Deal*>head
        cdef Cards gone = minus(doubled(0x3F3F3F3F), stock_cards(deal)), hidden
        cdef int seat, i
        for i in range(head.players):
            gone = minus(gone, deal.hands[i])
        for i in range(deal.trick_size):
            gone = without(gone, deal.trick[i])
        for _ in range(size(gone)):
            seat = (head.to_move + 1 + below(rng, head.players - 1)) % head.players
            hidden = minus(deal.hands[seat], deal.face_up[seat])
            if hidden and fraction(rng) < share:
                i = pick(rng, once(gone))
                gone = without(gone, i)
                deal.hands[seat] = plus(without(deal.hands[seat], pick(rng, once(hidden))), bit(i))
        for seat in range(head.players):
            if fraction(rng) < share:
                deal.clues[seat].void_suits = deal.clues[seat].passed_at = 0
