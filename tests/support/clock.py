"""A real server, on a thread of this process, over a store that the test holds, and a clock for that store."""

import asyncio
import os
import threading
import time
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path

from cardtable.service.server.instance import serving
from cardtable.service.server.settings import Settings
from tests.support.servers import Api


class Clock:
    """For a LocalStore. It stands still until the test moves it."""

    def __init__(self, now=None):
        self._now = self.looked_at = now or time.time_ns() // 1_000_000
        self._stalls = []

    def now(self):
        return self._now

    def gap(self):
        return sum(ms for ended_at, ms in self._stalls if ended_at > self.looked_at)

    def advance(self, seconds):
        self._now += round(seconds * 1000)

    def stall(self, seconds):
        """Time passes in which the server does nothing."""
        self._stalls.append((self._now + round(seconds * 1000), round(seconds * 1000)))
        self.advance(seconds)


@contextmanager
def serve_on(store, **options):
    """Gives an `Api`, which has the server's `address` too. The `options` are settings."""
    port, finished, closed = Future(), Future(), Future()

    async def serve():
        usual = {
            "port": 0,
            "http_port": None,
            "heartbeat": 0.1,
            "data": Path(os.environ["CARDTABLE_DATA"]),
            "database": None if "redis" in options else "memory",
        }
        settings = Settings(**usual | options)
        async with serving(settings, store) as (bound, _):
            port.set_result(bound)
            await asyncio.wrap_future(finished)

    def run():
        try:
            asyncio.run(serve())
        except Exception as error:
            (closed if port.done() else port).set_exception(error)
        else:
            closed.set_result(None)

    thread = threading.Thread(target=run)
    thread.start()
    try:
        api = Api(address := f"127.0.0.1:{port.result(60)}")
        api.address = address
        with api.channel:
            yield api
    finally:
        finished.set_result(None)
        thread.join()
    closed.result()
