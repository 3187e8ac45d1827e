"""Background work is restarted, whatever ends it, and never in silence."""

import asyncio
import types

import pytest
from prometheus_client import REGISTRY

from cardtable.service import supervisor
from cardtable.service.supervisor import Supervisor
from tests.support.clock import serve_on
from tests.support.outside import Provider, Receiver
from tests.support.players import Person, next_with
from tests.support.processes import eventually, free_port
from tests.support.raw_http import request

TASKS = {
    *("sweep", "jobs", "webhooks", "jwks", "presence", "presence_lease", "api_keys", "match_counts", "memory"),
    *("readiness", "http_connections", "redis_primaries", "redis_survey", "redis_subscriber"),
    *("database", "upgrade", "retention", "bans", "pars"),
}


class UnexpectedError(Exception):
    pass


class Saboteur:
    """Throws an error into a task's own code, wherever that is waiting."""

    def __init__(self, monkeypatch):
        self.running, self.broken, self._doomed = {}, set(), set()
        start = Supervisor.start
        monkeypatch.setattr(
            Supervisor, "start", lambda own, name, work: start(own, name, lambda: self._run(name, work))
        )

    def strike(self, name):
        self._doomed.add(task := self.running[name])
        task.get_loop().call_soon_threadsafe(task.cancel)
        eventually(lambda: self.running[name] is not task, f"{name} to be restarted")

    async def _run(self, name, work):
        self.running[name] = asyncio.current_task()
        if name in self.broken:
            raise UnexpectedError
        await self._drive(work())

    @types.coroutine
    def _drive(self, coroutine):
        awaited = coroutine.send(None)
        while True:
            try:
                yield awaited
            except BaseException as error:
                is_doomed = asyncio.current_task() in self._doomed
                self._doomed.discard(asyncio.current_task())
                awaited = coroutine.throw(UnexpectedError() if is_doomed else error)
            else:
                awaited = coroutine.send(None)


def failures(name):
    return REGISTRY.get_sample_value("cardtable_task_failures_total", {"task": name})


def test_every_task_outlives_an_unexpected_error(stack, monkeypatch, caplog, redis, prefix):
    saboteur, receiver, provider = Saboteur(monkeypatch), *map(stack.enter_context, (Receiver(), Provider()))
    monkeypatch.setenv(*receiver.env.popitem())
    sign_in = {"jwks_url": provider.url, "jwt_issuer": "https://id.example", "jwt_audience": ("cards",)}
    ports = {"http_port": free_port(), "metrics_port": free_port()}
    api = stack.enter_context(
        serve_on(None, redis=redis.url, redis_prefix=prefix, webhook_url=receiver.url, **sign_in, **ports)
    )
    watched = api.create()
    watch = watched.WatchMatch(with_signals=True)
    next(watch)
    eventually(lambda: saboteur.running.keys() == TASKS and provider.fetches, "every task to start")
    for name in TASKS:
        before = failures(name)
        saboteur.strike(name)
        assert failures(name) == before + 1
    logged = [record.fields for record in caplog.records if (record.name, record.levelname) == ("cardtable", "ERROR")]
    assert sorted((fields["task"], fields["error"]) for fields in logged) == [
        (name, "UnexpectedError") for name in sorted(TASKS)
    ]

    eventually(lambda: provider.fetches > 1, "the keys to be fetched again")
    timed = Person(api, token=provider.token("ana")).create(
        turn_timeout={"seconds": 2}, on_timeout="ON_TIMEOUT_FORFEIT"
    )
    assert receiver.wait_for("match.finished", timed.id)["match"]["result"]["winners"] == [1]
    seated = watched.WatchMatch(1)
    while list(next_with(watch, "signals")[0].presence.connected) != [1]:
        pass
    assert api.health() == "SERVING"
    watch.cancel(), seated.cancel()


def test_an_instance_is_not_ready_while_a_task_cannot_stay_up(stack, monkeypatch):
    saboteur, server = Saboteur(monkeypatch), types.SimpleNamespace(http_port=free_port())
    monkeypatch.setattr(supervisor, "STEADY_SECONDS", 1)
    api = stack.enter_context(serve_on(None, http_port=server.http_port))
    eventually(lambda: "jobs" in saboteur.running, "it to start")
    saboteur.broken.add("jobs")
    saboteur.strike("jobs")
    eventually(lambda: api.health() == "NOT_SERVING", "readiness to fail")
    assert (request(server, "GET", "/healthz")[0], api.health("liveness")) == (503, "SERVING")
    saboteur.broken.clear()
    eventually(lambda: api.health() == "SERVING", "readiness to come back")


@pytest.mark.parametrize("ending", [None, asyncio.CancelledError, ExceptionGroup("", [KeyError()])], ids=repr)
async def test_work_that_returns_or_lets_a_cancellation_escape_is_restarted_too(ending):
    runs, restarted = [], asyncio.Event()

    async def work():
        runs.append(None)
        if len(runs) > 1:
            restarted.set()
            await asyncio.Event().wait()
        if ending:
            raise ending

    task = Supervisor().start("test", work)
    await asyncio.wait_for(restarted.wait(), 30)
    task.cancel()
    await asyncio.wait([task])
    assert task.cancelled() and len(runs) == 2
