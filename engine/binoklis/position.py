"""What a seat knows of a Binoklis deal, and whether a match could be in that position."""

from dataclasses import dataclass
from itertools import chain

from cardtable.engine.binoklis.rules import MELDS, PACK, RANKS, BinoklisRules
from cardtable.engine.binoklis.values import cards_of_meld
from cardtable.engine.cards import SUIT_NAMES, Cards, listed
from cardtable.engine.errors import PositionError, quote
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
    """The turned card, or the nine exchanged for it. It is the last card of the stock while there is one."""
    trick: Cards
    """The cards played to the current trick, from the lead on."""
    face_up: tuple[tuple[FaceUpCard, ...], ...]
    """By seat. Of two copies of a card, the one laid first comes first."""
    void_suits: tuple[tuple[str, ...], ...]
    """By seat: the suits that it has shown to be out of."""
    may_declare: bool
    """Whether the seat to move could declare a meld, if it had one."""
    may_show_nine: bool = False
    """Whether the seat to move could show a nine of trump, if it had one."""
    must_draw: bool = False
    """The seat to move has won a trick, and ends its declaring with `draw`."""
    ruled_out: tuple[Cards, ...] = ()
    """By seat, under `must_beat`: cards that it cannot hold, since they would have beaten a trick."""


def cards_not_held(position: BinoklisPosition, seat: int) -> set[str]:
    """All that a seat's play has shown it to be without."""
    voids = {rank + suit for suit in position.void_suits[seat] for rank in RANKS}
    return voids.union(*position.ruled_out[seat : seat + 1])


def is_opening_melds(position: BinoklisPosition) -> bool:
    """Whether this is the first trick of a deal with no stock."""
    return position.players * position.rules.hand_size == len(PACK) and not any(position.piles)


def unseen_in(position: BinoklisPosition) -> list[str]:
    others = [holder for holder in range(position.players) if holder != position.seat]
    places = {
        "hand": position.hand,
        "trick": position.trick,
        "piles": list(chain(*position.piles)),
        "face_up": [up.card for holder in others for up in position.face_up[holder]],
        "known_cards": [card for holder in others for card in position.known_cards[holder]],
        "trump_card": [position.trump_card] if position.stock_size else [],
    }
    return unseen_cards(PACK, places)


def check_position(position: BinoklisPosition) -> list[str]:
    """Raise PositionError if no match could be in this position. Returns the unseen cards."""
    seat, to_move = check_common(position, BinoklisPosition)
    require(position.trump_card in PACK, f"trump_card is {quote(position.trump_card)}, which is not in the pack")
    for name in ("face_up", "void_suits"):
        require_one_each(name, getattr(position, name), position.players, "seat")
    unseen = unseen_in(position)
    face_up = [tuple(up.card for up in cards) for cards in position.face_up]
    shown = [(*up, *known) for up, known in zip(face_up, position.known_cards, strict=True)]
    check_hands(position, seat, shown)
    check_count(position, PACK, len(position.trick))
    _check_turn(position, to_move)
    _check_melds(position, to_move)
    _check_voids(position, [position.hand if holder == seat else cards for holder, cards in enumerate(shown)])
    check_history(position.history, chain(position.trick, *position.piles))
    return unseen


def _check_turn(position: BinoklisPosition, to_move: int) -> None:
    players, full, stock = position.players, position.rules.hand_size, position.stock_size
    played = len(position.trick)
    require(played < players, f"trick has {played} cards, so with {players} players it is over")
    held = position.hand_sizes[to_move]
    require(1 <= held <= full, f"the seat to move must hold 1 to {full} cards, not {held}")
    full -= position.must_draw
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
    rules, opening = position.rules, is_opening_melds(position)
    won_a_trick = not position.trick and any(position.piles)
    after_a_draw = won_a_trick and position.hand_sizes[to_move] == rules.hand_size
    require(
        not position.must_draw or (rules.declare_before_draw and won_a_trick and position.stock_size),
        "must_draw holds only under declare_before_draw, for the winner of a trick, while there is a stock",
    )
    time_to_declare = position.must_draw if rules.declare_before_draw else after_a_draw
    require(
        position.may_declare == opening or (position.may_declare and time_to_declare),
        "may_declare holds throughout the first trick of a deal with no stock, and otherwise only for the "
        f"winner of a trick, {'before' if rules.declare_before_draw else 'after'} the draw",
    )
    require(
        not position.may_show_nine or (rules.nine_exchange and time_to_declare),
        "may_show_nine holds only under nine_exchange, for the winner of a trick, when melds are declared",
    )
    require(
        opening or after_a_draw or position.stock_size or not any(position.face_up),
        "melding is over, so no cards lie face up: list them in known_cards",
    )
    for up in chain(*position.face_up):
        require(up.melds, f"{quote(up.card)} is face up, so it must have been in a meld")
        for meld in up.melds:
            if meld not in MELDS or up.card not in cards_of_meld(meld, position.trump_card[1], position.rules):
                raise PositionError(f"{quote(up.card)} cannot have been in {quote(meld)}")


def _check_voids(position: BinoklisPosition, held: list[Cards]) -> None:
    if position.ruled_out:
        require_one_each("ruled_out", position.ruled_out, position.players, "seat")
        require(position.rules.must_beat != "never" or not any(position.ruled_out), "ruled_out needs must_beat")
    for card in chain(*position.ruled_out):
        require(card in PACK, f"ruled_out has {quote(card)}, which is not in the pack")
    for suit in chain(*position.void_suits):
        require(suit in SUIT_NAMES, f"void_suits has {quote(suit)}: a suit is C, D, H or S")
    for seat, cards in enumerate(held):
        if barred := cards_not_held(position, seat):
            require(not position.stock_size, "any card may be played while the stock lasts, so none can be ruled out")
            if clash := [card for card in cards if card in barred]:
                raise PositionError(f"seat {seat} holds {listed(clash)}, against its void_suits or ruled_out")
