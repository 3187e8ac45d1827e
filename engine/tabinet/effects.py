"""What a move does in Tabinet, and why one is turned down."""

from collections.abc import Sequence
from dataclasses import dataclass

from cardtable.engine.cards import listed
from cardtable.engine.effects import Effect, Objection, counted, not_held
from cardtable.engine.events import Event, ExitCause
from cardtable.engine.moves import Move, Play
from cardtable.engine.tabinet.events import Burn, TablaCancelled, TablaMade
from cardtable.engine.tabinet.position import TabinetPosition
from cardtable.engine.tabinet.state import TabinetState
from cardtable.engine.tabinet.values import able_to_take, points_of, value_on_table, value_played

_BURNT_BY = {
    ExitCause.CAPTURE: "",
    ExitCause.LEFTOVERS: " with the leftovers",
    ExitCause.MOST_CARDS: " with the points for cards",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class TabinetEffect(Effect):
    cards_taken: int = 0
    """By a capture, with the card played."""
    tabla: bool = False
    cancels_tabla: bool = False
    """The tabla scores nothing, and takes one from a rival."""
    declines_capture: bool = False
    burn: Burn | None = None


def effect(
    position: TabinetPosition, move: Move, before: TabinetState, after: TabinetState, events: Sequence[Event]
) -> Effect:
    side = position.side_to_move
    if not isinstance(move, Play):
        return TabinetEffect(text="sends the table back", total=after.totals[side])
    kinds = set(map(type, events))
    tabla, cancels = TablaMade in kinds, TablaCancelled in kinds
    taken = (move.card, *move.capture) if move.capture else ()
    points = sum(points_of(card, position.rules) for card in taken) + (tabla and not cancels)
    declines = not taken and bool(able_to_take((move.card,), position.table))
    burnt = (Burn(gone.cause, gone.total) for gone in after.exits if gone.side == side)
    burn = next(burnt, None) or after.burn_ahead(side)

    words = [f"takes {len(taken)} cards for {counted(points, 'point')}" if taken else "takes nothing"]
    words += ["though it could"] * declines + ["cancels a tabla" if cancels else "tabla"] * tabla
    if burn:
        words.append(f"{'heads for a burn' if burn.later else 'burns'} at {burn.total}{_BURNT_BY[burn.cause]}")
    return TabinetEffect(
        text=", ".join(words),
        total=after.totals[side],
        points=points,
        cards_taken=len(taken),
        tabla=tabla,
        cancels_tabla=cancels,
        declines_capture=declines,
        burn=burn,
    )


def why_illegal(position: TabinetPosition, move: Move) -> Objection:
    if not isinstance(move, Play):
        if not position.rules.refusals:
            return Objection("not_in_rules", "under these rules the table cannot be refused: play a card")
        times = "once" if position.rules.refusals == 1 else "twice"
        text = f"only the first player may refuse the table, before playing, and at most {times}: play a card"
        return Objection("cannot_refuse_now", text)
    if move.card not in position.hand:
        return not_held(move.card, position.hand)
    if absent := [card for card in move.capture if card not in position.table]:
        text = f"the table does not have {listed(absent)}: it has {listed(position.table) or 'no cards'}"
        return Objection("not_on_table", text)
    courts = ", ".join(f"{rank} {value_played(rank + 'S')}" for rank in "JQK")
    return Objection(
        "wrong_sum",
        f"{move.card} cannot take {'+'.join(move.capture)}: the cards must split into groups that each add up to "
        f"{value_played(move.card)} (A is {value_on_table('AS')} or {value_played('AS')}, {courts})",
    )
