"""The bots' entry for Binoklis."""

import random
from dataclasses import replace
from pathlib import Path

from cardtable.ai.advice import Budget
from cardtable.ai.binoklis.blunders import blunders
from cardtable.ai.binoklis.description import BinoklisDescription
from cardtable.ai.binoklis.endgame import Endgame
from cardtable.ai.binoklis.features import BinoklisFeatures
from cardtable.ai.binoklis.plans import plan
from cardtable.ai.binoklis.policies import Greedy, Plain
from cardtable.ai.binoklis.reasons import contrasts
from cardtable.ai.binoklis.sense import BinoklisSense
from cardtable.ai.binoklis.simulator import BinoklisSimulator
from cardtable.ai.game import Course, GameAI, LearnedAI
from cardtable.ai.levels import Ladder
from cardtable.engine import BinoklisRules, Rules
from cardtable.engine.binoklis.rules import PACK, PRESETS

_PINOCHLE = PRESETS["pinochle"]
_DESCRIPTION = BinoklisDescription()
_BUDGETS = (Budget(84, 0.25), Budget(1_400, 2.0))


def _varied(rules: BinoklisRules, share: float, rng: random.Random) -> BinoklisRules:
    if rng.random() < share:
        rules = replace(rules, hand_size=rng.randint(6, 11), spade_double=rng.random() < 0.3)
    if rng.random() < share / 2:
        rules = replace(rules, must_beat=rng.choice(("never", "trump_leads", "always")))
    return replace(rules, target=rng.randrange(100, 2001, 50)) if rng.random() < share else rules


def _table_for_two(rng: random.Random) -> tuple[Rules, int]:
    rules = rng.choice((BinoklisRules(), _PINOCHLE))
    return _varied(replace(rules, nine_exchange=rules.nine_exchange ^ (rng.random() < 0.03)), 0.06, rng), 2


def _larger_table(rng: random.Random) -> tuple[Rules, int]:
    players = rng.choice((3, 4, 4, 4))
    rules = _varied(BinoklisRules(partnerships=players == 4 and rng.random() < 0.55), 0.12, rng)
    if players * rules.hand_size < len(PACK) and rng.random() < 0.25:
        rules = replace(_PINOCHLE, hand_size=rules.hand_size, partnerships=rules.partnerships)
    return rules, players


def _ladder_name(rules: BinoklisRules, players: int) -> str:
    if players > 2:
        return "binoklis-3-4"
    return "pinochle" if rules.declare_before_draw else "binoklis"


BINOKLIS = GameAI(
    lead_scale=150,
    plain=Plain(),
    greedy=Greedy(),
    description=_DESCRIPTION,
    learned=LearnedAI(
        simulator=BinoklisSimulator(_DESCRIPTION),
        sense=BinoklisSense(),
        contrasts=contrasts,
        plan=plan,
        noticeable_points=1,
        blunders=blunders,
        features=BinoklisFeatures(),
        weights_folder=Path(__file__).parent,
        ladders={
            "binoklis": Ladder("binoklis", (0.35, 0.52, 0.68, 0.79, 0.88, 0.96), _BUDGETS),
            "pinochle": Ladder("binoklis", (0.35, 0.5, 0.63, 0.74, 0.84, 0.94), _BUDGETS),
            "binoklis-3-4": Ladder("binoklis-3-4", (0.1, 0.3, 0.5, 0.65, 0.8, 0.9), _BUDGETS),
        },
        horizons={0: 4, 300: 8, 3_000: 16, 10_000: 32},
        solved_tricks={0: 3, 1_000: 4},
        endgame=Endgame,
        courses={
            "binoklis": Course(
                usual_table=(BinoklisRules(), 2),
                draw_table=_table_for_two,
                deals=4_000_000,
                searched_share=0,
                widths=(256, 512, 256),
            ),
            "binoklis-3-4": Course(
                usual_table=(BinoklisRules(partnerships=True), 4),
                draw_table=_larger_table,
                deals=850_000,
                searched_share=0.35,
                starts_from="binoklis",
            ),
        },
        choose_ladder=_ladder_name,
    ),
)
