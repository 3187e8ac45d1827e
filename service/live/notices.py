"""WatchPlayer's messages. A feed follows the player's open matches itself, so others' moves cost nothing more."""

import asyncio
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial

from cardtable.service.callers.access import Identity
from cardtable.service.live.offers import Offers
from cardtable.service.live.open_matches import is_for
from cardtable.service.live.repository import Repository
from cardtable.service.matches.match import LiveMatch, Phase
from cardtable.service.matches.views import summary_for
from cardtable.service.players import archive
from cardtable.service.players.accounts import Account
from cardtable.service.players.directory import Directory
from cardtable.service.players.ratings import name_card
from cardtable.v1 import player_service_pb2 as api
from cardtable.v1.match_pb2 import STATUS_PLAYING

_MOST_AT_ONCE = 200
_AWAITING_AN_ANSWER = api.NOTICE_KIND_YOUR_TURN, api.NOTICE_KIND_CHALLENGED


class NoticeFeed:
    def __init__(self, repository: Repository, directory: Directory, who: Identity, *, with_changes: bool) -> None:
        self._store, self._directory, self._who, self._with_changes = repository.store, directory, who, with_changes
        self._find = partial(repository.find, only_intact=True)
        self.changed = asyncio.Event()
        self._account_changed = False
        self._account = Account(who.key)
        self._began_at = self._store.now()
        self._offers = Offers(repository, directory, who.key, self.changed.set)
        self._new_offers: list[str] = []
        self._challenges: set[str] = set()
        self._listening: dict[str, ExitStack] = {}
        self._moved: set[str] = set()
        self._turns: dict[str, int] = {}  # of the matches that have begun: when a move was last asked for
        self._shown: dict[str, int] = {}  # of those that ListPlayerMatches shows: a hash of the summary

    def hear(self, message: bytes) -> None:
        """A message is the id of a match whose rematch is offered."""
        if message:
            self._new_offers = [*self._new_offers[1 - _MOST_AT_ONCE :], message.decode()]
        else:
            self._account_changed = True
        self.changed.set()

    def close(self) -> None:
        self._offers.close()
        for stack in self._listening.values():
            stack.close()

    async def open(self) -> api.WatchPlayerResponse:
        """The first message, with all that awaits the player's answer."""
        await self._follow_account()
        matches = await self._load_moved()
        notices = [notice for notice in self._notices_of(matches) if notice.kind in _AWAITING_AN_ANSWER]
        just_finished = [live.id for live in matches if live.phase is Phase.FINISHED]
        standing = await self._offers.standing(self._account, just_finished)
        self._new_offers = list(dict.fromkeys(standing + self._new_offers))
        notices += await self._notices_of_offers()
        return api.WatchPlayerResponse(notices=notices, player=name_card(self._account) if self._with_changes else None)

    async def take(self) -> api.WatchPlayerResponse:
        """What has happened since the last message. It is empty if nothing has."""
        reply, before, shown = api.WatchPlayerResponse(), self._account, self._shown.copy()
        if self._account_changed:
            await self._follow_account()
            reply.notices.extend(await self._notices_of_endings(before))
        reply.notices.extend(self._notices_of(await self._load_moved()))
        if self._with_changes:
            if is_renamed := self._account.name != before.name:
                reply.player.CopyFrom(name_card(self._account))
            history_changed = is_renamed or self._account.finished_matches != before.finished_matches
            reply.changed = await self._offers.drop_ended() or history_changed or self._shown != shown
        reply.notices.extend(await self._notices_of_offers())
        return reply

    async def _follow_account(self) -> None:
        self._account_changed = False
        self._account = account = await self._directory.sign_in(self._who)
        unlisted = self._listening.keys() - account.open_matches.keys()
        self._challenges -= unlisted
        for match_id in unlisted:
            self._listening.pop(match_id).close()
            self._turns.pop(match_id, None)
            self._shown.pop(match_id, None)
        for match_id in account.open_matches.keys() - self._listening.keys():
            self._listening[match_id] = ExitStack()
            self._listening[match_id].enter_context(
                self._store.listen(f"match:{match_id}", partial(self._note, match_id))
            )
            self._moved.add(match_id)

    async def _load_moved(self) -> list[LiveMatch]:
        moved, self._moved = list(self._moved & self._listening.keys()), set()
        found = await asyncio.gather(*map(self._find, moved))
        if self._with_changes:
            for match_id, live in zip(moved, found, strict=True):
                self._note_summary(match_id, live)
        return [live for live in found if live]

    def _note_summary(self, match_id: str, live: LiveMatch | None) -> None:
        if live and is_for(live, self._who.key) and not live.snapshot.undone:
            self._shown[match_id] = hash(summary_for(live, self._who.key, 0).SerializeToString(deterministic=True))
        else:
            self._shown.pop(match_id, None)

    def _notices_of(self, matches: list[LiveMatch]) -> list[api.Notice]:
        return [self._notice(kind, live) for live in matches for kind in self._news_of(live)]

    def _news_of(self, live: LiveMatch) -> Iterator[api.NoticeKind.ValueType]:
        if kind := self._news_of_a_challenge(live):
            yield kind
        seat = live.seat_of(self._who.key)
        if live.status != STATUS_PLAYING or live.snapshot.undone or seat is None:
            return
        if live.id not in self._turns:
            self._turns[live.id] = -1
            yield api.NOTICE_KIND_MATCH_BEGAN
        asked_at = max(live.snapshot.turn_version, live.snapshot.last_move_version)
        if live.is_turn_of(seat) and self._turns[live.id] != asked_at:
            self._turns[live.id] = asked_at
            yield api.NOTICE_KIND_YOUR_TURN

    def _news_of_a_challenge(self, live: LiveMatch) -> api.NoticeKind.ValueType | None:
        is_invited = self._who.key in live.seating.invited
        if is_invited == (live.id in self._challenges):
            return None
        self._challenges ^= {live.id}
        if is_invited:
            return api.NOTICE_KIND_CHALLENGED
        return api.NOTICE_KIND_MATCH_ENDED if live.seat_of(self._who.key) is None else None

    async def _notices_of_endings(self, before: Account) -> list[api.Notice]:
        account = self._account
        if (count := min(account.finished_matches - before.finished_matches, _MOST_AT_ONCE)) <= 0:
            return []
        unlisted = before.open_matches.keys() - account.open_matches.keys()
        history = await self._directory.database.read(archive.history, account.key, account.finished_matches + 1, count)
        return [
            api.Notice(kind=api.NOTICE_KIND_MATCH_ENDED, match=summary)
            for _, summary in reversed(history)
            if summary.match_id in unlisted or summary.finished_at.ToMilliseconds() >= self._began_at  # not a guest's
        ]

    async def _notices_of_offers(self) -> list[api.Notice]:
        offered, self._new_offers = self._new_offers, []
        matches = [live for live in await asyncio.gather(*map(self._find, offered)) if live]
        if self._with_changes:
            for live in matches:
                self._offers.follow(live.id)
        return [self._notice(api.NOTICE_KIND_REMATCH_OFFERED, live) for live in matches]

    def _notice(self, kind: api.NoticeKind.ValueType, live: LiveMatch) -> api.Notice:
        return api.Notice(kind=kind, match=summary_for(live, self._who.key, self._store.now()))

    def _note(self, match_id: str, _: bytes) -> None:
        self._moved.add(match_id)
        self.changed.set()
