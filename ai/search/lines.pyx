"""How a deal is likely to go on after a move, by the belief and the policy that a search's playouts use."""

from cardtable.ai.nn.features cimport History
from cardtable.ai.nn.inputs cimport FeatureBatch
from cardtable.ai.nn.model cimport Model
from cardtable.ai.search.constants cimport LINES_FORESEEN, SETTLING_DEALS
from cardtable.ai.search.dealer cimport Dealer
from cardtable.ai.search.sampling cimport sample_softmax
from cardtable.ai.search.simulator cimport Simulator, read_history
from cardtable.engine.core cimport MAX_MOVES, NOBODY, InfoSet, Move, Moves, Standing, require_game
from cardtable.engine.rng cimport Rng


def lines_after(
    InfoSet info_set not None, Simulator simulator not None, Model model not None, history, Move move, int turns
):
    """For each of some deals, the seats and packed moves that follow a legal one, up to the seat's next `turns`.

    The deals are always the same, so that what is said of a move does not change with a search's seed.
    """
    cdef Standing* deal = info_set.state.standing
    cdef Rng rng = Rng(0)
    cdef History seen
    cdef FeatureBatch batch
    cdef Moves moves
    cdef float advantages[MAX_MOVES]
    cdef Move reply
    cdef int seat, left
    require_game(info_set.state, simulator.state_type, simulator)
    require_game(info_set.state, model.features.state_type, model.features)
    read_history(history, &seen)
    simulator.read_clues(info_set.common, &seen)
    info_set.determinize(&rng)
    if not info_set.state.allows(move):
        raise ValueError("the move is not legal")
    model.infer(deal, &seen, &batch, &info_set.belief)
    for _ in range(SETTLING_DEALS):
        info_set.determinize(&rng)
    cdef Dealer dealer = Dealer(info_set)
    lines = []
    for _ in range(LINES_FORESEEN):
        dealer.deal(&rng)
        seat, left, line = deal.to_move, turns, []
        simulator.advance(info_set.state, move)
        while deal.to_move != NOBODY and left:
            simulator.list_distinct_moves(info_set.state, False, &moves)
            advantages[0] = 0
            if moves.count > 1:
                model.score_moves(deal, &moves, &batch, advantages)
            reply = moves.items[sample_softmax(advantages, moves.count, 0, &rng)]
            line.append((deal.to_move, reply))
            left -= deal.to_move == seat
            simulator.advance(info_set.state, reply)
        lines.append(line)
    return lines
