"""The match that a pairing leads to. Any of its tickets can make it, and all make the same one."""

import random
from collections.abc import Mapping
from statistics import mean

from cardtable.service.callers import tokens
from cardtable.service.matches.shuffles import DEFAULT_CUT_TIMEOUT_MS
from cardtable.service.matches.stored_pb2 import Settings, Snapshot
from cardtable.service.players.accounts import Account, bind
from cardtable.service.players.pools import Pool
from cardtable.service.players.ratings import BOTS_DEVIATION
from cardtable.service.players.stored_pb2 import Pairing, Ticket
from cardtable.v1.match_pb2 import ON_TIMEOUT_FORFEIT
from cardtable.v1.seat_pb2 import CONTROL_BOT, CONTROL_HUMAN, Bot, SeatState

_SHORTEST_TTL_MS = 3_600_000  # longer than a pairing is kept, or a late resend could make its match again


def match_id_of(pairing: Pairing) -> str:
    """When they queued is part of it, since a request id that is used again makes the same ticket id."""
    return tokens.new_match_id(" ".join(f"{ticket.id} {ticket.queued_at}" for ticket in pairing.tickets).encode())


def table_of(pool: Pool, pairing: Pairing, accounts: Mapping[str, Account], ttl: int) -> Snapshot:
    bot, bots_rating = pool.level_near(mean(ticket.skill.rating for ticket in pairing.tickets))
    snapshot = Snapshot(
        settings=Settings(
            pool=pool.name,
            unrated=not pool.rated,
            chat=pool.chat,
            ttl=max(ttl, _SHORTEST_TTL_MS),
            clock_initial=pool.time.initial,
            clock_increment=pool.time.increment,
            turn_timeout=pool.time.turn,
            on_timeout=ON_TIMEOUT_FORFEIT,
            timeout_bot=bot,
            cut_timeout=DEFAULT_CUT_TIMEOUT_MS,
            disable_hints=True,
            disable_autopilot=True,
        )
    )
    sides = pool.rules.sides(pool.players)
    for seat, ticket in enumerate(_seat_order(pool, pairing, bots_rating)):
        stored = snapshot.seats.add(state=SeatState(seat=seat, side=seat % sides, control=CONTROL_HUMAN))
        if ticket is None:
            stored.state.MergeFrom(SeatState(control=CONTROL_BOT, bot=Bot(name=bot)))
            stored.rating, stored.deviation = bots_rating, BOTS_DEVIATION
        else:
            bind(stored, accounts[ticket.player.key], 1)
            stored.player.since = ticket.player.since  # if they have been deleted since, the relay sees so
            stored.rating, stored.deviation = ticket.skill.rating, ticket.skill.deviation
            stored.opponents, stored.queued_at = ticket.skill.opponents, ticket.queued_at
            stored.in_party = bool(ticket.party)
    return snapshot


def _seat_order(pool: Pool, pairing: Pairing, bots_rating: int) -> list[Ticket | None]:
    """None is a bot. With partners, a party sits together, or else the strongest sits opposite the weakest."""
    order: list[Ticket | None] = [*pairing.tickets, *[None] * (pool.players - len(pairing.tickets))]
    if not pool.rules.partnerships:
        random.shuffle(order)
        return order
    if any(ticket.party for ticket in pairing.tickets):
        one, partner, rival, other_rival = sorted(order, key=lambda each: each.party if each else "", reverse=True)
    else:
        one, rival, other_rival, partner = sorted(order, key=lambda each: each.skill.rating if each else bots_rating)
    order, turn = [one, rival, partner, other_rival], random.randrange(4)
    return order[turn:] + order[:turn]
