import base64
import json
import re
import time
from email.utils import formatdate

import pytest
from google.protobuf.json_format import ParseDict

from cardtable.service.stores.local.store import LocalStore
from cardtable.v1.player_service_pb2 import WebhookData
from tests.support.clock import serve_on
from tests.support.outside import Receiver
from tests.support.players import Person, next_with
from tests.support.processes import eventually, free_port
from tests.support.servers import Server, metrics_of


@pytest.fixture(scope="module", params=["file", "redis"])
def hooked(request, redis, tmp_path_factory):
    store = ("--redis", redis.url, "--redis-prefix", "hooked") if request.param == "redis" else ()
    with (
        Receiver() as receiver,
        Server(tmp_path_factory.mktemp("hooks"), *store, *receiver.flags, env=receiver.env) as server,
    ):
        yield server.api, receiver


def test_a_match_is_announced_from_start_to_finish_with_no_secret(hooked):
    api, receiver = hooked
    ana = Person(api, "Žydrė")
    table = ana.create(seats=[{}, {"name": "South"}], labels={"room": "7"})
    assert receiver.wait_for("match.started", table.id)["match"]["labels"] == {"room": "7"}
    turn = receiver.wait_for("match.turn", table.id)["match"]
    assert turn["seats"][turn["toMove"]]["playerId"] == ana.id
    table.move(table.state(0).position.hand[0])
    assert receiver.wait_for("match.turn", table.id, 2)["match"]["toMove"] == 1
    assert not re.search(r'"[2-9TJQKA][CDHS]"|ctp?_', json.dumps(list(receiver.taken.values())))
    table.Resign(1)
    record = table.GetRecord().record
    table.DeleteMatch("owner")
    assert ParseDict(receiver.wait_for("match.finished", table.id), WebhookData()).record == record
    assert not receiver.of("match.expired", table.id)
    receiver.taken.clear()


def test_a_turn_is_announced_only_once_its_player_is_not_connected(hooked):
    api, receiver = hooked
    table = api.create()
    receiver.wait_for("match.turn", table.id)
    watch, onlooker = table.WatchMatch(1), table.WatchMatch(with_signals=True)
    while list(next_with(onlooker, "signals")[0].presence.connected) != [1]:
        pass
    later = api.create()
    receiver.wait_for("match.started", later.id)  # by now the store has the presence too
    table.move(table.state(0).position.hand[0])
    later.move(later.state(0).position.hand[0])
    receiver.wait_for("match.turn", later.id, 2)
    assert len(receiver.of("match.turn", table.id)) == 1
    watch.cancel(), onlooker.cancel()
    assert receiver.wait_for("match.turn", table.id, 2)["match"]["toMove"] == 1


def test_an_unfinished_match_that_expires_or_is_deleted_is_announced(hooked):
    api, receiver = hooked
    expiring, deleted = Person(api).create(ttl={"seconds": 3}), api.create()
    receiver.wait_for("match.started", deleted.id)
    deleted.DeleteMatch("owner")
    receiver.wait_for("match.expired", deleted.id)
    assert receiver.wait_for("match.expired", expiring.id)["match"]["seats"][0]["verified"]


def test_a_match_that_was_undone_says_so_when_it_expires(hooked):
    api, receiver = hooked
    source = api.create(seats=[{}, {"bot": {}}], ttl={"seconds": 3})
    source.move(), source.ForkMatch(0)
    assert receiver.wait_for("match.expired", source.id)["match"]["undone"]


def test_a_receiver_that_hangs_fails_or_is_away_delays_no_move_and_loses_nothing(serve):
    receiver, port = Receiver(), free_port()
    server = serve(*receiver.flags, "--metrics-port", port, env=receiver.env)
    table = server.api.create(options={"target": 5})
    eventually(lambda: metrics_of(port).get('cardtable_webhooks_total{outcome="failed"}'), "a failure")
    receiver.status = 500
    receiver.open.clear()
    with receiver:
        eventually(lambda: receiver.tried, "a try")
        table.play_out()  # all of it while the receiver hangs
        assert not receiver.taken and metrics_of(port)["cardtable_webhook_backlog"] > 0
        receiver.status = 200
        receiver.open.set()
        receiver.wait_for("match.finished", table.id), receiver.wait_for("match.started", table.id)
        eventually(lambda: not metrics_of(port)["cardtable_webhook_backlog"], "the backlog to clear")
    assert receiver.tried.count(receiver.tried[0]) > 1 and receiver.url not in server.log


def test_the_backlog_is_bounded_and_turns_give_way_to_results(serve):
    receiver, port = Receiver(), free_port()
    api = serve(*receiver.flags, "--webhook-backlog", 6, "--metrics-port", port, env=receiver.env).api

    def relayed():
        return metrics_of(port).get('cardtable_jobs_total{kind="notice",outcome="done"}', 0)

    tables = []
    for count in range(1, 4):
        tables.append(api.create())
        eventually(lambda n=count: relayed() == n, "the relay")
    for count, table in enumerate(tables, 4):
        table.Resign(0)
        eventually(lambda n=count: relayed() == n, "the relay")
    assert metrics_of(port)['cardtable_webhooks_total{outcome="dropped"}'] == 2
    with receiver:
        eventually(lambda: len(receiver.taken) == 7, "the backlog")
    assert [len(receiver.of(f"match.{kind}")) for kind in ("started", "turn", "finished")] == [3, 1, 3]


@pytest.mark.parametrize(
    ("status", "secure", "cause"),
    [
        (None, False, "connection closed before message completed"),
        (308, False, "HTTP 308, a redirect"),
        (204, True, "invalid peer certificate"),
    ],
)
def test_a_failure_is_logged_with_its_cause_and_ends_nothing(serve, stack, certificate, status, secure, cause):
    receiver = stack.enter_context(Receiver(certificate if secure else None))
    receiver.status = status
    server = serve(*receiver.flags, env=receiver.env)
    table = server.api.create()
    eventually(lambda: cause in server.log, "the cause")
    if not secure:
        receiver.status = 204
        assert receiver.wait_for("match.started", table.id) and receiver.user_agent.startswith("cardtable/0.")


def let_the_sender_look(store):
    """It is given eight turns of its loop."""
    looks, count = [], store.keys("webhooks").count
    store.keys("webhooks").count = lambda *keys: looks.append(keys) or count(*keys)
    eventually(lambda: looks.count(("webhooks",)) >= 8, "the sender to look")


@pytest.mark.parametrize("as_a_date", [False, True])
def test_retry_after_holds_back_every_webhook_for_that_long(stack, monkeypatch, clock, as_a_date):
    receiver, store = stack.enter_context(Receiver()), LocalStore(clock=clock)
    monkeypatch.setenv(*receiver.env.popitem())
    receiver.status = 429
    receiver.headers["retry-after"] = formatdate(time.time() + 150, usegmt=True) if as_a_date else "120"
    api = stack.enter_context(serve_on(store, webhook_url=receiver.url))
    api.create()
    eventually(lambda: receiver.tried, "a try")
    let_the_sender_look(store)
    receiver.status, tries, later = 204, len(receiver.tried), api.create()
    clock.advance(119)
    let_the_sender_look(store)
    assert len(receiver.tried) == tries
    clock.advance(32)
    assert receiver.wait_for("match.started", later.id)
    eventually(lambda: len(receiver.of("match.started")) == 2, "the one that was refused")


def test_410_stops_the_webhooks_until_a_restart_and_loses_none(stack, monkeypatch, clock, caplog, tmp_path):
    receiver, store = stack.enter_context(Receiver()), LocalStore(tmp_path / "matches", clock=clock)
    monkeypatch.setenv(*receiver.env.popitem())
    receiver.status = 410
    with serve_on(store, webhook_url=receiver.url) as api:
        api.create()
        eventually(lambda: "410 Gone" in caplog.text, "the warning")
        let_the_sender_look(store)
        receiver.status, tries, _ = 204, len(receiver.tried), api.create()
        clock.advance(600)
        let_the_sender_look(store)
        assert len(receiver.tried) == tries
    with serve_on(LocalStore(tmp_path / "matches", clock=clock), webhook_url=receiver.url):
        eventually(lambda: len(receiver.of("match.started")) == 2, "both to be announced")


def test_during_a_rotation_either_secret_verifies(serve, stack):
    receiver = stack.enter_context(Receiver())
    receiver.secrets.append("whsec_" + base64.b64encode(b"s3cr3t, but newer than the other").decode())
    api = serve(*receiver.flags, env={"CARDTABLE_WEBHOOK_SECRET": " ".join(receiver.secrets)}).api
    assert receiver.wait_for("match.started", api.create().id)
