"""Two ways to play the auction games without searching."""

from cardtable.ai.auction.greedy cimport gives_up, greedy_move
from cardtable.ai.auction.sensible cimport list_sensible_moves
from cardtable.ai.processor cimport WideVoid, wide
from cardtable.ai.search.policy cimport Policy
from cardtable.engine.auction.deal cimport apply
from cardtable.engine.auction.layout cimport GIVE, POINTS, TRICKS, Deal
from cardtable.engine.auction.scoring cimport end_play
from cardtable.engine.auction.state cimport AuctionState
from cardtable.engine.core cimport NOBODY, Move, Moves, State
from cardtable.engine.rng cimport Rng, pick
from cardtable.engine.tricks.play cimport play_card, playable


cdef inline Move plain_move(const Deal* deal, Rng* rng) noexcept nogil:
    if deal.phase == TRICKS and deal.contract == POINTS and not gives_up(deal):
        return pick(rng, playable(&deal.tricks))
    return greedy_move(deal, 0)


cdef inline void play_out(Deal* deal, Rng* shared_rng) noexcept nogil:
    cdef Rng rng = shared_rng[0]  # a copy, which can stay in a register
    cdef Move move
    while deal.standing.to_move != NOBODY:
        move = plain_move(deal, &rng)
        if deal.phase != TRICKS or deal.contract != POINTS or move >= GIVE:
            apply(deal, move)
            continue
        play_card(&deal.tricks, move)
        while deal.tricks.left:
            play_card(&deal.tricks, pick(&rng, playable(&deal.tricks)))
        end_play(deal)
    shared_rng[0] = rng


cdef WideVoid play_out_wide(Deal* deal, Rng* rng) noexcept nogil:
    play_out(deal, rng)


cdef class Plain(Policy):
    """`greedy` up to the first lead, and then random cards. This is the fixed baseline: never make it smarter."""

    def __cinit__(self):
        self.state_type = AuctionState

    cdef void list_moves(self, State state, Moves* moves) noexcept nogil:
        list_sensible_moves(&(<AuctionState>state).deal, moves)

    cdef Move choose(self, State state, Rng* rng) noexcept nogil:
        return plain_move(&(<AuctionState>state).deal, rng)

    cdef void play_out(self, State state, Rng* rng) noexcept nogil:
        if wide:
            play_out_wide(&(<AuctionState>state).deal, rng)
        else:
            play_out(&(<AuctionState>state).deal, rng)


cdef class Greedy(Policy):
    """See greedy.pxd. It bids `daring` points more than it counts."""

    cdef int daring

    def __cinit__(self, int daring=0):
        self.state_type, self.daring = AuctionState, daring

    cdef Move choose(self, State state, Rng* rng) noexcept nogil:
        return greedy_move(&(<AuctionState>state).deal, self.daring)
