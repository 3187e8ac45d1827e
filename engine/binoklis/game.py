"""The registry's entry for Binoklis, and its reasons for turning a move down."""

from collections import Counter

from cardtable.engine.binoklis.position import BinoklisPosition
from cardtable.engine.binoklis.rules import PACK, BinoklisRules, meld_cards
from cardtable.engine.binoklis.state import BinoklisState, pack_move, unpack_move
from cardtable.engine.binoklis.unseen import BinoklisUnseen
from cardtable.engine.cards import SUIT_NAMES, listed
from cardtable.engine.game import Game
from cardtable.engine.moves import Declare, Move, Play


def why_illegal(position: BinoklisPosition, move: Move) -> str:
    if isinstance(move, Play):
        return _why_not_play(position, move.card)
    if isinstance(move, Declare):
        return _why_not_declare(position, move.meld)
    side = (position.seat or 0) % len(position.totals)
    if side in position.out:
        return "a side that has conceded cannot claim"
    return f"a claim needs a total of {position.rules.target}: you have {position.totals[side]}"


def _why_not_play(position: BinoklisPosition, card: str) -> str:
    if card not in position.hand:
        return f"you do not hold {card}: you hold {listed(position.hand)}"
    led, trump = position.trick[0][1], position.trump_card[1]
    if following := [held for held in position.hand if held[1] == led]:
        return f"must follow {SUIT_NAMES[led]}: you hold {listed(following)}"
    trumps = [held for held in position.hand if held[1] == trump]
    return f"with no {SUIT_NAMES[led]}, you must trump: you hold {listed(trumps)}"


def _why_not_declare(position: BinoklisPosition, meld: str) -> str:
    if not position.may_declare:
        if position.players * position.rules.hand_size == len(PACK):
            return "with no stock, melds are declared only in the first trick: play a card"
        return "only a trick's winner may declare, once, after the draw and before leading: play a card"
    needed = meld_cards(meld, position.trump_card[1], position.rules)
    if missing := Counter(needed) - Counter(position.hand):
        return f"{meld} needs {' '.join(needed)}: you lack {' '.join(missing.elements())}"
    return (
        f"{meld} needs a card from your concealed hand, and cannot use a face-up card "
        "that has been in a meld of the same family worth as much"
    )


BINOKLIS = Game(
    rules=BinoklisRules,
    pack=PACK,
    state=BinoklisState,
    unseen=BinoklisUnseen,
    pack_move=pack_move,
    unpack_move=unpack_move,
    why_illegal=why_illegal,
)
