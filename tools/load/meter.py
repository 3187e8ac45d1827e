"""Timing and counting, in one process of the generator."""

import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from google.protobuf.message import Message

from cardtable.tools.load.connections import Connection, Failure
from cardtable.tools.load.results import Latencies, Results, RoughLatencies, interval_for


class Meter:
    """Makes calls. While `running`, it times and counts them. Its times are by `time.monotonic`."""

    def __init__(self, seconds: float) -> None:
        self.results = Results()
        self.running = False
        self.start = self.end = 0.0
        self._interval = interval_for(seconds)

    async def call(
        self, connection: Connection, rpc: str, request: Message, token: str, due: float | None = None
    ) -> Any:
        """The time runs from `due`, when the call should have begun."""
        began, counted = due or time.monotonic(), self.running
        try:
            reply = await connection.call(rpc, request, token)
        except Failure as failure:
            if counted:
                self.results.note_failure(rpc, failure.reason, time.monotonic() - began)
            raise
        if counted:
            waits = rpc == "MakeMove" and getattr(request, "wait_for_turn", False)
            _record(self.results.latencies, f"{rpc} and wait" if waits else rpc, began)
        return reply

    async def stream(
        self, connection: Connection, rpc: str, request: Message, token: str, *, is_retried: bool
    ) -> AsyncGenerator[Any, None]:
        """It is timed to its first message.

        If the caller will not open it again, a failure counts even before the run, which then lacks the stream.
        """
        began, is_open = time.monotonic(), False
        try:
            async with aclosing(connection.stream(rpc, request, token)) as replies:
                async for reply in replies:
                    if self.running and not is_open:
                        _record(self.results.latencies, rpc, began)
                    is_open = True
                    yield reply
        except Failure as failure:
            if self.running or not is_retried:
                self.results.note_failure(rpc, failure.reason, 0 if is_open else time.monotonic() - began)
            raise

    def note_wait(self, name: str, began: float) -> None:
        if self.running:
            _record(self.results.waits, name, began)

    def note_operation(self, began: float, *, succeeded: bool) -> None:
        results, now = self.results, time.monotonic()
        second = int(now - self.start)
        (results.succeeded_in if succeeded else results.failed_in)[second] += 1
        results.operations.record(now - began)
        if (interval := second // self._interval) not in results.operations_by_interval:
            results.operations_by_interval[interval] = RoughLatencies()
        results.operations_by_interval[interval].record(now - began)


def _record(latencies: dict[str, Latencies], name: str, began: float) -> None:
    if name not in latencies:
        latencies[name] = Latencies()
    latencies[name].record(time.monotonic() - began)
