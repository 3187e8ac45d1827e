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
from cardtable.service.players import accounts, archive, leaderboards, ratings
from cardtable.service.players.accounts import Account, is_bound_to
from cardtable.service.players.directory import Directory
from cardtable.service.players.stored_pb2 import AnonymousSummary, Relayed, Skill
from cardtable.service.stores.base import Store, Stored
from cardtable.v1.match_pb2 import STATUS_PLAYING
from cardtable.v1.player_service_pb2 import WebhookData
from cardtable.v1.seat_pb2 import CONTROL_RESIGNED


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
        anonymous = anonymous_summary(live, finished.finished_at)
        is_for_the_database = live.seating.players or self._keeps_all
        if is_for_the_database:
            await self._database.require()  # before the work of making the record
        await self._store.keys(match_id).confirm()  # a result cannot be taken back
        record = await self._offloader.run_in_slices("relay", make_record(live, finished.log))
        known: dict[str, Account] = {}
        if is_for_the_database:
            known = await self._database.write(
                self._archive_and_rate, live, anonymous, archive.pack(record), self._store.now()
            )
        for player in (player for player in anonymous.players if player.key):
            if is_bound_to(known[player.key], player):
                await self._directory.announce(player.key)
            else:
                await self._removal.unseat(match_id, player.key, player.since + 1)
        await unlist_leavers(self._directory, match_id, relayed, live)
        if self._webhooks:
            summary = archive.with_names(anonymous, known)
            del record.seats[:]
            record.seats.extend(summary.seats)
            if relayed.match.summary.status != STATUS_PLAYING:
                await self._webhooks.post("match.started", WebhookData(match=summary))
            await self._webhooks.post("match.finished", WebhookData(match=summary, record=record))

    def _archive_and_rate(
        self, connection: Connection, live: LiveMatch, anonymous: AnonymousSummary, packed_record: bytes, now: int
    ) -> dict[str, Account]:
        """One transaction for all of its players. A seat that is in its player's history has been counted."""
        pool, players = live.snapshot.settings.pool, anonymous.players
        known = accounts.lock(connection, [each.key for each in players if each.key])
        seated = {
            n: known[each.key] for n, each in enumerate(players) if each.key and is_bound_to(known[each.key], each)
        }
        if seated or self._keeps_all:
            archive.add_match(connection, anonymous.summary, packed_record)
        counted, skills = archive.seats_in_histories(connection, live.id), []
        for seat, account in seated.items():
            if seat in counted:
                continue
            change = None
            if pool:
                was = ratings.skill_in(account, pool)
                skills.append((account, pool, moved := _rated(live, seat, was)))
                change = round(moved.rating) - round(was.rating)  # as the rounded rating shows it
            archive.add_to_history(connection, account, live.id, seat, change, now)
        leaderboards.set_skills(connection, skills)
        accounts.unlist(connection, [each.key for each in seated.values()], [live.id])
        return known


def _rated(live: LiveMatch, seat: int, skill: Skill) -> Skill:
    """A seat scores its side's share of first place. Whoever left has none, even if their partner went on to win."""
    result, sides = live.match.result, len(live.match.totals)
    assert result
    still_in = set(range(sides)) - {gone.side for gone in result.exits}
    first = {winner % sides for winner in result.winners} or still_in  # in a draw
    stayed = live.seating.controls[seat] != CONTROL_RESIGNED
    score = 1 / len(first) if stayed and seat % sides in first else 0
    at_start = [Skill(rating=stored.rating, deviation=stored.deviation) for stored in live.snapshot.seats]
    after = ratings.rate(at_start, sides, seat, score)
    return ratings.apply_change(skill, at_start[seat], after, won=score > 0 and seat in result.winners)
