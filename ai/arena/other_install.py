"""The bots as another install of cardtable has them, such as an earlier release.

Enter `cardtable.ai.arena.other_install:expert`, or any other bot's name, with that install's Python in
CARDTABLE_OTHER_PYTHON. `choose` is `hard`.
"""

import os
import pickle
import subprocess
from functools import cache
from typing import NamedTuple

from cardtable.ai.advice import BotError
from cardtable.engine import Position

_VARIABLE = "CARDTABLE_OTHER_PYTHON"
_PROGRAM = """
import pickle, sys, time
from cardtable.ai.bots import advise
from cardtable.ai.games import load_models
from cardtable.ai.search.stop import Stop
load_models()
while sys.stdin.buffer.peek():
    position, bot, seed = pickle.load(sys.stdin.buffer)
    began = time.process_time()
    move = advise(position, bot, None, seed, Stop(), stop_early=True, trusted=True).suggestions[0].move
    print(move, time.process_time() - began, flush=True)
"""


class TimedMove(NamedTuple):
    notation: str
    seconds: float
    """Of the other process's CPU."""


@cache
def _process() -> subprocess.Popen[bytes]:
    try:
        command = [os.environ[_VARIABLE], "-I", "-c", _PROGRAM]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
    except (KeyError, OSError):
        raise BotError(f"set {_VARIABLE} to the Python of another install") from None


def move_of(bot: str, position: Position, seed: int) -> TimedMove:
    process = _process()
    assert process.stdin
    assert process.stdout
    pickle.dump((position, bot, seed), process.stdin)
    process.stdin.flush()
    if not (answer := process.stdout.readline().decode().split()):
        raise BotError(f"the install in {_VARIABLE} gave no move")
    return TimedMove(answer[0], float(answer[1]))
