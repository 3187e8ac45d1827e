"""A position or a save that a program has got wrong gets the error that is meant for it."""

import json
from dataclasses import fields, replace

import pytest

from cardtable.ai import choose_move, suggest
from cardtable.engine import PRESETS, BinoklisRules, LoadError, Match, PositionError, TabinetRules, legal_moves

WRONG = [None, 1.5, "7H", b"7H", object(), (None,), (1.5,), ((1.5,), (1.5,)), [[None], [None]], {"a": 1}, iter(())]


@pytest.mark.parametrize("rules", [TabinetRules(), PRESETS["pinochle"]], ids=lambda rules: rules.game)
def test_a_field_of_the_wrong_type_is_a_position_error(rules):
    position = Match(rules, seed=1).position(0)
    for field in fields(position):
        for value in WRONG:
            if (field.name, value) in [("last_capturer", None), ("trump_card", "7H")]:
                continue
            for use in (legal_moves, choose_move, suggest):
                with pytest.raises(PositionError):
                    use(replace(position, **{field.name: value}))


def test_the_error_names_the_field_and_a_list_will_do_for_a_tuple():
    position = Match(TabinetRules(), seed=1).position(0)
    with pytest.raises(PositionError, match="hand must be a tuple of strings, not 'KS QS'"):
        legal_moves(replace(position, hand="KS QS"))
    with pytest.raises(PositionError, match="must be a BinoklisPosition"):
        legal_moves(replace(position, rules=BinoklisRules()))
    assert legal_moves(replace(position, hand=list(position.hand), piles=[[], []])) == legal_moves(position)


@pytest.mark.parametrize(
    ("rules", "start"),
    [
        (TabinetRules(), [2, 0, [51, 3, 0], [], 0]),
        (TabinetRules(), [2, 0, [70, 3, 0], [], 0]),
        (TabinetRules(), [2, 0, [70, 3, 0], [0], 0]),  # the dealer is out
        (TabinetRules(), [9, 0, [0, 0, 0], [], 3]),
        (PRESETS["tablic"], [2, 0, [101, 100, 0], [], 0]),
        (BinoklisRules(), [2, 0, [1000, 0, 0], [], 0]),
    ],
)
def test_a_save_that_no_match_could_come_to_is_a_load_error(rules, start):
    save = json.loads(Match(rules, 3).save())
    save[4][:5] = start
    with pytest.raises(LoadError, match="no match could"):
        Match.load(json.dumps(save).encode())


def test_tablic_goes_on_from_a_tie_over_the_target():
    save = json.loads(Match(PRESETS["tablic"]).save())
    save[4][:3] = [9, 0, [104, 104]]
    assert legal_moves(Match.load(json.dumps(save).encode()).position(1))
