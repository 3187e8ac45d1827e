import asyncio
import json
from base64 import b64decode
from types import SimpleNamespace

from cardtable.service.rpc.turnstile import Turnstile
from cardtable.service.stores.local.store import LocalStore
from cardtable.tools.bench.floods import post
from tests.support.clock import serve_on
from tests.support.processes import free_port
from tests.support.raw_http import connect, reply_on


async def test_a_flooding_party_waits_behind_others_and_what_has_waited_too_long_is_refused(monkeypatch):
    turnstile, order = Turnstile(), []

    async def enter(party):
        order.append((party, await turnstile.enter(party)))

    await asyncio.gather(*map(enter, ["flood"] * 50 + ["other"]))
    assert order.index(("other", True)) <= 2 and all(entered for _, entered in order)
    monkeypatch.setattr("cardtable.service.rpc.turnstile.LONGEST_QUEUE_SECONDS", 0)
    await asyncio.gather(*map(enter, ["flood"] * 50))
    assert {entered for _, entered in order[51:]} == {True, False}


def test_a_floods_excess_is_refused_in_order_with_a_reason_and_only_for_the_party_that_sent_it(stack, monkeypatch):
    port = free_port()
    stack.enter_context(serve_on(LocalStore(), http_port=port, trusted_proxies=1))
    monkeypatch.setattr(Turnstile, "jammed", True)
    monkeypatch.setattr(Turnstile, "is_flooded_by", lambda _, party: party == "203.0.113.9")
    flooder, other = (post("ListGames", b"{}", {"x-forwarded-for": f"203.0.113.{last}"}) for last in (9, 10))
    connection = stack.enter_context(connect(SimpleNamespace(http_port=port)))

    def answer(request):
        connection.sendall(request)
        return json.loads(reply_on(connection).read())

    assert answer(other)["games"]
    refusal = answer(flooder)
    assert refusal["code"] == "resource_exhausted" and b"OVERLOADED" in b64decode(refusal["details"][0]["value"])
    assert answer(other)["games"]
    connection.sendall(flooder + other)
    replies = b""
    while b"games" not in replies:
        replies += connection.recv(65536)
    assert replies.index(b"HTTP/1.1 429") < replies.index(b"HTTP/1.1 200")
