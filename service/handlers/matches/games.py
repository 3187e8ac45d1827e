"""ListGames: what this server offers, and its limits."""

import contextlib
from functools import cache
from importlib.metadata import version
from typing import Any

from cardtable.ai.bots import BOTS, DEFAULT_BOT, MAX_ITERATIONS, MAX_TIME_MS
from cardtable.ai.ratings import bot_ratings
from cardtable.engine import Rules, RulesError
from cardtable.engine.game import Game
from cardtable.engine.games import GAMES, NAMED_RULES, preset_of, table_name
from cardtable.engine.rules import PLAYER_COUNTS
from cardtable.service.callers.access import Caller
from cardtable.service.handlers.parts import Parts
from cardtable.service.players.pools import Pool
from cardtable.v1 import match_service_pb2 as api
from cardtable.wire import limits
from cardtable.wire.fields import seconds_and_nanos
from cardtable.wire.positions import write_rules

_VERSION = version("cardtable")


async def list_games(parts: Parts, request: api.ListGamesRequest, caller: Caller) -> api.ListGamesResponse:
    pools = tuple(parts.pools.values())
    durations: dict[str, Any] = {
        "max_wait": seconds_and_nanos(limits.MAX_WAIT_SECONDS * 1000),
        "default_ttl": seconds_and_nanos(parts.default_ttl),
        "max_ttl": seconds_and_nanos(limits.MAX_TTL_MS),
    }
    return api.ListGamesResponse(
        games=[_describe(game) for game in GAMES.values()],
        bots=BOTS,
        default_bot=DEFAULT_BOT,
        bot_ratings=[rating for preset in NAMED_RULES for rating in _bot_ratings(preset, pools)],
        pools=parts.pools,
        pool_details=map(_describe_pool, pools),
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


@cache
def _bot_ratings(preset: str, pools: tuple[Pool, ...]) -> list[api.BotRating]:
    same = preset_of(NAMED_RULES[preset])
    by_pool = {pool.name: pool.bot_ratings() for pool in pools if pool.preset == same}
    return [
        api.BotRating(
            preset=preset, bot=bot, rating=rating, by_pool={pool: each[bot] for pool, each in by_pool.items() if each}
        )
        for bot, rating in bot_ratings(table_name(NAMED_RULES[preset])).items()
    ]


@cache
def _describe_pool(pool: Pool) -> api.Pool:
    initial, increment, turn = map(seconds_and_nanos, pool.time)
    times: dict[str, Any] = {"clock": {"initial": initial, "increment": increment}, "turn_timeout": turn}
    terms: dict[str, Any] = {"players": pool.players, "rated": pool.rated, "chat": pool.chat}
    return api.Pool(name=pool.name, preset=pool.preset, rules=write_rules(pool.rules), **times, **terms)


def _describe(game: Game) -> api.Game:
    rules = game.rules()
    presets = [
        api.Preset(name=name, rules=write_rules(each), player_counts=_player_counts(each))
        for name, each in game.presets.items()
    ]
    counts = sorted({*_player_counts(rules), *(count for preset in presets for count in preset.player_counts)})
    return api.Game(name=rules.game, player_counts=counts, default_rules=write_rules(rules), presets=presets)


def _player_counts(rules: Rules) -> list[int]:
    counts = []
    for players in PLAYER_COUNTS:
        with contextlib.suppress(RulesError):
            rules.sides(players)
            counts.append(players)
    return counts
