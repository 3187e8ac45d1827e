"""Brings over the players that version 0.2 kept in Redis. Every step is safe to repeat, on several instances at once.

Each account is frozen, so that an old instance cannot change it, then copied, read back, and only then removed.
"""

import asyncio
import contextlib
import copy
import logging
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import Connection, select

from cardtable.service.database.database import Database
from cardtable.service.database.schema import matches, open_matches, seats, upsert
from cardtable.service.logs import log
from cardtable.service.players import accounts, archive, leaderboards
from cardtable.service.players.accounts import ACTIVE, DELETED, ERASED, Account, is_bound_to
from cardtable.service.players.pools import POOLS
from cardtable.service.players.ratings import skill_in
from cardtable.service.players.shared import SharedDatabase
from cardtable.service.players.stored_pb2 import Kept, OldAccount
from cardtable.service.stores.base import Store
from cardtable.service.stores.keyspace import Drop
from cardtable.v1.match_pb2 import MatchSummary
from cardtable.wire.errors import ServiceError

if TYPE_CHECKING:
    from cardtable.service.stores.redis.old_keys import OldKeys

_LOOK_SECONDS = 2
_AT_ONCE = 100


class CopyDiffersError(Exception):
    """What was read back is not what Redis has, so Redis keeps it."""


class _OldEntry(NamedTuple):
    number: int
    kept: Kept
    packed_record: bytes


class Upgrade:
    def __init__(self, shared: SharedDatabase, store: Store, old_keys: "OldKeys") -> None:
        self._shared, self._store, self._old_keys = shared, store, old_keys

    async def follow(self) -> None:
        """An old instance that is still running can make an account for a JWT, which is then brought over too."""
        while True:
            with contextlib.suppress(ServiceError):  # outages are reported where they are found
                await self.run()
            await asyncio.sleep(_LOOK_SECONDS)

    async def run(self) -> None:
        if marks := await self._old_keys.shut_out():
            if keys := await self._old_keys.players():
                await self._bring_over(keys, await self._shared.require(claim=True, upgrading=True))
            await self._old_keys.clear(marks)
        self._shared.is_upgraded = True

    async def _bring_over(self, keys: Sequence[str], database: Database) -> None:
        """All the accounts come first, since a match has the seats of other players too."""
        frozen: list[str] = []
        for start in range(0, len(keys), _AT_ONCE):
            if old := await self._freeze(keys[start : start + _AT_ONCE]):
                if not frozen:
                    log(logging.INFO, "the players in Redis are being brought over to the database")
                await database.write(_copy_accounts, old)
                frozen += old
        for start in range(0, len(frozen), _AT_ONCE):
            old = await self._freeze(frozen[start : start + _AT_ONCE])
            differing = await database.read(_differing_accounts, old)
            differing += [key for key, account in old.items() if not await self._copy_history(key, account, database)]
            if await self._freeze(differing):  # or else another instance has finished, and they have played on
                raise CopyDiffersError
            await asyncio.gather(*map(self._old_keys.remove, old))
        await asyncio.gather(*(self._store.keys(pool).write([Drop(f"board:{pool}")]) for pool in POOLS))
        if frozen:
            log(logging.INFO, "the players have been brought over", players=len(frozen))

    async def _freeze(self, keys: Sequence[str]) -> dict[str, OldAccount]:
        found = zip(keys, await asyncio.gather(*map(self._old_keys.freeze, keys)), strict=True)
        return {key: OldAccount.FromString(data) for key, data in found if data is not None}

    async def _copy_history(self, key: str, old: OldAccount, database: Database) -> bool:
        """Returns whether it reads back the same."""
        keys, first = self._store.keys(key), 1.0
        while first <= old.finished_matches and (page := await keys.above(f"history:{key}", first, _AT_ONCE)):
            found = await keys.get(*(f"{kind}:{key}:{each}" for each, _ in page for kind in ("summary", "record")))
            if not all(found):
                return False
            entries = [
                _OldEntry(int(number), Kept.FromString(summary or b""), record or b"")
                for (_, number), summary, record in zip(page, found[::2], found[1::2], strict=True)
            ]
            await database.write(_copy_entries, key, old, entries)
            if not await database.read(_has_entries, key, old, entries):
                return False
            first = page[-1][1] + 1
        return True


def _is_superseded(old: OldAccount, account: Account) -> bool:
    """Whether the database has seen this player deleted since, or has finished with that deletion."""
    is_same_deletion = old.deleted and account.since == old.since
    return account.since > old.since or (is_same_deletion and account.status != DELETED)


def _copy_accounts(connection: Connection, olds: Mapping[str, OldAccount]) -> None:
    """Nothing that the database has is taken back, so a late or repeated copy does no harm."""
    skills = []
    for key, account in accounts.lock_or_make(connection, olds).items():
        old = olds[key]
        if _is_superseded(old, account):
            continue
        if not account.id or old.since > account.since:
            status = ERASED if old.erased else DELETED if old.deleted else ACTIVE
            kind = {"guest": old.guest, "synthetic": old.synthetic}
            accounts.change(connection, account, id=old.id, status=status, since=old.since, **kind)
        is_newer = old.seen_at > account.seen_at
        accounts.change(
            connection,
            account,
            name=old.name if is_newer or not account.name else account.name,
            seen_at=max(account.seen_at, old.seen_at, old.since),
            finished_matches=max(account.finished_matches, old.finished_matches),
        )
        for pool, skill in old.skills.items() if old.id else ():
            if pool not in account.skills or account.skills[pool].matches < skill.matches:
                skills.append((account, pool, skill))
        for match_id, entry in old.open_matches.items():
            row = {"player_key": key, "match_id": match_id, "entered_at": entry.entered_at, "rated": entry.rated}
            connection.execute(upsert(connection.dialect.name, open_matches), row)
    leaderboards.set_skills(connection, skills)


def _differing_accounts(connection: Connection, olds: Mapping[str, OldAccount]) -> list[str]:
    return [key for key, account in accounts.load(connection, olds).items() if not _has_all_of(olds[key], account)]


def _has_all_of(old: OldAccount, account: Account) -> bool:
    """Or what has come of it since."""
    if _is_superseded(old, account):
        return True
    has_name = account.name == old.name or not old.name or account.seen_at > old.seen_at
    has_ratings = old.deleted or all(
        skill_in(account, pool) == skill or skill_in(account, pool).matches > skill.matches
        for pool, skill in old.skills.items()
    )
    has_matches = account.open_matches.keys() >= set(old.open_matches)
    return (account.id, account.since) == (old.id, old.since) and has_name and has_ratings and has_matches


def _copy_entries(connection: Connection, key: str, old: OldAccount, entries: Sequence[_OldEntry]) -> None:
    others = {player.key for entry in entries for player in entry.kept.players if player.key}
    known = accounts.lock(connection, {key, *others})
    if _is_superseded(old, known[key]):
        return
    for number, kept, packed_record in entries:
        own, common = kept.summary, copy.copy(kept.summary)
        common.ClearField("seat")
        common.ClearField("rating_change")
        archive.store_match(connection, common, packed_record)
        change = own.rating_change if own.HasField("rating_change") else None
        archive.store_seat(connection, own.match_id, own.seat, key, number, change)
        # The match may have dropped out of another player's history, and their name must still show in this one.
        for seat, other in enumerate(kept.players):
            if other.key not in ("", key) and is_bound_to(known[other.key], other):
                row = {"match_id": own.match_id, "seat": seat, "player_key": other.key}
                connection.execute(upsert(connection.dialect.name, seats), row)


def _has_entries(connection: Connection, key: str, old: OldAccount, entries: Sequence[_OldEntry]) -> bool:
    if _is_superseded(old, accounts.load(connection, [key])[key]):
        return True
    stored = select(seats, matches).join(matches).where(seats.c.player_key == key)
    numbers = seats.c.number.between(entries[0].number, entries[-1].number)
    rows = {row.match_id: row for row in connection.execute(stored.where(numbers))}
    for number, kept, packed_record in entries:
        if (row := rows.get(kept.summary.match_id)) is None:
            return False
        summary = MatchSummary.FromString(row.summary)
        summary.MergeFrom(MatchSummary(seat=row.seat, rating_change=row.rating_change))
        if (row.number, summary, row.record) != (number, kept.summary, packed_record):
            return False
    return True
