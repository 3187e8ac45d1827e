"""The bots' entry for Tabinet."""

import random
from dataclasses import replace
from pathlib import Path

from cardtable.ai.advice import Budget
from cardtable.ai.game import Course, GameAI, LearnedAI
from cardtable.ai.levels import Ladder
from cardtable.ai.tabinet.blunders import blunders
from cardtable.ai.tabinet.description import TabinetDescription
from cardtable.ai.tabinet.features import TabinetFeatures
from cardtable.ai.tabinet.plans import plan
from cardtable.ai.tabinet.policies import Greedy, Plain
from cardtable.ai.tabinet.reasons import contrasts
from cardtable.ai.tabinet.sense import TabinetSense
from cardtable.ai.tabinet.simulator import TabinetSimulator
from cardtable.engine import PRESETS, Rules, TabinetRules

_TABLIC = PRESETS["tablic"]
_DESCRIPTION = TabinetDescription()
_BUDGETS = (Budget(100, 0.25), Budget(1_170, 2.0))
_FLAGS = ("tablas_cancel", "last_card_tabla", "most_cards", "leftovers_to_dealer", "forced_leftovers")


def _varied(rules: Rules, rng: random.Random) -> Rules:
    if rng.random() < 0.06:
        rules = replace(rules, **{flag: rng.random() < 0.5 for flag in _FLAGS})
    return replace(rules, target=rng.randint(1, 150)) if rng.random() < 0.04 else rules


def _exact_rules(rng: random.Random) -> Rules:
    """Short matches come often, since most of the difficulty is in the last few points."""
    target = rng.randint(1, 40) if rng.random() < 0.35 else TabinetRules().target
    return _varied(TabinetRules(target=target, forced_leftovers=rng.random() < 0.05), rng)


def _larger_table(rng: random.Random) -> tuple[Rules, int]:
    players = rng.choice((3, 4, 4))
    rules = _varied(_TABLIC, rng) if rng.random() < 0.12 else _exact_rules(rng)
    return replace(rules, partnerships=players == 4 and rng.random() < 0.55), players


def _ladder_name(rules: TabinetRules, players: int) -> str:
    if players > 2:
        return "tabinet-3-4"
    return "tabinet" if rules.exact_target else "tablic"


TABINET = GameAI(
    lead_scale=8,
    plain=Plain(),
    greedy=Greedy(),
    description=_DESCRIPTION,
    learned=LearnedAI(
        simulator=TabinetSimulator(_DESCRIPTION),
        sense=TabinetSense(),
        contrasts=contrasts,
        plan=plan,
        noticeable_points=0.2,
        blunders=blunders,
        features=TabinetFeatures(),
        weights_folder=Path(__file__).parent,
        ladders={
            "tabinet": Ladder("tabinet", (0.3, 0.48, 0.645, 0.82, 0.925), _BUDGETS),
            "tablic": Ladder("tablic", (0.44, 0.56, 0.68, 0.79, 0.875, 0.922, 0.975), _BUDGETS),
            "tabinet-3-4": Ladder("tabinet-3-4", (0.3, 0.45, 0.6, 0.74, 0.87), (Budget(88, 0.25), Budget(1_000, 2.0))),
        },
        horizons={0: 4, 600: 8, 4_000: 16, 20_000: 48},
        courses={
            "tablic": Course(
                usual_table=(_TABLIC, 2),
                draw_table=lambda rng: (_varied(_TABLIC, rng), 2),
                deals=3_000_000,
                widths=(256, 512, 256),
            ),
            "tabinet": Course(
                usual_table=(TabinetRules(), 2),
                draw_table=lambda rng: (_exact_rules(rng), 2),
                deals=2_300_000,
                starts_from="tablic",
            ),
            "tabinet-3-4": Course(
                usual_table=(TabinetRules(partnerships=True), 4),
                draw_table=_larger_table,
                deals=560_000,
                searched_share=0.4,
                starts_from="tabinet",
            ),
        },
        choose_ladder=_ladder_name,
    ),
)
