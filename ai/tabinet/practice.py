"""The rules that self-play is played under: mostly the defaults, and enough of the rest to play them well."""

import random
from dataclasses import replace

from cardtable.engine import PRESETS, Rules, TabinetRules


def practice_rules(players: int, rng: random.Random) -> Rules:
    kind = rng.random()
    rules = PRESETS["tablic"] if kind < 0.06 else TabinetRules()
    if kind > 0.94:
        flags = ("exact_target", "tablas_cancel", "last_card_tabla", "most_cards", "leftovers_to_dealer")
        rules = replace(rules, **{flag: rng.random() < 0.5 for flag in flags})
    if rng.random() < 0.35:
        rules = replace(rules, target=rng.randint(1, 40 if rng.random() < 0.9 else 150))
    return replace(rules, partnerships=players == 4 and rng.random() < 0.6)
