"""CreateMatch."""

from functools import partial

from cardtable.engine import Match
from cardtable.service.access import Access, Caller
from cardtable.service.chores import Chores
from cardtable.service.matches import tokens
from cardtable.service.matches.founder import Founder, digest_of, first_version, require_same_request
from cardtable.service.matches.settings import is_stacked, read_settings
from cardtable.service.matches.stored_pb2 import Snapshot
from cardtable.service.matches.views import state_for
from cardtable.service.stores.base import Store
from cardtable.v1 import match_service_pb2 as api
from cardtable.wire import limits
from cardtable.wire.errors import ServiceError
from cardtable.wire.positions import read_rules

_SECONDS_FOR_A_DECK = 1e-4


class CreateCalls:
    def __init__(self, store: Store, founder: Founder, access: Access, chores: Chores, default_ttl: int) -> None:
        self._store = store
        self._founder = founder
        self._access = access
        self._chores = chores
        self._default_ttl = default_ttl

    async def create_match(self, request: api.CreateMatchRequest, caller: Caller) -> api.CreateMatchResponse:
        secret = tokens.read_request_id(request.request_id)
        limits.check_length("decks", request.decks, limits.MAX_DECKS)
        self._access.charge_match(caller)
        match = await self._chores.run(
            caller.party, len(request.decks) * _SECONDS_FOR_A_DECK, partial(_read_match, request)
        )
        snapshot = Snapshot(
            settings=read_settings(request, caller, self._default_ttl),
            request=digest_of(secret, request, caller),
            stacked=is_stacked(request),
        )
        reply = await self._founder.seat(snapshot, secret, request.seats, len(match.totals), caller, None)
        first = first_version(reply.match_id, snapshot, match, self._store.now())
        live = await self._founder.found(first, reply.invite_code)
        require_same_request(live, snapshot.request)
        reply.state.CopyFrom(state_for(live, None, self._store.now()))
        return reply


def _read_match(request: api.CreateMatchRequest) -> Match:
    for deck in request.decks:
        limits.check_length("a deck", deck.cards, limits.MAX_LIST_LENGTH)
    if request.decks and request.HasField("seed"):
        raise ServiceError("BAD_REQUEST", "give decks or a seed, not both")
    seed = request.seed if request.HasField("seed") else None
    return Match(read_rules(request.rules), len(request.seats), seed=seed, decks=(deck.cards for deck in request.decks))
