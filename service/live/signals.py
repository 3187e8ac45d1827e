"""The signals that go with a watch: who is connected, remarks, and offers of a rematch."""

import asyncio
from collections import deque
from collections.abc import Set
from contextlib import ExitStack

from cardtable.service.callers import tokens
from cardtable.service.live.presence import Presence
from cardtable.service.live.repository import Repository
from cardtable.service.matches.match import LiveMatch, Phase
from cardtable.service.stores.base import Store
from cardtable.service.stores.keyspace import Publish
from cardtable.v1 import signal_pb2
from cardtable.v1.seat_pb2 import CONTROL_BOT, CONTROL_RESERVED
from cardtable.v1.signal_pb2 import Remark, RematchOffers, Signal

_REMARKS_HELD = 32  # for a slow watcher, which then misses the oldest
_ID_BYTES = 8  # at the start of a published remark, by which a resend is known


async def publish_remark(store: Store, match_id: str, request_id: bytes, remark: Remark, unseen_by: Set[int]) -> None:
    """After its id comes a byte, with a bit for each seat that is not to see it."""
    hidden = bytes([sum(1 << seat for seat in unseen_by)])
    published = tokens.digest(request_id.hex())[:_ID_BYTES] + hidden + remark.SerializeToString()
    await store.keys(match_id).write([Publish(f"signals:{match_id}", published)], durable=False)


async def offers_after(repository: Repository, finished: LiveMatch) -> RematchOffers:
    live = await repository.find(tokens.rematch_id(finished.id)) if finished.snapshot.has_rematch else None
    if live is None:
        return RematchOffers()
    seats = [seat for seat, each in enumerate(live.seating.controls) if each not in (CONTROL_RESERVED, CONTROL_BOT)]
    return RematchOffers(seats=seats, started=live.seating.filled)


class SignalFeed:
    """The signals for one watch. It sets `changed` when there may be more, and listens until `stack` is closed."""

    def __init__(
        self, repository: Repository, presence: Presence, match_id: str, changed: asyncio.Event, stack: ExitStack
    ) -> None:
        self._repository, self._presence, self._changed, self._stack = repository, presence, changed, stack
        self._remarks: list[bytes] = []
        self._heard: deque[bytes] | None = None
        self._stale = True
        self._connected: list[int] | None = None
        self._offers: RematchOffers | None = None
        stack.enter_context(repository.store.listen(f"signals:{match_id}", self._hear))

    async def take(self, live: LiveMatch, seat: int | None) -> list[Signal]:
        signals = []
        if self._stale:
            self._stale = False
            if (connected := await self._presence.connected(live)) != self._connected:
                self._connected = connected
                signals.append(Signal(presence=signal_pb2.Presence(connected=connected)))
        if live.phase is Phase.FINISHED:
            if self._offers is None:
                self._offers = RematchOffers()
                topic = f"match:{tokens.rematch_id(live.id)}"
                self._stack.enter_context(self._repository.store.listen(topic, lambda _: self._changed.set()))
            if (offers := await offers_after(self._repository, live)) != self._offers:
                self._offers = offers
                signals.append(Signal(rematch=offers))
        remarks, self._remarks = self._remarks, []
        seen = [remark[1:] for remark in remarks if seat is None or not remark[0] >> seat & 1]
        return signals + [Signal(remark=Remark.FromString(remark)) for remark in seen]

    def _hear(self, message: bytes) -> None:
        self._changed.set()
        if not message:
            self._stale = True
            return
        self._heard = self._heard or deque(maxlen=_REMARKS_HELD)  # most watches never need one, and it is large
        if message[:_ID_BYTES] not in self._heard:
            self._heard.append(message[:_ID_BYTES])
            self._remarks = [*self._remarks[1 - _REMARKS_HELD :], message[_ID_BYTES:]]
