"""Brings over the players that version 0.2 kept in Redis. Every step is safe to repeat, on several instances at once.

Each account is frozen, so that an old instance cannot change it, then copied, read back, and only then removed.
"""

import asyncio
import contextlib
import copy
import hashlib
import logging
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from google.protobuf.message import DecodeError
from sqlalchemy import Connection, Table, select

from cardtable.engine.games import NAMED_TABLES
from cardtable.service.database.database import Database
from cardtable.service.database.schema import matches, open_matches, seats, upsert
from cardtable.service.logs import log
from cardtable.service.players import accounts, archive, leaderboards
from cardtable.service.players.accounts import ACTIVE, DELETED, ERASED, Account, is_bound_to
from cardtable.service.players.shared import SharedDatabase
from cardtable.service.players.stored_pb2 import AnonymousSummary
from cardtable.service.stores.base import Store
from cardtable.service.stores.keyspace import Drop
from cardtable.service.upgrade.old_keys import Marks, OldKeys
from cardtable.service.upgrade.stored_pb2 import OldAccount
from cardtable.v1.match_pb2 import MatchSummary
from cardtable.wire.errors import ServiceError

_LOOK_SECONDS = 2
_ACCOUNTS_AT_ONCE = 10  # each takes several round trips, and the database may be far away
_MATCHES_AT_ONCE = 100


class _OldEntry(NamedTuple):
    number: int
    anonymous: AnonymousSummary
    packed_record: bytes


class Upgrade:
    def __init__(self, shared: SharedDatabase, store: Store, old_keys: OldKeys) -> None:
        self._shared, self._store, self._old_keys = shared, store, old_keys
        self._dealt_with: Marks = {}

    async def follow(self) -> None:
        """An old instance that is still running can make an account for a JWT, which is then brought over too."""
        while True:
            with contextlib.suppress(ServiceError):  # outages are reported where they are found
                await self.run()
            await asyncio.sleep(_LOOK_SECONDS)

    async def run(self) -> None:
        """The marks stay while any account does, so that the next start tries it again."""
        if (marks := await self._old_keys.shut_out()) and marks != self._dealt_with:
            await self._shared.require(upgrading=True)
            keys = await self._old_keys.players()
            try:
                left = await self._bring_over(keys) if keys else []
            except ServiceError as error:
                log(logging.WARNING, "bringing the players over will be tried again", cause=str(error))
                raise
            for key in left:
                log(logging.ERROR, "a damaged account cannot be brought over whole, and stays in Redis", key=key)
            if not left:
                await self._old_keys.clear(marks)
            self._dealt_with = marks
        self._shared.is_upgraded = True

    async def _bring_over(self, keys: Sequence[str]) -> list[str]:
        """Gives those that are left. All the accounts come first, since a match has other players' seats too."""
        database = await self._shared.require(claim=True, upgrading=True)
        frozen: list[str] = []
        left: list[str] = []
        for start in range(0, len(keys), _ACCOUNTS_AT_ONCE):
            if old := await self._freeze(keys[start : start + _ACCOUNTS_AT_ONCE]):
                if not frozen:
                    log(logging.INFO, "the players in Redis are being brought over to the database")
                if readable := _readable(old):
                    await database.write(_copy_accounts, readable, self._store.now())
                frozen += old
        for start in range(0, len(frozen), _ACCOUNTS_AT_ONCE):
            readable = _readable(old := await self._freeze(frozen[start : start + _ACCOUNTS_AT_ONCE]))
            copied = await database.read(_whole_accounts, readable)
            copied = [key for key in copied if await self._copy_history(key, readable[key], database)]
            await asyncio.gather(*map(self._old_keys.remove, copied))
            # A copy differs too when another instance has finished, and the player has played on.
            left += await self._freeze([key for key in old if key not in copied])
        await asyncio.gather(*(self._store.keys(pool).write([Drop(f"board:{pool}")]) for pool in NAMED_TABLES))
        if frozen:
            log(logging.INFO, "the players have been brought over", players=len(frozen) - len(left))
        return left

    async def _freeze(self, keys: Sequence[str]) -> dict[str, bytes]:
        found = zip(keys, await asyncio.gather(*map(self._old_keys.freeze, keys)), strict=True)
        return {key: data for key, data in found if data is not None}

    async def _copy_history(self, key: str, old: OldAccount, database: Database) -> bool:
        """Returns whether it reads back the same."""
        keys, first, is_whole = self._store.keys(key), 1.0, True
        while first <= old.finished_matches and (page := await keys.above(f"history:{key}", first, _MATCHES_AT_ONCE)):
            found = await keys.get(*(f"{kind}:{key}:{each}" for each, _ in page for kind in ("summary", "record")))
            entries = []
            for (_, number), summary, record in zip(page, found[::2], found[1::2], strict=True):
                with contextlib.suppress(DecodeError):
                    if summary and record:
                        entries.append(_OldEntry(int(number), AnonymousSummary.FromString(summary), record))
            if entries:
                await database.write(_copy_entries, key, old, entries)
            is_whole &= len(entries) == len(page) and await database.read(_has_entries, key, old, entries)
            first = page[-1][1] + 1
        return is_whole


def _readable(frozen: Mapping[str, bytes]) -> dict[str, OldAccount]:
    readable = {}
    for key, data in frozen.items():
        with contextlib.suppress(DecodeError):
            readable[key] = OldAccount.FromString(data)
    return readable


def _upsert_all(connection: Connection, table: Table, rows: Sequence[Mapping[str, object]], *changed: str) -> None:
    """In one round trip."""
    if rows:
        connection.execute(upsert(connection.dialect.name, table, *changed), rows)


def _is_superseded(old: OldAccount, account: Account) -> bool:
    """Whether the database has seen this player deleted since, or has finished with that deletion."""
    is_same_deletion = old.deleted and account.since == old.since
    return account.since > old.since or (is_same_deletion and account.status != DELETED)


def _copy_accounts(connection: Connection, olds: Mapping[str, OldAccount], now: int) -> None:
    """Nothing that the database has is taken back, so a late or repeated copy does no harm."""
    skills, listed = [], []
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
            name=(old.name or account.name) if is_newer else (account.name or old.name),
            seen_at=max(account.seen_at, old.seen_at, old.since),
            finished_matches=max(account.finished_matches, old.finished_matches),
        )
        for pool, skill in old.skills.items() if old.id else ():
            if pool not in account.skills or account.skills[pool].matches < skill.matches:
                kept = copy.copy(skill)
                kept.opponents, kept.rated_at = skill.matches, now  # it keeps its rank, and begins to age
                skills.append((account, pool, kept))
        for match_id, entry in old.open_matches.items():
            listed.append(
                {"player_key": key, "match_id": match_id, "entered_at": entry.entered_at, "rated": entry.rated}
            )
    _upsert_all(connection, open_matches, listed)
    leaderboards.set_skills(connection, skills, now)


def _whole_accounts(connection: Connection, olds: Mapping[str, OldAccount]) -> list[str]:
    return [key for key, account in accounts.load(connection, olds).items() if _has_all_of(olds[key], account)]


def _has_all_of(old: OldAccount, account: Account) -> bool:
    """Or what has come of it since."""
    if _is_superseded(old, account):
        return True
    has_name = account.name == old.name or not old.name or account.seen_at > old.seen_at
    has_ratings = old.deleted or all(
        (kept := account.skills.get(pool)) is not None
        and ((kept.rating, kept.matches) == (skill.rating, skill.matches) or kept.matches > skill.matches)
        for pool, skill in old.skills.items()
    )
    has_matches = account.open_matches.keys() >= set(old.open_matches)
    return (account.id, account.since) == (old.id, old.since) and has_name and has_ratings and has_matches


def _copy_entries(connection: Connection, key: str, old: OldAccount, entries: Sequence[_OldEntry]) -> None:
    others = {player.key for entry in entries for player in entry.anonymous.players if player.key}
    known = accounts.lock(connection, {key, *others})
    if _is_superseded(old, known[key]):
        return
    ids = [entry.anonymous.summary.match_id for entry in entries]
    taken = {row.id: row for row in connection.execute(select(matches).where(matches.c.id.in_(ids)))}
    match_rows, own_seats, other_seats = [], [], []
    for number, anonymous, packed_record in entries:
        own, common = anonymous.summary, copy.copy(anonymous.summary)
        common.ClearField("seat")
        common.ClearField("rating_change")
        row = taken.get(own.match_id)
        if row and (MatchSummary.FromString(row.summary) != common or row.record != packed_record):
            # Version 0.2 gave two matches one id if a request_id was used twice.
            contents = common.SerializeToString(deterministic=True) + packed_record
            common.match_id = hashlib.sha256(contents).hexdigest()[:24]
        match_rows.append(archive.match_row(common, packed_record))
        rated = dict.fromkeys(("rating_change", "gain"), own.rating_change) if own.HasField("rating_change") else {}
        own_seats.append(archive.seat_row(common, own.seat, key, number, **rated))
        # The match may have dropped out of another player's history, and their name must still show in this one.
        for seat, other in enumerate(anonymous.players):
            if other.key not in ("", key) and is_bound_to(known[other.key], other):
                other_seats.append(archive.seat_row(common, seat, other.key, None))
    _upsert_all(connection, matches, match_rows)
    _upsert_all(connection, seats, own_seats, "number", *archive.RATED_COLUMNS)
    _upsert_all(connection, seats, other_seats)


def _has_entries(connection: Connection, key: str, old: OldAccount, entries: Sequence[_OldEntry]) -> bool:
    if _is_superseded(old, accounts.load(connection, [key])[key]):
        return True
    stored = select(seats, matches).join(matches).where(seats.c.player_key == key)
    numbers = seats.c.number.between(entries[0].number, entries[-1].number)
    rows = {row.number: row for row in connection.execute(stored.where(numbers))}
    for number, anonymous, packed_record in entries:
        if (row := rows.get(number)) is None:
            return False
        summary = MatchSummary.FromString(row.summary)
        summary.MergeFrom(
            MatchSummary(match_id=anonymous.summary.match_id, seat=row.seat, rating_change=row.rating_change)
        )
        if (summary, row.record) != (anonymous.summary, packed_record):
            return False
    return True
