"""The calls that make a match: CreateMatch and Rematch."""

from functools import partial

from cardtable.engine import Match
from cardtable.service.access import Access, Caller
from cardtable.service.chores import Chores
from cardtable.service.matches import roles, tokens
from cardtable.service.matches.draft import Draft
from cardtable.service.matches.live import LiveMatch
from cardtable.service.matches.occupants import read_occupant
from cardtable.service.matches.repository import Repository
from cardtable.service.matches.stored_pb2 import Party, Settings, Snapshot
from cardtable.service.matches.views import state_for
from cardtable.service.searches import Searches
from cardtable.v1 import match_service_pb2 as api
from cardtable.v1.event_pb2 import SEAT_CHANGE_JOINED
from cardtable.v1.match_pb2 import ON_TIMEOUT_BOT_MOVE, STATUS_FINISHED, OnTimeout
from cardtable.v1.seat_pb2 import CONTROL_BOT, CONTROL_HUMAN, CONTROL_OPEN, CONTROL_RESERVED
from cardtable.wire import limits
from cardtable.wire.errors import ServiceError
from cardtable.wire.fields import read_duration
from cardtable.wire.positions import read_rules

_SECONDS_FOR_A_DECK = 1e-4


class CreateCalls:
    def __init__(
        self, repository: Repository, access: Access, searches: Searches, chores: Chores, default_ttl: int
    ) -> None:
        self._chores = chores
        self._repository = repository
        self._store = repository.store
        self._access = access
        self._searches = searches
        self._default_ttl = default_ttl

    async def create_match(self, request: api.CreateMatchRequest, caller: Caller) -> api.CreateMatchResponse:
        secret = tokens.read_request_id(request.request_id)
        match_id = tokens.new_match_id(secret)
        limits.check_length("decks", request.decks, limits.MAX_DECKS)
        match = await self._chores.run(
            caller.party, len(request.decks) * _SECONDS_FOR_A_DECK, partial(_read_match, request)
        )
        reply = api.CreateMatchResponse(
            match_id=match_id,
            spectator_token=tokens.new_token(secret, match_id, "spectator"),
            owner_token=tokens.new_token(secret, match_id, "owner"),
        )
        snapshot = Snapshot(
            spectator=Party(token=tokens.digest(reply.spectator_token)),
            owner=Party(token=tokens.digest(reply.owner_token)),
            settings=self._read_settings(request),
            request=tokens.request_digest(secret, request),
            stacked=_is_stacked(request),
        )
        for seat, occupant in enumerate(request.seats):
            state = read_occupant(occupant, seat, seat % len(match.totals))
            token = tokens.new_token(secret, match_id, f"seat {seat}") if state.control == CONTROL_HUMAN else ""
            reply.seat_tokens.append(token)
            snapshot.seats.add(state=state, party=Party(token=tokens.digest(token)) if token else None)
            if state.control == CONTROL_OPEN:
                reply.invite_code = tokens.new_invite(secret, match_id)

        live = await self._create(match_id, snapshot, match, reply.invite_code)
        if live.snapshot.request != snapshot.request:
            raise ServiceError("REQUEST_ID_REUSED", "this request_id has made a different match: use a new UUID")
        reply.state.CopyFrom(state_for(live, None, self._store.now()))
        return reply

    async def rematch(self, request: api.RematchRequest, caller: Caller) -> api.RematchResponse:
        """Three steps, each safe to repeat: make the successor, note that it was made, and take a place in it."""
        roles.require_credentials(caller)
        finished = await self._repository.load(request.match_id)
        role = roles.identify(finished, caller)
        if not caller.token:
            raise ServiceError("TOKEN_MISSING", "a rematch's token is derived from yours: send one of the match's")
        if finished.status != STATUS_FINISHED:
            raise ServiceError("MATCH_NOT_OVER", "only a finished match can have a rematch")
        match_id = tokens.new_match_id(b"rematch " + finished.id.encode())

        async def note_rematch(live: LiveMatch) -> LiveMatch | None:
            draft = Draft(live)
            draft.edit().has_rematch = True
            return None if live.snapshot.has_rematch else draft.finish(self._store.now())

        if not finished.snapshot.has_rematch:
            if role.seat is None and not role.owner:
                raise ServiceError("NO_REMATCH", "a spectator can follow a rematch, but nobody has asked for one")
            self._access.charge_rematch(caller)
            await self._create(match_id, _successor(finished), Match(finished.match.rules, finished.match.players))
        await self._repository.change(finished.id, note_rematch)

        token = tokens.new_token(caller.token.encode(), match_id, "rematch")

        async def take_place(live: LiveMatch) -> LiveMatch | None:
            draft = Draft(live)
            snapshot = draft.edit()
            onlooker = snapshot.owner if role.owner else snapshot.spectator
            party = onlooker if role.seat is None else snapshot.seats[role.seat].party
            if party.token == tokens.digest(token):
                return None
            kept = role.seat is None or live.snapshot.seats[role.seat].state.control == CONTROL_RESERVED
            if not kept or tokens.digest(token) in live.snapshot.leavers:
                raise ServiceError("SEAT_TAKEN", "you have left the rematch, or its owner has given your seat away")
            party.token = tokens.digest(token)
            if role.seat is not None:
                draft.set_control(role.seat, CONTROL_HUMAN, SEAT_CHANGE_JOINED)
            return draft.finish(self._store.now())

        live = await self._repository.change(match_id, take_place)
        return api.RematchResponse(match_id=match_id, token=token, state=state_for(live, role.seat, self._store.now()))

    async def _create(self, match_id: str, snapshot: Snapshot, match: Match, invite_code: str = "") -> LiveMatch:
        """Returns the match with this id: the new one, or the one that was there."""
        snapshot.created_at, snapshot.has_invite = self._store.now(), bool(invite_code)
        nothing = LiveMatch(match_id, b"", snapshot, match)
        draft = Draft(nothing)
        draft.change.created = True
        live = draft.finish(self._store.now())
        bots_only = all(seat.state.control == CONTROL_BOT for seat in snapshot.seats)
        seeded = snapshot.settings.HasField("bot_seed") and CONTROL_BOT in live.seating.controls
        if self._searches.bots_only.lagging if bots_only else seeded and self._searches.seeded.lagging:
            if await self._store.load(match_id) is None:
                raise ServiceError(
                    "OVERLOADED", "the bots are behind, so no such match can be added now", retry_after=1
                )
        elif await self._repository.commit(
            nothing, live, renew=True, invite=invite_code and tokens.read_invite(invite_code)[1]
        ):
            return live
        return await self._repository.load(match_id)

    def _read_settings(self, request: api.CreateMatchRequest) -> Settings:
        limits.check_length("labels", request.labels, limits.MAX_LABELS)
        for key, value in request.labels.items():
            limits.check_length("a label's key", key, limits.MAX_LABEL_KEY_LENGTH)
            limits.check_length("a label's value", value, limits.MAX_LABEL_VALUE_LENGTH)
        if request.on_timeout not in OnTimeout.values():
            raise ServiceError("BAD_REQUEST", f"on_timeout must be one of {', '.join(OnTimeout.keys()[1:])}")
        ttl = read_duration("ttl", request.ttl, limits.MIN_TTL_MS, limits.MAX_TTL_MS) or self._default_ttl
        timeout = read_duration("turn_timeout", request.turn_timeout, limits.MIN_TURN_TIMEOUT_MS, limits.MAX_TTL_MS)
        if timeout >= ttl:
            message = f"the match would expire before a turn ran out: set a ttl above {timeout / 1000:g} seconds"
            raise ServiceError("BAD_REQUEST", message)
        if request.on_timeout and not timeout:
            raise ServiceError("BAD_REQUEST", "on_timeout needs a turn_timeout")
        delay = read_duration("bot_delay", request.bot_delay, 0, limits.MAX_BOT_DELAY_MS)
        if delay >= ttl:
            message = f"the match would expire before a bot moved: set a ttl above {delay / 1000:g} seconds"
            raise ServiceError("BAD_REQUEST", message)
        if request.HasField("bot_seed") and not _is_stacked(request):
            raise ServiceError("BAD_REQUEST", "bot_seed is only for a stacked match: give a seed or decks too")
        return Settings(
            bot_seed=request.bot_seed if request.HasField("bot_seed") else None,
            bot_delay=delay if request.HasField("bot_delay") else None,
            ttl=ttl,
            turn_timeout=timeout,
            on_timeout=(request.on_timeout or ON_TIMEOUT_BOT_MOVE) if timeout else request.on_timeout,
            disable_hints=request.disable_hints,
            labels=request.labels,
        )


def _is_stacked(request: api.CreateMatchRequest) -> bool:
    return bool(request.decks) or request.HasField("seed")


def _read_match(request: api.CreateMatchRequest) -> Match:
    for deck in request.decks:
        limits.check_length("a deck", deck.cards, limits.MAX_LIST_LENGTH)
    if request.decks and request.HasField("seed"):
        raise ServiceError("BAD_REQUEST", "give decks or a seed, not both")
    seed = request.seed if request.HasField("seed") else None
    return Match(read_rules(request.rules), len(request.seats), seed=seed, decks=(deck.cards for deck in request.decks))


def _successor(finished: LiveMatch) -> Snapshot:
    """Tokens are stored only as digests, so each party's new one can be made only when it calls."""
    snapshot = Snapshot(settings=finished.snapshot.settings)
    snapshot.settings.ClearField("bot_seed")  # a rematch has fresh cards
    for stored in finished.snapshot.seats:
        seat = snapshot.seats.add(state=stored.state)
        if stored.state.control != CONTROL_BOT:
            seat.state.control = CONTROL_RESERVED
            seat.state.ClearField("bot")
    return snapshot
