"""The differences between two moves of Binoklis that a player would give as reasons."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain

from cardtable.ai.advice import Reason
from cardtable.ai.reasons import Bearing, Contrast, Option, keeps_trump
from cardtable.engine import BinoklisPosition, Play
from cardtable.engine.binoklis.effects import may_declare_later, meld_in_words
from cardtable.engine.binoklis.rules import MELDS
from cardtable.engine.binoklis.values import cards_of_meld, points_of, points_of_meld
from cardtable.engine.cards import Cards
from cardtable.engine.effects import counted

_WORTH_OF_A_TRUMP = 8
_SHARE_OF_A_HOPED_FOR_MELD = 0.15  # for each copy of its missing card that is unseen
_HIGH_CARD_POINTS = 10


def contrasts(position: BinoklisPosition, unseen: Cards, better: Option, worse: Option) -> Iterator[Contrast]:
    if worse.effect.total < position.rules.goal <= better.effect.total:
        total = better.effect.total
        yield Contrast(
            Bearing.WE_GAIN,
            total,
            Reason("reaches_target", f"brings the total to {total}, enough to claim the match", total),
            Reason("misses_target", f"passes up {better.move}, which is enough to claim the match", total),
        )
    yield from _ready_melds(position, better, worse)
    if isinstance(better.move, Play) and isinstance(worse.move, Play):
        yield from _hoped_for_melds(position, unseen, better.move.card, worse.move.card)
        yield from _cards_spent(position, better, worse, better.move.card, worse.move.card)


def _meld(position: BinoklisPosition, meld: str) -> tuple[int, Cards, str]:
    """Its points, its cards, and both in words."""
    trump = position.trump_card[1]
    points = points_of_meld(meld, trump, position.rules)
    return points, cards_of_meld(meld, trump, position.rules), f"{meld_in_words(meld)}, worth {points}"


def _ready_melds(position: BinoklisPosition, better: Option, worse: Option) -> Iterator[Contrast]:
    ours, theirs = ({*each.effect.melds_broken, *each.effect.melds_forgone} for each in (better, worse))
    if saved := [(*_meld(position, meld), meld) for meld in theirs - ours - {str(better.move)}]:
        points, cards, words, meld = max(saved)
        verb = "breaks up" if meld in worse.effect.melds_broken else "gives up"
        yield Contrast(
            Bearing.WE_GAIN,
            points,
            Reason("keeps_meld", f"keeps {words}", points, cards),
            Reason("loses_meld", f"{verb} {words}", points, cards),
        )
    if str(better.move) in theirs and str(worse.move) in better.effect.melds_ready:
        (points, cards, first), (_, _, second) = (_meld(position, str(each.move)) for each in (better, worse))
        yield Contrast(
            Bearing.WE_GAIN,
            points,
            Reason(
                "melds_in_order", f"can be followed by {second}, which would spoil it if it came first", points, cards
            ),
            Reason("spoils_meld", f"spoils {first}, which could have come first", points, cards),
        )


def _drawable(position: BinoklisPosition, unseen: Cards) -> Counter[str]:
    """The turned card is drawn last, and too late."""
    others = (seat for seat in range(position.players) if seat != position.seat)
    held = ((*position.known_cards[seat], *(up.card for up in position.face_up[seat])) for seat in others)
    return Counter(unseen) - Counter(chain([position.trump_card], *held))


def _hoped_for_melds(position: BinoklisPosition, unseen: Cards, played: str, kept: str) -> Iterator[Contrast]:
    """Those that lack one card, which the seat may yet draw."""
    if not may_declare_later(position):
        return
    hand, drawable = Counter(position.hand), _drawable(position, unseen)
    declared = {meld for up in position.face_up[position.seat or 0] for meld in up.melds}
    hopes = []
    for points, cards, words in (_meld(position, meld) for meld in MELDS[:-1] if meld not in declared):
        needed = Counter(cards)
        missing = list((needed - hand).elements())
        needs_kept, needs_played = (0 < hand[card] <= needed[card] for card in (kept, played))
        if len(missing) == 1 and drawable[missing[0]] and needs_kept and not needs_played:
            hopes.append((points * drawable[missing[0]], points, missing[0], words))
    if hopes:
        weight, points, wanted, words = max(hopes)
        chance = f"a chance of {words}, which lacks only {wanted}"
        yield Contrast(
            Bearing.WE_GAIN,
            _SHARE_OF_A_HOPED_FOR_MELD * weight,
            Reason("keeps_meld_chance", f"keeps {kept} for {chance}", points, (kept, wanted)),
            Reason("loses_meld_chance", f"throws away {chance}", points, (kept, wanted)),
        )


def _cards_spent(
    position: BinoklisPosition, better: Option, worse: Option, played: str, kept: str
) -> Iterator[Contrast]:
    trump, saved = position.trump_card[1], points_of(kept) - points_of(played)
    is_lost = bool(position.trick) and not worse.effect.beats_trick and not worse.effect.points
    if saved > 0 and (worse.effect.points_given and better.effect.points_given):
        yield Contrast(
            Bearing.RIVAL_LOSES,
            saved,
            Reason("gives_less", f"gives the trick {counted(saved, 'point')} less than {kept}", saved, (kept,)),
            Reason("gives_more", f"gives the trick {counted(saved, 'point')} more than {played}", saved, (kept,)),
        )
    elif saved > 0 and points_of(kept) >= _HIGH_CARD_POINTS and kept[1] != trump:
        does_as_well = bool(position.trick) and better.effect.beats_trick >= worse.effect.beats_trick
        fate = "on a trick that it cannot win" if is_lost else f"where {played} will do" if does_as_well else "early"
        yield Contrast(
            Bearing.WE_GAIN,
            saved / 2,
            Reason("keeps_high_card", f"keeps {kept}, worth {points_of(kept)}, for later", points_of(kept), (kept,)),
            Reason("spends_high_card", f"spends {kept} {fate}", points_of(kept), (kept,)),
        )
    if kept[1] == trump and (played[1] != trump or saved > 0):
        yield keeps_trump(kept, _WORTH_OF_A_TRUMP)
    if better.effect.wins_trick and not worse.effect.wins_trick and better.effect.melds_ready:
        points, cards, words = max(_meld(position, meld) for meld in better.effect.melds_ready)
        yield Contrast(
            Bearing.WE_GAIN,
            points,
            Reason("wins_trick_to_declare", f"wins the trick, and so can declare {words}", points, cards),
            Reason("misses_declaring", f"loses the trick, and so cannot yet declare {words}", points, cards),
        )
