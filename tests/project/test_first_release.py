"""The first release's own client, installed from git, against this server."""

import contextlib
import os
import subprocess
import sys

import pytest

from tests.support.servers import bot
from tests.support.tools import ROOT

PROGRAM = """
import sys
from concurrent.futures import ThreadPoolExecutor

from cardtable.ai import choose_move
from cardtable.service.client import Client

address, match_id, seat, spectator = sys.argv[1:]
with Client(address) as client, ThreadPoolExecutor() as pool:
    watched = pool.submit(list, client.open_match(match_id, spectator).watch(0))
    me = client.open_match(match_id, seat)
    for _ in me.turns():
        me.play(choose_move(me.position(), "easy"))
    versions = {event.version for update in watched.result() for event in update.events}
    assert versions == set(range(1, me.state().version + 1)) and list(me.review(iterations=1))
    print(me.record().result)
"""


@pytest.mark.long
def test_it_plays_and_watches_matches_with_clocks_signals_and_a_fair_shuffle(local_server, tmp_path):
    python = tmp_path / "bin" / "python"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    install = [sys.executable, "-m", "pip", "--python", python, "install", "-q", f"git+file://{ROOT}@3eb2022"]
    subprocess.run(install, check=True, env=os.environ | {"CFLAGS": "-O0"})
    for game in ("tabinet", "binoklis"):
        settings = {"chat": True, "fair_shuffle": True, "cut_timeout": {"seconds": 2}, "bot_delay": {"nanos": 10**7}}
        table = local_server.api.create(game, [{}, bot()], clock={"initial": {"seconds": 600}}, **settings)
        signals = table.WatchMatch(with_signals=True, timeout=120)
        command = [python, "-c", PROGRAM, local_server.address, table.id, table.tokens[0], table.tokens["spectator"]]
        with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as old:
            while old.poll() is None:
                table.SendSignal(0, text="hello")
                with contextlib.suppress(subprocess.TimeoutExpired):
                    old.wait(1)
            assert old.returncode == 0 and "reason" in old.stdout.read()
        assert next(signal for reply in signals for signal in reply.signals if signal.remark.text)
        signals.cancel()
