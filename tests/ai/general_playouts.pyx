"""Playouts card by card through `State.apply`, with none of the fast paths."""

from libc.stdint cimport uint64_t

from cardtable.ai.search.policy cimport Policy
from cardtable.ai.search.simulator cimport Simulator
from cardtable.engine.core cimport MAX_SEATS, NOBODY, InfoSet, Move, State
from cardtable.engine.rng cimport Rng, shuffle_set
from cardtable.engine.tabinet.captures cimport sweep
from cardtable.engine.tabinet.cards cimport played_value
from cardtable.engine.tabinet.deal cimport Deal, play_of
from cardtable.engine.tabinet.state cimport TabinetState


cdef void play_hands_shuffled(TabinetState state, Rng* rng):
    """Tabinet's playout draws its random numbers a hand at a time."""
    cdef Deal* deal = &state.deal
    cdef uint64_t orders[MAX_SEATS]
    for seat in range(deal.standing.players):
        orders[seat] = shuffle_set(rng, deal.hands[seat])
    for _ in range(deal.cards_in_hands):
        seat = deal.standing.to_move
        if seat != NOBODY:
            card = orders[seat] >> 56
            orders[seat] <<= 8
            state.apply(play_of(card, sweep(deal.table, played_value(card))))


def play_out(InfoSet info_set, Policy policy, uint64_t seed, bint fast):
    """How the deal ends, and where that leaves the random numbers."""
    cdef Rng rng = Rng(seed)
    cdef State state = info_set.state
    info_set.determinize(&rng)
    if fast:
        policy.play_out(state, &rng)
    while not fast and state.to_move is not None:
        if isinstance(state, TabinetState):
            play_hands_shuffled(state, &rng)
        else:
            state.apply(policy.choose(state, &rng))
    return state.to_move, state.scores, state.totals, state.out, state.result, rng.state


def hidden_after(State state, Move move, Simulator simulator):
    """The hands and the stock after a move: by the rules if `simulator` is None."""
    state = state.copy()
    if simulator is None:
        state.apply(move)
    else:
        simulator.advance(state, move)
    return state.hidden_cards()
