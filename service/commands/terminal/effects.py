"""A few words on what a move does, from what its player can see."""

from cardtable.engine import BinoklisPosition, Declare, Move, Play, Position, TabinetPosition, legal_moves
from cardtable.engine.binoklis.events import Melded, TrickWon
from cardtable.engine.binoklis.rules import MELDS, RANKS, meld_cards, meld_points
from cardtable.engine.games import game_of
from cardtable.engine.tabinet.events import Burnt, TablaCancelled, TablaMade

_PLAIN = {"refuse": "sends the table back", "claim": "wins the match", "draw": "declares nothing more"}


def effects(position: Position, move: Move) -> str:
    if str(move) in _PLAIN:
        return _PLAIN[str(move)]
    game = game_of(position.rules)
    state = game.unseen(position).resume(position, 0)
    events = state.play(game.pack_move(move)) or []
    side = (position.seat or 0) % len(position.totals)
    gained = state.totals[side] - position.totals[side]
    words = [f"scores {event.points}" for event in events if isinstance(event, Melded)]
    if isinstance(position, BinoklisPosition) and isinstance(move, Declare):
        worth = {meld: meld_points(meld, position.trump_card[1], position.rules) for meld in _declarable(position)}
        if worth[largest := max(worth, key=worth.__getitem__)] > worth[move.meld]:
            words.append(f"keeps {largest} for later")
    if isinstance(position, TabinetPosition) and isinstance(move, Play):
        kinds = set(map(type, events))
        words.append(
            f"takes {len(move.capture) + 1} cards for {_points(gained)}" if move.capture else _left(position, move)
        )
        words += ["cancels a tabla"] if TablaCancelled in kinds else ["tabla"] * (TablaMade in kinds)
        words += ["burns"] * (Burnt(side) in events)
    elif isinstance(position, BinoklisPosition) and isinstance(move, Play):
        won = next((event for event in events if isinstance(event, TrickWon)), None)
        words.append(_trick(position, move.card, won))
        words += [f"breaks up {meld}" for meld in _broken(position, move.card)]
    if state.result:
        words.append("wins the match" if position.seat in state.result.winners else "loses the match")
    return ", ".join(words)


def _declarable(position: Position) -> list[str]:
    return [move.meld for move in legal_moves(position) if isinstance(move, Declare)]


def _points(count: int) -> str:
    return f"{count} point{'s' * (count != 1)}"


def _left(position: TabinetPosition, move: Play) -> str:
    able = any(isinstance(other, Play) and other.card == move.card and other.capture for other in legal_moves(position))
    return "takes nothing, though it could" if able else "takes nothing"


def _trick(position: BinoklisPosition, card: str, won: TrickWon | None) -> str:
    trump, sides = position.trump_card[1], len(position.totals)
    if won:
        if won.seat == position.seat:
            return f"wins {_points(won.points)}"
        ours = won.seat % sides == (position.seat or 0) % sides
        return f"{'your partner wins' if ours else 'gives up'} {_points(won.points)}"
    if not position.trick:
        return "leads a trump" if card[1] == trump else "leads"
    led = position.trick[0][1]
    *others, own = ((each[1] == trump, each[1] == led, RANKS.index(each[0])) for each in (*position.trick, card))
    return "takes the lead" if own > max(others) else "cannot win the trick"


def _broken(position: BinoklisPosition, card: str) -> list[str]:
    """The melds, not yet declared, that the hand has with the card and lacks without it."""
    if not position.stock_size:
        melds = _declarable(position)
    else:
        made = {meld for up in position.face_up[position.seat or 0] for meld in up.melds}
        melds = [meld for meld in MELDS[:-1] if meld not in made]
    broken = []
    for meld in melds:
        needed = meld_cards(meld, position.trump_card[1], position.rules)
        whole = all(position.hand.count(each) >= needed.count(each) for each in needed)
        if whole and position.hand.count(card) == needed.count(card):
            broken.append(meld)
    return broken
