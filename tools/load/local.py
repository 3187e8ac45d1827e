"""A server in a process of its own, for a run that is given no target."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from cardtable.tools.load.runs import LoadError

SERVE = (sys.executable, "-m", "cardtable.tools.cli", "serve")
_START_SECONDS = 60


class Local(NamedTuple):
    pid: int
    address: str
    url: str


@contextmanager
def signals_as_interrupts() -> Iterator[None]:
    """So that being told to stop, or losing the terminal, clears matches away and ends local servers too."""
    with ExitStack() as stack:
        for number in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:
                stack.callback(signal.signal, number, signal.signal(number, signal.default_int_handler))
        yield


@contextmanager
def local_server(*program: str, env: Mapping[str, str] = {}) -> Iterator[Local]:
    """The program must take `serve`'s flags, and log as it does once it is serving."""
    command = [*program, "--port", "0", "--http-port", "0", "--log-format", "json"]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("CARDTABLE_")}
    env = {**inherited, "CARDTABLE_DAILY_ALLOWANCE": "0", **env}
    with tempfile.TemporaryDirectory() as folder, (log := Path(folder, "log")).open("w") as sink:
        # In a session of its own, so that Ctrl-C leaves it up while the matches are cleared away.
        server = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=sink,
            stderr=sink,
            env={"CARDTABLE_DATA": folder} | env,
            start_new_session=True,
        )
        try:
            give_up_at = time.monotonic() + _START_SECONDS
            while not (lines := [line for line in log.read_text().split("\n")[:-1] if '"message": "serving"' in line]):
                if server.poll() is not None or time.monotonic() > give_up_at:
                    raise LoadError(f"the local server did not start: {log.read_text()[-500:].strip()}")
                time.sleep(0.02)
            said = json.loads(lines[0])
            yield Local(server.pid, said["address"], said.get("web", ""))
        finally:
            server.kill()
            server.wait()
