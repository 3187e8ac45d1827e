"""Starting, observing and stopping a server."""

import json
import os
import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2, trace_service_pb2_grpc

from cardtable.client import Client
from tests.support.processes import eventually, free_port
from tests.support.redis_servers import PASSWORD, RedisServer
from tests.support.servers import Api, bot, metrics_of, outcome, refusal_to_start, refused
from tests.support.tools import tool


def test_grpcurl_finds_the_service_and_plays_a_move(local_server):
    def grpcurl(*words, flags=()):
        command = [tool("grpcurl"), "-plaintext", *flags, local_server.address, *words]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert {"cardtable.v1.MatchService", "cardtable.v1.AnalysisService"} <= set(grpcurl("list").split())
    assert "SERVING" in grpcurl("grpc.health.v1.Health/Check")
    request = '{"rules": {"tabinet": {}}, "seats": [{"name": "A"}, {"bot": {}}]}'
    created = json.loads(grpcurl("cardtable.v1.MatchService/CreateMatch", flags=["-d", request]))
    move = json.dumps({"match_id": created["match_id"], "expected_version": 1, "notation": "refuse"})
    flags = ["-H", f"authorization: Bearer {created['seat_tokens'][0]}", "-d", move]
    state = json.loads(grpcurl("cardtable.v1.MatchService/MakeMove", flags=flags))["state"]
    assert (state["version"], state["position"]["seat"]) == (2, 0)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--workers", "2"], "needs --redis"),
        (["--ttl", "soon"], "expected a time from 1s to 366d"),
        (["--tls-cert", __file__], "go together"),
        (["--tls-cert", __file__, "--tls-key", __file__], "not a PEM certificate"),
        (["--api-keys", "/no/such/file"], "cannot read /no/such/file"),
        (["--redis", "localhost"], "must look like"),
        (["--allowed-hosts", "https://cards.example"], "no scheme or port"),
        (["--data", f"{__file__}/data"], "choose another --data"),
        (["--jwks-url", "http://127.0.0.1:x/s3cr3t"], "--jwks-url: Invalid URL: invalid port"),
        (["--webhook-url", "http://127.0.0.1:99999/s3cr3t"], "--webhook-url: Invalid URL: invalid port"),
        (["--webhook-url", "http://127.0.0.1:0/s3cr3t"], "a port from 1"),
        (["--otlp-endpoint", "127.0.0.1:99999"], "invalid port"),
    ],
)
def test_bad_settings_are_refused_in_a_line(flags, words):
    assert words in (refusal := refusal_to_start(*flags)) and "s3cr3t" not in refusal


def test_a_taken_port_is_an_error_not_shared(serve, redis):
    for flags in ([], ["--redis", redis.url, "--workers", "2"]):
        server = serve(*flags)
        assert "cannot listen" in refusal_to_start(*flags, "--port", server.port)
        server.terminate()


def test_a_redis_that_cannot_be_used_is_explained_without_its_password(stack, tmp_path, certificate):
    redis = stack.enter_context(RedisServer(tmp_path, tls=certificate))
    assert "cannot be reached" in refusal_to_start(CARDTABLE_REDIS=f"redis://:s3cr3t@127.0.0.1:{free_port()}")
    assert "certificate that is not trusted (self-signed" in refusal_to_start("--redis", redis.url.partition("?")[0])
    wrong = refusal_to_start("--redis", redis.url.replace("s3cr3t", "s3cr3tt"), "--workers", "2")
    assert "password" in wrong and PASSWORD[:6] not in wrong


def test_at_start_it_warns_of_each_way_that_the_store_could_lose_matches(serve, stack, tmp_path, local_server):
    assert "warning" not in local_server.log.partition("serving")[0]
    assert "lost when this server stops" in serve("--database", "memory").log
    risky = stack.enter_context(RedisServer(tmp_path))
    assert "does not persist" in serve("--redis", risky.url).log
    assert "fewer than the 1 replicas" in serve("--redis", risky.url, "--redis-replicas", "1").log
    assert "warning" not in serve("--redis", stack.enter_context(RedisServer(tmp_path, "appendonly yes")).url).log


def test_a_redis_that_would_evict_matches_is_refused(stack, tmp_path):
    redis = stack.enter_context(RedisServer(tmp_path, "maxmemory-policy volatile-lru", "maxmemory 100mb"))
    assert "volatile-lru, and must be noeviction" in refusal_to_start("--redis", redis.url)


def test_tls(serve, certificate):
    server = serve("--tls-cert", certificate.cert, "--tls-key", certificate.key)
    with Client(server.address, tls=grpc.ssl_channel_credentials(Path(certificate.cert).read_bytes())) as client:
        assert client.list_games().games
    with pytest.raises(grpc.RpcError):
        server.api.ListGames()


def test_on_sigterm_it_turns_unhealthy_serves_a_while_and_ends_what_is_waiting(serve):
    server = serve("--drain-delay", "1s")
    table = server.api.create()
    stream, waiting = table.WatchMatch(), table.GetState(1, wait_for_turn=True, future=True)
    searching = table.SuggestMove(0, budget={"time_ms": 1500}, future=True)
    next(stream)
    assert server.api.health() == "SERVING"
    server.popen.send_signal(signal.SIGTERM)
    eventually(lambda: server.api.health() == "NOT_SERVING", "the drain to begin")
    assert (server.api.health("liveness"), table.state().version) == ("SERVING", 1)
    with refused("DRAINING"):
        next(stream)
    assert waiting.result().state.version == 1 and searching.result().suggestions
    assert server.popen.wait(10) == 0


def test_logs_are_structured_and_metrics_count_what_happens(serve):
    port = free_port()
    server = serve("--log-format", "json", "--metrics-port", port)
    table = server.api.create(seats=[{"name": 'A "forged" line'}, bot()])
    table.move(table.state(0).position.hand[0], wait_for_turn=True)
    with refused("BAD_NOTATION"):
        table.move("nonsense")
    table.Resign(0)
    entries = [json.loads(line) for line in server.log.splitlines()]
    of_match = [entry["message"] for entry in entries if entry.get("match_id") == table.id]
    assert of_match == ["match created", "a call was refused", "match finished"]
    expected = {
        'cardtable_calls_total{reason="BAD_NOTATION",rpc="MakeMove"}': 1,
        'cardtable_moves_total{by="human"}': 1,
        'cardtable_moves_total{by="bot"}': 1,
        'cardtable_matches_total{game="tabinet",stage="finished"}': 1,
        'cardtable_call_seconds_count{rpc="Resign"}': 1,
        "cardtable_waiting_calls": 0,
        "cardtable_store_up": 1,
    }
    assert expected.items() <= metrics_of(port).items()


def test_workers_share_a_port_and_their_metrics_and_one_that_dies_is_replaced(serve, redis, prefix):
    port = free_port()
    flags = ("--workers", "2", "--metrics-port", port, "--max-watchers", "1")
    server = serve("--redis", redis.url, "--redis-prefix", prefix, *flags)

    def workers():
        return set(map(int, re.findall(r"a worker has started pid=(\d+)", server.log)))

    table = server.api.create("binoklis")
    for _ in range(20):
        table.via(Api(server.address)).move()
    assert metrics_of(port)['cardtable_moves_total{by="human"}'] == 20
    streams = [table.via(Api(server.address)).WatchMatch() for _ in range(20)]
    admitted = [stream for stream in streams if outcome(lambda stream=stream: next(stream)) == "OK"]
    assert len(admitted) == metrics_of(port)["cardtable_waiting_calls"] == 2  # one on each worker
    first = workers()
    os.kill(min(first), signal.SIGKILL)
    eventually(lambda: len(workers()) == 3, "a new worker")
    assert table.via(Api(server.address)).move().state.version == 22
    assert server.terminate() == 0
    for worker in workers():
        with pytest.raises(ProcessLookupError):
            os.kill(worker, 0)


def test_metrics_count_the_matches_that_are_kept_and_those_that_expire(serve, redis, prefix):
    port = free_port()
    api = serve("--redis", redis.url, "--redis-prefix", prefix, "--metrics-port", port).api
    api.create(), api.create(ttl={"seconds": 1}), api.create(seats=[{}, {"open": True}])
    expected = {
        'cardtable_kept_matches{status="playing"}': 1,
        'cardtable_kept_matches{status="waiting"}': 1,
        "cardtable_expired_matches_total": 1,
    }
    eventually(lambda: expected.items() <= metrics_of(port).items(), "the counts")


def test_keys_change_without_a_restart_and_a_broken_file_changes_nothing(serve, tmp_path):
    old, new, path = "s3cr3t-old-0123456789", "s3cr3t-new-0123456789", tmp_path / "keys"
    path.write_text(f"{old} create")
    server = serve("--api-keys", path)
    assert outcome(lambda: server.api.create(key=new)) == "API_KEY_WRONG"
    path.write_text(f"{new} create")
    eventually(lambda: outcome(lambda: server.api.create(key=new)) == "OK", "the new key")
    assert outcome(lambda: server.api.create(key=old)) == "API_KEY_WRONG"
    path.write_text(f"{old} cerate")
    eventually(lambda: "line 1" in server.log, "the complaint")
    assert (outcome(lambda: server.api.create(key=new)), outcome(server.api.create)) == ("OK", "API_KEY_MISSING")


@pytest.mark.parametrize(("env", "name"), [({}, "cardtable"), ({"OTEL_SERVICE_NAME": "cards-eu"}, "cards-eu")])
def test_traces_reach_a_collector_and_join_the_callers_trace(serve, env, name):
    spans, names = [], set()

    class Collector(trace_service_pb2_grpc.TraceServiceServicer):
        def Export(self, request, context):
            spans.extend(span for each in request.resource_spans for scope in each.scope_spans for span in scope.spans)
            attributes = [pair for each in request.resource_spans for pair in each.resource.attributes]
            names.update(pair.value.string_value for pair in attributes if pair.key == "service.name")
            return trace_service_pb2.ExportTraceServiceResponse()

    collector, address = grpc.server(ThreadPoolExecutor(1)), f"127.0.0.1:{free_port()}"
    trace_service_pb2_grpc.add_TraceServiceServicer_to_server(Collector(), collector)
    collector.add_insecure_port(address)
    collector.start()
    try:
        server = serve("--otlp-endpoint", f"http://{address}", env=env)
        table = server.api.create()
        table.state(0, headers=[("traceparent", f"00-{'ab' * 16}-{'cd' * 8}-01")])
        server.terminate()
    finally:
        collector.stop(0)
    assert [span.name for span in spans] == ["CreateMatch", "GetState"] and names == {name}
    assert spans[1].trace_id.hex() == "ab" * 16
    assert table.id in str(spans[1]) and table.tokens[0] not in str(spans)
