"""The rules that self-play is played under: mostly the defaults, and enough of the rest to play them well."""

import random
from dataclasses import replace

from cardtable.engine import PRESETS, BinoklisRules, Rules


def practice_rules(players: int, rng: random.Random) -> Rules:
    rules = BinoklisRules(partnerships=players == 4 and rng.random() < 0.6)
    if rng.random() < (0.1 if players == 2 else 0.3):
        rules = replace(rules, hand_size=rng.randint(6, 11), spade_double=rng.random() < 0.3)
    if rng.random() < 0.15 and players * rules.hand_size < 48:
        pinochle = PRESETS["pinochle"]
        assert isinstance(pinochle, BinoklisRules)
        must_beat = rng.choice((pinochle.must_beat, pinochle.must_beat, "always"))
        rules = replace(pinochle, hand_size=rules.hand_size, partnerships=rules.partnerships, must_beat=must_beat)
    return replace(rules, target=rng.randrange(100, 2001, 50)) if rng.random() < 0.2 else rules
