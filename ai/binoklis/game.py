"""The bots' entry for Binoklis."""

import random
from dataclasses import replace
from pathlib import Path

from cardtable.ai.advice import Budget
from cardtable.ai.binoklis.features import BinoklisFeatures
from cardtable.ai.binoklis.policies import Greedy, Plain
from cardtable.ai.binoklis.simulator import BinoklisSimulator
from cardtable.ai.game import GameAI, LearnedAI
from cardtable.engine import PRESETS, BinoklisRules, Rules


def _training_rules(players: int, rng: random.Random) -> Rules:
    """Mostly the defaults, and enough of the rest to play them well."""
    rules = BinoklisRules(partnerships=players == 4 and rng.random() < 0.6)
    if rng.random() < (0.1 if players == 2 else 0.3):
        rules = replace(rules, hand_size=rng.randint(6, 11), spade_double=rng.random() < 0.3)
    if rng.random() < 0.15 and players * rules.hand_size < 48:
        pinochle = PRESETS["pinochle"]
        assert isinstance(pinochle, BinoklisRules)
        must_beat = rng.choice((pinochle.must_beat, pinochle.must_beat, "always"))
        rules = replace(pinochle, hand_size=rules.hand_size, partnerships=rules.partnerships, must_beat=must_beat)
    return replace(rules, target=rng.randrange(100, 2001, 50)) if rng.random() < 0.2 else rules


BINOKLIS = GameAI(
    lead_scale=150,
    plain=Plain(),
    greedy=Greedy(),
    learned=LearnedAI(
        simulator=BinoklisSimulator(),
        features=BinoklisFeatures(),
        weights_folder=Path(__file__).parent,
        budgets={"hard": Budget(700, 0.1), "expert": Budget(8_000, 1.0)},
        temperatures={"easy": 1.4, "medium": 0.55},
        horizons={0: 8, 200: 16, 500: 32, 3_000: 64},
        training_rules=_training_rules,
        training_deals=(1_600_000, 250_000),
    ),
    move_numbers=51,
)
