import asyncio
import contextlib
import json
import re
import time
from base64 import b64decode
from collections import Counter
from types import SimpleNamespace

from cardtable.service.overload.shedding import REFUSAL
from cardtable.service.overload.turnstile import Turnstile
from cardtable.service.stores.local.store import LocalStore
from cardtable.tools.bench.floods import Flood, get_state
from tests.support.clock import serve_on
from tests.support.processes import eventually, free_port
from tests.support.raw_http import connect, reply_on


async def test_a_flooding_tenant_waits_behind_others_and_what_has_waited_too_long_is_refused(monkeypatch):
    turnstile, order = Turnstile(), []

    async def enter(tenant):
        order.append((tenant, await turnstile.enter(tenant)))

    await asyncio.gather(*map(enter, ["flood"] * 50 + ["other"]))
    assert order.index(("other", True)) <= 2 and all(entered for _, entered in order)
    monkeypatch.setattr("cardtable.service.overload.turnstile.LONGEST_QUEUE_SECONDS", 0)
    await asyncio.gather(*map(enter, ["flood"] * 50))
    assert {entered for _, entered in order[51:]} == {True, False}


async def test_a_floods_excess_is_shed_in_order_with_a_reason_and_only_for_the_tenant_that_sent_it(stack, monkeypatch):
    store, port = LocalStore(), free_port()
    table, load = (
        stack.enter_context(serve_on(store, http_port=port, trusted_proxies=1, rate_limit=0)).create(),
        store.load,
    )
    # Each call holds the event loop for so long that 200 callers jam it on any machine.
    monkeypatch.setattr(store, "load", lambda *asked: time.sleep(0.005) or load(*asked))
    flooder, other = (get_state(table.id, table.tokens[0], {"x-forwarded-for": f"203.0.113.{n}"}) for n in (9, 10))
    connection = stack.enter_context(connect(SimpleNamespace(http_port=port)))

    def answer(request):
        connection.sendall(request)
        reply = reply_on(connection)
        return reply.getheader("access-control-allow-origin"), json.loads(reply.read())

    def shed():
        is_readable_anywhere, refusal = answer(flooder)  # as no other reply of this server's is
        return is_readable_anywhere and refusal

    def probe():
        refusal = eventually(shed, "a request to be shed")
        assert refusal["code"] == "resource_exhausted" and b"OVERLOADED" in b64decode(refusal["details"][0]["value"])
        assert answer(other)[1]["state"]
        assert eventually(statuses_of_two_sent_together, "the first of two to be shed") == [b"429", b"200"]

    def statuses_of_two_sent_together():
        connection.sendall(flooder + other)
        replies = b""
        while replies.count(b"HTTP/1.1") < 2 or not replies.endswith((b"}", b"0\r\n\r\n")):
            replies += connection.recv(65536)
        return REFUSAL in replies and re.findall(rb"HTTP/1.1 (\d+)", replies)

    with contextlib.closing(Flood(f"http://127.0.0.1:{port}", Counter())) as flood:
        await flood.connect(200)
        sending = asyncio.create_task(flood.keep_sending(lambda _: flooder))
        stack.callback(sending.cancel)
        await asyncio.to_thread(probe)
