"""Binding seats to players. A match goes into the player's list first, so the cap holds and no match is unlisted."""

import asyncio
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress

from cardtable.service.access import Caller, Identity
from cardtable.service.matches import roles
from cardtable.service.matches.live import LiveMatch
from cardtable.service.matches.notices import ending_key
from cardtable.service.matches.repository import Repository
from cardtable.service.matches.stored_pb2 import StoredSeat
from cardtable.service.players.accounts import Account, is_bound_to
from cardtable.service.players.directory import Directory, dead_token, no_such_player
from cardtable.service.players.identities import named
from cardtable.service.players.stored_pb2 import Binding
from cardtable.v1.match_pb2 import STATUS_FINISHED
from cardtable.v1.seat_pb2 import CONTROL_RESIGNED, Seat, SeatState
from cardtable.wire.errors import ServiceError
from cardtable.wire.limits import MAX_NAME_LENGTH, MAX_OPEN_MATCHES, MAX_RATED_MATCHES, check_line

_TIME_TO_SIT_MS = 10_000


def bind(stored: StoredSeat, key: str, account: Account, version: int) -> None:
    """`version` is the one that is being made. A name that the seat has already is kept."""
    check_line("name", stored.state.name, MAX_NAME_LENGTH)
    stored.player.CopyFrom(Binding(key=key, since=account.since, version=version))
    stored.state.player_id, stored.state.verified = account.id, True
    stored.state.name = stored.state.name or account.name


def player_to_bind(occupant: Seat, caller: Caller) -> Identity | None:
    if not occupant.bind:
        return None
    if not roles.is_admin(caller):
        raise ServiceError("NOT_PERMITTED", "binding a seat to another player needs the admin scope")
    if not occupant.player_id or occupant.HasField("bot") or occupant.open:
        raise ServiceError("BAD_REQUEST", "bind is for a human's seat with a player_id")
    return named(occupant.player_id)


def as_player_of(seat: int | None, seats: Sequence[SeatState], caller: Caller) -> Caller:
    """A bound seat's own token stands for its player."""
    if caller.player or seat is None or not seats[seat].verified:
        return caller
    return replace(caller, player=named(seats[seat].player_id))


class Members:
    def __init__(self, repository: Repository, directory: Directory) -> None:
        self._repository, self._directory = repository, directory

    async def enter(self, who: Identity, match_id: str, caller: Caller, *, rated: bool = False) -> Account:
        """Before the player's seat is committed."""
        try:
            account = await self._directory.sign_in(who)
        except ServiceError as error:
            raise no_such_player() if error.reason == "TOKEN_WRONG" and who != caller.player else error from None
        uncounted = {match_id, *await self._over(account, rated=rated)}
        check = partial(_require_room, uncounted=uncounted, rated=rated)
        [ending] = await self._repository.store.keys(match_id).get(ending_key(match_id))  # it goes once it is stored
        player = Binding(key=who.key, since=account.since)
        listing = await self._directory.list_match(player, match_id, rated=rated, check=check)
        if listing == "deleted player":
            raise dead_token()
        if (ending or listing == "finished match") and not await self._has_finished(match_id):
            raise ServiceError("REQUEST_ID_REUSED", "this match's request_id made an earlier one, which is still kept")
        return account

    async def require_room_for_rated(self, account: Account) -> None:
        _require_room(account, await self._over(account, rated=True), rated=True)

    async def note_seated(self, live: LiveMatch, player: Binding) -> bool:
        """For a seat that is taken already, so no cap applies. Returns False if the player has been deleted."""
        account = await self._directory.load(player.key)
        if is_bound_to(account, player) and live.id in account.open_matches:
            await self._directory.announce(player.key)  # whoever listed it may have died before they could
            return True
        listing = await self._directory.list_match(player, live.id, rated=bool(live.snapshot.settings.pool))
        return listing != "deleted player"

    async def open_matches(self, account: Account) -> list[LiveMatch]:
        """Those of the list in which the player has a seat. Entries that have come to nothing are dropped."""
        entries = account.open_matches
        found = await asyncio.gather(*map(self.find, entries))
        seated = {live.id: live for live in found if live and account.key in live.seating.players}
        long_ago = self._repository.store.now() - _TIME_TO_SIT_MS
        if void := {
            each: entry for each, entry in entries.items() if each not in seated and entry.entered_at < long_ago
        }:
            await self._directory.unlist_matches(account.key, void)
        return list(seated.values())

    async def find(self, match_id: str) -> LiveMatch | None:
        """One damaged match must not keep a player from the rest."""
        try:
            return await self._repository.find(match_id)
        except ServiceError as error:
            if error.reason == "MATCH_CORRUPT":
                return None
            raise

    async def _has_finished(self, match_id: str) -> bool:
        live = await self.find(match_id)
        return live is not None and live.status == STATUS_FINISHED

    async def _over(self, account: Account, *, rated: bool) -> set[str]:
        """Entries that need not be counted. They are looked for only at the cap."""
        if _has_room(account, (), rated=rated):
            return set()
        seated = {live.id: live for live in await self.open_matches(account)}
        is_full = len(account.open_matches) >= MAX_OPEN_MATCHES
        cleared = await self._clear_undone(account, seated.values()) if is_full else set()
        long_ago = self._repository.store.now() - _TIME_TO_SIT_MS
        return cleared | {
            match_id
            for match_id, entry in account.open_matches.items()
            if (_is_over_for(seated[match_id], account.key) if match_id in seated else entry.entered_at < long_ago)
        }

    async def _clear_undone(self, account: Account, matches: Iterable[LiveMatch]) -> set[str]:
        """Deletes the older half of those whose place an undo has taken, but none that has just been played on."""
        undone = sorted((live for live in matches if live.snapshot.undone), key=lambda live: live.snapshot.created_at)
        older = undone[: (len(undone) + 1) // 2]
        deleted = await asyncio.gather(*(self._repository.delete(live.id, live.commit_id) for live in older))
        gone = {live.id: account.open_matches[live.id] for live in compress(older, deleted)}
        await self._directory.unlist_matches(account.key, gone)
        return set(gone)


def _is_over_for(live: LiveMatch, key: str) -> bool:
    """Only a rated match is sure to end soon after the player has resigned it."""
    resigned = [stored.player.key for stored in live.snapshot.seats if stored.state.control == CONTROL_RESIGNED]
    return live.status == STATUS_FINISHED or bool(live.snapshot.settings.pool and key in resigned)


def _has_room(account: Account, uncounted: Collection[str], *, rated: bool) -> bool:
    counted = [entry for match_id, entry in account.open_matches.items() if match_id not in uncounted]
    return len(counted) < MAX_OPEN_MATCHES and not (rated and sum(each.rated for each in counted) >= MAX_RATED_MATCHES)


def _require_room(account: Account, uncounted: Collection[str], *, rated: bool) -> None:
    if not _has_room(account, uncounted, rated=rated):
        limit = f"a player may have {MAX_OPEN_MATCHES} unfinished matches, and {MAX_RATED_MATCHES} of them rated"
        raise ServiceError("TOO_MANY_MATCHES", f"{limit}: finish or resign one")
