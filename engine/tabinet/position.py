"""What a seat knows of a Tabinet deal, and whether a match could be in that position."""

from dataclasses import dataclass
from itertools import chain

from cardtable.engine.cards import Cards
from cardtable.engine.position import (
    Position,
    check_common,
    check_count,
    check_hands,
    check_history,
    require,
    require_number,
    require_one_each,
    unseen_cards,
)
from cardtable.engine.tabinet.rules import HAND_SIZE, MOST_SCORELESS_DEALS, PACK, TABLE_SIZE, TabinetRules


@dataclass(frozen=True, slots=True, kw_only=True)
class TabinetPosition(Position):
    rules: TabinetRules
    table: Cards
    tablas: tuple[int, ...]
    """By side: the tablas standing."""
    last_capturer: int | None
    """The side that made the latest capture."""
    refusals_left: int
    """How many more times the seat to move may refuse the table."""
    stock_bottom: Cards
    """The refused cards still under the stock, in the order that they will be dealt."""
    dealt_out: tuple[int, ...]
    """The sides that were out before this deal, and so have no cards and no turn."""
    scoreless_deals: int
    """How many deals in a row, before this one, changed no score."""


def unseen_in(position: TabinetPosition) -> list[str]:
    others = [cards for holder, cards in enumerate(position.known_cards) if holder != position.seat]
    places = {
        "hand": position.hand,
        "table": position.table,
        "piles": list(chain(*position.piles)),
        "known_cards": list(chain(*others)),
        "stock_bottom": position.stock_bottom,
    }
    return unseen_cards(PACK, places)


def check_position(position: TabinetPosition) -> list[str]:
    """Raise PositionError if no match could be in this position. Returns the unseen cards."""
    seat, to_move = check_common(position, TabinetPosition)
    unseen = unseen_in(position)
    check_hands(position, seat, position.known_cards)
    check_count(position, PACK, len(position.table))
    _check_turn(position, to_move)
    _check_standing(position)
    check_history(position.history, chain(position.table, *position.piles))
    return unseen


def hands_by_stock(seats: int) -> dict[int, int]:
    """Each stock that dealing can leave, with the size of the hands just dealt from it."""
    hands_at: dict[int, int] = {}
    stock = len(PACK) - TABLE_SIZE
    while stock:
        each = min(HAND_SIZE, stock // seats)
        stock -= each * seats
        hands_at[stock] = each
    return hands_at


def check_stock(stock: int, seats: int) -> None:
    stocks = hands_by_stock(seats)
    require(stock in stocks, f"with {seats} players dealt in, stock_size is one of {list(stocks)}, not {stock}")


def _check_turn(position: TabinetPosition, to_move: int) -> None:
    players, sides = position.players, len(position.scores)
    require(set(position.dealt_out) <= set(position.out), "a side in dealt_out must be in out too")
    require(len(position.dealt_out) == len(set(position.dealt_out)), "dealt_out names a side twice")
    round_the_table = [(position.dealer + step) % players for step in range(1, players + 1)]
    order = [seat for seat in round_the_table if seat % sides not in position.dealt_out]
    for name, seat in (("to_move", to_move), ("dealer", position.dealer)):
        require(seat in order, f"{name} is seat {seat}, which was dealt out")

    held = position.hand_sizes[to_move]
    require(1 <= held <= HAND_SIZE, f"the seat to move must hold 1 to {HAND_SIZE} cards, not {held}")
    expected = [0] * players
    for place, seat in enumerate(order):
        expected[seat] = held - (place < order.index(to_move))
    require(
        list(position.hand_sizes) == expected,
        f"with seat {position.dealer} dealing and seat {to_move} to move, "
        f"hand_sizes must be {expected}, not {list(position.hand_sizes)}",
    )

    hands_at = hands_by_stock(len(order))
    stock = position.stock_size
    check_stock(stock, len(order))
    require(held <= hands_at[stock], f"the last hands have {hands_at[stock]} cards, not {held}")
    require_number("refusals_left", position.refusals_left, 0, position.rules.refusals)
    bottom = len(position.stock_bottom)
    most = min(stock, (position.rules.refusals - position.refusals_left) * TABLE_SIZE)
    require(bottom <= most, f"stock_bottom has {bottom} cards, but at most {most} refused cards can be there")

    untouched = stock == max(hands_at) and sum(expected) == HAND_SIZE * len(order)
    require(untouched or not position.refusals_left, "refusals_left must be 0 once a card has been played")
    require(not untouched or len(position.table) == TABLE_SIZE, "the table has 4 cards before the first play")


def _check_standing(position: TabinetPosition) -> None:
    sides, target = len(position.scores), position.rules.goal
    require_number("scoreless_deals", position.scoreless_deals, 0, MOST_SCORELESS_DEALS)
    require_one_each("tablas", position.tablas, sides, "side")
    for side, pile in enumerate(position.piles):
        require_number(f"tablas for a pile of {len(pile)} cards", position.tablas[side], 0, len(pile) // 2)
        require(len(pile) != 1, f"side {side}'s pile has one card, but a capture takes at least two")
        require(not pile or side not in position.dealt_out, f"side {side} was dealt out, so it has no pile")
        require(
            side in position.out or position.totals[side] < target or not position.rules.burns,
            f"side {side} has {position.totals[side]} with a target of {target}, so it has won or is out",
        )
    if position.rules.tablas_cancel:
        require(sum(map(bool, position.tablas)) <= 1, "tablas cancel, so only one side can have any standing")
    if position.last_capturer is None:
        require(not any(position.piles), "there are cards in the piles, but no last_capturer")
    else:
        require_number("last_capturer", position.last_capturer, 0, sides - 1)
        require(position.piles[position.last_capturer], "last_capturer has an empty pile")
