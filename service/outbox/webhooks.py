"""Webhooks, signed as Standard Webhooks. They wait in one queue in the store, from which any instance sends them."""

import asyncio
import contextlib
import json
import logging
import math
import time
import zlib
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from http import HTTPStatus

from google.protobuf.json_format import MessageToDict
from standardwebhooks import Webhook

from cardtable.service import metrics
from cardtable.service.logs import log, log_fault
from cardtable.service.outbound import Outbound, OutboundError
from cardtable.service.overload.offload import Offloader
from cardtable.service.stores.base import Store
from cardtable.service.stores.keyspace import Drop, Holds, Lease, Put, Rank, Unrank
from cardtable.v1.player_service_pb2 import WebhookData
from cardtable.wire.errors import ServiceError

TRIED_FOR_MS = 3 * 86_400_000
TURNS_TRIED_FOR_MS = 3_600_000
_QUEUE = "webhooks"
_PAUSE = "webhooks-paused"  # the key is there for as long as the receiver has asked to be left alone
_ANSWER_SECONDS = 10
_LEASE_MS = 15_000
_AT_ONCE = 32
_LOOK_SECONDS = 0.25
_IDLE_SECONDS = 2
_LONGEST_PAUSE_MS = 600_000
_LONGEST_RETRY_AFTER_SECONDS = 3600
_TIME_BYTES = 8  # at the start of a stored webhook: when it was made


class Webhooks:
    def __init__(self, store: Store, offloader: Offloader, url: str, secrets: Sequence[str], most: int) -> None:
        """Each of the `secrets` signs every webhook."""
        self._store, self._keys, self._offloader = store, store.keys(_QUEUE), offloader
        self._url, self._signers, self._most = url, [Webhook(secret) for secret in secrets], most
        self._outbound = Outbound(_ANSWER_SECONDS)
        self._failing = self._gone = False
        self._posted = asyncio.Event()
        self._warned_at: dict[tuple[str, ...], float] = {}

    async def post(self, kind: str, data: WebhookData, version: int = 0) -> None:
        """Turns may fill half of the backlog, and starts all of it. Endings and reports stay while there is room."""
        is_turn = kind == "match.turn"
        subject = data.match.match_id or data.report.id
        webhook_id = f"msg_{subject}_{kind.partition('.')[2]}" + (f"_{version}" if is_turn else "")
        [backlog] = await self._keys.count(_QUEUE)
        is_an_ending = kind in ("match.finished", "match.expired", "player.reported")
        is_full = backlog >= (self._most // 2 if is_turn else self._most)
        if is_full and (self._store.is_nearly_full or not is_an_ending):
            self._give_up("dropped", "the backlog of webhooks is full, so new ones are dropped")
            return
        now = self._store.now()
        write = partial(_compressed_json, kind, data, now)
        body = await self._offloader.run(_QUEUE, write) if data.HasField("record") else write()
        key, kept_for = f"webhook:{webhook_id}", TURNS_TRIED_FOR_MS if is_turn else TRIED_FOR_MS
        writes = Put(key, now.to_bytes(_TIME_BYTES) + body, kept_for), Rank(_QUEUE, webhook_id, now)
        if not await self._keys.write(writes, [Holds(key, None)]):
            await self._keys.confirm()
        self._posted.set()

    async def send_forever(self) -> None:
        sending: set[asyncio.Task[None]] = set()
        async with asyncio.TaskGroup() as group:
            while True:
                room, leases, backlog = _AT_ONCE - len(sending), [], 0
                self._posted.clear()
                with contextlib.suppress(ServiceError):  # the sweep reports an outage
                    metrics.WEBHOOK_BACKLOG.set(backlog := (await self._keys.count(_QUEUE))[0])
                    if backlog and room and await self._may_send():
                        leases = await self._keys.lease(_QUEUE, room, _LEASE_MS)
                for lease in leases:
                    sending.add(task := group.create_task(self._send(lease)))
                    task.add_done_callback(sending.discard)
                if sending and len(leases) == room and not self._failing:
                    await asyncio.wait(sending, timeout=_LOOK_SECONDS, return_when=asyncio.FIRST_COMPLETED)
                elif not backlog:
                    await self._wait_for_a_post()
                else:  # also so that a dead receiver's backlog takes little of the processor
                    await asyncio.sleep(_LOOK_SECONDS)

    async def close(self) -> None:
        await self._outbound.close()

    async def _wait_for_a_post(self) -> None:
        """Each instance sends what it has posted, so an empty queue needs only a look for what a dead one has left."""
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._posted.wait(), _IDLE_SECONDS)
        await asyncio.sleep(_LOOK_SECONDS)

    async def _may_send(self) -> bool:
        if self._gone:
            self._warn("the webhooks' receiver answered 410 Gone, so they wait unsent until this server is restarted")
            return False
        return await self._keys.get(_PAUSE) == [None]

    async def _send(self, lease: Lease) -> None:
        """After an error the webhook comes back when its lease ends, and the others go on."""
        key = f"webhook:{lease.member}"
        try:
            [stored] = await self._keys.get(key)
            if stored is None:
                self._give_up("expired", "a webhook was given up, having failed for too long")
            elif not await self._deliver(lease.member, zlib.decompress(stored[_TIME_BYTES:])):
                now = self._store.now()
                pause = min(max((now - int.from_bytes(stored[:_TIME_BYTES])) // 4, 1000), _LONGEST_PAUSE_MS)
                await self._keys.write([Rank(_QUEUE, lease.member, now + pause)], [lease], durable=False)
                return
            await self._keys.write([Drop(key), Unrank(_QUEUE, lease.member)], durable=False)
        except ServiceError:
            pass  # the sweep reports an outage
        except Exception as error:
            metrics.WEBHOOKS.labels("failed").inc()
            log_fault("a webhook could not be sent", error, webhook_id=lease.member)

    async def _deliver(self, webhook_id: str, body: bytes) -> bool:
        now = datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "webhook-id": webhook_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": " ".join(signer.sign(webhook_id, now, body.decode()) for signer in self._signers),
        }
        try:
            await self._outbound.post(self._url, headers, body)
        except OutboundError as error:
            self._failing = True
            metrics.WEBHOOKS.labels("failed").inc()
            await self._heed(error)
            return False
        self._failing = False
        metrics.WEBHOOKS.labels("delivered").inc()
        return True

    async def _heed(self, refusal: OutboundError) -> None:
        if refusal.status == HTTPStatus.GONE:
            self._gone = True
            metrics.WEBHOOKS_STOPPED.set(1)
            return
        self._warn("a webhook was not taken, and will be tried again", cause=str(refusal))
        if pause := math.ceil(min(refusal.retry_after, _LONGEST_RETRY_AFTER_SECONDS)):
            await self._keys.write([Put(_PAUSE, b"paused", 1000 * pause)], durable=False)

    def _give_up(self, outcome: str, why: str) -> None:
        metrics.WEBHOOKS.labels(outcome).inc()
        self._warn(why)

    def _warn(self, message: str, **fields: str) -> None:
        """The same warning comes once a minute at most."""
        now, warning = time.monotonic(), (message, *fields.values())
        self._warned_at = {earlier: then for earlier, then in self._warned_at.items() if now - then < 60}
        if warning not in self._warned_at:
            self._warned_at[warning] = now
            log(logging.WARNING, message, **fields)


def _compressed_json(kind: str, data: WebhookData, now: int) -> bytes:
    timestamp = datetime.fromtimestamp(now / 1000, UTC).isoformat(timespec="milliseconds")
    body = {"type": kind, "timestamp": timestamp, "data": MessageToDict(data)}
    return zlib.compress(json.dumps(body, ensure_ascii=False).encode())
