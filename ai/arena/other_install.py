"""`hard` as another install of cardtable has it, such as an earlier release.

Enter `cardtable.ai.arena.other_install:choose`, with that install's Python in CARDTABLE_OTHER_PYTHON. It thinks in
a process of its own, so the arena does not see its CPU time.
"""

import os
import pickle
import subprocess
from functools import cache

from cardtable.engine import Position

_PROGRAM = """
import itertools, pickle, sys
from cardtable.ai import choose_move
for seed in itertools.takewhile(lambda _: sys.stdin.buffer.peek(), itertools.count()):
    print(choose_move(pickle.load(sys.stdin.buffer), "hard", seed=seed), flush=True)
"""


@cache
def _process() -> subprocess.Popen[bytes]:
    command = [os.environ["CARDTABLE_OTHER_PYTHON"], "-I", "-c", _PROGRAM]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)


def choose(position: Position) -> str:
    process = _process()
    assert process.stdin
    assert process.stdout
    pickle.dump(position, process.stdin)
    process.stdin.flush()
    return process.stdout.readline().decode().strip()
