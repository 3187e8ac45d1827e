"""StreamMoves: many MakeMove calls on one stream. Each goes through the dispatcher as if it had come alone."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable

from cardtable.service.callers.access import Caller
from cardtable.service.live.waits import Waits
from cardtable.v1.match_service_pb2 import MakeMoveRequest, MoveCall, StreamMovesRequest
from cardtable.wire.errors import ServiceError
from cardtable.wire.limits import MAX_MOVES_IN_A_MESSAGE, check_length
from cardtable.wire.replies import encode_move_result

MakeMove = Callable[[MakeMoveRequest, str], Awaitable[bytes]]
"""Takes a request and its token."""

_LARGEST_REPLY = 256 * 1024  # unless one result alone is larger
_MOST_UNSENT = 1000


class MoveStream:
    """A caller who does not read stops being read from, so what waits here is bounded."""

    def __init__(self, requests: AsyncIterator[StreamMovesRequest], make_move: MakeMove, waits: Waits) -> None:
        self._requests, self._make_move, self._waits = requests, make_move, waits
        self._moves: set[asyncio.Task[None]] = set()
        self._results: list[bytes] = []
        self._sent = asyncio.Event()

    async def replies(self, caller: Caller) -> AsyncGenerator[bytes, None]:
        """Ends once the caller has finished sending, or the instance drains, and every move has been answered."""
        with self._waits.hold(None if caller.key else caller.peer) as self._changed:
            reading = asyncio.create_task(self._read())
            reading.add_done_callback(lambda _: self._changed.set())
            try:
                while self._results or self._moves or not reading.done():
                    if self._waits.draining:
                        reading.cancel()
                    if self._results:
                        yield self._take()
                        self._sent.set()
                    else:
                        await self._changed.wait()
                        self._changed.clear()
                if reading.cancelled():
                    raise ServiceError("DRAINING", "this instance is shutting down: resend what has no result")
                reading.result()
            finally:
                for task in (reading, *self._moves):
                    task.cancel()

    def _take(self) -> bytes:
        count, size = 1, len(self._results[0])
        while count < len(self._results) and (size := size + len(self._results[count])) <= _LARGEST_REPLY:
            count += 1
        reply = b"".join(self._results[:count])
        del self._results[:count]
        return reply

    async def _read(self) -> None:
        loop = asyncio.get_running_loop()
        async for request in self._requests:
            check_length("calls", request.calls, MAX_MOVES_IN_A_MESSAGE)
            self._moves.update(loop.create_task(self._answer(call)) for call in request.calls)
            while len(self._results) > _MOST_UNSENT:
                self._sent.clear()
                await self._sent.wait()

    async def _answer(self, call: MoveCall) -> None:
        outcome: bytes | ServiceError
        try:
            outcome = await self._make_move(call.request, call.token)
        except ServiceError as error:
            outcome = error.with_traceback(None)
        self._results.append(encode_move_result(call.id, outcome))
        self._moves.discard(asyncio.current_task())
        self._changed.set()
