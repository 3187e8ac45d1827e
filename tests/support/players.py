"""Players, for the bare caller of servers.py."""

import time
import uuid
from types import SimpleNamespace

from cardtable.service.callers.identities import key_of
from cardtable.service.database import engines
from cardtable.service.players import accounts, leaderboards
from cardtable.service.players.fair_play import MOVES_IN_A_REAL_MATCH
from cardtable.service.players.stored_pb2 import Skill
from cardtable.v1.match_pb2 import STATUS_FINISHED
from tests.support.processes import eventually
from tests.support.servers import HUMANS, Table


class Person:
    """`person.GetPlayer(...)` makes that call with their token."""

    def __init__(self, api, name="Ana", token="", **fields):
        reply = api.CreatePlayer(token, name=name, request_id=str(uuid.uuid4()), **fields)
        self.api, self.id, self.token = api, reply.player.id, reply.player_token

    def __getattr__(self, rpc):
        return lambda **fields: getattr(self.api, rpc)(self.token, **fields)

    def create(self, game="tabinet", seats=HUMANS, options=None, **fields):
        return Table(self.api, self.CreateMatch(rules={game: options or {}}, seats=seats, **fields))

    def find(self, preset="tabinet", **fields):
        return self.FindMatch(preset="" if "pool" in fields else preset, **{"request_id": str(uuid.uuid4())} | fields)

    def matches(self, **fields):
        return list(self.ListPlayerMatches(**fields).matches)

    def rating(self):
        [rating] = self.GetPlayer().player.ratings
        return rating

    def result_of(self, match_id):
        """Once it has moved their rating."""

        def rated():
            return [
                m
                for m in self.matches(status=STATUS_FINISHED)
                if m.match_id == match_id and m.HasField("rating_change")
            ]

        return eventually(rated, "the result")[0]


def found_match(stream):
    return [reply.match_id for reply in stream][-1]


def table_of(people, match_id):
    """Its seats' tokens are the players' own, as is the spectator's."""
    tokens = {person.GetState(match_id=match_id).state.position.seat: person.token for person in people}
    made = SimpleNamespace(match_id=match_id, seat_tokens=[], owner_token="", spectator_token=people[0].token)
    table = Table(people[0].api, made)
    table.tokens |= tokens
    return table


def rated_table(people, preset="tabinet", cut=True, **fields):
    streams = [person.find(preset, **fields) for person in people]
    [match_id] = set(map(found_match, streams))
    for person in people if cut else ():
        person.Cut(match_id=match_id, cut=b"cut")
    return table_of(people, match_id)


def really_play(table):
    """So that the match counts for whoever wins it."""
    for _ in range(MOVES_IN_A_REAL_MATCH):
        table.move()
    return table


def finished_table(people, loser=None, **fields):
    """A rated match, once its result has been recorded. By default it is seat 1 that resigns."""
    (table := really_play(rated_table(people, **fields))).Resign(loser.token if loser else 1)
    for person in people:
        person.result_of(table.id)
    return table


def next_with(stream, field):
    """The repeated field of the next message that has any."""
    return next(list(getattr(reply, field)) for reply in stream if getattr(reply, field))


def make_a_regular(database_address, person, rating, pool="tabinet/2", now=None):
    """As if they had played many matches."""
    now, engine = now or time.time_ns() // 1_000_000, engines.make_engine(database_address)
    skill = Skill(rating=rating, deviation=50, matches=100, wins=50, opponents=30, rated_at=now)
    with engines.writing(engine) as connection:
        [account] = accounts.lock(connection, [key_of(person.id)]).values()
        leaderboards.set_skills(connection, [(account, pool, skill)], now)
    engine.dispose()
