"""Playing deals between two policies with no search, quickly enough to follow a training's progress."""

from libc.stdint cimport uint64_t

from cardtable.ai.nn.inputs cimport FeatureBatch
from cardtable.ai.nn.model cimport Model
from cardtable.ai.search.policy cimport Policy
from cardtable.ai.search.sampling cimport sample_softmax
from cardtable.ai.search.simulator cimport Simulator
from cardtable.engine.core cimport MAX_MOVES, NOBODY, Move, Moves, State, require_game
from cardtable.engine.rng cimport Rng


cdef class LearnedPolicy(Policy):
    """The move that a model's policy likes best."""

    cdef Simulator simulator
    cdef Model model
    cdef FeatureBatch batch

    def __cinit__(self, Simulator simulator not None, Model model not None):
        self.simulator, self.model, self.state_type = simulator, model, model.features.state_type

    cdef Move choose(self, State state, Rng* rng) noexcept nogil:
        cdef Moves moves
        cdef float advantages[MAX_MOVES]
        self.simulator.list_distinct_moves(state.standing, False, &moves)
        self.model.score_moves(state.standing, &moves, &self.batch, advantages, NULL)
        return moves.items[sample_softmax(advantages, moves.count, 0, rng)]


def play_deal(
    State state not None, Simulator simulator not None, Policy even not None, Policy odd not None, uint64_t seed
):
    """The policies take alternate seats."""
    cdef Rng rng = Rng(seed)
    require_game(state, simulator.state_type, simulator)
    require_game(state, even.state_type, even)
    require_game(state, odd.state_type, odd)
    while state.standing.to_move != NOBODY:
        simulator.advance(state, (odd if state.standing.to_move & 1 else even).choose(state, &rng))
