"""A move made without searching: at a glance, or by the learned policy with a faulty memory."""

from libc.stdint cimport uint64_t

from cardtable.ai.nn.features cimport History
from cardtable.ai.nn.inputs cimport FeatureBatch
from cardtable.ai.nn.model cimport Model
from cardtable.ai.search.constants cimport PLAYOUT_TEMPERATURE
from cardtable.ai.search.sampling cimport sample_softmax
from cardtable.ai.search.sense cimport CardSense
from cardtable.ai.search.simulator cimport Simulator, read_history
from cardtable.engine.core cimport MAX_MOVES, InfoSet, Moves, require_game
from cardtable.engine.rng cimport Rng


cdef class Instinct:
    """For one position. It chooses only among the moves with the least fault."""

    cdef InfoSet info_set
    cdef Simulator simulator
    cdef CardSense sense
    cdef Rng rng
    cdef FeatureBatch batch

    def __cinit__(
        self, InfoSet info_set not None, Simulator simulator not None, CardSense sense not None, uint64_t seed
    ):
        require_game(info_set.state, simulator.state_type, simulator)
        require_game(info_set.state, sense.state_type, sense)
        self.info_set, self.simulator, self.sense, self.rng = info_set, simulator, sense, Rng(seed)

    def glance(self):
        """The packed move that looks best to a beginner."""
        cdef Moves moves
        cdef float appeals[MAX_MOVES]
        cdef int i
        self.list_soundest(&moves, False)
        for i in range(moves.count):
            appeals[i] = self.sense.appeal(self.info_set.state.standing, moves.items[i])
        return moves.items[sample_softmax(appeals, moves.count, PLAYOUT_TEMPERATURE, &self.rng)]

    def think(self, Model model not None, history, float memory, bint for_points):
        """The packed move that the policy likes best, if it remembers the share `memory` of the cards that have gone.

        `history` is the packed moves of the deal that it has paid attention to.
        """
        cdef Moves moves
        cdef History seen
        cdef float advantages[MAX_MOVES]
        require_game(self.info_set.state, model.features.state_type, model.features)
        read_history(history, &seen)
        self.simulator.read_clues(self.info_set.common, &seen)
        self.list_soundest(&moves, for_points)
        self.sense.forget(self.info_set.state.standing, 1 - memory, &self.rng)
        model.score_moves(self.info_set.state.standing, &moves, &self.batch, advantages)
        return moves.items[sample_softmax(advantages, moves.count, PLAYOUT_TEMPERATURE, &self.rng)]

    cdef void list_soundest(self, Moves* moves, bint for_points) noexcept:
        cdef int faults[MAX_MOVES]
        cdef int kept = 0, least, i
        self.info_set.determinize(&self.rng)
        self.simulator.list_distinct_moves(self.info_set.state, True, moves)
        self.sense.judge(self.simulator, self.info_set.state, moves, for_points, faults)
        least = faults[0]
        for i in range(moves.count):
            least = min(least, faults[i])
        for i in range(moves.count):
            moves.items[kept] = moves.items[i]
            kept += faults[i] == least
        moves.count = kept
