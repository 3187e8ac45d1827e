"""All that is needed to read what earlier releases wrote. Nothing here may follow a change of today's defaults."""

from collections.abc import Set
from dataclasses import replace
from typing import Any

from cardtable.engine.events import ExitCause
from cardtable.engine.rules import Rules
from cardtable.engine.tabinet.rules import TabinetRules

UNWRITTEN_OPTIONS: dict[str, dict[str, object]] = {
    "binoklis": {
        "target": 1000,
        "partnerships": False,
        "hand_size": 12,
        "spade_double": False,
        "double_points": 120,
        "grand_points": 180,
        "nine_exchange": False,
        "declare_before_draw": False,
        "must_beat": "never",
        "round_up_from": 5,
        "deals": 0,
    },
    "tabinet": {
        "target": 51,
        "partnerships": False,
        "exact_target": True,
        "tablas_cancel": True,
        "last_card_tabla": True,
        "double_ten": "H",
        "refusals": 2,
        "most_cards": False,
        "leftovers_to_dealer": False,
        "forced_leftovers": False,
        "deals": 0,
    },
    "auction": {
        "variant": "single_deck",
        "target": 1500,
        "partnerships": True,
        "deals": 0,
        "counting": "tens",
        "must_bid_out": False,
        "least_bid": 250,
        "stuck_bid": 0,
        "redeal_if_all_pass": False,
        "cards_passed": 4,
        "kitty": False,
        "must_beat": "always",
        "beat_partner": True,
        "marriage_needed": False,
        "least_meld": 0,
        "least_trick_points": 0,
        "run_extras": False,
        "misdeal": "never",
        "sevens": False,
        "throw_in_bonus": 0,
        "half_bid_bonus": False,
        "bonus_after_set": False,
        "durch": False,
        "bettel": False,
    },
}
"""What a save means by leaving an option out. Up to version 0.2, it left out those that were at their defaults.

When a game gains an option, add the value under which it was played until then.
"""

_TABINET_OPTIONS_IN_FORMAT_1 = {
    "target",
    "partnerships",
    "exact_target",
    "tablas_cancel",
    "last_card_tabla",
    "double_ten",
    "refusals",
    "most_cards",
    "leftovers_to_dealer",
}


def with_causes(parts: list[Any]) -> list[Any]:
    """The parts of a save that follow its format. Format 1 did not say why a side went out."""
    game, options, players, deal, moves, conceded, seed, decks = parts
    _, _, scores, out, _, _, *exits = deal
    unexplained = [] if exits else [[side, ExitCause.UNSPECIFIED, scores[side]] for side in out]
    concessions = [[moves_made, side, *(cause or [ExitCause.UNSPECIFIED])] for moves_made, side, *cause in conceded]
    return [game, options, players, [*deal, *unexplained], moves, concessions, seed, decks]


def rules_from_format_1(rules: Rules) -> Rules:
    """Tabinet always forced the leftovers on a side. That matters only where a side can burn."""
    return replace(rules, forced_leftovers=True) if isinstance(rules, TabinetRules) and rules.exact_target else rules


def rules_as_recorded(rules: Rules, named_options: Set[str]) -> Rules:
    """A record has no format number, but it names every option that its server had."""
    return rules_from_format_1(rules) if named_options == _TABINET_OPTIONS_IN_FORMAT_1 else rules
