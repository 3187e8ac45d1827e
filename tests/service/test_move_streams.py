import asyncio
import queue

import pytest

from cardtable.client import AsyncClient, CallError
from cardtable.engine import TabinetRules
from cardtable.v1.match_service_pb2 import StreamMovesRequest
from cardtable.v1.match_service_pb2_grpc import MatchServiceStub
from cardtable.wire.limits import MAX_STREAMS_WITH_NO_KEY
from tests.support.records import replay
from tests.support.servers import refused


class Stream:
    def __init__(self, api, **options):
        self._outbox = queue.SimpleQueue()
        self.replies = MatchServiceStub(api.channel).StreamMoves(iter(self._outbox.get, None), timeout=30, **options)

    def send(self, *calls):
        """Each call is a token and a request."""
        numbered = [{"id": n, "token": token, "request": request} for n, (token, request) in enumerate(calls)]
        self._outbox.put(StreamMovesRequest(calls=numbered))

    def results(self, count):
        found = []
        while len(found) < count:
            found += next(self.replies).results
        return sorted(found, key=lambda result: result.id)

    def finish(self):
        self._outbox.put(None)


def refusal(table, version=1, **fields):
    return {"match_id": table.id, "expected_version": version, "notation": "refuse", **fields}


def test_each_move_has_its_own_token_checks_and_result(server):
    one, two = server.api.create(seed=1), server.api.create(seed=1)
    stream = Stream(server.api, metadata=[("authorization", f"Bearer {one.tokens[0]}")])
    tokens = ("", two.tokens[0], one.tokens["spectator"], one.tokens["owner"], one.tokens[1])
    stream.send(*((token, refusal(one)) for token in tokens), (one.tokens[0], refusal(one, 7)))
    reasons = [result.error.reason for result in stream.results(6)]
    assert reasons == [
        "TOKEN_MISSING",
        "TOKEN_WRONG",
        "NOT_PERMITTED",
        "NOT_PERMITTED",
        "NOT_YOUR_TURN",
        "STALE_VERSION",
    ]
    stream.send((one.tokens[0], refusal(one)), (one.tokens[0], refusal(one)))
    stream.finish()
    first, resent = stream.results(2)
    alone = two.MakeMove(0, expected_version=1, notation="refuse")
    assert first.response.events == resent.response.events == alone.events
    assert first.response.state.position == alone.state.position and one.state().version == 2
    assert list(stream.replies) == []


def test_a_move_that_waits_holds_up_no_other(local_server):
    slow, quick = local_server.api.create(), local_server.api.create()
    stream, card = Stream(local_server.api), slow.state(0).position.hand[0]
    stream.send((slow.tokens[0], refusal(slow, notation=card, wait_for_turn=True)), (quick.tokens[0], refusal(quick)))
    assert stream.results(1)[0].id == 1
    slow.move()
    assert stream.results(1)[0].response.state.version == 3
    stream.send(*[("", {})] * 257)
    with refused("OVER_LIMIT", "256"):
        stream.results(1)


def test_every_move_counts_against_the_rate_limit_and_a_drain_ends_the_stream(serve):
    server = serve("--rate-limit", 5, "--max-watchers", 1)
    table = server.api.create()
    assert next(watch := table.WatchMatch()) and watch  # which does not lock the stream out
    stream = Stream(server.api)
    stream.send(*[(table.tokens[0], refusal(table))] * 40)
    limited = [result.error for result in stream.results(40) if result.HasField("error")]
    assert len(limited) >= 30 and {(e.status, e.reason) for e in limited} == {("RESOURCE_EXHAUSTED", "RATE_LIMITED")}
    assert limited[0].retry_delay.ToMilliseconds() > 0
    server.popen.terminate()
    with refused("DRAINING"):
        stream.results(1)
    assert server.popen.wait(10) == 0


async def test_the_client_streams_its_moves_through_a_crash(serve, redis, prefix):
    first, second = (serve("--redis", redis.url, "--redis-prefix", prefix) for _ in range(2))

    async def play(new, crash):
        made, seat = [], 0
        while (state := (await new.seats[seat].refresh()).state).legal_moves or not state.HasField("result"):
            if state.legal_moves:
                if crash and len(made) == 5:
                    asyncio.get_running_loop().call_soon(first.kill)
                made.append(state.legal_moves[-1].notation)
                await new.seats[seat].play(made[-1])
            seat = 1 - seat
        record = await new.owner.record()
        assert [move.notation for move in record.moves] == made and replay(record).result

    async with AsyncClient([first.address, second.address], stream_moves=True) as client:
        rules = TabinetRules(target=15)
        matches = [await client.create_match(rules, ["A", "B"], seed=seed) for seed in range(6)]
        with pytest.raises(CallError) as caught:
            await matches[0].seats[1].play("2C")
        assert caught.value.reason == "NOT_YOUR_TURN"
        await asyncio.gather(*(play(new, number == 0) for number, new in enumerate(matches)))
    assert first.popen.poll() is not None


def test_messages_with_no_call_count_against_the_rate(serve):
    stream = Stream(serve("--rate-limit", "5").api)
    for _ in range(100):
        stream.send()
    with refused("RATE_LIMITED"):
        next(stream.replies)


def test_an_address_with_no_key_has_a_limit_on_its_streams(serve):
    api, streams = serve().api, []
    for _ in range(MAX_STREAMS_WITH_NO_KEY):
        streams.append(stream := Stream(api))
        stream.send(("", {}))
        stream.results(1)
    streams.append(extra := Stream(api))
    with refused("OVERLOADED"):
        next(extra.replies)
    for stream in streams:
        stream.finish()
