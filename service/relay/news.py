"""A match's job: tell its players' lists and the webhook how it now stands."""

import asyncio

from cardtable.service.chores import Chores
from cardtable.service.matches.history import make_record
from cardtable.service.matches.live import LiveMatch, decode
from cardtable.service.matches.members import Members
from cardtable.service.matches.notices import ending_key, presence_key
from cardtable.service.matches.stored_pb2 import Ending, Relayed
from cardtable.service.matches.views import summary_of
from cardtable.service.players import archive
from cardtable.service.players.accounts import Account, is_bound_to
from cardtable.service.players.directory import Directory
from cardtable.service.relay.removal import Removal
from cardtable.service.relay.results import kept_of, outcomes_of
from cardtable.service.relay.webhooks import Webhooks
from cardtable.service.stores.base import Store, Stored
from cardtable.service.stores.keyspace import JOBS, Drop, Put, Rank, Scores, Unrank, Write
from cardtable.v1.match_pb2 import STATUS_FINISHED, STATUS_PLAYING
from cardtable.v1.player_service_pb2 import WebhookData


class News:
    def __init__(
        self,
        store: Store,
        chores: Chores,
        members: Members,
        directory: Directory,
        removal: Removal,
        webhooks: Webhooks | None,
        *,
        keeps_all: bool,
    ) -> None:
        self._store, self._members, self._directory, self._database = store, members, directory, directory.database
        self._chores, self._removal, self._webhooks, self._keeps_all = chores, removal, webhooks, keeps_all

    async def relay(self, match_id: str, lease: Scores) -> None:
        """A commit meanwhile ends the lease, so the job stays due."""
        keys, relayed_key = self._store.keys(match_id), f"relayed:{match_id}"
        live = await self._members.find(match_id)  # first, since a match that has gone may have left an ending
        ending, stored = await keys.get(ending_key(match_id), relayed_key)
        relayed = Relayed.FromString(stored or b"")
        writes: list[Write] = [Unrank(JOBS, lease.member), Drop(ending_key(match_id)), Drop(relayed_key)]
        if ending:
            await self._finished(match_id, Ending.FromString(ending), relayed)
        elif live is None and stored:
            await self._gone(match_id, relayed)
        elif live and live.status != STATUS_FINISHED:
            await self._under_way(live, relayed)
            writes = [Put(relayed_key, relayed.SerializeToString()), Rank(JOBS, lease.member, live.expires_at + 1)]
        await keys.write(writes, [lease])

    async def _under_way(self, live: LiveMatch, relayed: Relayed) -> None:
        players = [stored.player for stored in live.snapshot.seats if stored.HasField("player")]
        for player in players:
            if player not in relayed.match.players and not await self._members.note_seated(live, player):
                await self._removal.unseat(live.id, player.key, player.since + 1)
        await self._unlist(live.id, relayed, live)
        if self._webhooks and live.status == STATUS_PLAYING and not live.snapshot.undone:
            data = WebhookData(match=summary_of(live, 0))
            if relayed.match.summary.status != STATUS_PLAYING:
                await self._webhooks.post("match.started", data)
            turn = live.snapshot.turn_version
            if live.to_move is not None and live.human_to_move and turn != relayed.turn_version:
                [watches] = await self._store.keys(live.id).count(presence_key(live.id, live.to_move))
                if not watches:
                    await self._webhooks.post("match.turn", data, turn)
                    relayed.turn_version = turn
        relayed.match.CopyFrom(kept_of(live))

    async def _finished(self, match_id: str, ending: Ending, relayed: Relayed) -> None:
        live = decode(match_id, Stored(b"", ending.snapshot, 0))
        kept, is_for_the_database = kept_of(live, ending.finished_at), live.seating.players or self._keeps_all
        if is_for_the_database:
            await self._database.require()  # before the work of making the record
        await self._store.keys(match_id).confirm()  # a result cannot be taken back
        record = await self._chores.run_in_slices("relay", match_id, make_record(live, ending.log))
        known: dict[str, Account] = {}
        if is_for_the_database:
            result = kept, archive.pack(record), outcomes_of(live), self._store.now(), self._keeps_all
            known = await self._database.write(archive.count_result, *result)
        for player in (player for player in kept.players if player.key):
            if is_bound_to(known[player.key], player):
                await self._directory.announce(player.key)
            else:
                await self._removal.unseat(match_id, player.key, player.since + 1)
        await self._unlist(match_id, relayed, live)
        if self._webhooks:
            summary = archive.with_names(kept, known)
            del record.seats[:]
            record.seats.extend(summary.seats)
            if relayed.match.summary.status != STATUS_PLAYING:
                await self._webhooks.post("match.started", WebhookData(match=summary))
            await self._webhooks.post("match.finished", WebhookData(match=summary, record=record))

    async def _gone(self, match_id: str, relayed: Relayed) -> None:
        await self._unlist(match_id, relayed, None)
        if self._webhooks:
            known = await self._directory.load_all(player.key for player in relayed.match.players if player.key)
            await self._webhooks.post("match.expired", WebhookData(match=archive.with_names(relayed.match, known)))

    async def _unlist(self, match_id: str, relayed: Relayed, live: LiveMatch | None) -> None:
        """For those who had a seat, and have it no more. If one has just come back, the next notice lists it again."""
        seated = live.seating.players if live else {}
        gone = [player.key for player in relayed.match.players if player.key and player.key not in seated]
        await asyncio.gather(*(self._directory.unlist_matches(key, {match_id: None}) for key in gone))
