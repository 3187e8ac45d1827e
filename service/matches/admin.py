"""The calls about the server and its matches as a whole: ListGames, ListMatches and DeleteMatch."""

import asyncio
import contextlib
import re
from importlib.metadata import version
from typing import Any

from cardtable.ai.bots import BOTS, DEFAULT_BOT, MAX_ITERATIONS, MAX_TIME_MS
from cardtable.ai.ratings import bot_ratings
from cardtable.engine import RulesError
from cardtable.engine.game import Game
from cardtable.engine.games import GAMES
from cardtable.engine.rules import PLAYER_COUNTS
from cardtable.service.access import Caller
from cardtable.service.matches import roles
from cardtable.service.matches.live import STATUS_NAMES, LiveMatch
from cardtable.service.matches.repository import Repository
from cardtable.service.matches.views import summary_of
from cardtable.service.players.pools import POOLS
from cardtable.service.stores.base import Listed
from cardtable.v1 import match_service_pb2 as api
from cardtable.v1.match_pb2 import STATUS_FINISHED, MatchSummary, Status
from cardtable.wire import limits
from cardtable.wire.errors import ServiceError
from cardtable.wire.fields import seconds_and_nanos
from cardtable.wire.positions import write_rules

_VERSION = version("cardtable")
_DEFAULT_PAGE_SIZE = 100
_LOADS_AT_ONCE = 16
_PAGE_BYTES = 3_000_000
"""With one more batch of the largest summaries, still under the 4 MiB that clients accept."""
_PAGE_TOKEN = re.compile("([1-3])-([0-9]{1,15})-([0-9a-f]{24})")


class AdminCalls:
    def __init__(self, repository: Repository, default_ttl: int) -> None:
        self._repository = repository
        self._default_ttl = default_ttl

    async def list_games(self, request: api.ListGamesRequest, caller: Caller) -> api.ListGamesResponse:
        durations: dict[str, Any] = {
            "max_wait": seconds_and_nanos(limits.MAX_WAIT_SECONDS * 1000),
            "default_ttl": seconds_and_nanos(self._default_ttl),
            "max_ttl": seconds_and_nanos(limits.MAX_TTL_MS),
        }
        return api.ListGamesResponse(
            games=[_describe(game) for game in GAMES.values()],
            bots=BOTS,
            default_bot=DEFAULT_BOT,
            bot_ratings=[api.BotRating(preset=preset, bot=bot, rating=rating) for preset, bot, rating in bot_ratings()],
            pools=POOLS,
            version=_VERSION,
            limits=api.Limits(
                max_decks=limits.MAX_DECKS,
                max_name_length=limits.MAX_NAME_LENGTH,
                max_player_id_length=limits.MAX_PLAYER_ID_LENGTH,
                max_labels=limits.MAX_LABELS,
                max_label_key_length=limits.MAX_LABEL_KEY_LENGTH,
                max_label_value_length=limits.MAX_LABEL_VALUE_LENGTH,
                max_iterations=MAX_ITERATIONS,
                max_time_ms=MAX_TIME_MS,
                max_versions_behind=limits.MAX_VERSIONS_BEHIND,
                max_moves_in_a_message=limits.MAX_MOVES_IN_A_MESSAGE,
                max_record_moves=limits.MAX_RECORD_MOVES,
                max_page_size=limits.MAX_PAGE_SIZE,
                max_chat_length=limits.MAX_CHAT_LENGTH,
                max_open_matches=limits.MAX_OPEN_MATCHES,
                max_kept_matches=2**31 - 1,
                **durations,
            ),
        )

    async def list_matches(self, request: api.ListMatchesRequest, caller: Caller) -> api.ListMatchesResponse:
        size = request.page_size or _DEFAULT_PAGE_SIZE
        if not 0 < size <= limits.MAX_PAGE_SIZE:
            raise ServiceError("OVER_LIMIT", f"page_size must be from 1 to {limits.MAX_PAGE_SIZE}")
        starts = _starting_points(request)
        await asyncio.sleep(0.002)  # a store leaves out the current millisecond, which may have the caller's last match
        found: list[tuple[Status.ValueType, Listed]] = []
        for status, after in starts.items():
            if room := size + 1 - len(found):
                indexed = await self._repository.store.list_by_status(STATUS_NAMES[status], after, room)
                found += [(status, listed) for listed in indexed]

        reply, done = api.ListMatchesResponse(), 0
        for_results = request.status == STATUS_FINISHED or request.HasField("finished_after")
        while (batch := found[done:size][:_LOADS_AT_ONCE]) and reply.ByteSize() < _PAGE_BYTES:
            summaries = await asyncio.gather(*(self._summary(*item, whole=for_results) for item in batch))
            reply.matches.extend(summary for summary in summaries if summary is not None)
            done += len(batch)
        if done < len(found):
            status, last = found[done - 1]
            reply.next_page_token = f"{status}-{last.since}-{last.match_id}"
        return reply

    async def delete_match(self, request: api.DeleteMatchRequest, caller: Caller) -> api.DeleteMatchResponse:
        roles.require_credentials(caller)
        if not roles.is_admin(caller):
            roles.require_owner(await self._repository.load(request.match_id), caller)
        else:
            await self._load_if_readable(request.match_id)
        await self._repository.delete(request.match_id)
        return api.DeleteMatchResponse()

    async def _summary(self, status: Status.ValueType, listed: Listed, *, whole: bool) -> MatchSummary | None:
        """If it must be `whole`, a passing fault fails the call, or a leaderboard would move past a result unseen."""
        try:
            live = await self._load_if_readable(listed.match_id)
        except ServiceError as error:
            if error.reason == "MATCH_NOT_FOUND":
                return None
            if whole or error.reason != "STORE_UNAVAILABLE":
                raise
            live = None  # as while its slot moves to another node of a cluster
        if live is None:
            return MatchSummary(match_id=listed.match_id, status=status)
        return summary_of(live, listed.since) if live.status == status else None

    async def _load_if_readable(self, match_id: str) -> LiveMatch | None:
        """An admin must be able to list and delete a match that cannot be opened."""
        try:
            return await self._repository.load(match_id)
        except ServiceError as error:
            if error.reason in ("MATCH_CORRUPT", "NEWER_FORMAT"):
                return None
            raise


def _describe(game: Game) -> api.Game:
    rules = game.rules()
    described = api.Game(name=rules.game, player_counts=PLAYER_COUNTS, default_rules=write_rules(rules))
    for name, rules in game.presets.items():
        preset = described.presets.add(name=name, rules=write_rules(rules))
        for players in PLAYER_COUNTS:
            with contextlib.suppress(RulesError):
                rules.sides(players)
                preset.player_counts.append(players)
    return described


def _starting_points(request: api.ListMatchesRequest) -> dict[Status.ValueType, Listed]:
    """The statuses to list, in order, and the place in each to list from."""
    if request.status not in Status.values():
        raise ServiceError("BAD_REQUEST", f"status must be one of {', '.join(Status.keys()[1:])}")
    starts = {status: Listed(0, "") for status in STATUS_NAMES if request.status in (0, status)}
    if request.HasField("finished_after"):
        if STATUS_FINISHED not in starts:
            raise ServiceError("BAD_REQUEST", "finished_after lists finished matches, so it goes with no other status")
        ms = request.finished_after.seconds * 1000 + request.finished_after.nanos // 1_000_000
        starts = {STATUS_FINISHED: Listed(min(max(ms + 1, 0), 10**15), "")}
    if request.page_token:
        token = _PAGE_TOKEN.fullmatch(request.page_token)
        if token is None or int(token[1]) not in starts:
            raise ServiceError("BAD_REQUEST", "page_token must be the next_page_token of the same request")
        starts = {status: after for status, after in starts.items() if status >= int(token[1])}
        starts[next(iter(starts))] = Listed(int(token[2]), token[3])
    return starts
