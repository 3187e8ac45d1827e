"""Which of the tickets in a queue make a table."""

from collections.abc import Sequence
from itertools import product
from statistics import fmean

from cardtable.service.players.stored_pb2 import Ticket

_FIRST_WINDOW = 100
_WIDENING_A_SECOND = 25

_Group = list[Ticket]
"""One who waits alone, or both of a party."""


def window_of(ticket: Ticket, now: int) -> int:
    """How far from its rating an opponent's may be."""
    return _FIRST_WINDOW + _WIDENING_A_SECOND * max(now - ticket.queued_at, 0) // 1000


def short_key(key: str) -> int:
    """As a ticket has those whom its player has blocked."""
    return int(key[:8] or "0", 16)


def are_kept_apart(one: Ticket, other: Ticket) -> bool:
    return short_key(other.player.key) in one.blocked or short_key(one.player.key) in other.blocked


def bots_due(group: Sequence[Ticket]) -> int | None:
    """When bots fill the table of one who waits alone, or of both of a party. None is never."""
    if not _takes_bots(group):
        return None
    return max(ticket.queued_at for ticket in group) + min(ticket.bot_after for ticket in group)


def choose_table(own: Ticket, others: Sequence[Ticket], players: int, now: int) -> list[Ticket] | None:
    """The nearest in rating, if there are enough. Whoever has waited the longer sets how near is near enough.

    Once the time for bots has come, everyone near who would take bots at all sits down too.
    """
    first, *rest = _groups([own, *others]) or [[]]
    if own not in first:
        return None

    def gap(group: _Group) -> float:
        return abs(fmean(each.skill.rating for each in group) - fmean(each.skill.rating for each in first))

    near = [group for group in rest if gap(group) <= max(window_of(each, now) for each in (*first, *group))]
    near.sort(key=lambda group: (gap(group), min(each.queued_at for each in group)))
    if len(table := _fill(first, near, players)) == players:
        return table
    if (due := bots_due(first)) is not None and now >= due:
        return _fill(first, list(filter(_takes_bots, near)), players)
    return None


def _groups(tickets: Sequence[Ticket]) -> list[_Group]:
    """One whose partner has yet to come is in none."""
    found: dict[str | int, _Group] = {}
    for number, ticket in enumerate(tickets):
        found.setdefault(ticket.party or number, []).append(ticket)
    return [group for group in found.values() if not group[0].party or (len(group) == 2 and not are_kept_apart(*group))]


def _takes_bots(group: Sequence[Ticket]) -> bool:
    return all(ticket.HasField("bot_after") for ticket in group)


def _fill(first: _Group, groups: Sequence[_Group], players: int) -> list[Ticket]:
    table = list(first)
    for group in groups:
        if len(table) + len(group) <= players and not any(are_kept_apart(*two) for two in product(table, group)):
            table += group
    return table
