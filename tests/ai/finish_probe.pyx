"""Lets a test call the double-dummy solver."""

from cardtable.ai.search.simulator cimport Simulator
from cardtable.engine.core cimport State


def finish(State state, Simulator simulator, int most_tricks):
    return simulator.finish(state, most_tricks)
