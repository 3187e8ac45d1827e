"""The bots' entry for the auction games."""

import random
from functools import partial
from pathlib import Path
from typing import Any

from cardtable.ai.advice import Budget
from cardtable.ai.auction.blunders import blunders
from cardtable.ai.auction.description import AuctionDescription
from cardtable.ai.auction.features import AuctionFeatures
from cardtable.ai.auction.policies import Greedy, Plain
from cardtable.ai.auction.reasons import Appraiser, contrasts, plan
from cardtable.ai.auction.sense import AuctionSense
from cardtable.ai.auction.simulator import AuctionSimulator
from cardtable.ai.game import Course, GameAI, LearnedAI
from cardtable.ai.levels import Ladder
from cardtable.engine import AuctionRules, Rules
from cardtable.engine.auction.rules import PRESETS

_DESCRIPTION = AuctionDescription()
_HARDS_ITERATIONS = {"single_deck": 200, "double_deck": 250, "cutthroat": 380, "binokel": 800, "kreuzbinokel": 200}

_FOR_ALL: list[dict[str, Any]] = [{"must_bid_out": True}, {"must_beat": "trump_leads"}, {"redeal_if_all_pass": True}]
_SINGLE_DECK: list[dict[str, Any]] = [
    *({"counting": counting} for counting in ("graded", "fives")),
    *({"least_bid": bid} for bid in (150, 200)),
    {"stuck_bid": 190},
    {"marriage_needed": True},
    {"run_extras": True},
    {"misdeal": "poor_hand"},
]
_BINOKEL: list[dict[str, Any]] = [
    {"sevens": True},
    {"half_bid_bonus": True},
    {"bonus_after_set": True},
    {"bettel": True},
]
_HOUSE_RULES = {
    "single_deck": [*_SINGLE_DECK, {"cards_passed": 0, "least_bid": 200}, {"cards_passed": 3}, {"kitty": True}],
    "double_deck": [{"least_meld": 20, "least_trick_points": 20}] * 3 + [{"misdeal": "poor_and_aceless"}],
    "cutthroat": _SINGLE_DECK,
    "binokel": [*_BINOKEL, {"sevens": True}],
    "kreuzbinokel": [*_BINOKEL, {"sevens": True}, {"beat_partner": False}],
}


def _table(rules: AuctionRules, rng: random.Random) -> tuple[Rules, int]:
    options: dict[str, Any] = {}
    while rng.random() < 0.22:
        options |= rng.choice(_FOR_ALL + _HOUSE_RULES[rules.variant])
    if options.get("kitty"):
        options.pop("cards_passed", None)
    if options.get("stuck_bid"):
        options.pop("least_bid", None)
    if rng.random() < 0.1:
        options["deals"] = rng.randint(1, 6)
    elif rng.random() < 0.1:
        options["target"] = rules.target * rng.randint(5, 15) // 10
    return rules.with_options(**options), rules.usual_players


def _course(preset: str, deals: int, searched_share: float, starts_from: str | None) -> Course:
    rules = PRESETS[preset]
    return Course(
        usual_table=(rules, rules.usual_players),
        draw_table=partial(_table, rules),
        deals=deals,
        searched_share=searched_share,
        horizon=8 if rules.partnerships else 16,
        stranger_share=0.2,
        starts_from=starts_from,
    )


def _ladder(preset: str) -> Ladder:
    iterations = _HARDS_ITERATIONS[PRESETS[preset].variant]
    return Ladder(
        preset, (0, 0.25, 0.45, 0.65, 0.8, 0.9), (Budget(iterations, 0.25), Budget(max(2_500, 6 * iterations), 2.0))
    )


AUCTION = GameAI(
    lead_scale=300,
    point_size=lambda rules: rules.trick_points / 250,
    plain=Plain(),
    greedy=Greedy(),
    description=_DESCRIPTION,
    learned=LearnedAI(
        simulator=AuctionSimulator(_DESCRIPTION),
        sense=AuctionSense(),
        features=AuctionFeatures(),
        weights_folder=Path(__file__).parent,
        ladders={name: _ladder(name) for name in PRESETS},
        horizons={0: 20, 300: 40, 2_000: 80},
        solved_tricks={0: 3, 20_000: 4},
        contrasts=contrasts,
        plan=plan,
        appraiser=Appraiser,
        blunders=blunders,
        courses={
            "partnership-pinochle": _course("partnership-pinochle", 560_000, 0.15, None),
            "double-deck-pinochle": _course("double-deck-pinochle", 170_000, 0.15, "partnership-pinochle"),
            "kreuzbinokel": _course("kreuzbinokel", 850_000, 0.3, "partnership-pinochle"),
            "binokel": _course("binokel", 1_070_000, 0.5, "kreuzbinokel"),
            "cutthroat-pinochle": _course("cutthroat-pinochle", 800_000, 0.7, "binokel"),
        },
        choose_ladder=lambda rules, _: rules.variants_preset,
    ),
)
