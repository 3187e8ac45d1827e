"""Starting a pool's match withdraws its players' other offers and places, or two clocks would run for one of them.

The store holds the id of the last such match that each player has started. A ticket or an offer notes that id when
it is made, and can start a match only while the id is unchanged.
"""

import asyncio
import contextlib
from collections.abc import Iterable, Mapping

from cardtable.service.live.referee import Referee
from cardtable.service.matches.lifecycle import Left
from cardtable.service.matches.match import LiveMatch, Phase
from cardtable.service.players.accounts import Account
from cardtable.service.players.directory import Directory
from cardtable.service.stores.base import Store
from cardtable.service.stores.keyspace import Holds, Put
from cardtable.wire.errors import ServiceError

_KEPT_MS = 3_600_000  # far longer than an offer or a pairing


class Starts:
    def __init__(self, store: Store, referee: Referee, directory: Directory) -> None:
        self._store, self._referee, self._directory = store, referee, directory

    async def last_of(self, key: str) -> str:
        [match_id] = await self._store.keys(key).get(f"started:{key}")
        return (match_id or b"").decode()

    async def claim(self, match_id: str, last_starts: Mapping[str, str]) -> str | None:
        """For all of these players, by their keys. Gives the key of one who has started another match instead.

        It is safe to repeat. They are taken in order, so that of two matches for the same people one gets them all.
        """
        keys = sorted(last_starts)
        found = dict(zip(keys, await asyncio.gather(*map(self.last_of, keys)), strict=True))
        if gone := [key for key in keys if found[key] not in ("", last_starts[key], match_id)]:
            return gone[0]
        for key in (key for key in keys if found[key] != match_id):
            claim, unchanged = Put(f"started:{key}", match_id.encode(), _KEPT_MS), found[key].encode() or None
            is_made = await self._store.keys(key).write([claim], [Holds(claim.key, unchanged)], durable=False)
            if not is_made and await self.last_of(key) != match_id:
                return key
        return None

    async def withdraw_others(self, match_id: str, players: Iterable[Account]) -> None:
        """This only shows sooner what `claim` would find."""
        for account in players:
            await self._directory.announce(account.key)
            for other in (other for other, entry in account.open_matches.items() if entry.rated and other != match_id):
                with contextlib.suppress(ServiceError):
                    await self._withdraw_offer(other, account.key)

    async def _withdraw_offer(self, match_id: str, key: str) -> None:
        async def decide(live: LiveMatch) -> Left | None:
            seat = live.seat_of(key)
            return Left(seat) if seat is not None and live.phase is Phase.SEATING else None

        await self._referee.change(match_id, decide)
