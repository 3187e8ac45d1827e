"""The differences between two moves of Binoklis that a player would give as reasons."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain

from cardtable.ai.advice import Reason
from cardtable.ai.reasons import Bearing, Contrast, Option, merit, scores_more
from cardtable.ai.trick_reasons import Trick
from cardtable.engine import BinoklisPosition, BinoklisRules, Declare, Play
from cardtable.engine.binoklis.effects import may_declare_later, meld_in_words
from cardtable.engine.binoklis.position import cards_not_held
from cardtable.engine.binoklis.rules import MELDS
from cardtable.engine.binoklis.values import cards_of_meld, points_of, points_of_meld
from cardtable.engine.cards import Cards

_SHARE_OF_A_HOPED_FOR_MELD = 0.15  # for each copy of its missing card that is unseen
_WORTH_OF_AN_UNUSED_CARD = 2.5


def contrasts(position: BinoklisPosition, unseen: Cards, better: Option, worse: Option) -> Iterator[Contrast]:
    if worse.effect.total < position.rules.goal <= better.effect.total:
        total = better.effect.total
        yield Contrast(
            Bearing.WE_GAIN,
            total,
            Reason("reaches_target", f"brings the total to {total}, enough to claim the match", total),
            Reason("misses_target", f"passes up {better.move}, which is enough to claim the match", total),
        )
    if str(better.move) != "nine":  # any meld can still follow it
        yield from _ready_melds(position, better, worse)
    if isinstance(better.move, Declare) and better.effect.points > worse.effect.points:
        points, cards, _ = meld_told(position, meld := better.move.meld)
        yield scores_more(better, worse, f"declares {meld_in_words(meld)} for {points}", cards, meld)
    if isinstance(better.move, Play) and isinstance(worse.move, Play):
        yield from _hoped_for_melds(position, unseen, better.move.card, worse.move.card)
        yield from _melded_first(position, better.move, worse.move.card)
        yield from trick_of(position, unseen).contrasts(better, worse)
    if better.effect.wins_trick and not worse.effect.wins_trick and better.effect.melds_ready:
        wins = wins_to_declare(position, better.effect.melds_ready)
        text = f"loses the trick, and so cannot yet declare {meld_told(position, wins.meld)[2]}"
        yield Contrast(Bearing.WE_GAIN, wins.amount, wins, replace(wins, code="misses_declaring", text=text))


def trick_of(position: BinoklisPosition, unseen: Cards) -> Trick:
    ruled_out, must_follow = partial(cards_not_held, position), not position.stock_size
    return Trick(position, unseen, position.trick, position.trump_card[1], points_of, 10, must_follow, ruled_out)


def wins_to_declare(position: BinoklisPosition, melds: tuple[str, ...]) -> Reason:
    points, cards, words, meld = max((*meld_told(position, meld), meld) for meld in melds)
    return Reason("wins_trick_to_declare", f"wins the trick, and so can declare {words}", points, cards, meld=meld)


def _melded_first(position: BinoklisPosition, move: Play, kept: str) -> Iterator[Contrast]:
    melded = {up.card for up in position.face_up[position.seat or 0]}
    if move.card in melded and kept not in melded and kept[0] not in "9T" and may_declare_later(position):
        text = f"has been melded already, where {kept} has not"
        yield merit(move, Bearing.EITHER, _WORTH_OF_AN_UNUSED_CARD, Reason("plays_melded", text, cards=(move.card,)))


def meld_told(position: BinoklisPosition, meld: str) -> tuple[int, Cards, str]:
    """Its points, its cards, and both in words."""
    trump = position.trump_card[1]
    points = points_of_meld(meld, trump, position.rules)
    return points, cards_of_meld(meld, trump, position.rules), f"{meld_in_words(meld)}, worth {points}"


def _ready_melds(position: BinoklisPosition, better: Option, worse: Option) -> Iterator[Contrast]:
    ours, theirs = ({*each.effect.melds_broken, *each.effect.melds_forgone} for each in (better, worse))
    if saved := [(*meld_told(position, meld), meld) for meld in theirs - ours - {str(better.move)}]:
        points, cards, words, meld = max(saved)
        verb = "breaks up" if meld in worse.effect.melds_broken else "gives up"
        yield Contrast(
            Bearing.WE_GAIN,
            points,
            Reason("keeps_meld", f"keeps {words}", points, cards, meld=meld),
            Reason("loses_meld", f"{verb} {words}", points, cards, meld=meld),
        )
    if str(better.move) in theirs and str(worse.move) in better.effect.melds_ready:
        (points, cards, first), (_, _, second) = (meld_told(position, str(each.move)) for each in (better, worse))
        yield Contrast(
            Bearing.WE_GAIN,
            points,
            Reason(
                "melds_in_order",
                f"can be followed by {second}, which would spoil it if it came first",
                points,
                cards,
                meld=str(better.move),
            ),
            Reason("spoils_meld", f"spoils {first}, which could have come first", points, cards, meld=str(better.move)),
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
    for meld, needed in _melds_with(kept, position.trump_card[1], position.rules):
        missing = [card for card, copies in needed.items() for _ in range(copies - hand[card])]
        needs_kept, needs_played = (0 < hand[card] <= needed[card] for card in (kept, played))
        if len(missing) == 1 and drawable[missing[0]] and needs_kept and not needs_played and meld not in declared:
            points, _, words = meld_told(position, meld)
            hopes.append((points * drawable[missing[0]], points, missing[0], words, meld))
    if hopes:
        weight, points, wanted, words, meld = max(hopes)
        chance = f"a chance of {words}, which lacks only {wanted}"
        yield Contrast(
            Bearing.WE_GAIN,
            _SHARE_OF_A_HOPED_FOR_MELD * weight,
            Reason("keeps_meld_chance", f"keeps {kept} for {chance}", points, (kept, wanted), meld=meld),
            Reason("loses_meld_chance", f"throws away {chance}", points, (kept, wanted), meld=meld),
        )


@lru_cache(maxsize=1024)
def _melds_with(card: str, trump: str, rules: BinoklisRules) -> list[tuple[str, Counter[str]]]:
    melds = ((meld, Counter(cards_of_meld(meld, trump, rules))) for meld in MELDS[:-1])
    return [(meld, needed) for meld, needed in melds if card in needed]
