import json
import os
import signal
import subprocess

import pytest

from cardtable.engine import TabinetRules
from cardtable.service.stores.memory import MemoryStore
from cardtable.tools.load import runs
from cardtable.tools.load.plan import Plan
from cardtable.tools.load.results import Results
from tests.support.clock import serve_on
from tests.support.processes import eventually, free_port
from tests.support.servers import CARDTABLE

KEY = "s3cr3t-load-0123456789"


@pytest.fixture
def load(tmp_path, stack):
    def start(*arguments, **env):
        command = [
            CARDTABLE,
            "load",
            "--duration",
            "1",
            "--timeout",
            "60",
            "--json",
            tmp_path / "load.json",
            *map(str, arguments),
        ]
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=os.environ | env
        )
        stack.callback(process.kill)

        def finish(status=0):
            out = process.communicate(timeout=90)[0]
            assert process.returncode == status and "Traceback" not in out and KEY not in out, out
            return out, json.loads(path.read_text()) if (path := tmp_path / "load.json").exists() else None

        finish.process = process
        return finish

    return start


def moves_made(server):
    return any(any(match.totals) for match in server.api.ListMatches().matches)


def test_with_no_target_it_gives_a_figure_and_a_report(load, tmp_path):
    out, found = load("--protocol", "stream", "--concurrency", 2, "--html", tmp_path / "r.html")()
    assert "moves/s" in out and found["moves_checked"] > 0 and found["errors"] == {}
    assert found["moves_checked"] == found["latency_ms"]["MakeMove"]["count"] and found["moves_lost"] == 0
    assert (tmp_path / "r.html").read_text().count("<svg") == 2


@pytest.mark.parametrize("protocol", ["grpc", "connect"])
def test_a_mix_over_tls_with_a_key_from_two_processes_leaves_nothing_behind(
    load, serve, redis, prefix, certificate, tmp_path, protocol
):
    (tmp_path / "keys").write_text(f"{KEY} create")
    flags = ("--tls-cert", certificate.cert, "--tls-key", certificate.key, "--api-keys", tmp_path / "keys")
    server = serve(*flags, "--redis", redis.url, "--redis-prefix", prefix, web=True)
    target = f"localhost:{server.port if protocol == 'grpc' else server.http_port}"
    how = (
        "--scenario",
        "mix",
        "--bot",
        "easy",
        "--concurrency",
        20,
        "--watchers",
        12,
        "--processes",
        2,
        "--connections",
        2,
    )
    _, found = load(target, target, "--tls-ca", certificate.cert, "--protocol", protocol, *how, CARDTABLE_API_KEY=KEY)()
    assert {"MakeMove", "MakeMove and wait", "SuggestMove"} <= found["latency_ms"].keys()
    assert (found["watchers"], found["errors"]) == (12, {})
    assert not redis.client.keys(f"{prefix}:*:match:*")


def test_a_stall_counts_against_every_operation_that_it_delayed(serve):
    """One call at a time sees one slow call. From their scheduled starts, most of them were slow."""
    server = serve()

    class FreezeForTheRun(runs.Observer):
        def started(self, plan):
            server.freeze()

        def progress(self, seconds, moves, errors):
            if seconds >= 1:
                server.thaw()

    plan = Plan(targets=(server.address,), rules=TabinetRules(), rate=100, concurrency=1, seconds=1.5, timeout=60)
    operations = runs.run(plan, FreezeForTheRun()).operations
    assert operations.ms(75) > 400 and operations.count <= 150


def test_a_breach_of_a_limit_fails_the_run(load):
    assert "p99 was" in load("--max-p99", 0)(1)[0]


def test_a_lost_move_fails_the_run(load):
    class ForgetfulStore(MemoryStore):
        """Each match is gone by the time that its log is asked for."""

        async def read_log(self, match_id, first, last):
            await self.delete(match_id)
            return []

    with serve_on(ForgetfulStore()) as api:
        out, found = load(api.address, "--concurrency", 4)(1)
    assert found["moves_lost"] > 0 and "acknowledged moves were lost" in out


def test_a_ramp_doubles_and_then_closes_in_on_the_highest_rate_that_holds(monkeypatch):
    def server_good_for_1000(plan, _):
        results = Results()
        results.operations.record(0.001 if plan.rate <= 1000 else 1)
        return results

    monkeypatch.setattr(runs, "run", server_good_for_1000)
    rates = [rate for rate, _ in runs.ramp(Plan(targets=(), rules=None, rate=200), 50, runs.Observer())]
    assert rates == [200, 400, 800, 1600, 1200, 1000, 1100]


def test_a_ramp_that_nothing_holds_fails(load):
    out, found = load("--ramp", 0, "--rate", 2, "--duration", "500ms")(1)
    assert "no rate held" in out and [step["rate"] for step in found["ramp"]] == [2, 1]


def test_an_interrupted_run_clears_away_and_an_absent_server_is_named(load, serve):
    server = serve()
    finish = load(server.address, "--duration", "10m", "--rate", 100)
    eventually(lambda: moves_made(server), "the run to start")
    finish.process.send_signal(signal.SIGTERM)
    finish(130)
    assert not server.api.ListMatches().matches
    assert "could not set up" in load(f"127.0.0.1:{free_port()}")(1)[0]
