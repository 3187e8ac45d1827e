"""Two ways to play Binoklis without searching."""

from libc.stdint cimport uint8_t, uint32_t

from cardtable.ai.binoklis.two_player_playout cimport Picker, can_play_tricks, play_tricks
from cardtable.ai.search.policy cimport Policy
from cardtable.ai.processor cimport WideVoid, deposit, deposits_quickly
from cardtable.engine.binoklis.cards cimport (
    ACE,
    JACK_OF_DIAMONDS,
    KING,
    KING_OF_SPADES,
    QUEEN,
    QUEEN_OF_SPADES,
    TEN,
    Faces,
    once,
    points,
    rank_of,
    suit_of,
    twice,
    whole_rank,
)
from cardtable.engine.binoklis.deal cimport CLAIM, DECLARE, DRAW, apply, beating, may_claim, play, playable
from cardtable.engine.binoklis.layout cimport Deal
from cardtable.engine.binoklis.melds cimport best_meld, legal_melds, meld_cards, meld_points
from cardtable.engine.binoklis.state cimport BinoklisState
from cardtable.engine.bits cimport bit, lowest, nth, size
from cardtable.engine.core cimport NOBODY, Move, State, side_of
from cardtable.engine.rng cimport Rng, below, random_bits

# For the six ranks of one suit: how many there are, and which comes nth.
cdef uint8_t[64] RANK_COUNT
cdef uint8_t[64][8] NTH_RANK
cdef int ranks, n
for ranks in range(64):
    RANK_COUNT[ranks] = size(ranks)
    for n in range(size(ranks)):
        NTH_RANK[ranks][n] = nth(ranks, n)


cdef inline int pick_face(Rng* rng, Faces faces) noexcept nogil:
    """The same as `pick`, but sooner: each card of a playout waits on this."""
    cdef int clubs = RANK_COUNT[faces & 63]
    cdef int to_diamonds = clubs + RANK_COUNT[(faces >> 8) & 63]
    cdef int to_hearts = to_diamonds + RANK_COUNT[(faces >> 16) & 63]
    cdef int n = below(rng, to_hearts + RANK_COUNT[faces >> 24])
    cdef int base = 8 * ((n >= clubs) + (n >= to_diamonds) + (n >= to_hearts))
    n -= ((clubs << 8 | to_diamonds << 16 | to_hearts << 24) >> base) & 0xFF
    return base + NTH_RANK[(faces >> base) & 63][n]


cdef inline int pick_by_deposit(Rng* rng, Faces faces) noexcept nogil:
    return lowest(deposit(bit(below(rng, size(faces))), faces))


cdef inline Move announcement(const Deal* deal) noexcept nogil:
    """A claim, or else the best meld, or else a draw that is due, or else 0."""
    if may_claim(deal):
        return CLAIM
    if not deal.declarable | deal.must_draw:
        return 0
    cdef uint32_t melds = legal_melds(deal, deal.standing.to_move, deal.declarable)
    return DECLARE + best_meld(deal, melds) if melds else DRAW * deal.must_draw


cdef inline void play_out(Deal* deal, Rng* shared_rng, Picker pick) noexcept nogil:
    cdef Rng rng = shared_rng[0]  # a copy, which can stay in a register
    cdef Move move
    while deal.standing.to_move != NOBODY:
        move = announcement(deal)
        if move:
            apply(deal, move)
        elif can_play_tricks(deal):
            play_tricks(deal, &rng, pick)
        else:
            play(deal, pick(&rng, playable(deal)))
    shared_rng[0] = rng


cdef WideVoid play_out_wide(Deal* deal, Rng* rng) noexcept nogil:
    play_out(deal, rng, pick_by_deposit)


cdef struct Plans:
    # What a hand hopes to meld.
    Faces ready  # cards that a meld in the hand cannot do without
    Faces likely  # cards that have not been melded, and often are
    int reward  # for winning a trick, and so the right to declare


cdef inline Plans plans_of(const Deal* deal, int seat) noexcept nogil:
    cdef Plans plans = Plans(0, 0, 0)
    if not deal.stock_size:
        return plans
    cdef Faces single = ~twice(deal.hands[seat])
    cdef uint32_t melds = legal_melds(deal, seat, deal.options.declarable)
    if melds:
        plans.reward = min(meld_points(deal, best_meld(deal, melds)), 100) // (2 if deal.stock_size <= 8 else 5)
    while melds:
        plans.ready |= once(meld_cards(deal, lowest(melds))) & single | twice(meld_cards(deal, lowest(melds)))
        melds &= melds - 1
    if deal.stock_size > deal.standing.players:
        plans.likely = whole_rank(KING) | whole_rank(QUEEN) | whole_rank(ACE) | bit(JACK_OF_DIAMONDS)
        plans.likely &= single & ~once(deal.face_up[seat])
    return plans


cdef inline int worth_keeping(const Deal* deal, const Plans* plans, int face) noexcept nogil:
    cdef int worth = 8 + 2 * rank_of(face) if suit_of(face) == deal.trump else 0
    if (plans.ready >> face) & 1:
        worth += 60
    if (plans.likely >> face) & 1:
        worth += 16 if face in (QUEEN_OF_SPADES, KING_OF_SPADES, JACK_OF_DIAMONDS) else 6
    # A high card is likely to bring its points home later.
    return worth + (6 if rank_of(face) == ACE else 0)


cdef inline int trick_value(const Deal* deal, const Plans* plans, int face) noexcept nogil:
    """The points that playing `face` is likely to bring in, or if negative to give away."""
    cdef int at_stake = deal.trick_points + points(face)
    cdef int won = at_stake + plans.reward
    cdef bint master = rank_of(face) == ACE
    if not deal.trick_size:
        if suit_of(face) == deal.trump and rank_of(face) >= TEN and (master or deal.stock_size):
            return won // 2 if deal.stock_size else won
        if master:
            return won // 3 if deal.stock_size else won
        return -at_stake
    if side_of(&deal.standing, deal.winner) == side_of(&deal.standing, deal.standing.to_move):
        return at_stake if deal.trick_size == 3 or rank_of(deal.winning_face) == ACE else -at_stake // 2
    if not (beating(deal, deal.winning_face) >> face) & 1:
        return -at_stake
    if master or deal.trick_size + 1 == deal.standing.players or suit_of(face) != suit_of(deal.trick[0]):
        return won
    return 0


cdef inline Move greedy_move(const Deal* deal, Rng* rng) noexcept nogil:
    cdef Move best = announcement(deal)
    if best:
        return best
    cdef Faces faces = playable(deal)
    cdef Plans plans = plans_of(deal, deal.standing.to_move)
    cdef unsigned long long noise = random_bits(rng)
    cdef int face, value, best_value = -100000
    while faces:
        face = lowest(faces)
        faces &= faces - 1
        value = 4 * (trick_value(deal, &plans, face) - worth_keeping(deal, &plans, face)) + ((noise >> 2 * face) & 3)
        if value > best_value:
            best, best_value = face, value
    return best


cdef class Plain(Policy):
    """A claim, the best meld, or a random card. This is part of the fixed baseline: never make it smarter."""

    def __cinit__(self):
        self.state_type = BinoklisState

    cdef Move choose(self, State state, Rng* rng) noexcept nogil:
        cdef Deal* deal = &(<BinoklisState>state).deal
        return announcement(deal) or pick_face(rng, playable(deal))

    cdef void play_out(self, State state, Rng* rng) noexcept nogil:
        if deposits_quickly:
            play_out_wide(&(<BinoklisState>state).deal, rng)
        else:
            play_out(&(<BinoklisState>state).deal, rng, pick_face)


cdef class Greedy(Policy):
    """A claim, the best meld, or the card that gains most while keeping trumps and meld cards."""

    def __cinit__(self):
        self.state_type = BinoklisState

    cdef Move choose(self, State state, Rng* rng) noexcept nogil:
        return greedy_move(&(<BinoklisState>state).deal, rng)

    cdef void play_out(self, State state, Rng* rng) noexcept nogil:
        cdef Deal* deal = &(<BinoklisState>state).deal
        while deal.standing.to_move != NOBODY:
            apply(deal, greedy_move(deal, rng))
