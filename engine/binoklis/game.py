"""The registry's entry for Binoklis, and its reasons for turning a move down."""

from collections import Counter

from cardtable.engine.binoklis.infoset import BinoklisInfoSet
from cardtable.engine.binoklis.partial import PartialBinoklisPosition
from cardtable.engine.binoklis.position import BinoklisPosition, would_win_trick
from cardtable.engine.binoklis.rules import PACK, PRESETS, BinoklisRules
from cardtable.engine.binoklis.state import BinoklisState, pack_move, unpack_move
from cardtable.engine.binoklis.values import cards_of_meld
from cardtable.engine.cards import SUIT_NAMES, listed
from cardtable.engine.game import Game
from cardtable.engine.moves import Declare, Draw, Move, Play


def why_illegal(position: BinoklisPosition, move: Move) -> str:
    if isinstance(move, Play):
        return _why_not_play(position, move.card)
    if isinstance(move, Declare):
        return _why_not_declare(position, move.meld)
    if isinstance(move, Draw):
        return "there is nothing to draw now: play a card"
    side = (position.seat or 0) % len(position.totals)
    if side in position.out:
        return "a side that has conceded cannot claim"
    return f"a claim needs a total of {position.rules.target}: you have {position.totals[side]}"


def _why_not_play(position: BinoklisPosition, card: str) -> str:
    if card not in position.hand:
        return f"you do not hold {card}: you hold {listed(position.hand)}"
    if position.must_draw:
        return f"declare if you wish, and then draw, before you lead: you hold {listed(position.hand)}"
    led, trump = position.trick[0][1], position.trump_card[1]
    following = [held for held in position.hand if held[1] == led]
    allowed = following or [held for held in position.hand if held[1] == trump]
    if card in allowed:
        winning = (held for held in allowed if would_win_trick(position, held))
        return f"must beat the trick: you hold {listed(winning)}"
    if following:
        return f"must follow {SUIT_NAMES[led]}: you hold {listed(following)}"
    return f"with no {SUIT_NAMES[led]}, you must trump: you hold {listed(allowed)}"


def _why_not_declare(position: BinoklisPosition, meld: str) -> str:
    rules = position.rules
    if meld == "nine" and not rules.nine_exchange:
        return "under these rules a nine is not shown: that needs the option nine_exchange"
    if not (position.may_show_nine if meld == "nine" else position.may_declare):
        if position.players * rules.hand_size == len(PACK):
            return "with no stock, melds are declared only in the first trick: play a card"
        when = "before the draw" if rules.declare_before_draw else "after the draw and before leading"
        return f"only a trick's winner may declare, once, {when}: {'draw' if position.must_draw else 'play a card'}"
    needed = cards_of_meld(meld, position.trump_card[1], position.rules)
    if missing := Counter(needed) - Counter(position.hand):
        return f"{meld} needs {' '.join(needed)}: you lack {' '.join(missing.elements())}"
    return (
        f"{meld} needs a card from your concealed hand, and cannot use a face-up card "
        "that has been in a meld of the same family worth as much"
    )


BINOKLIS = Game(
    rules=BinoklisRules,
    presets=PRESETS,
    pack=PACK,
    state=BinoklisState,
    info_set=BinoklisInfoSet,
    partial_position=PartialBinoklisPosition,
    pack_move=pack_move,
    unpack_move=unpack_move,
    why_illegal=why_illegal,
)
