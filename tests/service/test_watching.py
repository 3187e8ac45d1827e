import grpc
import pytest

from tests.support.servers import Api, bot, kinds, refused


def versions(messages):
    return list(dict.fromkeys(event.version for message in messages for event in message.events))


def test_a_watcher_sees_every_version_once_and_the_stream_ends_with_the_match(api):
    table = api.create("binoklis", [{}, bot()], {"target": 300})
    stream = table.WatchMatch(0, after_version=0)
    final = table.play_out()
    messages = [message for message in stream if message.HasField("state")]
    assert [event for message in messages for event in message.events] == table.GetState(0, after_version=0).events
    assert versions(messages) == list(range(1, final.version + 1))
    assert all(message.state.version == message.events[-1].version for message in messages)


def test_a_watch_resumes_on_another_instance_with_no_gap_and_no_repeat(redis_pair):
    table = redis_pair[0].api.create(options={"target": 21})
    seen, last = [], 0
    while not seen or not seen[-1].state.HasField("result"):
        stream = table.via(redis_pair[len(seen) // 2 % 2].api).WatchMatch(after_version=last)
        seen.append(next(stream))
        if not seen[-1].state.HasField("result"):
            table.move()
            seen.append(next(stream))
            stream.cancel()
            last = seen[-1].state.version
            if not seen[-1].state.HasField("result"):
                table.move()
    assert [event for message in seen for event in message.events] == table.GetState(after_version=0).events


def test_with_no_version_the_first_message_is_the_state_and_one_ahead_is_a_resync(api):
    table = api.create()
    plain, ahead = next(table.WatchMatch()), next(table.WatchMatch(after_version=9))
    assert (plain.state.version, list(plain.events), plain.resync) == (1, [], False)
    assert (ahead.state.version, list(ahead.events), ahead.resync) == (1, [], True)


def test_a_quiet_watch_gets_empty_heartbeats(local_server):
    table = local_server.api.create()
    stream = table.WatchMatch()
    next(stream)
    assert [next(stream).ByteSize() for _ in range(2)] == [0, 0]
    table.move()
    assert kinds(next(message for message in stream if message.ByteSize()).events)[0] == "moved"


@pytest.mark.parametrize("ending", ["TOKEN_WRONG", "MATCH_NOT_FOUND"])
def test_a_watch_ends_when_its_token_is_replaced_or_its_match_deleted(api, ending):
    table = api.create()
    stream = table.WatchMatch(0)
    next(stream)
    table.SetSeat("owner", seat=0) if ending == "TOKEN_WRONG" else table.DeleteMatch("owner")
    with refused(ending):
        next(message for message in stream if message.ByteSize())


def test_a_watch_alone_does_not_keep_a_match_from_expiring(api):
    with refused("MATCH_NOT_FOUND"):
        list(api.create(ttl={"seconds": 1}).WatchMatch())


def test_a_watcher_that_does_not_read_holds_nobody_up_and_has_nothing_queued_for_it(local_server):
    table = local_server.api.create("binoklis", labels={str(n): "x" * 256 for n in range(32)}, seed=1)
    slow = Api(local_server.address)
    slow.channel = grpc.insecure_channel(
        local_server.address, [("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 1024)]
    )
    stalled, keen = table.via(slow).WatchMatch(after_version=0), table.WatchMatch(after_version=0)
    first = next(stalled)
    final = table.play_out()
    assert versions(keen) == list(range(1, final.version + 1))
    messages = [first, *stalled]
    assert versions(messages) == list(range(1, final.version + 1))
    assert len(messages) < 20 < final.version / 5
