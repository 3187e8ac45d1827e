"""The bots' entry for Tabinet."""

import random
from dataclasses import replace
from pathlib import Path

from cardtable.ai.advice import Budget
from cardtable.ai.game import GameAI, LearnedAI
from cardtable.ai.tabinet.features import TabinetFeatures
from cardtable.ai.tabinet.policies import Greedy, Plain
from cardtable.ai.tabinet.simulator import TabinetSimulator
from cardtable.engine import PRESETS, Rules, TabinetRules


def _training_rules(players: int, rng: random.Random) -> Rules:
    """Mostly the defaults, and enough of the rest to play them well."""
    kind = rng.random()
    rules = PRESETS["tablic"] if kind < 0.06 else TabinetRules()
    if kind > 0.94:
        flags = ("exact_target", "tablas_cancel", "last_card_tabla", "most_cards", "leftovers_to_dealer")
        rules = replace(rules, **{flag: rng.random() < 0.5 for flag in flags})
    if rng.random() < 0.35:
        rules = replace(rules, target=rng.randint(1, 40 if rng.random() < 0.9 else 150))
    return replace(rules, partnerships=players == 4 and rng.random() < 0.6)


TABINET = GameAI(
    lead_scale=8,
    plain=Plain(),
    greedy=Greedy(),
    learned=LearnedAI(
        simulator=TabinetSimulator(),
        features=TabinetFeatures(),
        weights_folder=Path(__file__).parent,
        budgets={"hard": Budget(350, 0.04), "expert": Budget(4_000, 0.5)},
        temperatures={"easy": 1.1, "medium": 0.3},
        horizons={0: 12, 200: 40, 2_000: 96},
        training_rules=_training_rules,
        training_deals=(2_000_000, 300_000),
    ),
)
