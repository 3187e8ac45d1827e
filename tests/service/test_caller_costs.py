"""What one caller can make the server read, parse, hold or keep open."""

import gc
import gzip
import itertools
import json
import resource
import select
import threading
from collections import Counter
from types import FrameType, SimpleNamespace

import grpc
import pytest

from cardtable.service.callers.access import Access
from cardtable.service.overload import connections, offload
from cardtable.service.rpc import requests
from cardtable.service.stores.local.store import LocalStore
from cardtable.tools.bench.abuses import long_record
from cardtable.v1.match_service_pb2 import CreateMatchRequest
from cardtable.wire import limits
from tests.support.clock import serve_on
from tests.support.matches import deck
from tests.support.processes import after, eventually, free_port
from tests.support.raw_http import JSON, RPC, begin_post, connect, reply_on, request
from tests.support.servers import CARDTABLE, HUMANS, Server, Table, refused
from tests.support.web_api import WebApi

KEY = "s3cr3t-creator-0123456789"


@pytest.fixture(scope="module")
def keyed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keyed")
    (folder / "keys").write_text(f"{KEY} create")
    with Server(folder, "--api-keys", folder / "keys", web=True) as server:
        yield server


@pytest.fixture
def nearby(stack):
    """A server in this process, so that a test can look inside it."""
    port = free_port()
    api = stack.enter_context(serve_on(LocalStore(), http_port=port))
    return SimpleNamespace(api=api, web=WebApi(f"http://127.0.0.1:{port}", "connect-json"), http_port=port)


def test_the_key_and_the_size_are_checked_before_the_request_has_come(keyed):
    with begin_post(keyed, "CreateMatch", 1000) as keyless:
        assert reply_on(keyless).status == 401
    with begin_post(keyed, "CreateMatch", 4_000_000, headers=JSON | {"x-api-key": KEY}) as large:
        assert b"may have 1048576 bytes" in reply_on(large).read()
    never = threading.Event()
    with refused("API_KEY_MISSING"):
        keyed.api.channel.stream_unary(f"{RPC}CreateMatch")(iter(never.wait, True), timeout=20)
    never.set()


def test_a_large_position_or_record_needs_the_key_that_would_allow_it(keyed):
    with refused("API_KEY_MISSING", "analyse"):
        next(keyed.api.ReviewMatch(record={"moves": [{}] * 10_000}))


def test_a_compressed_request_is_held_to_its_size_when_unpacked(keyed):
    bomb = gzip.compress(b'{"decks":[' + b"{}," * 1_400_000 + b"{}]}")
    headers = JSON | {"content-encoding": "gzip"}
    assert request(keyed, "POST", f"{RPC}CreateMatch", bomb, headers)[0] == 401
    status, _, text = request(keyed, "POST", f"{RPC}CreateMatch", bomb, headers | {"x-api-key": KEY})
    assert (status, "once it is unpacked" in text) == (400, True)
    data = CreateMatchRequest(decks=[{}] * 300_000).SerializeToString()
    send = keyed.api.channel.unary_unary(f"{RPC}CreateMatch")
    with pytest.raises(grpc.RpcError, match="larger than"):
        send(data, metadata=[("x-api-key", KEY)], compression=grpc.Compression.Gzip)


@pytest.mark.parametrize(
    ("verb", "rpc", "headers", "status", "words"),
    [
        ("POST", "createMatch", {}, 404, "/CreateMatch"),
        ("GET", "ListGames", {}, 405, "POST"),
        ("POST", "WatchMatch", {}, 415, "application/connect+json"),
        ("POST", "ListGames", {"content-encoding": "gzip"}, 400, "marked as gzip"),
    ],
)
def test_a_careless_http_request_is_told_its_mistake(keyed, verb, rpc, headers, status, words):
    got, _, text = request(keyed, verb, f"{RPC}{rpc}", "{}", JSON | headers)
    assert (got, words in text) == (status, True)


def test_the_largest_match_that_the_limits_allow_fits_its_size(api):
    wide = "\N{PLAYING CARD ACE OF SPADES}"
    seat = {"name": wide * limits.MAX_NAME_LENGTH, "player_id": wide * limits.MAX_PLAYER_ID_LENGTH}
    keys = [wide * (limits.MAX_LABEL_KEY_LENGTH - 2) + str(number) for number in range(limits.MAX_LABELS)]
    labels = dict.fromkeys(keys, wide * limits.MAX_LABEL_VALUE_LENGTH)
    assert api.create(seats=[seat] * 4, labels=labels, decks=[{"cards": deck("tabinet")}] * limits.MAX_DECKS).id


def test_long_parsing_is_done_off_the_event_loop(nearby, monkeypatch):
    threads, real = [], requests._from_json
    monkeypatch.setattr(
        requests, "_from_json", lambda *given: threads.append(threading.current_thread()) or real(*given)
    )
    nearby.web.create("binoklis", decks=[{"cards": deck("binoklis")}] * 20)
    assert [thread.name for thread in threads] == ["offload_0"]


def test_all_work_on_a_long_match_is_done_in_slices(nearby, monkeypatch):
    """With slices of one step each, their number shows how often the work could give way."""
    slices, real_slice, ticks = Counter(), offload._slice_of, itertools.count()
    monkeypatch.setattr(offload, "_slice_of", lambda steps: slices.update([steps.__name__]) or real_slice(steps))
    monkeypatch.setattr(offload, "time", SimpleNamespace(perf_counter=lambda: next(ticks) * 0.0006, thread_time=float))
    record = long_record()
    del record.moves[300:]
    table = Table(nearby.api, nearby.api.ForkMatch(record=record, after_moves=300, seats=[{}] * 3))
    table.GetState(after_version=0), table.GetRecord()
    assert slices.keys() == {"checks_of", "_build", "_listing", "make_record"}
    assert min(slices.values()) > 250 and slices["_listing"] > 2 * 250  # the replay, and then its events


@pytest.mark.parametrize("port", ["api", "web"])
def test_a_refusal_leaves_no_request_for_the_cycle_collector(nearby, stack, port):
    api, marker = getattr(nearby, port), "x" * 10_000
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    stack.callback(gc.garbage.clear)
    stack.callback(gc.set_debug, 0)
    with refused("MATCH_NOT_FOUND"):
        api.GetState("token", match_id=marker)
    with refused("MATCH_NOT_FOUND"):
        next(api.WatchMatch("token", match_id=marker))
    with refused("OVER_LIMIT"):
        api.CreateMatch(rules={"tabinet": {}}, seats=HUMANS, decks=[{}] * 100_000)
    api.ListGames()
    gc.collect()
    frames = [each for each in gc.garbage if isinstance(each, FrameType) and "/service/" in each.f_code.co_filename]
    held = [value for frame in frames if "/tests/" not in frame.f_code.co_filename for value in frame.f_locals.values()]
    assert [type(each) for each in held if isinstance(each, requests.Body) or hasattr(each, "ByteSize")] == []


def test_stalled_uploads_are_ended_once_there_are_many(local_server, stack):
    stalled = [stack.enter_context(begin_post(local_server, "GetState", 3, b"{}")) for _ in range(70)]
    assert all(b"too slow to arrive" in reply_on(oldest).read() for oldest in stalled[:6])
    stalled[-1].sendall(b" ")
    assert reply_on(stalled[-1]).status == 401


def test_large_uploads_share_a_bound_which_small_requests_do_not_feel(nearby, monkeypatch):
    monkeypatch.setattr("cardtable.service.overload.uploads._MOST_BYTES_HELD", 50_000)
    with begin_post(nearby, "CreateMatch", 100_000, b" " * 60_000) as large:
        assert b"too many large requests" in reply_on(large).read()
    assert nearby.web.create().id


def test_an_upload_that_never_ends_is_ended_on_either_port(nearby, monkeypatch):
    monkeypatch.setattr("cardtable.service.overload.uploads.MAX_UPLOAD_SECONDS", 0)
    never = threading.Event()
    with begin_post(nearby, "GetState", 3, b"{}") as stalled, refused("TIMED_OUT", "too slow"):
        call = nearby.api.channel.stream_unary(f"{RPC}GetState").future(iter(never.wait, True), timeout=20)
        assert reply_on(stalled).status == 503
        call.result()
    never.set()


@pytest.mark.parametrize("sent", [b"", b"POST / HTTP/1.1\r\nhost: loc"])
def test_a_connection_that_sends_no_whole_request_is_closed(nearby, monkeypatch, sent):
    monkeypatch.setattr(connections, "FIRST_REQUEST_SECONDS", 0.2)
    with connect(nearby) as silent:
        silent.sendall(sent)
        assert select.select([silent], [], [], 30)[0]


def with_file_limits(soft, hard):
    return after(f"resource.setrlimit(resource.RLIMIT_NOFILE, ({soft}, {hard}))", CARDTABLE)


def test_the_soft_limit_on_files_is_raised(serve):
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    server = serve(program=with_file_limits(256, hard))
    assert resource.prlimit(server.popen.pid, resource.RLIMIT_NOFILE)[0] == min(hard, 2**20)


def test_out_of_files_it_refuses_watches_with_a_reason_and_answers_its_probes(serve, stack):
    server = serve(web=True, program=with_file_limits(256, 256))
    table = server.api.create()
    move = {"matchId": table.id, "expectedVersion": 1, "notation": table.state(0).legal_moves[0].notation}
    server.api.channel.close()
    for _ in range(300):
        stack.enter_context(connect(server))
    message = json.dumps({"matchId": table.id}).encode()
    body = b"\0" + len(message).to_bytes(4) + message
    headers = {"content-type": "application/connect+json", "authorization": f"Bearer {table.tokens['spectator']}"}
    replies = []
    for _ in range(300):
        watch = stack.enter_context(begin_post(server, "WatchMatch", len(body), body, headers))
        replies.append(reply_on(watch).read1())
    assert b'"state"' in replies[100] and b"short of files" in replies[-1]
    as_seat = JSON | {"authorization": f"Bearer {table.tokens[0]}"}
    assert request(server, "POST", f"{RPC}MakeMove", json.dumps(move), as_seat)[0] == 200
    assert request(server, "GET", "/healthz")[0] == 200
    assert eventually(lambda: type(server.api)(server.address).health("liveness"), "the probe") == "SERVING"


@pytest.mark.parametrize(
    "forms",
    [
        ("203.0.113.9", "203.0.113.9:1", "203.0.113.9:50000", "[::ffff:203.0.113.9]:7"),
        ("2001:db8::1", "[2001:db8::2]", "[2001:db8::1]:443"),
    ],
)
def test_a_port_in_x_forwarded_for_does_not_make_another_caller(forms):
    access = Access((), is_open=True, proxies=1, peer_rate=0, key_rate=0)
    assert len({access.admit("10.0.0.1", form, "", "").peer for form in forms}) == 1
