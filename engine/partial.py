"""Filling in a position that was written by hand, with only what a person would know.

Whatever is left out is assumed, by taking the earliest moment of a deal that agrees with the rest. Cards that must
have been taken, but are not named, are drawn at random: each draw is a world, and a search goes through them all.
"""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, ClassVar

from cardtable.engine.cards import CARD_ORDER, Cards
from cardtable.engine.errors import PositionError
from cardtable.engine.position import Position, require, require_number, require_one_each, unseen_cards
from cardtable.engine.rules import Rules

WORLDS = 24
_SWAPS = 400
_TRIES = 6


@dataclass(frozen=True, slots=True)
class Completion:
    position: Position
    worlds: tuple[Position, ...] = ()
    """Others that differ from it only in the cards that were drawn at random."""
    assumptions: tuple[str, ...] = ()
    guessed: Cards = ()
    """The cards in its piles that were drawn at random."""


@dataclass(slots=True)
class Moment:
    """One guess at how far the deal has gone."""

    dealer: int
    stock_size: int
    hand_sizes: tuple[int, ...]
    least_piles: list[int]
    """By side: what it must have taken, given what else is known."""


class PartialPosition:
    """`given` has the fields of a position that are known, and may have `seen`: cards that some side has taken."""

    position_type: ClassVar[Callable[..., Position]]
    pack: Cards
    fields_by_seat: ClassVar[tuple[str, ...]] = ("hand_sizes", "known_cards")
    """Those whose length tells the number of players."""
    dealer_matters: ClassVar[bool] = True

    def __init__(self, rules: Rules, given: Mapping[str, Any], check: Callable[[Position], object]) -> None:
        self.rules, self.given, self._check = rules, dict(given), check
        self.notes: list[str] = []
        self.seen: Cards = self.given.pop("seen", ())
        require(given.get("hand"), "the position needs the hand of the seat to move")
        self.hand: Cards = given["hand"]
        self.players: int = self.given.setdefault("players", self._likely_players())
        self.sides = rules.sides(self.players)
        self.seat: int = self.given.setdefault("seat", given.get("to_move", 0))
        require_number("seat", self.seat, 0, self.players - 1)
        self.to_move: int = self.given.setdefault("to_move", self.seat)
        require(self.to_move == self.seat, f"the position is seat {self.seat}'s, but seat {self.to_move} is to move")
        self.given = {"deal_number": 1, "out": (), "history": (), **self.given}
        self.given.setdefault("known_cards", ((),) * self.players)
        self.given.setdefault("piles", ((),) * self.sides)
        self.check_lengths("seat", "hand_sizes", "known_cards")
        self.check_lengths("side", "scores", "totals", "piles")
        for name, high in (("dealer", self.players - 1), ("stock_size", len(self.pack))):
            require_number(name, self.given.get(name, 0), 0, high)

    # What a game provides.

    def in_play(self) -> Cards:
        """The cards on the table, in no hand or pile."""
        raise NotImplementedError

    def places(self) -> dict[str, Sequence[str]]:
        """Every card that is known to be somewhere other than a pile."""
        raise NotImplementedError

    def played(self) -> Iterable[str]:
        """The cards that the history has put on the table or taken from it."""
        raise NotImplementedError

    def moments(self) -> Iterator[Moment]:
        """Earliest first."""
        raise NotImplementedError

    def pile_step(self, size: int) -> int:
        """The fewest cards that a pile of this size can grow by."""
        raise NotImplementedError

    def points(self, card: str) -> int:
        raise NotImplementedError

    def bonus(self, side: int) -> int:
        """What a side's total has gained in this deal besides its pile."""
        return 0

    def least_score(self, side: int) -> int:
        """What it is seen to have scored, which is assumed if no score is given."""
        return 0

    def highest_total(self, side: int) -> int | None:
        return None

    def sides_dealt_in(self) -> list[int]:
        return list(range(self.sides))

    def must_be_gone(self) -> set[str]:
        """Cards that nobody else can be holding."""
        return set()

    def finish(self, fields: dict[str, Any], notes: list[str]) -> None:
        """Fill in the fields that depend on the piles."""

    def redrawn(self, position: Any, piles: tuple[Cards, ...]) -> Position:
        """The same position, with other cards in its piles."""
        return replace(position, piles=piles)  # type: ignore[no-any-return]

    # What a game may use.

    def choices(self, name: str, otherwise: Iterable[int]) -> Iterable[int]:
        return [self.given[name]] if name in self.given else otherwise

    def check_lengths(self, per: str, *names: str) -> None:
        for name in names:
            if name in self.given:
                require_one_each(name, self.given[name], self.players if per == "seat" else self.sides, per)

    def others_cards(self, by_seat: Iterable[Cards]) -> list[str]:
        return [card for seat, cards in enumerate(by_seat) if seat != self.seat for card in cards]

    # The work.

    def complete(self) -> Completion:
        """Raises PositionError, with the contradiction at the earliest moment that had room for the cards."""
        piled = [card for pile in self.given["piles"] for card in pile]
        places = {**self.places(), "piles": piled}
        unseen_cards(self.pack, {**self.places(), "seen": self.seen})
        # A person lists what they have seen without minding whether it is in a pile, or in the history, too.
        played = Counter(self.played()) - Counter(self.in_play())
        loose = sorted(((Counter(self.seen) | played) - Counter(piled)).elements())
        pool = unseen_cards(self.pack, {**places, "seen or history": loose})
        errors: list[PositionError] = []
        for moment in self.moments():
            gone = len(self.pack) - sum(moment.hand_sizes) - moment.stock_size - len(self.in_play())
            unnamed = gone - len(piled) - len(loose)
            if 0 <= unnamed <= len(pool):
                try:
                    return self._at(moment, gone, loose, pool, unnamed)
                except PositionError as error:
                    errors.append(error)
        if errors:
            raise errors[0]
        stock = f", {self.given['stock_size']} in the stock" if "stock_size" in self.given else ""
        hands = f", hands of {list(self.given['hand_sizes'])}" if "hand_sizes" in self.given else ""
        raise PositionError(
            f"the cards do not add up to {len(self.pack)}: no deal for {self.players} has {len(self.hand)} in the hand "
            f"of the seat to move{hands}{stock}, {len(self.in_play())} in play and {len(piled) + len(loose)} known to "
            "have been taken"
        )

    def _likely_players(self) -> int:
        by_seat = next((self.given[name] for name in self.fields_by_seat if name in self.given), ())
        by_side = next((self.given[name] for name in ("scores", "totals", "piles") if name in self.given), ())
        seats = [self.given.get(name, 0) + 1 for name in ("seat", "to_move", "dealer")]
        return len(by_seat) or (4 if self.rules.partnerships else len(by_side) or min(4, max(2, *seats)))

    def _at(self, moment: Moment, gone: int, loose: list[str], pool: list[str], unnamed: int) -> Completion:
        given, notes, rng = self.given, list(self.notes), random.Random(0)
        fields = {"dealer": moment.dealer, "stock_size": moment.stock_size, "hand_sizes": moment.hand_sizes}
        if "dealer" not in given and self.dealer_matters:
            notes.append("you dealt" if moment.dealer == self.seat else f"seat {moment.dealer} dealt")
        if "stock_size" not in given:
            notes.append(f"{moment.stock_size} cards in the stock")
        fields = {**fields, **given, "rules": self.rules}
        sizes = self._pile_sizes(moment, gone)
        if unnamed:
            notes.append(f"{unnamed} cards taken are not named")

        def world(points: Sequence[tuple[int, int]]) -> dict[str, Any]:
            piles = self._draw_piles(sizes, loose, pool, unnamed, points, rng)
            gains = [sum(map(self.points, pile)) + self.bonus(side) for side, pile in enumerate(piles)]
            scores = given.get("scores") or tuple(map(self.least_score, range(self.sides)))
            totals = given.get("totals") or tuple(score + gain for score, gain in zip(scores, gains, strict=True))
            scores = given.get("scores") or tuple(total - gain for total, gain in zip(totals, gains, strict=True))
            return {**fields, "piles": piles, "scores": scores, "totals": totals}

        guessed = bool(loose or unnamed)
        for left in reversed(range(_TRIES if guessed else 1)):
            first, last_notes = world(self._likely_points(sizes, loose, pool, unnamed)), list[str]()
            self.finish(first, last_notes)
            try:
                self._check(position := self.position_type(**first))
                break
            except PositionError:
                if not left:
                    if guessed:
                        self._check_points(first["piles"])
                    raise
        if "totals" not in given and (guessed or "scores" not in given):
            notes.append(f"totals of {_listed(position.totals)}")
        worlds = []
        taken = [(points, points) for points in (sum(map(self.points, pile)) for pile in position.piles)]
        for _ in range(WORLDS - 1 if unnamed else 0):
            other = world(taken)
            with suppress(PositionError):
                self._check(candidate := self.redrawn(position, other["piles"]))
                worlds.append(candidate)
        if unnamed and not worlds:
            worlds.append(position)  # so that the cards are still not taken for known
        drawn = Counter(chain(*position.piles)) - Counter(chain(loose, *given["piles"]))
        return Completion(position, tuple(worlds), (*notes, *last_notes), tuple(drawn.elements()))

    def _check_points(self, piles: tuple[Cards, ...]) -> None:
        """For piles that were drawn at random, whose own figures would mean nothing to the caller."""
        for side, pile in enumerate(piles):
            low, high = self._allowed_points(side)
            require(
                high < 0 or low <= sum(map(self.points, pile)) <= high,
                f"{sum(map(len, piles))} cards have been taken in this deal, and no sharing of their points fits the "
                "scores, the totals and the target: check those and stock_size, or give the piles",
            )

    def _pile_sizes(self, moment: Moment, gone: int) -> list[int]:
        """As even as they can be."""
        sizes = [len(pile) for pile in self.given["piles"]]
        open_sides = self.sides_dealt_in() or [0]
        while (left := gone - sum(sizes)) > 0:
            able = [side for side in open_sides if self.pile_step(sizes[side]) <= left] or open_sides
            side = min(able, key=lambda s: (sizes[s] >= moment.least_piles[s], self._is_full(s, sizes[s]), sizes[s]))
            sizes[side] += min(left, self.pile_step(sizes[side]))
        return sizes

    def _is_full(self, side: int, size: int) -> bool:
        """Whether a pile of ordinary cards would already have all the points that the side can have taken."""
        return size * sum(map(self.points, self.pack)) >= self._allowed_points(side)[1] * len(self.pack)

    def _allowed_points(self, side: int) -> tuple[int, int]:
        score, bonus = (
            self.given["scores"][side] if "scores" in self.given else self.least_score(side),
            self.bonus(side),
        )
        if "totals" in self.given:
            most = self.given["totals"][side] - score - bonus
            return (most if "scores" in self.given else 0), most
        highest = self.highest_total(side)
        return 0, sum(map(self.points, self.pack)) if highest is None else highest - score - bonus

    def _likely_points(
        self, sizes: list[int], loose: list[str], pool: list[str], unnamed: int
    ) -> list[tuple[int, int]]:
        """For each pile: about its share of the points, as far as the scores allow."""
        total = sum(map(self.points, loose)) + unnamed * sum(map(self.points, pool)) / max(1, len(pool))
        ranges = []
        for side, (size, pile) in enumerate(zip(sizes, self.given["piles"], strict=True)):
            share = sum(map(self.points, pile)) + total * (size - len(pile)) / max(1, len(loose) + unnamed)
            low, high = self._allowed_points(side)
            if unnamed and not loose:
                low, high = (min(max(round(share * factor), low), high) for factor in (0.8, 1.2))
            ranges.append((low, high))
        return ranges

    def _draw_piles(
        self,
        sizes: list[int],
        loose: list[str],
        pool: list[str],
        unnamed: int,
        points: Sequence[tuple[int, int]],
        rng: random.Random,
    ) -> tuple[Cards, ...]:
        """At random, and then by swaps that bring each pile's points nearer to its range."""
        named: tuple[Cards, ...] = self.given["piles"]
        if not loose and not unnamed:
            return named
        stuck = self.must_be_gone()
        cards = [*loose, *sorted(pool, key=lambda card: (card not in stuck, rng.random()))]
        pinned = len(loose) + sum(card in stuck for card in pool)
        owners = [side for side, size in enumerate(sizes) for _ in range(size - len(named[side]))]
        rng.shuffle(owners)
        taken = len(owners)
        owners += [self.sides] * (len(cards) - taken)
        worth = list(map(self.points, cards))
        held = [*(sum(map(self.points, pile)) for pile in named), 0]
        for owner, value in zip(owners, worth, strict=True):
            held[owner] += value

        def miss() -> int:
            return sum(max(low - has, has - high, 0) for has, (low, high) in zip(held, points, strict=False))

        off = miss()
        for _ in range(_SWAPS):
            if not off:
                break
            i, j = rng.randrange(taken), rng.randrange(len(cards))
            if (i < pinned and j >= taken) or owners[i] == owners[j]:
                continue
            change = worth[j] - worth[i]
            held[owners[i]], held[owners[j]] = held[owners[i]] + change, held[owners[j]] - change
            if (after := miss()) > off:
                held[owners[i]], held[owners[j]] = held[owners[i]] - change, held[owners[j]] + change
            elif j >= taken:
                off, cards[i], cards[j], worth[i], worth[j] = after, cards[j], cards[i], worth[j], worth[i]
            else:
                off, owners[i], owners[j] = after, owners[j], owners[i]
        return tuple(
            in_order([*pile, *(card for card, owner in zip(cards, owners, strict=True) if owner == side)])
            for side, pile in enumerate(named)
        )


def in_order(cards: Iterable[str]) -> Cards:
    return tuple(sorted(cards, key=CARD_ORDER.__getitem__))


def _listed(numbers: Sequence[int]) -> str:
    return f"{', '.join(map(str, numbers[:-1]))} and {numbers[-1]}"
