"""ListPlayerMatches."""

import math
import re

from cardtable.service.access import Caller
from cardtable.service.lobby.accounts import bad_page_token, own_or_named, read_page_size
from cardtable.service.matches.live import LiveMatch
from cardtable.service.matches.members import Members
from cardtable.service.matches.views import summary_of
from cardtable.service.players import archive
from cardtable.service.players.directory import Directory
from cardtable.service.stores.base import Store
from cardtable.v1 import player_service_pb2 as api
from cardtable.v1.match_pb2 import STATUS_FINISHED, STATUS_UNSPECIFIED, MatchSummary, Status
from cardtable.wire.errors import ServiceError

_PAGE_TOKEN = re.compile("(open|before)-([0-9]{1,15})")


def seat_of(live: LiveMatch, key: str) -> int | None:
    return live.seating.players[key][0].seat if key in live.seating.players else None


def is_turn_of(live: LiveMatch, key: str) -> bool:
    return live.human_to_move and live.to_move == seat_of(live, key)


def summary_for(live: LiveMatch, key: str, now: int) -> MatchSummary:
    summary = summary_of(live, now)
    if (seat := seat_of(live, key)) is not None:
        summary.seat = seat
    return summary


class ListingCalls:
    def __init__(self, store: Store, directory: Directory, members: Members) -> None:
        self._store, self._directory, self._members = store, directory, members

    async def list_player_matches(
        self, request: api.ListPlayerMatchesRequest, caller: Caller
    ) -> api.ListPlayerMatchesResponse:
        """The open matches are few, and are all read to be put in order. The history is read a page at a time."""
        size, token = read_page_size(request.page_size), _PAGE_TOKEN.fullmatch(request.page_token or "open-0")
        if request.status not in Status.values():
            raise ServiceError("BAD_REQUEST", f"status must be one of {', '.join(Status.keys()[1:])}")
        if token is None:
            raise bad_page_token()
        account = await own_or_named(self._directory, request.player_id, caller)
        key, reply, before = account.key, api.ListPlayerMatchesResponse(), int(token[2])
        if token[1] == "open":
            start, before = int(token[2]), account.finished_matches + 1
            found = [live for live in await self._members.open_matches(account) if not live.snapshot.undone]
            wanted = [live for live in found if request.status in (STATUS_UNSPECIFIED, live.status)]
            wanted.sort(key=lambda live: _urgency(live, key))
            reply.matches.extend(summary_for(live, key, self._store.now()) for live in wanted[start : start + size])
            if len(wanted) > start + size:
                reply.next_page_token = f"open-{start + size}"
                return reply
        if request.status in (STATUS_UNSPECIFIED, STATUS_FINISHED):
            room = size - len(reply.matches)
            history = await self._directory.database.read(archive.history, key, before, room + 1)
            reply.matches.extend(entry.summary for entry in history[:room])
            if len(history) > room:
                reply.next_page_token = f"before-{history[room].number + 1}"
        return reply


def _urgency(live: LiveMatch, key: str) -> tuple[bool, bool, float, int, str]:
    """One that has only just finished is still in the list of open matches, and goes at its end."""
    own_turn = is_turn_of(live, key)
    deadline = (own_turn and live.turn_deadline) or math.inf
    return not own_turn, live.status == STATUS_FINISHED, deadline, -live.snapshot.created_at, live.id
