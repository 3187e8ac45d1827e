"""Sends the asyncio client's moves over one stream, all that are waiting in each message."""

import asyncio
from typing import Any

import grpc

from cardtable.v1.match_service_pb2 import MakeMoveRequest, MoveCall, MoveError, StreamMovesRequest
from cardtable.wire.limits import MAX_MOVES_IN_A_MESSAGE

_SECONDS_BETWEEN_CHECKS = 0.5


class MoveRefused(grpc.RpcError):
    def __init__(self, error: MoveError) -> None:
        self.error = error


class MoveSender:
    """One stream. When it ends, so do its moves, with its error. They can be sent again on another."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self._loop = asyncio.get_running_loop()
        self._outbox: list[MoveCall] = []
        self._pending: dict[int, tuple[asyncio.Future[Any], float]] = {}
        self._count = 0
        self._ready = asyncio.Event()
        self._tasks = [self._loop.create_task(work()) for work in (self._write, self._read, self._watch)]
        self.open = True

    def send(self, request: MakeMoveRequest, token: str, patience: float) -> asyncio.Future[Any]:
        self._count = (self._count + 1) % 2**32
        future = self._loop.create_future()
        self._pending[self._count] = future, self._loop.time() + patience
        self._outbox.append(MoveCall(id=self._count, token=token, request=request))
        self._ready.set()
        return future

    def close(self, error: grpc.RpcError | None = None) -> None:
        self.open = False
        error = error or MoveRefused(MoveError(status="UNAVAILABLE", message="the stream of moves has ended"))
        for future, _ in self._pending.values():
            if not future.done():
                future.set_exception(error)
        self._pending.clear()
        self._stream.cancel()
        for task in self._tasks:
            task.cancel()

    async def _write(self) -> None:
        try:
            while await self._ready.wait():
                calls, self._outbox = self._outbox[:MAX_MOVES_IN_A_MESSAGE], self._outbox[MAX_MOVES_IN_A_MESSAGE:]
                if not self._outbox:
                    self._ready.clear()
                await self._stream.write(StreamMovesRequest(calls=calls))
        except (grpc.RpcError, asyncio.InvalidStateError):
            pass  # the reader gets the reason

    async def _read(self) -> None:
        try:
            while (reply := await self._stream.read()) is not grpc.aio.EOF:
                for result in reply.results:
                    future, _ = self._pending.pop(result.id)
                    if future.done():
                        continue
                    if result.HasField("error"):
                        future.set_exception(MoveRefused(result.error))
                    else:
                        future.set_result(result.response)
        except grpc.RpcError as error:
            self.close(error)
        finally:
            self.close()

    async def _watch(self) -> None:
        """A stream has no deadline for each move, so one that is not answered in time ends it."""
        while all(due > self._loop.time() for _, due in self._pending.values()):  # noqa: ASYNC110
            await asyncio.sleep(_SECONDS_BETWEEN_CHECKS)
        self.close(MoveRefused(MoveError(status="DEADLINE_EXCEEDED", message="a move was not answered in time")))
