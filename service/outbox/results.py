"""A finished match's result: its place in its players' histories, their ratings, and the webhook."""

from sqlalchemy import Connection

from cardtable.service.matches.history import make_record
from cardtable.service.matches.match import LiveMatch
from cardtable.service.matches.stored_form import decode
from cardtable.service.matches.stored_pb2 import FinishedMatch
from cardtable.service.outbox.progress import anonymous_summary, unlist_leavers
from cardtable.service.outbox.removal import Removal
from cardtable.service.outbox.webhooks import Webhooks
from cardtable.service.overload.offload import Offloader
from cardtable.service.players import archive, results
from cardtable.service.players.accounts import Account
from cardtable.service.players.directory import Directory
from cardtable.service.players.stored_pb2 import Relayed
from cardtable.service.stores.base import Store, Stored
from cardtable.v1.match_pb2 import STATUS_PLAYING, MatchSummary, Record
from cardtable.v1.player_service_pb2 import WebhookData


class Results:
    def __init__(
        self,
        store: Store,
        offloader: Offloader,
        directory: Directory,
        removal: Removal,
        webhooks: Webhooks | None,
        *,
        keeps_all: bool,
    ) -> None:
        self._store, self._directory, self._database = store, directory, directory.database
        self._offloader, self._removal, self._webhooks, self._keeps_all = offloader, removal, webhooks, keeps_all

    async def record(self, match_id: str, finished: FinishedMatch, relayed: Relayed) -> None:
        live = decode(match_id, Stored(b"", finished.snapshot, 0))
        summary = anonymous_summary(live, finished.finished_at).summary
        is_for_the_database = live.seating.players or self._keeps_all
        if is_for_the_database:
            await self._database.require()  # before the work of making the record
        await self._store.keys(match_id).confirm()  # a result cannot be taken back
        record = await self._offloader.run_in_slices("relay", make_record(live, finished.log))
        seated: dict[int, Account] = {}
        if is_for_the_database:
            seated, summary = await self._database.write(self._enter, live, summary, record, self._store.now())
        for seat, stored in enumerate(live.snapshot.seats):
            if seat in seated:
                await self._directory.announce(seated[seat].key)
            if stored.player.key and (seat not in seated or seated[seat].key != stored.player.key):
                await self._removal.unseat(match_id, stored.player)
        await unlist_leavers(self._directory, match_id, relayed, live)
        if self._webhooks:
            del record.seats[:]
            record.seats.extend(summary.seats)
            if live.is_dealt and relayed.match.summary.status != STATUS_PLAYING:
                await self._webhooks.post("match.started", WebhookData(match=summary))
            await self._webhooks.post("match.finished", WebhookData(match=summary, record=record))

    def _enter(
        self, connection: Connection, live: LiveMatch, anonymous: MatchSummary, record: Record, now: int
    ) -> tuple[dict[int, Account], MatchSummary]:
        """Gives its players by seat, and its summary with their names and changes of rating."""
        seated = results.lock_players(connection, live)
        if seated or self._keeps_all:
            archive.add_match(connection, anonymous, archive.pack(record))
        results.enter(connection, live, seated, anonymous, record, now)
        return seated, archive.with_players(connection, anonymous)
