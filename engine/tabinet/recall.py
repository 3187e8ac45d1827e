"""What a deal's history says of a Tabinet position that was written by hand."""

from collections.abc import Mapping, Sequence
from typing import Any

from cardtable.engine.cards import listed
from cardtable.engine.moves import Play
from cardtable.engine.partial import in_order
from cardtable.engine.position import require
from cardtable.engine.tabinet.rules import TabinetRules
from cardtable.engine.tabinet.values import can_take


def recalled(
    rules: TabinetRules, given: Mapping[str, Any], plays: Sequence[Play], sides: Sequence[int]
) -> dict[str, Any]:
    """`plays` are the deal's latest, and `sides` made them. Raises PositionError if they contradict what is given."""
    laid, taken = _course_of(plays)
    table = set(given.get("table") or laid)
    require(laid <= table, f"history leaves {listed(in_order(laid - table))} on the table, but table lacks it")
    require(not taken & table, f"history takes {listed(in_order(taken & table))}, but table has it")
    piles = [set(pile) for pile in given["piles"]]
    for play, side in zip(plays, sides, strict=True):
        piles[side] |= {play.card, *play.capture} if play.capture else set()
    found: dict[str, Any] = {"table": in_order(table), "piles": tuple(map(in_order, piles))}
    if capturers := [side for play, side in zip(plays, sides, strict=True) if play.capture]:
        found["last_capturer"] = last = capturers[-1]
        require(given.get("last_capturer", last) == last, f"by history, side {last} made the latest capture")
    tablas = _tablas(rules, table, plays, sides, len(piles))
    if given.get("table") and not rules.tablas_cancel:  # where they cancel, earlier ones could explain any number
        for side, (least, told) in enumerate(zip(tablas, given.get("tablas", tablas), strict=True)):
            require(told >= least, f"by history and table, side {side} has made a tabla that tablas leaves out")
    return found | {"tablas": given.get("tablas") or tablas}


def _course_of(plays: Sequence[Play]) -> tuple[set[str], set[str]]:
    """The cards that they leave on the table, and those that they take."""
    laid, taken = set[str](), set[str]()
    for play in plays:
        require(play.card not in laid | taken, f"history plays {play.card} after it has left the hand")
        require(not taken & {*play.capture}, f"history takes {listed(in_order(taken & {*play.capture}))} twice")
        is_legal = not play.capture or (play.card not in play.capture and can_take(play.card, play.capture))
        require(is_legal, f"history has {play}, whose cards do not add up")
        taken |= {play.card, *play.capture} if play.capture else set()
        laid = (laid | {play.card}) - taken
    return laid, taken


def _tablas(
    rules: TabinetRules, table: set[str], plays: Sequence[Play], sides: Sequence[int], count: int
) -> tuple[int, ...]:
    """The plays are taken back one by one, to see which of them left the table empty."""
    makers, standing = list[int](), [0] * count
    for play, side in reversed(list(zip(plays, sides, strict=True))):
        makers += [] if table else [side]
        table = (table - {play.card}) | {*play.capture}
    for side in reversed(makers):
        rival = next((other for other in range(count) if other != side and standing[other]), None)
        if rules.tablas_cancel and rival is not None:
            standing[rival] -= 1
        else:
            standing[side] += 1
    return tuple(standing)
