import json
import os
import signal
import subprocess
from collections import Counter
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from importlib.metadata import version

import pytest

from cardtable.engine import TabinetRules
from cardtable.service.stores.base import Changes
from cardtable.service.stores.local.store import LocalStore
from cardtable.tools.cli.main import main
from cardtable.tools.load import ramp, runs
from cardtable.tools.load.plan import Plan
from cardtable.tools.load.results import Results
from cardtable.wire.errors import ServiceError
from tests.support.clock import serve_on
from tests.support.processes import eventually, free_port
from tests.support.servers import ADMIN_KEY, CARDTABLE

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
    return any(any(match.totals) for match in server.api.ListMatches(key=ADMIN_KEY).matches)


def test_with_no_target_it_gives_a_figure_and_a_report(load, tmp_path):
    out, found = load("--protocol", "stream", "--concurrency", 2, "--html", tmp_path / "r.html")()
    assert "moves/s" in out and found["moves_checked"] > 0 and found["errors"] == {}
    assert found["moves_checked"] == found["latency_ms"]["MakeMove"]["count"] and found["moves_lost"] == 0
    assert (tmp_path / "r.html").read_text().count("<svg") == 3


@pytest.mark.parametrize("how", [("--concurrency", 2), ("--scenario", "evening", "--people", 6, "--think", "20ms")])
def test_buried_cards_and_a_match_that_goes_on_after_a_resignation_are_not_taken_for_lost_moves(load, how):
    _, found = load("--game", "binokel", *how)()
    assert found["moves_checked"] > 0 and (found["moves_lost"], found["errors"], found["game"]) == (0, {}, "binokel")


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
    class ForgetfulStore(LocalStore):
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
    how = Plan(targets=(), rules=None, rate=200), 50, runs.Observer()
    assert [step.size for step in ramp.steps(*how)] == [200, 400, 800, 1600, 1200, 1000, 1100]
    assert [step.size for step in ramp.steps(*how, up_to=500)] == [200, 400, 500]
    assert [step.size for step in ramp.steps(*how, up_to=50)] == [50]


def test_a_ramp_says_why_a_step_failed_and_what_its_figures_are_of(monkeypatch, tmp_path, capsys):
    def server_with_1000_watches(plan, _):
        results = Results(seconds=1, began_at=0, counts=Counter(checked=10))
        results.operations.record(0.001)
        if plan.people > 1000:
            for rpc in ("MakeMove", "WatchMatch", "WatchMatch"):
                results.note_failure(rpc, "OVERLOADED", 0.001)
        return results

    monkeypatch.setattr(runs, "run", server_with_1000_watches)
    command = ["load", "127.0.0.1:1", "--scenario", "evening", "--ramp", "50", "--html", str(tmp_path / "ramp.html")]
    assert main([*command, "--up-to", "1100"]) == 0
    out = capsys.readouterr().out
    assert "fails: the commonest error was OVERLOADED, from WatchMatch" in out and "all the steps: 30 checked" in out
    assert "holds 1,000 people" in (tmp_path / "ramp.html").read_text()
    assert main([*command, "--up-to", "700"]) == 0 and "holds at least 700 people" in capsys.readouterr().out


def test_an_interrupted_ramp_reports_the_steps_that_it_took(monkeypatch, capsys):
    def stopped_in_its_third_step(plan, _):
        results = Results(seconds=1, began_at=0)
        results.operations.record(0.001)
        if plan.rate > 400:
            raise runs.Interrupted(results)
        return results

    monkeypatch.setattr(runs, "run", stopped_in_its_third_step)
    assert main(["load", "127.0.0.1:1", "--ramp", "50"]) == 130
    assert "is at least 400 a second" in capsys.readouterr().out


def test_a_ramp_outlives_a_step_that_cannot_be_set_up(monkeypatch, tmp_path, capsys):
    def server_that_seats_1000(plan, _):
        if plan.people > 1000:
            raise runs.SetUpError("could not set up the matches: OVERLOADED")
        results = Results(seconds=1, began_at=0)
        results.operations.record(0.001)
        return results

    monkeypatch.setattr(runs, "run", server_that_seats_1000)
    command = ["load", "127.0.0.1:1", "--scenario", "evening", "--ramp", "50", "--html", str(tmp_path / "ramp.html")]
    assert main(command) == 0
    out = capsys.readouterr().out
    assert "2,000 people: fails: could not set up the matches: OVERLOADED" in out and "holds 1,000 people" in out
    assert "p99 in ms, by people" in (tmp_path / "ramp.html").read_text()
    assert main([*command, "--people", "2000"]) == 1


def test_a_run_in_which_nothing_was_timed_neither_holds_nor_passes_a_limit(monkeypatch, capsys):
    monkeypatch.setattr(runs, "run", lambda *_: Results(seconds=1, began_at=0))
    assert ramp.fault_in(Results(), 50) == "nothing was timed"
    assert main(["load", "127.0.0.1:1", "--scenario", "evening", "--max-p99", "50"]) == 1
    out, err = capsys.readouterr()
    assert "nothing was timed" in err and "Too little was timed" in out


def test_an_evening_does_not_count_what_was_refused_before_it_began():
    class SlowToWake(LocalStore):
        refusals = 3

        def watch(self, match_id):
            if self.refusals:
                self.refusals -= 1
                raise ServiceError("STORE_UNAVAILABLE", "Redis is away")
            return super().watch(match_id)

    with serve_on(store := SlowToWake()) as api:
        plan = Plan(targets=(api.address,), rules=TabinetRules(), scenario="evening", people=4, think=0.01, seconds=1)
        results = runs.run(replace(plan, timeout=60), runs.Observer())
    assert not store.refusals and not results.errors and results.operations.count


def test_a_ramp_that_nothing_holds_fails(load):
    out, found = load("--ramp", 0, "--rate", 2, "--duration", "500ms")(1)
    assert "no rate held" in out and [step["rate"] for step in found["ramp"]] == [2, 1]


def test_an_interrupted_run_clears_away_and_reports_what_it_measured(load, serve):
    server = serve()
    finish = load(server.address, "--duration", "10m", "--rate", 100)
    eventually(lambda: moves_made(server), "the run to start")
    finish.process.send_signal(signal.SIGTERM)
    _, found = finish(130)
    assert (
        not server.api.ListMatches(key=ADMIN_KEY).matches and found["moves_checked"] > 0 and 0 < found["seconds"] < 600
    )


def test_a_target_that_cannot_be_used_is_named_with_what_to_do(load, serve, tmp_path):
    (tmp_path / "keys").write_text(f"{KEY} create")
    server, absent = serve("--api-keys", tmp_path / "keys", web=True), f"127.0.0.1:{free_port()}"
    assert f"cannot reach {absent}" in load(server.address, absent)(1)[0]
    assert "a server's HTTP port without TLS" in load(server.address, "--protocol", "connect")(1)[0]
    assert "in CARDTABLE_API_KEY" in load(server.address)(1)[0]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--start-at", "2020-01-01T00:00:00Z"], "is in the past"),
        (["--start-at", "2999-01-01T00:00:00Z"], "is over an hour away"),
        (["--up-to", "5"], "add --ramp"),
        (["--think", "20s"], "expected a time from 1ms to 10s"),
        (["--json", "no/such.json"], "there is no folder no"),
    ],
)
def test_flags_that_cannot_work_are_refused_before_any_load(flags, words):
    done = subprocess.run([CARDTABLE, "load", "127.0.0.1:1", *flags], capture_output=True, text=True)
    assert done.returncode and words in done.stderr


def test_an_evening_is_timed_only_once_the_first_thoughts_are_over(local_server):
    plan = Plan(targets=(local_server.address,), rules=TabinetRules(), scenario="evening", people=8, think=1)
    counts = runs.run(replace(plan, seconds=0.01, timeout=60), runs.Observer()).counts
    assert counts["checked"] > 1 and not counts["lost"]


@pytest.mark.parametrize("protocol", ["grpc", "connect-json"])
def test_an_evening_through_two_instances_does_all_that_an_app_does(load, serve, redis, prefix, protocol):
    servers = [serve("--redis", redis.url, "--redis-prefix", prefix, web=True) for _ in range(2)]
    targets = [server.address if protocol == "grpc" else server.url for server in servers]
    crowd = ("--scenario", "evening", "--people", 16, "--think", "10ms", "--bot", "easy", "--duration", 4)
    out, found = load(*targets, *crowd, "--protocol", protocol)()
    assert "16 people" in out and "(a move is seen)" in out and found["errors"] == {}
    assert {"MakeMove", "WatchMatch", "SuggestMove"} <= found["latency_ms"].keys() and "a bot answers" in found[
        "wait_ms"
    ]
    assert 0 < found["operation_ms"]["count"] <= found["latency_ms"]["MakeMove"]["count"] <= found["moves_checked"]
    assert found["server_versions"] == [version("cardtable")] and found["date"].startswith("20")
    assert (found["moves_unchecked"], found["matches_left_behind"]) == (0, 0)
    assert not servers[0].api.ListMatches(key=ADMIN_KEY, status="STATUS_PLAYING").matches


def test_a_move_that_is_acknowledged_at_once_but_seen_late_counts_as_late():
    class DeafStore(LocalStore):
        """Its watches hear of nothing until their next heartbeat."""

        def watch(self, match_id):
            return nullcontext(Changes())

    with serve_on(DeafStore(), heartbeat=1) as api:
        plan = Plan(targets=(api.address,), rules=TabinetRules(), scenario="evening", people=6, think=0.01, seconds=3)
        results = runs.run(replace(plan, timeout=60), runs.Observer())
    assert results.operations.ms(100) > 300


def test_refused_watchers_are_named_and_the_totals_agree(load, serve):
    out, found = load(serve("--max-watchers", 5).address, "--concurrency", 2, "--watchers", 12)()
    assert (found["watchers"], found["watchers_refused"]) == (5, 7) and "WatchMatch: OVERLOADED 7" in out
    assert sum(found["errors"].values()) == found["failure_ms"]["count"] == 7


def reports(capsys, *arguments):
    status = main(["reports", *map(str, arguments)])
    return status, "".join(capsys.readouterr())


def test_generators_start_together_and_their_reports_merge(serve, stack, tmp_path, capsys):
    server, paths = serve(), [tmp_path / f"{name}.json" for name in ("a", "b", "both")]
    start = (datetime.now(UTC) + timedelta(seconds=20)).isoformat()
    command = [CARDTABLE, "load", server.address, "--duration", "2", "--timeout", "60", "--start-at", start, "--json"]
    generators = [stack.enter_context(subprocess.Popen([*command, path])) for path in paths[:2]]
    assert [generator.wait(90) for generator in generators] == [0, 0]
    assert reports(capsys, "merge", *paths[:2], "--json", paths[2], "--html", tmp_path / "both.html")[0] == 0
    *parts, both = (json.loads(path.read_text()) for path in paths)
    assert both["operation_ms"]["count"] == sum(part["operation_ms"]["count"] for part in parts)
    assert both["operation_ms"]["max"] == max(part["operation_ms"]["max"] for part in parts)
    assert both["concurrency"] == 64 and len(both["p99_ms_each_interval"]) == 2
    assert reports(capsys, "merge", paths[0], paths[0]) == (2, "cardtable: the same run is given twice\n")
    assert reports(capsys, "merge", paths[2], paths[1]) == (2, "cardtable: the same run is given twice\n")
    paths[1].write_text(json.dumps(parts[1] | {"results": parts[1]["results"] | {"seconds": 9}}))
    assert "the same --duration" in reports(capsys, "merge", *paths[:2])[1]
    with pytest.raises(runs.LoadError, match="after the time to start"):
        runs.run(Plan(targets=(server.address,), rules=TabinetRules(), timeout=60, start_at=0), runs.Observer())


def test_two_reports_are_compared_with_an_exit_status(load, tmp_path, capsys):
    _, found = load("--concurrency", 2)()
    before, after = tmp_path / "load.json", tmp_path / "after.json"

    def compare(changes, *flags):
        after.write_text(json.dumps(found | changes))
        return reports(capsys, "compare", before, after, *flags)

    slower = {"moves_a_second": 0.8 * found["moves_a_second"]}
    assert compare({})[0] == compare(slower, "--tolerance", "25%")[0] == 0
    for changes, expected, words in (
        (slower, 1, "worse in: moves a second"),
        ({"operation_ms": {"p50": 0, "p99": 2 * found["operation_ms"]["p99"] + 2}}, 1, "worse in: p99"),
        ({"moves_lost": 1}, 1, "worse in: moves lost"),
        ({"moves_unchecked": 1}, 1, "worse in: moves unchecked"),
        ({"game": "binoklis"}, 2, "differ in their --game"),
        ({"think_seconds": 1}, 2, "differ in their --think"),
        ({"concurrency": 4}, 2, "differ in their --concurrency"),
        ({"operation_ms": {}}, 2, "after.json is not a --json report of cardtable load: it has no 'p50'"),
    ):
        status, out = compare(changes)
        assert status == expected and words in out
    ramped = {"ramp": [], "highest_rate": 100, "ramp_p99_ms": 50}
    before.write_text(json.dumps(found | ramped))
    assert compare(ramped | {"rate": 5})[0] == 0
    assert "differ in their --ramp" in compare(ramped | {"ramp_p99_ms": 500})[1]
    before.write_text(json.dumps(found | (nothing_held := ramped | {"highest_rate": None})))
    assert compare(nothing_held)[0] == 1
