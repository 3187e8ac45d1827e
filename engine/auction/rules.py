"""The options and packs of the auction games."""

from dataclasses import dataclass, fields
from functools import cache
from typing import Any, ClassVar, Literal, Self, get_args

from cardtable.engine.cards import SUITS, Cards
from cardtable.engine.errors import RulesError, quote
from cardtable.engine.rules import MAX_SCORE, MOST_DEALS, Rules, check_choice, check_flags, check_range

Variant = Literal["single_deck", "double_deck", "cutthroat", "binokel", "kreuzbinokel"]
Counting = Literal["graded", "fives", "tens", "ones"]
MustBeat = Literal["never", "trump_leads", "always"]
Misdeal = Literal["never", "poor_hand", "poor_and_aceless"]

CARD_POINTS: dict[str, dict[str, int]] = {
    "graded": {"A": 11, "T": 10, "K": 4, "Q": 3, "J": 2},
    "fives": {"A": 10, "T": 10, "K": 5, "Q": 5},
    "tens": {"A": 10, "T": 10, "K": 10},
    "ones": {"A": 1, "T": 1, "K": 1},
}

_USUAL: Any = None
_BINOKELS = ("binokel", "kreuzbinokel")
_PINOCHLES = ("single_deck", "double_deck", "cutthroat")
_ONLY_FOR = {
    "cards_passed": ("single_deck",),
    "run_extras": ("single_deck", "cutthroat"),
    **dict.fromkeys(("misdeal", "marriage_needed", "least_meld", "least_trick_points"), _PINOCHLES),
    **dict.fromkeys(("sevens", "throw_in_bonus", "half_bid_bonus", "bonus_after_set", "durch", "bettel"), _BINOKELS),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class AuctionRules(Rules):
    """An option that is left out takes the value that is usual for the `variant` and the `counting`."""

    game: ClassVar[str] = "auction"

    variant: Variant = "single_deck"
    target: int = _USUAL
    partnerships: bool = _USUAL
    counting: Counting = _USUAL
    """What the cards are worth. With `ones`, melds and bids are a tenth of their size too."""
    must_bid_out: bool = False
    """Only a side that has just made its bid can win."""
    least_bid: int = _USUAL
    stuck_bid: int = 0
    """What the seat that is stuck with the bid must make, if that is less than the least bid."""
    redeal_if_all_pass: bool = False
    cards_passed: int = _USUAL
    kitty: bool = _USUAL
    must_beat: MustBeat = "always"
    beat_partner: bool = True
    """If false, nobody has to beat a partner's card."""
    marriage_needed: bool = _USUAL
    """The bidder must have a marriage in trump."""
    least_meld: int = 0
    least_trick_points: int = 0
    run_extras: bool = False
    misdeal: Misdeal = "never"
    sevens: bool = False
    throw_in_bonus: int = _USUAL
    half_bid_bonus: bool = False
    """The bonus is half the bid instead."""
    bonus_after_set: bool = False
    durch: bool = _USUAL
    bettel: bool = False

    def __post_init__(self) -> None:
        check_choice(self, "variant", get_args(Variant))
        if self.counting is not None:
            check_choice(self, "counting", ("graded", "fives", "tens") if self.is_binokel else get_args(Counting))
        usual = _usual_options(self.variant, self.counting, self.kitty is True)
        for option, value in usual.items():
            if getattr(self, option) is None:
                object.__setattr__(self, option, value)
        self._check_values()
        self._check_variant(usual)

    def _check_values(self) -> None:
        ten = self.ten
        check_range(self, "target", ten, 1000 * ten)
        check_range(self, "deals", 0, MOST_DEALS)
        check_range(self, "least_bid", 10 * ten, 60 * ten)
        check_range(self, "stuck_bid", 0, self.least_bid)
        check_range(self, "cards_passed", 0, 4)
        for option in ("least_meld", "least_trick_points"):
            check_range(self, option, 0, 20 * ten)
        check_range(self, "throw_in_bonus", 0, 100)
        for option in ("least_bid", "stuck_bid"):
            if (bid := getattr(self, option)) % ten:
                raise RulesError(f"{option} must be a multiple of {ten}, not {bid}")
        if 0 < self.stuck_bid < 10 * ten:
            raise RulesError(f"stuck_bid must be 0 or at least {10 * ten}, not {self.stuck_bid}")
        check_choice(self, "must_beat", get_args(MustBeat))
        check_choice(self, "misdeal", get_args(Misdeal))
        check_flags(self, *(field.name for field in fields(self) if field.type is bool))

    def _check_variant(self, usual: dict[str, Any]) -> None:
        for option, variants in _ONLY_FOR.items():
            if getattr(self, option) not in (0, "never") and self.variant not in variants:
                raise RulesError(f"{option} is for {' and '.join(variants)}, not for {self.variant}")
        for option in ("partnerships", "kitty"):
            if getattr(self, option) != usual[option]:
                raise RulesError(f"{self.variant} is played {'with' if usual[option] else 'without'} {option}")
        if self.kitty and self.cards_passed:
            raise RulesError("with a kitty no cards are passed: set cards_passed to 0")

    def with_options(self, **options: Any) -> Self:
        usual = _usual_options(self.variant, self.counting, self.kitty)
        usual |= {name: _usual_options(self.variant, None, False)[name] for name in ("counting", "kitty")}
        own = {field.name: getattr(self, field.name) for field in fields(self)}
        return type(self)(**{name: value for name, value in own.items() if value != usual.get(name)} | options)

    def sides(self, players: int) -> int:
        if type(players) is not int or players != self.usual_players:
            raise RulesError(f"{self.variant} is for {self.usual_players} players, not {quote(players)}")
        return 2 if self.partnerships else players

    @property
    def variants_preset(self) -> str:
        """The preset that these rules are, but for their house rules."""
        return next(name for name, rules in PRESETS.items() if rules.variant == self.variant)

    @property
    def usual_target(self) -> int:
        return int(_usual_options(self.variant, self.counting, self.kitty)["target"])

    @property
    def usual_players(self) -> int:
        return 4 if self.partnerships else 3

    @property
    def last_deal(self) -> int:
        """Scores can fall, so without a limit a match might never end."""
        return self.deals or MOST_DEALS

    @property
    def lowest_score(self) -> int:
        return -MAX_SCORE

    @property
    def is_binokel(self) -> bool:
        return self.variant in _BINOKELS

    @property
    def ten(self) -> int:
        """What the rule book's 10 points come to. Bids rise by it."""
        return 1 if self.counting == "ones" else 10

    @property
    def pack(self) -> Cards:
        if self.is_binokel:
            return _pack("7JQKTA" if self.sevens else "JQKTA", 2)
        return _pack("JQKTA", 4) if self.variant == "double_deck" else _pack("9JQKTA", 2)

    @property
    def kitty_size(self) -> int:
        return (4 if self.partnerships or len(self.pack) == 40 else 3) if self.kitty else 0

    @property
    def hand_size(self) -> int:
        return (len(self.pack) - self.kitty_size) // self.usual_players

    @property
    def last_trick_points(self) -> int:
        return self.ten * (2 if self.variant == "double_deck" else 1)

    @property
    def trick_points(self) -> int:
        """All that there are in a deal."""
        return 25 * self.last_trick_points

    @property
    def highest_bid(self) -> int:
        return self.ten * (500 if self.variant == "double_deck" else 150)

    @property
    def coarse_bids_from(self) -> int:
        """Above this, bids rise five times as fast."""
        return 60 * self.ten if self.variant == "double_deck" else self.highest_bid

    def is_bid(self, points: int) -> bool:
        step = self.ten * (5 if points > self.coarse_bids_from else 1)
        return self.least_bid <= points <= self.highest_bid and points % step == 0

    @property
    def bids_in_words(self) -> str:
        coarse = f", and above {self.coarse_bids_from} of {5 * self.ten}" * (self.variant == "double_deck")
        return f"bids go from {self.least_bid} to {self.highest_bid} in steps of {self.ten}{coarse}"


@cache
def _pack(ranks: str, copies: int) -> Cards:
    return tuple(rank + suit for suit in SUITS for rank in ranks for _ in range(copies))


def _usual_options(variant: str, counting: str | None, kitty: bool) -> dict[str, Any]:
    binokel, double = variant in _BINOKELS, variant == "double_deck"
    counting = counting or ("graded" if binokel else "ones" if double else "tens")
    ten = 1 if counting == "ones" else 10
    kitty = kitty if variant == "single_deck" else not double
    return {
        "target": ten * (100 if binokel else 500 if double else 150),
        "partnerships": variant not in ("cutthroat", "binokel"),
        "counting": counting,
        "least_bid": ten * (15 if binokel else 50 if double else 25),
        "cards_passed": 4 if variant == "single_deck" and not kitty else 0,
        "kitty": kitty,
        "marriage_needed": double,
        "throw_in_bonus": {"binokel": 30, "kreuzbinokel": 40}.get(variant, 0),
        "durch": binokel,
    }


PRESETS = {
    "partnership-pinochle": AuctionRules(),
    "double-deck-pinochle": AuctionRules(variant="double_deck"),
    "cutthroat-pinochle": AuctionRules(variant="cutthroat"),
    "binokel": AuctionRules(variant="binokel"),
    "kreuzbinokel": AuctionRules(variant="kreuzbinokel"),
}
