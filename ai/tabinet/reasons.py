"""The differences between two moves of Tabinet that a player would give as reasons."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from cardtable.ai.advice import Reason
from cardtable.ai.reasons import Bearing, Contrast, Option
from cardtable.engine import Play, Refuse, TabinetPosition, TabinetRules
from cardtable.engine.cards import RANK_NAMES, Cards
from cardtable.engine.effects import counted
from cardtable.engine.tabinet.values import captures_with, cards_bonus, points_of

_WORTH_OF_A_CARD = 0.15
_WORTH_OF_A_TABLA = 2  # its point, and the empty table that has to be played to


class Threat(NamedTuple):
    """The most that one rank could take from a table."""

    weight: float
    """Its points, times the chance that the next player has the rank."""
    points: int
    """With the card that takes, but without a tabla."""
    capture: Cards
    takers: Cards
    """The cards of that rank that the next player may hold."""
    sweeps: bool
    is_held: bool
    """The next player is known to have one."""


def contrasts(position: TabinetPosition, unseen: Cards, better: Option, worse: Option) -> Iterator[Contrast]:
    if (burn := worse.effect.burn) and not better.effect.burn:
        fate = f"{'heads for a burn' if burn.later else 'burns'} at {burn.total}"
        clear = Reason("avoids_burn", f"is safe, where {worse.move} {fate}", burn.total)
        yield Contrast(Bearing.DECISIVE, 0, clear, Reason("burns", fate, burn.total))
    if (more := better.effect.cards_taken - worse.effect.cards_taken) > 0 and _cards_still_count(position):
        cards, bonus = counted(more, "card"), f"towards the {cards_bonus()[1]} points for cards"
        yield Contrast(
            Bearing.WE_GAIN,
            _WORTH_OF_A_CARD * more,
            Reason("takes_more_cards", f"takes {cards} more than {worse.move}, {bonus}", more),
            Reason("takes_fewer_cards", f"takes {cards} fewer than {better.move}, {bonus}", more),
        )
    if isinstance(worse.move, Play) and (position.stock_size or sum(position.hand_sizes) > 1):
        yield from _what_is_left(position, unseen, better, worse.move)


def _cards_still_count(position: TabinetPosition) -> bool:
    return max(map(len, position.piles)) < cards_bonus()[0]


def _what_is_left(position: TabinetPosition, unseen: Cards, better: Option, worse: Play) -> Iterator[Contrast]:
    if not (threat := _worst_threat(position, unseen, worse)):
        return
    ours = _worst_threat(position, unseen, better.move) if isinstance(better.move, Play) else None
    weight = threat.weight - (ours.weight if ours else 0)
    if weight <= 0 or (ours and ours.sweeps > threat.sweeps):
        return
    copies = len(threat.takers)
    where = "the next player holds one" if threat.is_held else f"{copies} {'is' if copies == 1 else 'are'} unseen"
    prize = " and ".join(["a tabla"] * threat.sweeps + [counted(threat.points, "point")] * bool(threat.points))
    rank = RANK_NAMES[threat.takers[0][0]]
    leaves = f"leaves {'+'.join(threat.capture)} on the table: {prize} for any {rank}, and {where}"
    code = "tabla" if threat.sweeps else "points"
    safer = "sends the table back" if isinstance(better.move, Refuse) else "risks less"
    yield Contrast(
        Bearing.RIVAL_LOSES,
        weight,
        Reason(f"denies_{code}", f"{safer}, where {worse} {leaves}", threat.points, threat.capture, threat.takers),
        Reason(f"leaves_{code}", leaves, threat.points, threat.capture, threat.takers),
    )


def _worst_threat(position: TabinetPosition, unseen: Cards, move: Play) -> Threat | None:
    table = tuple(card for card in position.table if card not in move.capture) + (move.card,) * (not move.capture)
    rules, held = position.rules, position.known_cards[_next_seat(position)]
    placed = {*position.stock_bottom, *chain(*position.known_cards)}
    hidden = tuple(card for card in unseen if card not in placed)
    share = min(1, max(1, len(position.hand) - len(held) - 0.5) / max(1, len(hidden)))
    tabla_counts = rules.last_card_tabla or position.stock_size > 0 or sum(position.hand_sizes) > 2
    threats = []
    for rank in dict.fromkeys(card[0] for card in held + hidden):
        points, capture = _best_capture(rank, table, rules)
        takers, is_held = tuple(card for card in held + hidden if card[0] == rank), any(c[0] == rank for c in held)
        sweeps = tabla_counts and len(capture) == len(table)
        if capture and (points or sweeps):
            points += min(points_of(card, rules) for card in takers)
            chance = 1 if is_held else 1 - (1 - share) ** len(takers)
            threats.append(
                Threat((points + _WORTH_OF_A_TABLA * sweeps) * chance, points, capture, takers, sweeps, is_held)
            )
    return max(threats, default=None)


def _next_seat(position: TabinetPosition) -> int:
    seats = (((position.seat or 0) + step) % position.players for step in range(1, position.players))
    return next(seat for seat in seats if seat % len(position.totals) not in position.dealt_out)


@lru_cache(maxsize=1024)
def _best_capture(rank: str, table: Cards, rules: TabinetRules) -> tuple[int, Cards]:
    worth = {card: points_of(card, rules) for card in table}
    captures = ((sum(map(worth.__getitem__, cards)), cards) for cards in captures_with(rank + "S", table))
    return max(captures, key=lambda found: (found[0], len(found[1])), default=(0, ()))
