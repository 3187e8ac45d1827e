"""One connection to the HTTP port: uvicorn's own, with the limits of overload/ put on it."""

import asyncio
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from cardtable.service.overload.connections import Connections
from cardtable.service.overload.shedding import FLOOD_PAUSE_SECONDS, REFUSAL, Shedder
from cardtable.wire.limits import MAX_HEADER_BYTES


class Connection(HttpToolsProtocol):
    """uvicorn's own timer starts only after a reply and stops at the next byte, and it takes headers of any length."""

    def __init__(self, *arguments: Any, all_of_them: Connections, shedder: Shedder, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._all, self._shedder = all_of_them, shedder
        self._refusing: asyncio.TimerHandle | None = None
        self._head_bytes: int | None = 0  # None while a body is being read

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._all.opened(self.transport)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._all.forget(self.transport)
        self._drop_unread_body()

    def data_received(self, data: bytes) -> None:
        if self._head_bytes is not None:
            self._head_bytes += len(data)
        super().data_received(data)
        if (self._head_bytes or 0) > MAX_HEADER_BYTES and not self.transport.is_closing():
            self.send_400_response(f"The request's headers are over the limit of {MAX_HEADER_BYTES} bytes.")

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        self._refuse()  # replies go in order, so one that is held back goes now
        self._all.began(self.transport)
        between_requests = self.cycle and self.cycle.response_complete  # uvicorn then passes over the body
        if between_requests and self._shedder.sheds(self.url, self.headers, self.client[0] if self.client else ""):
            self._refusing = self.loop.call_later(FLOOD_PAUSE_SECONDS, self._refuse)
        else:
            super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        super().on_message_complete()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        if self.cycle.response_complete:
            self._all.answered(self.transport)
            self._drop_unread_body()

    def _refuse(self) -> None:
        if self._refusing:
            self._refusing.cancel()
            self._refusing = None
            self._all.answered(self.transport)
            if not self.transport.is_closing():
                self.transport.write(REFUSAL)

    def _drop_unread_body(self) -> None:
        if self.cycle:
            self.cycle.body = bytearray()
