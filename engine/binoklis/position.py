"""What a seat knows of a Binoklis deal, and whether a match could be in that position."""

from dataclasses import dataclass
from itertools import chain

from cardtable.engine.binoklis.rules import MELDS, PACK, BinoklisRules, meld_cards
from cardtable.engine.cards import SUIT_NAMES, Cards
from cardtable.engine.errors import PositionError, quote
from cardtable.engine.moves import Play, parse_move
from cardtable.engine.position import (
    Position,
    check_common,
    check_count,
    check_hands,
    check_history,
    require,
    require_one_each,
    unseen_cards,
)


@dataclass(frozen=True, slots=True)
class FaceUpCard:
    card: str
    melds: tuple[str, ...]
    """The melds that this copy has been in."""


@dataclass(frozen=True, slots=True, kw_only=True)
class BinoklisPosition(Position):
    rules: BinoklisRules
    trump_card: str
    """The card that was turned. It is the last card of the stock while there is one."""
    trick: Cards
    """The cards played to the current trick, from the lead on."""
    face_up: tuple[tuple[FaceUpCard, ...], ...]
    """By seat. Of two copies of a card, the one laid first comes first."""
    void_suits: tuple[tuple[str, ...], ...]
    """By seat: the suits that it has shown to be out of."""
    may_declare: bool
    """Whether the seat to move could declare a meld, if it had one."""


def is_opening_melds(position: BinoklisPosition) -> bool:
    """Whether this is the first trick of a deal with no stock."""
    return position.players * position.rules.hand_size == len(PACK) and not any(position.piles)


def check_position(position: BinoklisPosition) -> list[str]:
    """Raise PositionError if no match could be in this position. Returns the unseen cards."""
    seat, to_move = check_common(position)
    require(position.trump_card in PACK, f"trump_card is {quote(position.trump_card)}, which is not in the pack")
    for name in ("face_up", "void_suits"):
        require_one_each(name, getattr(position, name), position.players, "seat")
    face_up = [tuple(up.card for up in cards) for cards in position.face_up]
    others = [holder for holder in range(position.players) if holder != seat]
    places = {
        "hand": position.hand,
        "trick": position.trick,
        "piles": list(chain(*position.piles)),
        "face_up": [card for holder in others for card in face_up[holder]],
        "known_cards": [card for holder in others for card in position.known_cards[holder]],
        "trump_card": [position.trump_card] if position.stock_size else [],
    }
    unseen = unseen_cards(PACK, places)
    shown = [(*up, *known) for up, known in zip(face_up, position.known_cards, strict=True)]
    check_hands(position, seat, shown)
    check_count(position, PACK, len(position.trick))
    _check_turn(position, to_move)
    _check_melds(position, to_move)
    _check_voids(position, [position.hand if holder == seat else cards for holder, cards in enumerate(shown)])
    plays = (move.card for move in map(parse_move, position.history) if isinstance(move, Play))
    check_history(plays, chain(position.trick, *position.piles))
    return unseen


def _check_turn(position: BinoklisPosition, to_move: int) -> None:
    players, full, stock = position.players, position.rules.hand_size, position.stock_size
    played = len(position.trick)
    require(played < players, f"trick has {played} cards, so with {players} players it is over")
    held = position.hand_sizes[to_move]
    require(1 <= held <= full, f"the seat to move must hold 1 to {full} cards, not {held}")
    require(held == full or not stock, f"while the stock lasts, the seat to move holds {full} cards, not {held}")
    expected = [held - (1 <= (to_move - seat) % players <= played) for seat in range(players)]
    require(
        list(position.hand_sizes) == expected,
        f"with {played} cards in the trick and seat {to_move} to move, "
        f"hand_sizes must be {expected}, not {list(position.hand_sizes)}",
    )
    for side, pile in enumerate(position.piles):
        require(len(pile) % players == 0, f"side {side}'s pile of {len(pile)} cards is not whole tricks")
    first = (position.dealer + 1) % players
    require(
        any(position.piles) or (to_move - played) % players == first,
        f"with seat {position.dealer} dealing, seat {first} leads the first trick",
    )


def _check_melds(position: BinoklisPosition, to_move: int) -> None:
    opening = is_opening_melds(position)
    after_a_draw = (
        not position.trick and any(position.piles) and position.hand_sizes[to_move] == position.rules.hand_size
    )
    require(
        position.may_declare == opening or (position.may_declare and after_a_draw),
        "may_declare holds throughout the first trick of a deal with no stock, "
        "and otherwise only for the winner of a trick, after the draw",
    )
    require(
        opening or after_a_draw or position.stock_size or not any(position.face_up),
        "melding is over, so no cards lie face up: list them in known_cards",
    )
    for up in chain(*position.face_up):
        require(up.melds, f"{quote(up.card)} is face up, so it must have been in a meld")
        for meld in up.melds:
            if meld not in MELDS or up.card not in meld_cards(meld, position.trump_card[1], position.rules):
                raise PositionError(f"{quote(up.card)} cannot have been in {quote(meld)}")


def _check_voids(position: BinoklisPosition, held: list[Cards]) -> None:
    for seat, suits in enumerate(position.void_suits):
        for suit in suits:
            require(suit in SUIT_NAMES, f"void_suits has {quote(suit)}: a suit is C, D, H or S")
            require(not position.stock_size, "nobody must follow suit while the stock lasts, so void_suits is empty")
            for card in held[seat]:
                if card[1] == suit:
                    raise PositionError(f"seat {seat} is out of {SUIT_NAMES[suit]}, but holds {card}")
