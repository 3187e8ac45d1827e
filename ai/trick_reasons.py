"""The differences between two cards that a player of any game of tricks would give as reasons."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from cardtable.ai.advice import Reason
from cardtable.ai.reasons import Bearing, Contrast, Option, Plan, keeps_trump, merit
from cardtable.engine import Play, Position
from cardtable.engine.cards import SUIT_NAMES, Cards
from cardtable.engine.effects import and_list, counted
from cardtable.engine.tricks.effects import RANKS, beats, winning_place

_MOST_CARDS_DRIVEN_OUT = 2
_LONG_SUIT = 3


class Trick(NamedTuple):
    """The one that the seat is to play to. Weights are in `ten`, which is about what a high card is worth."""

    position: Position
    unseen: Cards
    cards: Cards
    trump: str
    points: Callable[[str], int]
    ten: float
    must_follow: bool
    ruled_out: Callable[[int], Collection[str]]
    """The cards that a seat has shown itself to be without."""

    def contrasts(self, better: Option, worse: Option) -> Iterator[Contrast]:
        if isinstance(better.move, Play) and isinstance(worse.move, Play):
            played, kept = better.move.card, worse.move.card
            yield from self._following(better, worse, played, kept) if self.cards else self._leading(played, kept)
            yield from self.keeping(played, kept, self._fate(better, worse, played))
            yield from self._shaping(played, kept)

    def plan(self, best: Option, others: list[Option]) -> Plan | None:
        """To take the trick is the point of any card that does, or is the highest left, unless all are as good."""
        if not isinstance(best.move, Play):
            return None
        card, cards = best.move.card, [other.move.card for other in others if isinstance(other.move, Play)]
        if any(best.effect.beats_trick > other.effect.beats_trick for other in others):
            reason = self._taking(best, card)
        elif not self.cards and self.must_follow and not self._higher(card) and any(map(self._higher, cards)):
            reason = _is_master(card)
        else:
            return None
        return Plan(reason, self.ten, lambda _: True)  # `contrasts` says which moves miss it

    def keeping(self, played: str, kept: str, fate: str = "which could win a later trick") -> Iterator[Contrast]:
        is_higher = RANKS.index(kept[0]) > RANKS.index(played[0])
        if kept[1] == self.trump and (played[1] != self.trump or is_higher):
            yield keeps_trump(kept, 0.8 * self.ten)
        elif is_higher and played[1] != self.trump and (kept[0] in "AT" or kept[1] == played[1]):
            points, weight = self.points(kept), self.ten * (0.45 if kept[0] in "AT" else 0.05)
            keeps = Reason("keeps_high_card", f"keeps {kept} for a later trick", points, (kept,))
            yield Contrast(
                Bearing.EITHER, weight, keeps, Reason("spends_high_card", f"spends {kept}, {fate}", points, (kept,))
            )

    def _taking(self, option: Option, card: str) -> Reason:
        if option.effect.wins_trick:
            won = option.effect.points
            return Reason(
                "wins_trick", "wins the trick" + f" and its {counted(won, 'point')}" * bool(won), won, (card,)
            )
        beaten = self.cards[winning_place(self.cards, self.trump)]
        return Reason("beats_trick", f"beats {beaten}", sum(map(self.points, self.cards)), (beaten,))

    def _fate(self, better: Option, worse: Option, played: str) -> str:
        does_as_well = bool(self.cards) and better.effect.beats_trick >= worse.effect.beats_trick
        return f"where {played} will do" if does_as_well else "which could win a later trick"

    def _following(self, better: Option, worse: Option, played: str, kept: str) -> Iterator[Contrast]:
        position, place = self.position, winning_place(self.cards, self.trump)
        more = self.points(played) - self.points(kept)
        is_partners = self._is_ours(self._seat(place - len(self.cards)))
        at_stake = sum(map(self.points, (*self.cards, played)))
        if better.effect.beats_trick > worse.effect.beats_trick:
            taking = self._taking(better, played)
            weight, is_won = max(taking.amount, self.ten), better.effect.wins_trick
            yield merit(better.move, Bearing.EITHER, weight, taking, tells_the_score=is_won)
        elif better.effect.wins_trick and more > 0:
            banks = Reason("banks_points", f"wins with {counted(more, 'point')} more than {kept}", more, (played,))
            yield merit(better.move, Bearing.WE_GAIN, more, banks, tells_the_score=True)
        elif better.effect.beats_trick and len(self.cards) + 1 < position.players:
            if len(threats := self._beating(played)) < len(self._beating(kept)):
                text = f"can be beaten by {f'only {and_list(dict.fromkeys(threats))}' if threats else 'no card'}"
                text = text if len(set(threats)) <= _MOST_CARDS_DRIVEN_OUT else f"is harder to beat than {kept}"
                yield merit(
                    better.move, Bearing.EITHER, 0.6 * self.ten, Reason("harder_to_beat", text, 0, (played,), threats)
                )
        elif worse.effect.beats_trick > better.effect.beats_trick and not is_partners and at_stake < self.ten:
            text = f"lets a trick of only {counted(at_stake, 'point')} go, and keeps {kept}"
            yield merit(better.move, Bearing.EITHER, 0.9 * self.ten, Reason("ducks", text, at_stake, (kept,)))
        if more > 0 and is_partners and not better.effect.beats_trick:
            points = counted(more, "point")
            smears = Reason("smears", f"puts {points} more than {kept} on your partner's trick", more, (played,))
            misses = Reason(
                "misses_smear", f"puts {points} less than {played} on your partner's trick", more, (played,)
            )
            yield Contrast(Bearing.WE_GAIN, 2 * self.ten, smears, misses, tells_the_score=True)
        elif more < 0 and not (is_partners or better.effect.beats_trick or worse.effect.beats_trick):
            points = counted(-more, "point")
            less = Reason("gives_less", f"gives the trick {points} less than {kept}", -more, (kept,))
            gives = Reason("gives_more", f"gives the trick {points} more than {played}", -more, (kept,))
            yield Contrast(Bearing.EITHER, -more, less, gives)

    def _leading(self, led: str, other: str) -> Iterator[Contrast]:
        move, ten, suit = Play(led), self.ten, SUIT_NAMES[led[1]]
        higher, higher_than_other = self._higher(led), self._higher(other)
        if not higher and higher_than_other:
            beaten = Reason(
                "can_be_beaten", f"can be beaten by {higher_than_other[-1]}", 0, (other,), higher_than_other
            )
            yield Contrast(Bearing.EITHER, ten, _is_master(led), beaten)
        if higher and (saved := self.points(other) - self.points(led)) > 0 and self._beating(other):
            text = f"risks {counted(saved, 'point')} less than {other}"
            yield merit(move, Bearing.EITHER, saved / 2, Reason("risks_less", text, saved, (other,)))
        if led[1] != other[1] and self.must_follow:
            yield from self._choosing_a_suit(led, other)
        length, others_length = (sum(card[1] == each[1] for card in self.position.hand) for each in (led, other))
        if length > others_length and length >= _LONG_SUIT and other[1] != self.trump:
            cards = tuple(card for card in self.position.hand if card[1] == led[1])
            text = f"comes from your {length} {suit}, where you have {others_length} in {SUIT_NAMES[other[1]]}"
            yield merit(move, Bearing.EITHER, 0.04 * ten, Reason("leads_long_suit", text, length, cards))

    def _choosing_a_suit(self, led: str, other: str) -> Iterator[Contrast]:
        move, ten, suit = Play(led), self.ten, SUIT_NAMES[led[1]]
        trumps = tuple(card for card in self.unseen if card[1] == self.trump)
        if led[1] == self.trump and trumps:
            out = f"{counted(len(trumps), 'trump')} that you have not seen played"
            draws = Reason("draws_trump", f"draws the {out}", len(trumps), unseen=trumps)
            yield Contrast(
                Bearing.EITHER,
                ten / 2,
                draws,
                Reason("leaves_trump_out", f"leaves out the {out}", len(trumps), unseen=trumps),
            )
        rivals, rivals_of_other = self._could_trump(led, ours=False), self._could_trump(other, ours=False)
        if rivals_of_other and not rivals:
            text = f"avoids {other}, which a rival who is out of {SUIT_NAMES[other[1]]} could trump"
            yield merit(
                move, Bearing.EITHER, 0.2 * ten + self.points(other), Reason("avoids_trump", text, cards=(other,))
            )
        elif rivals and not rivals_of_other:
            text = f"makes a rival who is out of {suit} spend any trump that it has"
            yield merit(move, Bearing.EITHER, 0.7 * ten, Reason("forces_trump", text, cards=(led,)))
        if self._could_trump(led, ours=True) and not self._could_trump(other, ours=True):
            text = f"lets your partner, who is out of {suit}, trump"
            yield merit(move, Bearing.EITHER, 0.9 * ten, Reason("partner_can_trump", text, cards=(led,)))
        for kept in sorted(self.position.hand, key=lambda card: -RANKS.index(card[0])):
            if beats(kept, led, "") and 0 < len(over := self._higher(kept)) <= _MOST_CARDS_DRIVEN_OUT:
                text = f"may draw out {and_list(dict.fromkeys(over))}, and so make {kept} the highest"
                yield merit(move, Bearing.EITHER, 0.3 * ten, Reason("drives_out", text, 0, (kept,), over))
                break

    def _shaping(self, played: str, kept: str) -> Iterator[Contrast]:
        """What the rest of the hand is left as, by a card of one plain suit and not another."""
        if played[1] in (kept[1], self.trump):
            return
        ours, theirs = (tuple(card for card in self.position.hand if card[1] == each[1]) for each in (played, kept))
        ten = f"T{kept[1]}"
        if self.must_follow and len(theirs) == 2 and kept[0] not in "AT" and ten in theirs and self._higher(ten):
            guard = Reason("keeps_guard", f"keeps {kept} to guard {ten} from the ace", cards=(kept, ten))
            yield merit(Play(played), Bearing.EITHER, 0.35 * self.ten, guard)
        has_trumps = any(card[1] == self.trump for card in self.position.hand)
        if self.must_follow and has_trumps and len(ours) == 1 < len(theirs):
            yield makes_void(played, ours, 0.25 * self.ten)

    def _higher(self, card: str) -> Cards:
        """The unseen cards of its suit that beat it, the highest last."""
        return tuple(sorted((each for each in self.unseen if beats(each, card, "")), key=lambda c: RANKS.index(c[0])))

    def _beating(self, card: str) -> Cards:
        return tuple(each for each in self.unseen if beats(each, card, self.trump))

    def _could_trump(self, card: str, *, ours: bool) -> bool:
        """Whether a partner, or else a rival, can have no card of its suit, and may have a trump."""
        if card[1] == self.trump:
            return False
        seats = (self._seat(steps) for steps in range(1, self.position.players))
        could_hold = (
            {each[1] for each in {*self.unseen} - {*self.ruled_out(seat)}}
            for seat in seats
            if self._is_ours(seat) == ours
        )
        return any(card[1] not in suits and self.trump in suits for suits in could_hold)

    def _seat(self, steps: int) -> int:
        return ((self.position.seat or 0) + steps) % self.position.players

    def _is_ours(self, seat: int) -> bool:
        return seat % len(self.position.totals) == self.position.side_to_move


def _is_master(card: str) -> Reason:
    return Reason("leads_master", f"cannot be beaten in {SUIT_NAMES[card[1]]}", cards=(card,))


def makes_void(shed: str, suit: Cards, weight: float) -> Contrast:
    name = SUIT_NAMES[shed[1]]
    return Contrast(
        Bearing.EITHER,
        weight,
        Reason("makes_void", f"lets you be out of {name}, and trump them", cards=suit),
        Reason("misses_void", f"passes up {shed}, which lets you be out of {name}", cards=suit),
    )
