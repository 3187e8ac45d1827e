"""What the cards give each side, as GNU Backgammon measures luck.

At each chance event, a side's luck is its chance of winning after the cards that came, less the mean after those that
might have. The value network judges both, so whatever its errors, luck averages zero. It sees every hand, so this is
for finished deals only.
"""

from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from cardtable.ai.description cimport DealCopy
from cardtable.ai.nn.inputs cimport FeatureBatch
from cardtable.ai.nn.model cimport Evaluation, Model
from cardtable.ai.search.constants cimport SHUFFLES_FOR_LUCK
from cardtable.ai.search.simulator cimport Pile, Simulator
from cardtable.engine.core cimport Move, Standing, State, require_game
from cardtable.engine.rng cimport Rng, shuffle


def chances(State state not None, Model model not None):
    """Each side's, of winning the match."""
    cdef FeatureBatch batch
    cdef Evaluation evaluation
    require_game(state, model.features.state_type, model.features)
    model.evaluate(state.standing, &batch, &evaluation)
    return [evaluation.wins[side] for side in range(state.standing.sides)]


def luck_of_draw(State state not None, Move move, Simulator simulator not None, Model model not None, uint64_t seed):
    """By side, for the cards that a legal move brings from the stock. It spoils `state`."""
    cdef Standing* deal = state.standing
    cdef Rng rng = Rng(seed)
    cdef DealCopy before
    require_game(state, simulator.state_type, simulator)
    if not state.allows(move):
        raise ValueError("the move is not legal")
    cdef Pile stock = simulator.face_down(deal)
    memcpy(&before, deal, simulator.deal_size)
    state.apply(move)
    if simulator.face_down(deal).count == stock.count:
        return [0.] * deal.sides
    luck = chances(state, model)
    for _ in range(SHUFFLES_FOR_LUCK):
        memcpy(deal, &before, simulator.deal_size)
        shuffle(&rng, stock.cards, stock.count)
        state.apply(move)
        for side, chance in enumerate(chances(state, model)):
            luck[side] -= chance / <int>SHUFFLES_FOR_LUCK
    return luck
