"""Presence, emotes, chat and offers of a rematch."""

import time
import uuid
from functools import partial

from cardtable.service.handlers.matches import watch
from cardtable.service.overload import shedding
from cardtable.v1.match_pb2 import STATUS_PLAYING, STATUS_WAITING
from cardtable.v1.signal_pb2 import EMOTE_GOOD_GAME, EMOTE_HELLO
from tests.support.servers import outcome, refused


def signals(watch, kind):
    return (getattr(signal, kind) for reply in watch for signal in reply.signals if signal.HasField(kind))


def until_connected(watch, seats):
    """Returns what was seen on the way."""
    seen = []
    for presence in signals(watch, "presence"):
        if (connected := list(presence.connected)) == seats:
            return seen
        seen.append(connected)
    raise AssertionError


def test_remarks_reach_those_who_asked_once_each_and_make_no_version(api):
    table = api.create(chat=True)
    watch, plain = table.WatchMatch(with_signals=True), table.WatchMatch(1)
    until_connected(watch, [1]), next(plain)
    request = {"request_id": str(uuid.uuid4()), "emote": EMOTE_HELLO}
    table.SendSignal(0, **request), table.SendSignal(0, **request), table.SendSignal(1, text="<b>Labas</b> 🂡")
    remarks = signals(watch, "remark")
    assert [(each.seat, each.emote, each.text) for each in (next(remarks), next(remarks))] == [
        (0, EMOTE_HELLO, ""),
        (1, 0, "<b>Labas</b> 🂡"),
    ]
    assert table.Resign(0).state.version == 2
    assert not any(reply.signals for reply in plain)
    table.SendSignal(0, emote=EMOTE_GOOD_GAME)
    assert next(remarks).emote == EMOTE_GOOD_GAME
    watch.cancel()


def test_chat_is_optional_short_plain_limited_and_never_logged(server):
    silent, table = server.api.create(), server.api.create(chat=True)
    with refused("CHAT_DISABLED"):
        silent.SendSignal(0, text="hello")
    with refused("NOT_PERMITTED"):
        table.SendSignal("spectator", emote=EMOTE_HELLO)
    for fields in ({}, {"text": " "}, {"emote": 99}, {"text": "two\nlines"}, {"text": "\x1b[2J"}, {"text": "\x9b2J"}):
        with refused("BAD_REQUEST"):
            table.SendSignal(0, **fields)
    with refused("OVER_LIMIT"):
        table.SendSignal(0, text="x" * 281)
    answers = [outcome(lambda: [table.SendSignal(0, text="chatter")]) for _ in range(60)]
    table.move()
    assert set(answers) == {"OK", "RATE_LIMITED"} and answers.count("OK") < 30
    table.SendSignal(1, text="another seat has an allowance of its own")
    assert "chatter" not in server.log


def test_a_dropped_connection_is_seen_on_any_instance_and_a_brief_one_is_not(redis_pair):
    here = redis_pair[0].api.create(seats=[{}, {}, {}])
    there = here.via(redis_pair[1].api)
    onlooker, first = here.WatchMatch(with_signals=True), there.WatchMatch(0)
    until_connected(onlooker, [0])
    first.cancel()
    again, second = here.WatchMatch(0), there.WatchMatch(1)
    assert until_connected(onlooker, [0, 1]) == []
    second.cancel()
    assert until_connected(onlooker, [0]) == []
    again.cancel()
    assert until_connected(onlooker, []) == [] and here.state().version == 1
    onlooker.cancel()


def test_the_players_of_a_killed_instance_are_seen_to_go(serve, redis, prefix):
    doomed, survivor = (serve("--redis", redis.url, "--redis-prefix", prefix) for _ in range(2))
    table = survivor.api.create(seats=[{}, {}, {}])
    watches = [table.via(doomed.api).WatchMatch(seat) for seat in (0, 1)]
    onlooker = table.WatchMatch(2, with_signals=True)
    until_connected(onlooker, [0, 1, 2])
    doomed.kill()
    watches.append(table.WatchMatch(1))
    assert until_connected(onlooker, [1, 2]) == []


def test_an_instance_that_was_taken_for_dead_lists_its_players_again(serve, redis, prefix):
    frozen, other = (serve("--redis", redis.url, "--redis-prefix", prefix) for _ in range(2))
    table = other.api.create()
    watch, onlooker = table.via(frozen.api).WatchMatch(0, timeout=60), table.WatchMatch(with_signals=True, timeout=60)
    until_connected(onlooker, [0])
    frozen.freeze()
    until_connected(onlooker, [])
    frozen.thaw()
    until_connected(onlooker, [0])
    assert next(watch).state.version == 1


def test_an_offer_is_seen_withdrawn_and_made_again_and_a_spectator_follows(api):
    table = api.create()
    watch = table.WatchMatch(with_signals=True)
    next(watch)
    offers, version = signals(watch, "rematch"), table.Resign(0).state.version
    successor = table.Rematch(1)
    assert list(next(offers).seats) == list(table.state(0).rematch_offers) == [1]
    for withdraw in (
        lambda: table.Rematch(1, withdraw=True),
        lambda: api.Resign(successor.token, match_id=successor.match_id),
    ):
        withdraw(), withdraw()
        assert not next(offers).seats and not table.state(0).rematch_offers
        again = table.Rematch(1)
        assert (again.token, again.state.status, list(next(offers).seats)) == (successor.token, STATUS_WAITING, [1])
    assert [seat.name for seat in table.Rematch(0).state.seats] == ["North", "South"]
    assert next(offers).started and table.Rematch("spectator").state.status == STATUS_PLAYING
    with refused("MATCH_STARTED"):
        table.Rematch(1, withdraw=True)
    assert table.state().version == version
    watch.cancel()


def test_a_watch_with_signals_ends_a_while_after_the_match(clocked, monkeypatch):
    monkeypatch.setattr(watch, "SECONDS_AFTER_THE_END", 0.3)
    table = clocked.create()
    table.Resign(0)
    assert any(reply.signals for reply in list(table.WatchMatch(1, with_signals=True)))


def test_a_flood_of_remarks_is_slowed_as_any_flood_of_refused_calls_is(clocked, monkeypatch):
    monkeypatch.setattr(shedding, "_PROMPT_REFUSALS_A_SECOND", 0)
    send = partial(clocked.create().SendSignal, 0, emote="EMOTE_WOW")
    for _ in range(100):
        began = time.monotonic()
        if outcome(send) != "OK":
            break
    assert time.monotonic() - began >= 0.9 * shedding.FLOOD_PAUSE_SECONDS
