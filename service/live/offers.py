"""The offers of a rematch that wait for one player's answer."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial

from cardtable.service.callers.tokens import rematch_id
from cardtable.service.live.repository import Repository
from cardtable.service.matches.match import LiveMatch, Phase
from cardtable.service.players import archive, blocks
from cardtable.service.players.accounts import Account
from cardtable.service.players.directory import Directory
from cardtable.v1.seat_pb2 import CONTROL_BOT, CONTROL_RESERVED

_LATEST_MATCHES = 10


class Offers:
    """An offer goes by the id of its finished match. `wake` is called when one that is followed may have ended."""

    def __init__(self, repository: Repository, directory: Directory, key: str, wake: Callable[[], None]) -> None:
        self._store, self._database, self._key, self._wake = repository.store, directory.database, key, wake
        self._find = partial(repository.find, only_intact=True)
        self._listening: dict[str, ExitStack] = {}
        self._check_at: dict[str, int] = {}  # an expiry wakes nobody

    async def standing(self, account: Account, just_finished: Iterable[str]) -> list[str]:
        """After their latest matches. Those that have `just_finished` are not yet in their history."""
        match_ids = list(just_finished)
        if count := account.finished_matches:
            for _, summary in await self._database.read(archive.history, self._key, count + 1, _LATEST_MATCHES):
                if sum(seat.control != CONTROL_BOT for seat in summary.seats) > 1:
                    match_ids.append(summary.match_id)
        expiries = await asyncio.gather(*map(self._stands_until, match_ids))
        return [match_id for match_id, expires_at in zip(match_ids, expiries, strict=True) if expires_at]

    def follow(self, match_id: str) -> None:
        if match_id not in self._listening:
            self._listening[match_id] = stack = ExitStack()
            for each in (match_id, rematch_id(match_id)):
                stack.enter_context(self._store.listen(f"match:{each}", partial(self._doubt, match_id)))
        self._doubt(match_id)

    async def drop_ended(self) -> bool:
        """Returns whether any that was followed has ended."""
        now, any_ended = self._store.now(), False
        for match_id in [match_id for match_id, time in self._check_at.items() if time <= now]:
            del self._check_at[match_id]
            if expires_at := await self._stands_until(match_id):
                self._check_at.setdefault(match_id, expires_at)  # unless it has changed again meanwhile
            else:
                self._listening.pop(match_id).close()
                self._check_at.pop(match_id, None)
                any_ended = True
        return any_ended

    def close(self) -> None:
        for stack in self._listening.values():
            stack.close()

    def _doubt(self, match_id: str, _: bytes = b"") -> None:
        self._check_at[match_id] = 0
        self._wake()

    async def _stands_until(self, match_id: str) -> int | None:
        """When either match expires, if the player can accept the offer now."""
        successor = await self._find(rematch_id(match_id))  # first, since most matches have none
        if successor is None or successor.phase is not Phase.SEATING or not successor.has_humans:
            return None
        finished = await self._find(match_id)
        if finished is None or not self._is_awaited(finished, successor):
            return None
        if await self._database.read(blocks.kept_from, self._key, list(finished.seating.players)):
            return None
        return min(finished.expires_at, successor.expires_at)

    def _is_awaited(self, finished: LiveMatch, successor: LiveMatch) -> bool:
        seat = finished.seat_of(self._key)
        return seat is not None and successor.seating.controls[seat] == CONTROL_RESERVED
