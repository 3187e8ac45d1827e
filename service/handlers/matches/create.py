"""CreateMatch, and the reading of its settings."""

from cardtable.engine import Match
from cardtable.service.callers import tokens
from cardtable.service.callers.access import Caller
from cardtable.service.handlers.fields import read_bot
from cardtable.service.handlers.matches.new_matches import commit_new, fill_seats, reply_with_tokens
from cardtable.service.handlers.parts import Parts
from cardtable.service.matches.lifecycle import first_version
from cardtable.service.matches.shuffles import DEFAULT_CUT_TIMEOUT_MS
from cardtable.service.matches.stored_pb2 import Settings, Snapshot
from cardtable.v1 import match_service_pb2 as api
from cardtable.v1.match_pb2 import ON_TIMEOUT_AUTOPILOT, ON_TIMEOUT_BOT_MOVE, OnTimeout
from cardtable.wire import limits
from cardtable.wire.errors import ServiceError
from cardtable.wire.fields import read_duration
from cardtable.wire.positions import read_rules


async def create_match(parts: Parts, request: api.CreateMatchRequest, caller: Caller) -> api.CreateMatchResponse:
    limits.check_length("decks", request.decks, limits.MAX_DECKS)
    parts.access.charge_match(caller)
    match = _read_match(request)
    settings = _read_settings(request, caller, parts.default_ttl)
    sent = await parts.resends.read(request, caller)
    match_id = tokens.new_match_id(sent.secret)
    snapshot = Snapshot(settings=settings, stacked=_is_stacked(request), created_at=parts.store.now())
    invite_code = await fill_seats(parts, snapshot, match_id, sent, request.seats, len(match.totals), caller)
    live = await commit_new(parts, first_version(match_id, snapshot, match), caller, invite_code)
    return reply_with_tokens(live, sent, request.seats, parts.store.now())


def _read_match(request: api.CreateMatchRequest) -> Match:
    for deck in request.decks:
        limits.check_length("a deck", deck.cards, limits.MAX_LIST_LENGTH)
    if request.decks and request.HasField("seed"):
        raise ServiceError("BAD_REQUEST", "give decks or a seed, not both")
    seed = request.seed if request.HasField("seed") else None
    return Match(read_rules(request.rules), len(request.seats), seed=seed, decks=(deck.cards for deck in request.decks))


def _is_stacked(request: api.CreateMatchRequest) -> bool:
    return bool(request.decks) or request.HasField("seed")


def _read_settings(request: api.CreateMatchRequest, caller: Caller, default_ttl: int) -> Settings:
    limits.check_length("labels", request.labels, limits.MAX_LABELS)
    for key, value in request.labels.items():
        limits.check_line("a label's key", key, limits.MAX_LABEL_KEY_LENGTH)
        limits.check_line("a label's value", value, limits.MAX_LABEL_VALUE_LENGTH)
    longest_ttl = limits.MAX_TTL_MS if "create" in caller.scopes else limits.MAX_PLAYER_TTL_MS
    ttl = read_duration("ttl", request.ttl, limits.MIN_TTL_MS, longest_ttl) or default_ttl
    timeout = read_duration("turn_timeout", request.turn_timeout, limits.MIN_TURN_TIMEOUT_MS, limits.MAX_TTL_MS)
    delay = read_duration("bot_delay", request.bot_delay, 0, limits.MAX_BOT_DELAY_MS)
    to_cut = read_duration("cut_timeout", request.cut_timeout, limits.MIN_TURN_TIMEOUT_MS, limits.MAX_TTL_MS)
    bank = read_duration("clock.initial", request.clock.initial, limits.MIN_TURN_TIMEOUT_MS, limits.MAX_CLOCK_MS)
    if request.fair_shuffle and not to_cut:
        to_cut = DEFAULT_CUT_TIMEOUT_MS
    for wait, event in ((timeout, "a turn ran out"), (delay, "a bot moved"), (to_cut, "the time to cut was up")):
        if wait >= ttl:
            message = f"the match would expire before {event}: set a ttl above {wait / 1000:g} seconds"
            raise ServiceError("BAD_REQUEST", message)
    _check_agreement(request, timed=bool(timeout or bank))
    if request.HasField("clock") and not bank:
        raise ServiceError("BAD_REQUEST", "a clock needs an initial time")
    return Settings(
        bot_seed=request.bot_seed if request.HasField("bot_seed") else None,
        bot_delay=delay if request.HasField("bot_delay") else None,
        ttl=ttl,
        turn_timeout=timeout,
        clock_initial=bank,
        clock_increment=read_duration("clock.increment", request.clock.increment, 0, limits.MAX_CLOCK_MS),
        on_timeout=(request.on_timeout or ON_TIMEOUT_BOT_MOVE) if timeout or bank else request.on_timeout,
        timeout_bot=read_bot(request.timeout_bot) if request.HasField("timeout_bot") else "",
        cut_timeout=to_cut,
        disable_hints=request.disable_hints,
        disable_autopilot=request.disable_autopilot,
        disable_rematch=request.disable_rematch,
        chat=request.chat,
        labels=request.labels,
    )


def _check_agreement(request: api.CreateMatchRequest, *, timed: bool) -> None:
    stacked, to_autopilot = _is_stacked(request), request.on_timeout == ON_TIMEOUT_AUTOPILOT
    for problem, found in {
        f"on_timeout must be one of {', '.join(OnTimeout.keys()[1:])}": request.on_timeout not in OnTimeout.values(),
        "on_timeout needs a turn_timeout or a clock": request.on_timeout and not timed,
        "ON_TIMEOUT_AUTOPILOT cannot go with disable_autopilot": to_autopilot and request.disable_autopilot,
        "bot_seed is only for a stacked match: give a seed or decks too": request.HasField("bot_seed") and not stacked,
        "fair_shuffle cannot go with a seed or decks": request.fair_shuffle and stacked,
        "cut_timeout needs fair_shuffle": request.HasField("cut_timeout") and not request.fair_shuffle,
    }.items():
        if found:
            raise ServiceError("BAD_REQUEST", problem)
