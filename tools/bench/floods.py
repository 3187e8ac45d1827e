"""HTTP requests, written straight to their sockets, which is cheap enough for one core to outrun a server."""

import asyncio
import contextlib
import json
import math
import time
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable, Mapping
from urllib.parse import urlsplit

_PACE_SECONDS = 0.005


def post(rpc: str, body: bytes, headers: Mapping[str, str]) -> bytes:
    fields = {"host": "localhost", "content-type": "application/json", "content-length": len(body), **headers}
    lines = [f"POST /cardtable.v1.MatchService/{rpc} HTTP/1.1", *(f"{name}: {value}" for name, value in fields.items())]
    return "\r\n".join([*lines, "", ""]).encode("latin-1") + body


def get_state(match_id: str, token: str, headers: Mapping[str, str] = {}, **fields: object) -> bytes:
    body = json.dumps({"matchId": match_id, **fields}).encode()
    return post("GetState", body, {"authorization": f"Bearer {token}", **headers})


@contextlib.asynccontextmanager
async def stalling_proxy(address: str, most_bytes: int) -> AsyncIterator[str]:
    """Gives its own address. It passes on only so much of what each caller sends."""
    host, _, port = address.rpartition(":")

    async def copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, most: float) -> None:
        while data := await reader.read(4096):
            if (most := most - len(data)) >= 0:
                writer.write(data)
        writer.close()

    async def relay(from_caller: asyncio.StreamReader, to_caller: asyncio.StreamWriter) -> None:
        with contextlib.suppress(OSError, asyncio.CancelledError):
            from_server, to_server = await asyncio.open_connection(host, port)
            await asyncio.gather(copy(from_caller, to_server, most_bytes), copy(from_server, to_caller, math.inf))

    with contextlib.closing(await asyncio.start_server(relay, host)) as proxy:
        yield f"{host}:{proxy.sockets[0].getsockname()[1]}"


class _Connection(asyncio.Protocol):
    """It takes a request as answered once the status line has come."""

    transport: asyncio.Transport

    def __init__(self, answered: Callable[["_Connection", str], None]) -> None:
        self._answered = answered

    def data_received(self, data: bytes) -> None:
        if (start := data.find(b"HTTP/1.1 ")) >= 0:
            self._answered(self, data[start + 9 : start + 12].decode())


class Flood:
    def __init__(self, url: str, statuses: Counter[str]) -> None:
        """`statuses` counts the replies."""
        self._url, self._statuses = urlsplit(url), statuses
        self._callers: list[_Connection] = []
        self._free: deque[_Connection] = deque()
        self.sent = 0

    async def connect(self, count: int) -> None:
        loop = asyncio.get_running_loop()
        for _ in range(count):
            transport, caller = await loop.create_connection(
                lambda: _Connection(self._answered), str(self._url.hostname), self._url.port or 80
            )
            caller.transport = transport
            self._callers.append(caller)
            self._free.append(caller)

    def send_on_each(self, request: bytes) -> None:
        self._send(lambda _: request, len(self._free))

    async def keep_sending(self, request: Callable[[int], bytes], rate: float | None = None) -> None:
        """`request` is given a serial number. With no `rate`, a caller sends again as soon as it is answered."""
        began, before = time.monotonic(), self.sent
        while True:
            self._send(
                request, round((time.monotonic() - began) * rate) + before - self.sent if rate else len(self._free)
            )
            await asyncio.sleep(_PACE_SECONDS)

    def close(self) -> None:
        for caller in self._callers:
            caller.transport.abort()

    def _send(self, request: Callable[[int], bytes], count: int) -> None:
        for _ in range(min(count, len(self._free))):
            if not (transport := self._free.popleft().transport).is_closing():
                transport.write(request(self.sent))
                self.sent += 1

    def _answered(self, caller: _Connection, status: str) -> None:
        self._statuses[status] += 1
        self._free.append(caller)
