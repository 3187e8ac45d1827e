"""No level makes a blunder that a casual player would notice."""

from collections import Counter

import pytest

from cardtable.ai.arena.blunders import count_match
from cardtable.ai.bots import advise
from cardtable.ai.levels import LEVEL_NAMES
from cardtable.ai.search.stop import Stop
from cardtable.engine import PRESETS, BinoklisRules, FaceUpCard, TabinetRules
from tests.support.matches import completed

BINOKLIS, TABLIC = BinoklisRules(), PRESETS["tablic"]
NINES = {"9C", "9D", "9S"}
FACING_AN_ACE = {"hand": "AC AS 9C JC 9D 9S JS QC KD TC TD TS", "trump_card": "KH", "trick": "AH"}
ONE_MARRIAGE = (FaceUpCard("QH", ("marriage:H",)), FaceUpCard("KH", ("marriage:H",)))

CASES = {
    "it does not help the match to be lost sooner": (BINOKLIS, FACING_AN_ACE | {"scores": (800, 980)}, NINES),
    "far ahead, it still throws a nine": (BINOKLIS, FACING_AN_ACE | {"scores": (980, 20)}, NINES),
    "it declares four aces at once": (
        BINOKLIS,
        {"hand": "AC AD AH AS 9C 9D JC JS QD TS 9S KD", "trump_card": "JH", "piles": (("TC", "9C"), ())},
        {"four:A"},
    ),
    "it declares a second royal marriage": (
        BinoklisRules(target=300),
        {
            "hand": "AC AC 9D KD TD JH QH QH KH KH KS AS",
            "trump_card": "JC",
            "face_up": (ONE_MARRIAGE, ()),
            "stock_size": 14,
            "totals": (46, 106),
        },
        {"marriage:H"},
    ),
    "far behind, it still declares a double pinochle": (
        PRESETS["pinochle"],
        {"hand": "QS QS JD JD 9C JC TD 9S TS AD TC", "trump_card": "KH", "must_draw": True, "stock_size": 22}
        | {"scores": (20, 950)},
        {"double-binoklis"},
    ),
    "far behind, it still takes three tens": (
        TABLIC,
        {"hand": "TS 3C 4D 8H", "table": "TD TH 6S", "scores": (5, 100)},
        {"TS:TD+TH"},
    ),
    "it gives a rival's trick its lowest card": (
        BinoklisRules(partnerships=True),
        {"hand": "TC KC 9C", "trump_card": "JH", "trick": "AC JC QC"},
        {"9C"},
    ),
    "it does not take a 27th card at 49": (
        TabinetRules(),
        {"hand": "7H 8H", "table": "7S 3D", "stock_size": 0, "totals": (49, 30)}
        | {"piles": (tuple(rank + suit for rank in "234569K" for suit in "CDHS" if rank + suit not in "3D KC KD"), ())},
        {"7H", "8H"},
    ),
}


def choices(found, level):
    advice = (
        advise(found.position, level, None, seed, Stop(), stop_early=True, worlds=found.worlds) for seed in range(12)
    )
    return {str(each.suggestions[0].move) for each in advice}


@pytest.mark.parametrize("level", LEVEL_NAMES)
@pytest.mark.parametrize("case", CASES)
def test_every_level_has_card_sense(case, level):
    rules, given, right = CASES[case]
    assert choices(completed(rules, **given), level) <= right


@pytest.mark.parametrize("level", LEVEL_NAMES[4:])
def test_the_middle_levels_work_out_the_last_cards(level):
    given = {"hand": "5D KH", "table": "2D 4H 7S JH", "known_cards": ((), ("AS", "QD")), "stock_size": 0}
    seen = " ".join(card for card in completed(TABLIC, **given).guessed)
    assert choices(completed(TABLIC, **given, seen=seen, hand_sizes=(2, 2)), level) == {"KH:2D+JH"}


@pytest.mark.parametrize("level", LEVEL_NAMES[:6])
def test_up_to_medium_a_low_trump_is_used_where_it_will_do(level):
    found = completed(BINOKLIS, hand="JC JH QH KH TH AH", trump_card="9H", trick="KS")
    assert choices(found, level) <= {"JH", "QH", "KH"}


def blunders(bots, matches):
    counts = sum((count_match((bots, seed)) for seed in range(matches)), Counter())
    return Counter({kind: count for (kind, _, column), count in counts.items() if column == "blunders"})


def test_the_counter_finds_every_kind_in_random_play_and_none_in_the_levels():
    assert len(blunders(("random",), 104)) == 12
    assert blunders(LEVEL_NAMES[:9], 64) == {}
