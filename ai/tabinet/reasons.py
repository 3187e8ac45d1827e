"""The differences between two moves of Tabinet that a player would give as reasons."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from cardtable.ai.advice import Reason
from cardtable.ai.reasons import Bearing, Contrast, Option, merit, scores_more
from cardtable.engine import Play, Refuse, TabinetPosition, TabinetRules
from cardtable.engine.cards import RANK_NAMES, Cards
from cardtable.engine.effects import and_list, counted
from cardtable.engine.tabinet.values import able_to_take, captures_with, cards_bonus, points_of

_WORTH_OF_A_CARD = 0.15
_WORTH_OF_A_CAPTURE = 0.8
_WORTH_OF_A_MATE = 0.03
_SHARE_LEFT_UNTIL_NEXT_TURN = 0.5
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
    if isinstance(better.move, Play) and better.effect.points > worse.effect.points:
        taken = "clears the table" if better.effect.tabla else f"takes {'+'.join(better.move.capture)}"
        yield scores_more(better, worse, f"{taken} for {counted(better.effect.points, 'point')}", better.move.capture)
    if (more := better.effect.cards_taken - worse.effect.cards_taken) > 0 and _cards_still_count(position):
        taken_cards = getattr(better.move, "capture", ())
        cards, bonus = counted(more, "card"), f"towards the {cards_bonus()[1]} points for cards"
        yield Contrast(
            Bearing.WE_GAIN,
            _WORTH_OF_A_CARD * more,
            Reason("takes_more_cards", f"takes {cards} more than {worse.move}, {bonus}", more, taken_cards),
            Reason("takes_fewer_cards", f"takes {cards} fewer than {better.move}, {bonus}", more, taken_cards),
        )
    ends_the_match = any(each.effect.wins_match or each.effect.loses_match for each in (better, worse))
    if isinstance(worse.move, Play) and (position.stock_size or sum(position.hand_sizes) > 1) and not ends_the_match:
        yield from _what_is_left(position, unseen, better, worse.move)
        if isinstance(better.move, Play):
            yield from _ways_to_take(position, unseen, better.move, worse.move)
    if isinstance(better.move, Play) and isinstance(worse.move, Play):
        yield from _card_kept(position, unseen, better.move, worse.move)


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


@lru_cache(maxsize=16)  # the best move is compared with every other
def _worst_threat(position: TabinetPosition, unseen: Cards, move: Play) -> Threat | None:
    table = table_after(position, move)
    rules, held = position.rules, position.known_cards[_next_seat(position)]
    placed = {*position.stock_bottom, *chain(*position.known_cards)}
    hidden = tuple(card for card in unseen if card not in placed)
    share = min(1, max(1, len(position.hand) - len(held) - 0.5) / max(1, len(hidden)))
    tabla_counts = rules.last_card_tabla or position.stock_size > 0 or sum(position.hand_sizes) > 2
    threats = []
    for rank in dict.fromkeys(card[0] for card in able_to_take(unseen, table)):
        points, capture = _best_capture(rank, table, rules)
        sweeps = tabla_counts and len(capture) == len(table)
        if (points or sweeps) and (takers := tuple(card for card in held + hidden if card[0] == rank)):
            is_held = takers[0] in held
            points += min(points_of(card, rules) for card in takers)
            chance = 1 if is_held else 1 - (1 - share) ** len(takers)
            threats.append(
                Threat((points + _WORTH_OF_A_TABLA * sweeps) * chance, points, capture, takers, sweeps, is_held)
            )
    return max(threats, default=None)


def table_after(position: TabinetPosition, move: Play) -> Cards:
    return tuple(card for card in position.table if card not in move.capture) + (move.card,) * (not move.capture)


def _ways_to_take(position: TabinetPosition, unseen: Cards, better: Play, worse: Play) -> Iterator[Contrast]:
    ours, theirs = (able_to_take(unseen, table_after(position, move)) for move in (better, worse))
    if (fewer := len(theirs) - len(ours)) > 0:
        few, many = (f"{len(cards) or 'none'} of the unseen cards" for cards in (ours, theirs))
        denies = f"lets {few} capture, where {worse} lets {len(theirs)}"
        leaves = f"lets {many} capture, where {better} lets {len(ours) or 'none'}"
        yield Contrast(
            Bearing.RIVAL_LOSES,
            _WORTH_OF_A_CAPTURE * fewer / len(unseen),
            Reason("denies_captures", denies, fewer, (better.card,), ours),
            Reason("leaves_captures", leaves, fewer, (worse.card,), theirs),
        )


def _card_kept(position: TabinetPosition, unseen: Cards, better: Play, worse: Play) -> Iterator[Contrast]:
    """For the card that the worse move would part with."""
    kept, played, rules = worse.card, better.card, position.rules
    if kept[0] == played[0] or len(position.hand) < 2:
        return
    points, capture = _best_capture(kept[0], table_after(position, better), rules)
    others_points, others = _best_capture(played[0], table_after(position, worse), rules)
    if capture and (gain := points - others_points + _WORTH_OF_A_CARD * (len(capture) - len(others))) > 0:
        reason = Reason(
            "keeps_capture", f"keeps {kept}, which could then take {'+'.join(capture)}", 0, (kept, *capture)
        )
        yield merit(better, Bearing.EITHER, _SHARE_LEFT_UNTIL_NEXT_TURN * gain, reason)
    mates, others_mates = (tuple(card for card in unseen if card[0] == each[0]) for each in (kept, played))
    worth, others_worth = (sum(1 + points_of(card, rules) for card in cards) for cards in (mates, others_mates))
    if worth > others_worth:
        text = f"keeps {kept}, to take the unseen {and_list(mates)}"
        reason = Reason("keeps_taker", text, 0, (kept,), mates)
        yield merit(better, Bearing.EITHER, _WORTH_OF_A_MATE * (worth - others_worth), reason)


def _next_seat(position: TabinetPosition) -> int:
    seats = (((position.seat or 0) + step) % position.players for step in range(1, position.players))
    return next(seat for seat in seats if seat % len(position.totals) not in position.dealt_out)


@lru_cache(maxsize=1024)
def _best_capture(rank: str, table: Cards, rules: TabinetRules) -> tuple[int, Cards]:
    worth = {card: points_of(card, rules) for card in table}
    captures = ((sum(map(worth.__getitem__, cards)), cards) for cards in captures_with(rank + "S", table))
    return max(captures, key=lambda found: (found[0], len(found[1])), default=(0, ()))
