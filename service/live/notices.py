"""WatchPlayer's notices. A feed follows the player's open matches itself, so others' moves cost nothing more."""

import asyncio
from contextlib import ExitStack
from functools import partial

from cardtable.service.callers.access import Identity
from cardtable.service.live.repository import Repository
from cardtable.service.matches.match import LiveMatch
from cardtable.service.matches.views import summary_for
from cardtable.service.players import archive
from cardtable.service.players.directory import Directory
from cardtable.v1 import player_service_pb2 as api
from cardtable.v1.match_pb2 import STATUS_PLAYING

_MOST_AT_ONCE = 200


class NoticeFeed:
    def __init__(self, repository: Repository, directory: Directory, who: Identity) -> None:
        self._store, self._directory, self._who = repository.store, directory, who
        self._find = partial(repository.find, only_intact=True)
        self.changed = asyncio.Event()
        self._account_changed = True
        self._finished_matches: int | None = None
        self._began_at = self._store.now()
        self._offers: list[str] = []
        self._challenges: set[str] = set()
        self._listening: dict[str, ExitStack] = {}
        self._moved: set[str] = set()
        self._turns: dict[str, int] = {}  # of the matches that have begun: when a move was last asked for

    def hear(self, message: bytes) -> None:
        """A message is the id of a match whose rematch is offered."""
        if message:
            self._offers = [*self._offers[1 - _MOST_AT_ONCE :], message.decode()]
        else:
            self._account_changed = True
        self.changed.set()

    def close(self) -> None:
        for stack in self._listening.values():
            stack.close()

    async def take(self) -> list[api.Notice]:
        notices = []
        if self._account_changed:
            self._account_changed = False
            notices += await self._follow_account()
        moved, self._moved, offers, self._offers = self._moved, set(), self._offers, []
        key, now = self._who.key, self._store.now()
        for live in await asyncio.gather(*map(self._find, moved & self._listening.keys())):
            if live and (kind := self._news_of_a_challenge(live)):
                notices.append(api.Notice(kind=kind, match=summary_for(live, key, now)))
            if live is None or live.status != STATUS_PLAYING or live.snapshot.undone or live.seat_of(key) is None:
                continue
            if live.id not in self._turns:
                self._turns[live.id] = -1
                notices.append(api.Notice(kind=api.NOTICE_KIND_MATCH_BEGAN, match=summary_for(live, key, now)))
            asked_at = max(live.snapshot.turn_version, live.snapshot.last_move_version)
            if live.is_turn_of(live.seat_of(key)) and self._turns[live.id] != asked_at:
                self._turns[live.id] = asked_at
                notices.append(api.Notice(kind=api.NOTICE_KIND_YOUR_TURN, match=summary_for(live, key, now)))
        for live in await asyncio.gather(*map(self._find, offers)):
            if live:
                notices.append(api.Notice(kind=api.NOTICE_KIND_REMATCH_OFFERED, match=summary_for(live, key, now)))
        return notices

    def _news_of_a_challenge(self, live: LiveMatch) -> api.NoticeKind.ValueType | None:
        is_invited = self._who.key in live.seating.invited
        if is_invited == (live.id in self._challenges):
            return None
        self._challenges ^= {live.id}
        if is_invited:
            return api.NOTICE_KIND_CHALLENGED
        return api.NOTICE_KIND_MATCH_ENDED if live.seat_of(self._who.key) is None else None

    async def _follow_account(self) -> list[api.Notice]:
        account = await self._directory.sign_in(self._who)
        unlisted = self._listening.keys() - account.open_matches.keys()
        self._challenges -= unlisted
        for match_id in unlisted:
            self._listening.pop(match_id).close()
            self._turns.pop(match_id, None)
        for match_id in account.open_matches.keys() - self._listening.keys():
            self._listening[match_id] = ExitStack()
            self._listening[match_id].enter_context(
                self._store.listen(f"match:{match_id}", partial(self._note, match_id))
            )
            self._moved.add(match_id)
        known, self._finished_matches = self._finished_matches, account.finished_matches
        if known is None or known >= account.finished_matches:
            return []
        key, count = self._who.key, min(account.finished_matches - known, _MOST_AT_ONCE)
        history = await self._directory.database.read(archive.history, key, account.finished_matches + 1, count)
        return [
            api.Notice(kind=api.NOTICE_KIND_MATCH_ENDED, match=summary)
            for _, summary in reversed(history)
            if summary.match_id in unlisted or summary.finished_at.ToMilliseconds() >= self._began_at  # not a guest's
        ]

    def _note(self, match_id: str, _: bytes) -> None:
        self._moved.add(match_id)
        self.changed.set()
