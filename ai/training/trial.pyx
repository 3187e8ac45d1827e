"""Matches between two policies with no search, quick enough to follow a training's progress."""

from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from cardtable.ai.description cimport DealCopy
from cardtable.ai.nn.inputs cimport FeatureBatch
from cardtable.ai.nn.model cimport Model
from cardtable.ai.search.constants cimport LONGEST_MATCH
from cardtable.ai.search.policy cimport Policy
from cardtable.ai.search.sampling cimport sample_softmax
from cardtable.ai.search.simulator cimport Simulator
from cardtable.engine.core cimport MAX_MOVES, NOBODY, PLAYING, Move, Moves, Standing, State, require_game, side_of
from cardtable.engine.rng cimport Rng, scramble


cdef class LearnedPolicy(Policy):
    """The move that a model's policy likes best. One thread at a time may use it."""

    cdef Simulator simulator
    cdef Model model
    cdef FeatureBatch batch

    def __cinit__(self, Simulator simulator not None, Model model not None):
        self.simulator, self.model, self.state_type = simulator, model, model.features.state_type

    cdef Move choose(self, State state, Rng* rng) noexcept nogil:
        cdef Moves moves
        cdef float advantages[MAX_MOVES]
        self.simulator.list_distinct_moves(state, False, &moves)
        self.model.score_moves(state.standing, &moves, &self.batch, advantages)
        return moves.items[sample_softmax(advantages, moves.count, 0, rng)]


cdef double share_won(const Standing* deal, int parity) noexcept nogil:
    """By the even or the odd seats. A match that nobody wins counts as half."""
    cdef int winners = 0, own = 0, seat
    for seat in range(deal.players):
        if (deal.winners >> side_of(deal, seat)) & 1:
            winners += 1
            own += seat % 2 == parity
    return own / <double>winners if winners else 0.5


def win_rate(
    State state not None, Simulator simulator not None, Policy policy not None, Policy rival not None, int pairs
):
    """Over duplicate matches at the table of a first deal, whose decks are the same every time.

    The policies take alternate seats.
    """
    cdef Standing* deal = state.standing
    cdef DealCopy first
    cdef Rng decks, luck = Rng(0)
    cdef double score = 0
    cdef int match, parity
    cdef Move move
    require_game(state, simulator.state_type, simulator)
    require_game(state, policy.state_type, policy)
    require_game(state, rival.state_type, rival)
    memcpy(&first, deal, simulator.deal_size)
    with nogil:
        for match in range(2 * pairs):
            decks, parity = Rng(scramble(<uint64_t>match // 2)), match % 2
            simulator.description.start_match(deal, &first, &decks)
            for _ in range(LONGEST_MATCH):
                while deal.to_move != NOBODY:
                    move = policy.choose(state, &luck) if deal.to_move % 2 == parity else rival.choose(state, &luck)
                    simulator.advance(state, move)
                if deal.ending != PLAYING:
                    break
                simulator.description.carry_over(deal)
                simulator.description.shuffle_and_deal(deal, &decks)
            score += share_won(deal, parity)
    memcpy(deal, &first, simulator.deal_size)
    return score / (2 * pairs)
