"""What a move does in Binoklis, and why one is turned down."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from cardtable.engine.binoklis.events import Melded, NineExchanged
from cardtable.engine.binoklis.moves import Claim, Declare, Draw
from cardtable.engine.binoklis.position import BinoklisPosition, is_opening_melds
from cardtable.engine.binoklis.rules import PACK
from cardtable.engine.binoklis.state import BinoklisState
from cardtable.engine.binoklis.values import cards_of_meld
from cardtable.engine.cards import RANK_NAMES, SUIT_NAMES, listed
from cardtable.engine.effects import Effect, Objection, and_list, not_held
from cardtable.engine.events import Event
from cardtable.engine.moves import Move, Play
from cardtable.engine.tricks.effects import TrickEffect, duty_broken, effect_on_trick


def meld_in_words(meld: str) -> str:
    kind, _, which = meld.partition(":")
    if kind == "marriage":
        return f"the marriage in {SUIT_NAMES[which]}"
    return f"{kind} {RANK_NAMES[which]}s" if which else f"the {kind.replace('-', ' ')}"


def may_declare_later(position: BinoklisPosition) -> bool:
    """Whether winning the trick that is in play, or about to be led, would give a chance to declare."""
    return position.stock_size > position.players * position.must_draw


@dataclass(frozen=True, slots=True, kw_only=True)
class BinoklisEffect(TrickEffect):
    melds_forgone: tuple[str, ...] = ()
    """These could be declared now, and after this move they cannot be."""
    melds_ready: tuple[str, ...] = ()
    """The hand still has these afterwards, to be declared when the seat wins a trick."""


def effect(
    position: BinoklisPosition, move: Move, before: BinoklisState, after: BinoklisState, events: Sequence[Event]
) -> Effect:
    total = after.totals[position.side_to_move]
    if isinstance(move, Claim):
        return BinoklisEffect(text="claims", total=total)
    if isinstance(move, Play):
        deed = effect_on_trick(position, move.card, position.trick, position.trump_card[1], total, events)
    else:
        points = sum(event.points for event in events if isinstance(event, Melded))
        text = "declares nothing more" if isinstance(move, Draw) else f"scores {points}"
        text += "".join(f", takes the turned {event.taken}" for event in events if isinstance(event, NineExchanged))
        deed = TrickEffect(text=text, total=total, points=points)
    broken, forgone, ready = _fate_of_melds(position, move, before, after)
    words = [deed.text]
    for phrase, melds in (
        ("breaks up {}", broken),
        ("gives up {}", [meld for meld in forgone if meld not in broken]),
        ("keeps {} for later", ready if position.may_declare else ()),
    ):
        if melds:
            words.append(phrase.format(and_list(map(meld_in_words, melds))))
    return BinoklisEffect(
        text=position.rules.in_own_words(", ".join(words)),
        total=total,
        points=deed.points,
        points_given=deed.points_given,
        beats_trick=deed.beats_trick,
        wins_trick=deed.wins_trick,
        melds_broken=broken,
        melds_forgone=forgone,
        melds_ready=ready,
    )


def _fate_of_melds(
    position: BinoklisPosition, move: Move, before: BinoklisState, after: BinoklisState
) -> tuple[tuple[str, ...], ...]:
    """Those that the move breaks, forgoes, and leaves ready."""
    held = before.ready_melds()
    if not held or str(move) == "nine":  # a nine does not use up the turn's meld
        return (), (), ()
    ready = tuple(meld for meld in held if meld != str(move))
    if isinstance(move, Declare):
        left = after.ready_melds()
    else:
        left = before.ready_melds(move.card) if isinstance(move, Play) else ready
    may_go_on = isinstance(move, Declare) and is_opening_melds(position)
    later = may_declare_later(position)
    declarable = ready if position.may_declare else ()
    return (
        tuple(meld for meld in ready if meld not in left) if later and isinstance(move, Play) else (),
        tuple(meld for meld in declarable if meld not in left or not (later or may_go_on)),
        left if later else (),
    )


def why_illegal(position: BinoklisPosition, move: Move) -> Objection:
    if isinstance(move, Play):
        return _why_not_play(position, move.card)
    if isinstance(move, Declare):
        rule, text = _why_not_declare(position, move.meld)
        return Objection(rule, position.rules.in_own_words(text))
    if isinstance(move, Draw):
        return Objection("nothing_to_draw", "there is nothing to draw now: play a card")
    if (side := position.side_to_move) in position.out:
        return Objection("side_is_out", "a side that has conceded cannot claim")
    if position.rules.deals:
        return Objection("not_in_rules", "a match of so many deals has no target to claim: play a card")
    text = f"a claim needs a total of {position.rules.target}: you have {position.totals[side]}"
    return Objection("below_target", text)


def _why_not_play(position: BinoklisPosition, card: str) -> Objection:
    if card not in position.hand:
        return not_held(card, position.hand)
    if position.must_draw:
        text = f"declare if you wish, and then draw, before you lead: you hold {listed(position.hand)}"
        return Objection("must_draw", text)
    return duty_broken(card, position.hand, position.trick, position.trump_card[1])


def _why_not_declare(position: BinoklisPosition, meld: str) -> Objection:
    rules = position.rules
    if meld == "nine" and not rules.nine_exchange:
        return Objection("not_in_rules", "under these rules a nine is not shown: that needs the option nine_exchange")
    if not (position.may_show_nine if meld == "nine" else position.may_declare):
        when = "before the draw" if rules.declare_before_draw else "after the draw and before leading"
        text = f"only a trick's winner may declare, once, {when}: {'draw' if position.must_draw else 'play a card'}"
        if position.players * rules.hand_size == len(PACK):
            text = "with no stock, melds are declared only in the first trick: play a card"
        return Objection("cannot_declare_now", text)
    needed = cards_of_meld(meld, position.trump_card[1], position.rules)
    if missing := Counter(needed) - Counter(position.hand):
        return Objection("meld_not_held", f"{meld} needs {' '.join(needed)}: you lack {' '.join(missing.elements())}")
    return Objection(
        "meld_cards_used",
        f"{meld} needs a card from your concealed hand, and cannot use a face-up card "
        "that has been in a meld of the same family worth as much",
    )
