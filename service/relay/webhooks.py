"""Webhooks, signed as Standard Webhooks. They wait in one queue in the store, from which any instance sends them."""

import asyncio
import contextlib
import json
import logging
import time
import zlib
from datetime import UTC, datetime

from google.protobuf.json_format import MessageToDict
from standardwebhooks import Webhook

from cardtable.service import metrics
from cardtable.service.chores import Chores
from cardtable.service.logs import log
from cardtable.service.outbound import FAILURES, Outbound, RefusedError
from cardtable.service.stores.base import Store
from cardtable.service.stores.keyspace import Drop, Holds, Put, Rank, Scores, Unrank
from cardtable.v1.player_service_pb2 import WebhookData
from cardtable.wire.errors import ServiceError

TRIED_FOR_MS = 3 * 86_400_000
TURNS_TRIED_FOR_MS = 3_600_000
_QUEUE = "webhooks"
_ANSWER_SECONDS = 10
_LEASE_MS = 15_000
_AT_ONCE = 32
_LOOK_SECONDS = 0.25
_LONGEST_PAUSE_MS = 600_000
_SECONDS_FOR_A_MOVE = 2e-5  # of a record, to write it as JSON
_TIME_BYTES = 8  # at the start of a stored webhook: when it was made


class Webhooks:
    def __init__(self, store: Store, chores: Chores, url: str, secret: str, most: int) -> None:
        self._store, self._keys, self._chores = store, store.keys(_QUEUE), chores
        self._url, self._signer, self._most = url, Webhook(secret), most
        self._outbound = Outbound(_ANSWER_SECONDS)
        self._failing = False
        self._warned_at = 0.0

    async def post(self, kind: str, data: WebhookData, version: int = 0) -> None:
        """Turns may fill only half of the queue, so that they do not crowd out results."""
        is_turn = kind == "match.turn"
        webhook_id = f"msg_{data.match.match_id}_{kind.removeprefix('match.')}" + f"_{version}" * is_turn
        [backlog] = await self._keys.count(_QUEUE)
        if backlog >= (self._most // 2 if is_turn else self._most):
            self._give_up("dropped", "the backlog of webhooks is full, so new ones are dropped")
            return
        now = self._store.now()
        seconds = len(data.record.moves) * _SECONDS_FOR_A_MOVE
        body = await self._chores.run(_QUEUE, seconds, lambda: zlib.compress(_as_json(kind, data, now)))
        key, kept_for = f"webhook:{webhook_id}", TURNS_TRIED_FOR_MS if is_turn else TRIED_FOR_MS
        writes = Put(key, now.to_bytes(_TIME_BYTES) + body, kept_for), Rank(_QUEUE, webhook_id, now)
        if not await self._keys.write(writes, [Holds(key, None)]):
            await self._keys.confirm()

    async def send_forever(self) -> None:
        sending: set[asyncio.Task[None]] = set()
        async with asyncio.TaskGroup() as group:
            while True:
                room, leases = _AT_ONCE - len(sending), []
                with contextlib.suppress(ServiceError):  # the sweep reports an outage
                    metrics.WEBHOOK_BACKLOG.set(backlog := (await self._keys.count(_QUEUE))[0])
                    leases = await self._keys.lease(_QUEUE, room, _LEASE_MS) if backlog and room else []
                for lease in leases:
                    sending.add(task := group.create_task(self._send(lease)))
                    task.add_done_callback(sending.discard)
                if sending and len(leases) == room and not self._failing:
                    await asyncio.wait(sending, timeout=_LOOK_SECONDS, return_when=asyncio.FIRST_COMPLETED)
                else:  # also so that a dead receiver's backlog takes little of the processor
                    await asyncio.sleep(_LOOK_SECONDS)

    async def close(self) -> None:
        await self._outbound.close()

    async def _send(self, lease: Scores) -> None:
        key = f"webhook:{lease.member}"
        with contextlib.suppress(ServiceError):  # it comes back when its lease ends
            [stored] = await self._keys.get(key)
            if stored is None:
                self._give_up("expired", "a webhook was given up, having failed for too long")
            elif not await self._deliver(lease.member, zlib.decompress(stored[_TIME_BYTES:])):
                now = self._store.now()
                pause = min(max((now - int.from_bytes(stored[:_TIME_BYTES])) // 4, 1000), _LONGEST_PAUSE_MS)
                await self._keys.write([Rank(_QUEUE, lease.member, now + pause)], [lease], durable=False)
                return
            await self._keys.write([Drop(key), Unrank(_QUEUE, lease.member)], durable=False)

    async def _deliver(self, webhook_id: str, body: bytes) -> bool:
        now = datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "webhook-id": webhook_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(webhook_id, now, body.decode()),
        }
        try:
            await self._outbound.post(self._url, headers, body)
        except FAILURES as error:
            cause = str(error) if isinstance(error, RefusedError) else type(error).__name__  # others quote the address
            self._warn("a webhook was not taken, and will be tried again", cause=cause)
            self._failing = True
        else:
            self._failing = False
        metrics.WEBHOOKS.labels("failed" if self._failing else "delivered").inc()
        return not self._failing

    def _give_up(self, outcome: str, why: str) -> None:
        metrics.WEBHOOKS.labels(outcome).inc()
        self._warn(why)

    def _warn(self, message: str, **fields: str) -> None:
        """Once a minute at most."""
        if time.monotonic() - self._warned_at > 60:
            self._warned_at = time.monotonic()
            log(logging.WARNING, message, **fields)


def _as_json(kind: str, data: WebhookData, now: int) -> bytes:
    timestamp = datetime.fromtimestamp(now / 1000, UTC).isoformat(timespec="milliseconds")
    return json.dumps({"type": kind, "timestamp": timestamp, "data": MessageToDict(data)}, ensure_ascii=False).encode()
