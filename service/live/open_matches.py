"""Each player's open matches. One is listed before its seat is taken, so the cap holds and none is missed."""

import asyncio
from collections.abc import Awaitable, Collection, Iterable
from functools import partial
from itertools import compress

from cardtable.service.callers.access import Caller, Identity
from cardtable.service.callers.bans import Ban
from cardtable.service.callers.identities import key_of
from cardtable.service.live.jobs import result_key
from cardtable.service.live.repository import Repository
from cardtable.service.matches.match import LiveMatch
from cardtable.service.matches.stored_pb2 import Binding
from cardtable.service.players import blocks
from cardtable.service.players.accounts import Account, is_bound_to
from cardtable.service.players.directory import Directory, dead_token, no_such_player
from cardtable.v1.match_pb2 import STATUS_FINISHED
from cardtable.v1.seat_pb2 import CONTROL_RESIGNED
from cardtable.wire.errors import ServiceError
from cardtable.wire.limits import MAX_CHALLENGES, MAX_OPEN_MATCHES, MAX_RATED_MATCHES

_TIME_TO_SIT_MS = 10_000


class OpenMatches:
    def __init__(self, repository: Repository, directory: Directory) -> None:
        self._repository, self._directory = repository, directory

    async def enter(self, who: Identity, match_id: str, caller: Caller, *, rated: bool = False) -> Account:
        """Before the player's seat is committed."""
        account = await self._admit(who, caller)
        uncounted = {match_id, *await self._over(account, rated=rated)}
        check = partial(_require_room, uncounted=uncounted, rated=rated)
        [result] = await self._repository.store.keys(match_id).get(result_key(match_id))  # it goes once it is stored
        player = Binding(key=who.key, since=account.since)
        listing = await self._directory.list_match(player, match_id, rated=rated, check=check)
        if listing == "deleted player":
            raise dead_token()
        if (result or listing == "finished match") and not await self._has_finished(match_id):
            raise ServiceError("REQUEST_ID_REUSED", "this match's request_id made an earlier one, which is still kept")
        return account

    async def check_entry(self, who: Identity, match_id: str, caller: Caller) -> None:
        """Refuses whom `enter` would for an unrated match, and lists nothing."""
        account = await self._admit(who, caller)
        _require_room(account, {match_id, *await self._over(account, rated=False)}, rated=False)

    async def invite(self, player_id: str, match_id: str, hosts: Collection[str]) -> None:
        """Before a challenge to the player is committed. `hosts` are the keys of the other players in it."""
        account = await self._directory.load(key_of(player_id))
        if not account.id:
            raise no_such_player()
        is_blocked = await self._directory.database.read(blocks.kept_from, account.key, hosts)
        if is_blocked or account.banned_until > self._repository.store.now():
            raise unavailable()
        if len(account.open_matches) >= MAX_CHALLENGES and match_id not in account.open_matches:
            waiting = [live for live in await self.of(account) if account.key in live.seating.invited]
            if len(waiting) >= MAX_CHALLENGES:
                raise unavailable()
        await self._directory.list_match(Binding(key=account.key, since=account.since), match_id, rated=False)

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

    async def of(self, account: Account) -> list[LiveMatch]:
        """Those of the list in which the player has a seat or a challenge. Void entries are dropped."""
        entries = account.open_matches
        found = await asyncio.gather(*map(self._find, entries))
        seated = {live.id: live for live in found if live and is_for(live, account.key)}
        long_ago = self._repository.store.now() - _TIME_TO_SIT_MS
        if void := {
            each: entry for each, entry in entries.items() if each not in seated and entry.entered_at < long_ago
        }:
            await self._directory.unlist_matches(account.key, void)
        return list(seated.values())

    async def _admit(self, who: Identity, caller: Caller) -> Account:
        try:
            account = await self._directory.sign_in(who)
        except ServiceError as error:
            raise no_such_player() if error.reason == "TOKEN_WRONG" and who != caller.player else error from None
        if account.banned_until > self._repository.store.now():
            raise Ban(account.banned_until, account.ban_reason).refusal() if who == caller.player else unavailable()
        return account

    def _find(self, match_id: str) -> Awaitable[LiveMatch | None]:
        return self._repository.find(match_id, only_intact=True)

    async def _has_finished(self, match_id: str) -> bool:
        live = await self._find(match_id)
        return live is not None and live.status == STATUS_FINISHED

    async def _over(self, account: Account, *, rated: bool) -> set[str]:
        """Entries that need not be counted. They are looked for only at the cap."""
        if _has_room(account, (), rated=rated):
            return set()
        seated = {live.id: live for live in await self.of(account)}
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


def unavailable() -> ServiceError:
    """It does not say why, so that nobody learns who has blocked them."""
    return ServiceError("PLAYER_UNAVAILABLE", "that player cannot be asked to a match")


def is_for(live: LiveMatch, key: str) -> bool:
    return key in live.seating.players or key in live.seating.invited


def _is_over_for(live: LiveMatch, key: str) -> bool:
    """Only a rated match is sure to end soon after the player has resigned it. A challenge is another's doing."""
    if key in live.seating.invited:
        return True
    resigned = [stored.player.key for stored in live.snapshot.seats if stored.state.control == CONTROL_RESIGNED]
    return live.status == STATUS_FINISHED or bool(live.snapshot.settings.pool and key in resigned)


def _has_room(account: Account, uncounted: Collection[str], *, rated: bool) -> bool:
    counted = [entry for match_id, entry in account.open_matches.items() if match_id not in uncounted]
    return len(counted) < MAX_OPEN_MATCHES and not (rated and sum(each.rated for each in counted) >= MAX_RATED_MATCHES)


def _require_room(account: Account, uncounted: Collection[str], *, rated: bool) -> None:
    if not _has_room(account, uncounted, rated=rated):
        limit = f"a player may have {MAX_OPEN_MATCHES} unfinished matches, and {MAX_RATED_MATCHES} of them rated"
        raise ServiceError("TOO_MANY_MATCHES", f"{limit}: finish or resign one")
