"""One turn of a deal, taken an action at a time."""

from libc.stdint cimport uint8_t

from cardtable.ai.description cimport Description, Picks
from cardtable.ai.env.observation cimport counts_deals, observe
from cardtable.engine.core cimport NOBODY, State, require_game

from operator import index

import numpy as np

from cardtable.ai.env.spaces import spaces_of
from cardtable.engine import IllegalMoveError


cdef class Turn:
    """It does not change `state`, and is spent once its move is whole."""

    cdef Description description
    cdef State state
    cdef Picks picks

    def __cinit__(self, Description description not None, State state not None):
        require_game(state, description.state_type, description)
        self.description, self.state = description, state

    def observation(self, int seat):
        cdef int players = self.state.standing.players
        if not 0 <= seat < players:
            raise ValueError(f"there is no seat {seat} among {players} players")
        spaces = spaces_of(self.description, players, counts_deals(self.state.standing))
        observation = np.empty(spaces.size, np.float32)
        cdef float[::1] out = observation
        observe(self.description, self.state.standing, self.picks, seat, &out[0])
        return observation

    def mask(self):
        """Which actions are legal for the seat to move."""
        mask = np.zeros(self.description.action_count, np.uint8)
        cdef uint8_t[::1] out = mask
        if self.state.standing.to_move != NOBODY:
            self.description.mark_actions(self.state, self.picks, &out[0])
        return mask.view(bool)

    def act(self, action):
        """The packed move, if this action completes one, and otherwise None."""
        cdef Picks picks = self.picks
        number, mask = index(action), self.mask()
        if not (0 <= number < len(mask) and mask[number]):
            raise IllegalMoveError(f"action {number} is not legal: the mask allows {mask.nonzero()[0].tolist()}")
        if self.description.pick(self.state.standing, number, &picks):
            return picks.move
        self.picks = Picks(True, picks.move)
        return None
