"""Each player's latest finished matches, which outlive the matches themselves."""

import asyncio
import math
import zlib
from collections.abc import Sequence

from cardtable.service.players.directory import Directory, is_bound_to
from cardtable.service.players.stored_pb2 import Account, Kept
from cardtable.service.stores.base import Store
from cardtable.service.stores.keyspace import Drop, Put, Rank, Unrank, Write
from cardtable.v1.match_pb2 import MatchSummary, Record
from cardtable.wire.limits import MAX_KEPT_MATCHES


def summary_key(key: str, match_id: str) -> str:
    return f"summary:{key}:{match_id}"


def pack(record: Record) -> bytes:
    """Without its seats, which the summary has."""
    bare = Record()
    bare.CopyFrom(record)
    bare.ClearField("seats")
    return zlib.compress(bare.SerializeToString())


def keeping(key: str, account: Account, kept: Kept, packed_record: bytes) -> list[Write]:
    """For an edit of the account."""
    match_id = kept.summary.match_id
    account.finished_matches += 1
    account.open_matches.pop(match_id, None)
    return [
        Put(summary_key(key, match_id), kept.SerializeToString()),
        Put(f"record:{key}:{match_id}", packed_record),
        Rank(f"history:{key}", match_id, account.finished_matches),
    ]


class Archive:
    def __init__(self, store: Store, directory: Directory) -> None:
        self._store, self._directory = store, directory

    async def history(self, key: str, before: float = math.inf, limit: int = 50) -> list[tuple[str, int]]:
        """Match ids and their numbers, the latest first."""
        found = await self._store.keys(key).below(f"history:{key}", before, limit)
        return [(match_id, int(number)) for match_id, number in found]

    async def summaries(self, key: str, match_ids: Sequence[str]) -> list[MatchSummary]:
        """Of those that are kept."""
        stored = await self._store.keys(key).get(*(summary_key(key, match_id) for match_id in match_ids))
        return await self.with_names([Kept.FromString(each) for each in stored if each])

    async def record(self, key: str, match_id: str) -> tuple[Record, int] | None:
        """With the player's seat."""
        reading = self._store.keys(key).get(f"record:{key}:{match_id}")
        [packed], summaries = await asyncio.gather(reading, self.summaries(key, [match_id]))
        if not packed or not summaries:
            return None
        record = Record.FromString(zlib.decompress(packed))
        record.seats.extend(summaries[0].seats)
        return record, summaries[0].seat

    async def with_names(self, matches: Sequence[Kept]) -> list[MatchSummary]:
        accounts = await self._directory.load_all(each.key for kept in matches for each in kept.players if each.key)
        for kept in matches:
            for seat, player in zip(kept.summary.seats, kept.players, strict=True):
                seat.verified = bool(player.key) and is_bound_to(accounts[player.key], player)
                if seat.verified:
                    seat.player_id, seat.name = accounts[player.key].id, accounts[player.key].name
        return [kept.summary for kept in matches]

    async def trim(self, key: str, account: Account) -> None:
        if account.finished_matches > MAX_KEPT_MATCHES:
            oldest = await self.history(key, account.finished_matches - MAX_KEPT_MATCHES + 1)
            await self.drop(key, [match_id for match_id, _ in oldest])

    async def drop(self, key: str, match_ids: Sequence[str]) -> None:
        writes: list[Write] = []
        for each in match_ids:
            writes += Drop(summary_key(key, each)), Drop(f"record:{key}:{each}"), Unrank(f"history:{key}", each)
        await self._store.keys(key).write(writes)
