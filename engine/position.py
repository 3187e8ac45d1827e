"""A position is all that one seat knows. Each game adds its own fields, and its own checks."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sized
from dataclasses import dataclass
from functools import lru_cache

from cardtable.engine.cards import Cards, listed
from cardtable.engine.deals import DealStart
from cardtable.engine.errors import NotationError, PositionError, quote
from cardtable.engine.field_types import check_field_types
from cardtable.engine.moves import Play, parse_move
from cardtable.engine.rules import MAX_SCORE, Rules


@dataclass(frozen=True, slots=True, kw_only=True)
class Position:
    """`seat` is None for a spectator, and `to_move` is None once the match is over."""

    rules: Rules
    players: int
    seat: int | None
    to_move: int | None
    dealer: int
    deal_number: int
    hand: Cards
    """Includes the seat's own face-up cards."""
    hand_sizes: tuple[int, ...]
    """By seat."""
    stock_size: int
    scores: tuple[int, ...]
    """By side."""
    totals: tuple[int, ...]
    """By side: the score, and what has been taken in this deal."""
    out: tuple[int, ...]
    """The sides that can no longer win."""
    history: tuple[str, ...]
    """This deal's moves, in order, as notation. A move lacks its card if the seat did not see it."""
    piles: tuple[Cards, ...]
    """By side: the cards taken in this deal."""
    known_cards: tuple[Cards, ...]
    """By seat: cards that everyone knows to be in its concealed hand."""

    @property
    def deal_start(self) -> DealStart:
        """As much of it as a seat knows."""
        return DealStart(self.deal_number, self.dealer, self.scores, self.out, 0, ())

    @property
    def side_to_move(self) -> int:
        if self.to_move is None:
            raise PositionError("nobody is to move: the match is over")
        return self.to_move % len(self.totals)


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise PositionError(otherwise)


def require_number(name: str, value: object, low: int, high: int) -> None:
    if type(value) is not int or not low <= value <= high:
        raise PositionError(f"{name} must be from {low} to {high}, not {quote(value)}")


def require_one_each(name: str, values: Sized, count: int, per: str) -> None:
    require(len(values) == count, f"{name} needs one entry for each {per}: {count}, not {len(values)}")


def check_common(position: Position, kind: type[Position]) -> tuple[int, int]:
    """Check what no game's rules bear on. Returns the position's seat and the seat to move."""
    if not isinstance(position, kind):
        raise PositionError(f"rules are those of {position.rules.game}, so the position must be a {kind.__name__}")
    check_field_types(position)
    players = position.players
    sides = position.rules.sides(players)
    if position.to_move is None:
        raise PositionError("nobody is to move: the match is over")
    if position.seat is None:
        raise PositionError("the position has no seat: a spectator holds no cards")
    for name in ("seat", "to_move", "dealer"):
        require_number(name, getattr(position, name), 0, players - 1)
    require_number("deal_number", position.deal_number, 1, position.rules.last_deal or MAX_SCORE)
    require_number("stock_size", position.stock_size, 0, 52)
    for name in ("hand_sizes", "known_cards"):
        require_one_each(name, getattr(position, name), players, "seat")
    for name in ("scores", "totals", "piles"):
        require_one_each(name, getattr(position, name), sides, "side")
    scores = position.rules.lowest_score, MAX_SCORE
    for name, limits in (("hand_sizes", (0, 52)), ("scores", scores), ("totals", scores), ("out", (0, sides - 1))):
        for value in getattr(position, name):
            require_number(f"each of {name}", value, *limits)
    require(len(set(position.out)) == len(position.out), "out names a side twice")
    require(len(position.out) < sides - 1, "fewer than two sides are left: the match is over")
    held = position.hand_sizes[position.seat]
    require(
        len(position.hand) == held,
        f"hand has {len(position.hand)} cards, but hand_sizes gives seat {position.seat} {held}",
    )
    return position.seat, position.to_move


def check_hands(position: Position, seat: int, shown: Iterable[Cards]) -> None:
    """`shown` has, by seat, the cards that everyone knows it to hold."""
    for holder, cards in enumerate(shown):
        held = position.hand_sizes[holder]
        require(len(cards) <= held, f"seat {holder} holds {held} cards, but {len(cards)} are known")
        if holder == seat and (missing := Counter(cards) - Counter(position.hand)):
            raise PositionError(f"seat {seat} is known to hold {listed(missing)}, but hand lacks it")


def unseen_cards(pack: Cards, places: Mapping[str, Iterable[str]]) -> list[str]:
    """The rest of the pack, in its order, once the cards in these named places are taken out."""
    left = dict.fromkeys(pack, len(pack) // len(set(pack)))
    for place, cards in places.items():
        for card in cards:
            if card not in left:
                raise PositionError(f"{place} has {quote(card)}, which is not in this game's pack")
            if not left[card]:
                where = " and ".join(name for name, others in places.items() if card in others)
                raise PositionError(f"there are too many copies of {card}, in {where}")
            left[card] -= 1
    return [card for card, copies in left.items() for _ in range(copies)]


def check_count(position: Position, pack: Cards, in_play: int) -> None:
    count = sum(position.hand_sizes) + position.stock_size + in_play + sum(map(len, position.piles))
    require(
        count == len(pack),
        f"the hands, stock, piles and cards in play add up to {count} cards, not {len(pack)}",
    )


def check_history(history: Iterable[str], gone: Iterable[str]) -> None:
    played = filter(None, map(_card_played, history))
    if missing := Counter(played) - Counter(gone):
        raise PositionError(f"history plays {listed(missing)}, which is neither in play nor in a pile")


@lru_cache(maxsize=8192)
def _card_played(notation: str) -> str | None:
    try:
        move = parse_move(notation)
    except NotationError as error:
        raise PositionError(f"history: {error}") from None
    return move.card if isinstance(move, Play) else None
