"""Tells its players' lists and the webhook how a match stands, until it finishes or goes."""

import asyncio

from cardtable.service.live.jobs import presence_key
from cardtable.service.live.open_matches import OpenMatches
from cardtable.service.matches.match import LiveMatch
from cardtable.service.matches.seating import show_player
from cardtable.service.matches.views import summary_of
from cardtable.service.outbox.removal import Removal
from cardtable.service.outbox.webhooks import Webhooks
from cardtable.service.players import archive
from cardtable.service.players.directory import Directory
from cardtable.service.players.stored_pb2 import AnonymousSummary, Relayed
from cardtable.service.stores.base import Store
from cardtable.v1.match_pb2 import STATUS_PLAYING
from cardtable.v1.player_service_pb2 import WebhookData


class Progress:
    def __init__(
        self, store: Store, open_matches: OpenMatches, directory: Directory, removal: Removal, webhooks: Webhooks | None
    ) -> None:
        self._store, self._open_matches, self._directory = store, open_matches, directory
        self._removal, self._webhooks = removal, webhooks

    async def report(self, live: LiveMatch, relayed: Relayed) -> None:
        """It brings `relayed` up to date."""
        players = [stored.player for stored in live.snapshot.seats if stored.HasField("player")]
        for player in players:
            if player not in relayed.match.players and not await self._open_matches.note_seated(live, player):
                await self._removal.unseat(live.id, player)
        await unlist_leavers(self._directory, live.id, relayed, live)
        if self._webhooks and live.seating.invited and not relayed.HasField("match"):
            await self._webhooks.post("match.challenged", WebhookData(match=summary_of(live, 0)))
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
        relayed.match.CopyFrom(anonymous_summary(live))

    async def report_gone(self, match_id: str, relayed: Relayed) -> None:
        await unlist_leavers(self._directory, match_id, relayed, None)
        if self._webhooks:
            known = await self._directory.load_all(player.key for player in relayed.match.players if player.key)
            await self._webhooks.post("match.expired", WebhookData(match=archive.with_names(relayed.match, known)))


async def unlist_leavers(directory: Directory, match_id: str, relayed: Relayed, live: LiveMatch | None) -> None:
    """For those who had a seat, and have it no more. If one has just come back, the next job lists it again."""
    seated = live.seating.players if live else {}
    gone = [player.key for player in relayed.match.players if player.key and player.key not in seated]
    await asyncio.gather(*(directory.unlist_matches(key, {match_id: None}) for key in gone))


def anonymous_summary(live: LiveMatch, finished_at: int = 0) -> AnonymousSummary:
    players = [stored.player for stored in live.snapshot.seats]
    anonymous = AnonymousSummary(summary=summary_of(live, finished_at), players=players)
    for seat in anonymous.summary.seats:
        seat.ClearField("invited_player_id")
        if seat.verified:
            show_player(seat, "", "")
    return anonymous
