"""What a move of Tabinet is played for, where that lies a turn or more ahead."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from statistics import fmean

from cardtable.ai.advice import Reason
from cardtable.ai.reasons import Foresee, Line, Option, Plan
from cardtable.ai.tabinet.reasons import table_after
from cardtable.engine import Play, TabinetPosition
from cardtable.engine.cards import Cards
from cardtable.engine.effects import counted
from cardtable.engine.tabinet.values import captures_with, points_of

_MOST_POINTS_OF_A_FINISH = 10
_NEAR_THE_TARGET = 6
_WORTH_OF_A_FINISH = 20
_OFTEN = 1 / 3


def plan(position: TabinetPosition, unseen: Cards, best: Option, others: list[Option], foresee: Foresee) -> Plan | None:
    move = best.move
    if not isinstance(move, Play) or best.effect.wins_match or best.effect.burn:
        return None
    if finish := next(_finishes(position, best), None):
        text = f"sets up {finish.card} to take {'+'.join(finish.capture)} for exactly {position.rules.target}"
        reason = Reason("sets_up_win", text, position.rules.target, (finish.card, *finish.capture))
        return Plan(reason, _WORTH_OF_A_FINISH, lambda other: any(_finishes(position, other)))
    if move.capture:
        return None
    if found := _set_up(position, move, foresee):
        return found
    kept = {card[0]: card for card in position.hand if card != move.card}
    for other in others:
        if isinstance(now := other.move, Play) and now.capture and now.card[0] in kept and not other.effect.burn:
            card = kept[now.card[0]] if now.card == move.card else now.card
            return _wait(position, unseen, card, now, other.effect.points, foresee)
    return None


def _finishes(position: TabinetPosition, option: Option) -> Iterator[Play]:
    """The captures that would win the match on the seat's next turn, if the table stayed as the move leaves it."""
    move, need = option.move, position.rules.target - option.effect.total
    if not isinstance(move, Play) or not position.rules.burns or not 0 < need <= _MOST_POINTS_OF_A_FINISH:
        return
    table, side = table_after(position, move), position.side_to_move
    rivals_tablas = sum(position.tablas) - position.tablas[side]
    is_last_card = len(position.hand) == 2 and not position.stock_size and position.seat == position.dealer
    tabla = not (position.rules.tablas_cancel and rivals_tablas) and (
        position.rules.last_card_tabla or not is_last_card
    )
    for card in position.hand:
        for capture in captures_with(card, table) if card != move.card else ():
            if _points(position, Play(card, capture)) + (tabla and len(capture) == len(table)) == need:
                yield Play(card, capture)


def _points(position: TabinetPosition, play: Play) -> int:
    return sum(points_of(card, position.rules) for card in (play.card, *play.capture)) if play.capture else 0


def _own_plays(position: TabinetPosition, line: Line) -> list[Play]:
    return [move for seat, move in line if seat == position.seat and isinstance(move, Play)]


def _set_up(position: TabinetPosition, move: Play, foresee: Foresee) -> Plan | None:
    """For a card that is laid down, and that the seat itself often goes on to take."""
    table, room = table_after(position, move), position.rules.target - position.totals[position.side_to_move]
    plays = (
        Play(card, each)
        for card in position.hand
        if card != move.card
        for each in captures_with(card, table)
        if move.card in each
    )
    safe = (play for play in plays if not position.rules.burns or _points(position, play) <= room)
    ready = {play.card: play.capture for play in sorted(safe, key=partial(_worth, position))}
    if not ready:
        return None
    lines = foresee(min(2, len(position.hand) - 1))
    takers = Counter(play.card[0] for line in lines for play in _own_plays(position, line) if move.card in play.capture)
    card = max(ready, key=lambda card: takers[card[0]])
    if takers[card[0]] < _OFTEN * len(lines):
        return None
    points = _points(position, follow_up := Play(card, ready[card]))
    text = f"sets up {card} to take {'+'.join(follow_up.capture)}" + f" for {counted(points, 'point')}" * bool(points)
    return Plan(Reason("sets_up", text, points, (card, *follow_up.capture)), 0.3 + points / 2)


def _wait(position: TabinetPosition, unseen: Cards, card: str, now: Play, points: int, foresee: Foresee) -> Plan | None:
    """What becomes, by the end of the hand, of the card that could have made a capture `now` for so many points."""
    lines, taken = foresee(len(position.hand) - 1 + (not position.stock_size)), "+".join(now.capture)
    uses = [play for line in lines for play in _own_plays(position, line) if play.card[0] == card[0] and play.capture]
    to_come = Counter(each for play in uses for each in play.capture if each in unseen)
    short = position.rules.target - position.totals[position.side_to_move]
    leftovers_go_to_the_last = not position.stock_size and not position.rules.leftovers_to_dealer
    if leftovers_go_to_the_last and sum(_takes_last(position, line, card) for line in lines) > len(lines) / 2:
        text = f"saves {card} for the last capture of the deal, which takes the leftovers"
        reason = Reason("waits_for_leftovers", text, cards=(card,), compared_with=now)
    elif position.rules.burns and points and short <= _NEAR_THE_TARGET:
        text = f"stays {short} short of {position.rules.target}, and keeps {card} towards hitting that exactly"
        reason = Reason("waits_for_target", text, short, (card,), compared_with=now)
    elif to_come and fmean(_worth(position, play) for play in uses) > _worth(position, now):
        wanted = sorted(to_come, key=lambda each: (-points_of(each, position.rules), -to_come[each], each))[:2]
        text = f"waits to take more with {card} than {taken}, such as {' or '.join(wanted)}"
        reason = Reason("waits_for_more", text, cards=(card,), unseen=tuple(wanted), compared_with=now)
    elif sum(set(now.capture) <= set(play.capture) for play in uses) > len(lines) / 2:
        text = f"leaves {taken} for later, when {card} can most likely still take it"
        reason = Reason("takes_later", text, cards=(card, *now.capture), compared_with=now)
    elif uses and not points:
        text = f"keeps {card} for a capture that scores, which {taken} does not"
        reason = Reason("waits_for_points", text, cards=(card,), compared_with=now)
    else:
        return None
    return Plan(reason, 1, lambda other: not other.effect.cards_taken)


def _worth(position: TabinetPosition, play: Play) -> float:
    return _points(position, play) + len(play.capture) / 10


def _takes_last(position: TabinetPosition, line: Line, card: str) -> bool:
    captures = [(seat, move.card[0]) for seat, move in line if isinstance(move, Play) and move.capture]
    return captures[-1:] == [(position.seat, card[0])]
