import random
from collections import Counter
from dataclasses import fields
from itertools import takewhile

import pytest

from cardtable.engine import BinoklisRules, FaceUpCard, PositionError, TabinetRules, legal_moves
from cardtable.engine.games import GAMES, NAMED_RULES
from tests.support.matches import SETUPS, completed, random_play, setup_name

TABINET, BINOKLIS = TabinetRules(), BinoklisRules()
HAND = "KS QS JD AC AD TC TD TS TH AS KH KC"


def given_of(position):
    found = {field.name: getattr(position, field.name) for field in fields(position) if field.name != "rules"}
    return {name: value for name, value in found.items() if value is not None and value != ()}


@pytest.mark.parametrize(("rules", "players"), SETUPS[::5], ids=setup_name)
def test_a_whole_position_is_left_alone_and_the_least_of_one_is_enough(rules, players):
    for number, match in enumerate(random_play(rules, players, seed=2)):
        position = match.position(match.to_move)
        given = given_of(position)
        whole = completed(rules, **given)
        assert (whole.position, whole.worlds, whole.assumptions) == (position, (), ())
        if number % 9 == 0 and number < 100 and not position.out and rules.target > 20:
            named = ("players", "hand", "table", "trump_card", "trick", "must_draw", "trump", "contract")
            least = {name: given[name] for name in named if name in given}
            if given.get("phase") == "giving":  # the hand alone does not say who is giving
                least |= {name: given[name] for name in ("seat", "bidder", "given")}
            found = completed(rules, **least)
            assert found.assumptions and found.position.hand == position.hand
            assert legal_moves(found.position)


def test_what_is_given_is_used():
    found = completed(TABINET, hand="QS TD AH", table="TC AS 3D", seen="KC KD KH KS 2C 2D 2H 2S", totals=(30, 47))
    for position in (found.position, *found.worlds):
        assert position.totals == (30, 47) and position.stock_size == 36
        assert Counter(sum(position.piles, ())) >= Counter(["KC", "KD", "KH", "KS", "2C", "2D", "2H", "2S"])
    melded = ((), (FaceUpCard("KD", ("marriage:D",)), FaceUpCard("QD", ("marriage:D",))))
    found = completed(BINOKLIS, hand=HAND, trump_card="9H", face_up=melded, scores=(0, 20), trick="9C")
    assert completed(BINOKLIS, hand=HAND, trump_card="9D", face_up=melded).position.scores == (0, 40)
    assert found.position.face_up == melded and len(found.position.piles[1]) == 2


def test_cards_that_are_not_named_vary_between_worlds():
    found = completed(BINOKLIS, hand="KS QS JD", trump_card="9H", totals=(500, 420))
    assert len({position.piles for position in found.worlds}) > 10
    assert {position.totals for position in found.worlds} == {(500, 420)}
    assert any("taken are not named" in note for note in found.assumptions)


def test_a_suit_shown_out_is_respected_in_every_world():
    found = completed(BINOKLIS, hand="KS QS JD AH", trump_card="9H", void_suits=((), ("H", "C")))
    for position in (found.position, *found.worlds):
        assert all(card[1] in "DS" for card in GAMES["binoklis"].info_set(position).sample(1)[0][1])


@pytest.mark.parametrize(
    ("rules", "given", "words"),
    [
        (TABINET, {"table": "2C"}, "needs the hand"),
        (TABINET, {"hand": "QS 2C", "table": "2C"}, "too many copies of 2C, in hand and table"),
        (TABINET, {"hand": "QS 2C", "seen": "2C"}, "too many copies of 2C, in hand and seen"),
        (TABINET, {"hand": "AC AD AH AS 2C 2D 2H"}, "at most 6 cards"),
        (TABINET, {"hand": "QS", "totals": (51, 0)}, "has won or is out"),
        (TABINET, {"hand": "QS", "stock_size": 5}, "stock_size is one of"),
        (
            TABINET,
            {"hand": "QS KS JS TS 9S 8S", "stock_size": 36, "seen": "2C 3C 4C 5C 6C 7C 8C"},
            "do not add up",
        ),
        (TABINET, {"hand": "QS", "players": 3, "scores": (1, 2)}, "one entry for each side"),
        (BINOKLIS, {"hand": HAND}, "needs trump_card"),
        (BINOKLIS, {"hand": "2C", "trump_card": "9H"}, "not in this game's pack"),
        (BINOKLIS, {"hand": HAND, "trump_card": "9H", "trick": "9C 9D"}, "it is over"),
        (BINOKLIS, {"hand": "KS", "trump_card": "9H", "stock_size": 4}, "while the stock lasts"),
        (BINOKLIS, {"hand": "KS", "trump_card": "9H", "totals": (0, 0)}, "no sharing of their points"),
    ],
)
def test_a_contradiction_is_named(rules, given, words):
    with pytest.raises(PositionError, match=words):
        completed(rules, **given)


@pytest.mark.parametrize("rules", [TABINET, BINOKLIS], ids=lambda rules: rules.game)
def test_dropping_fields_of_a_real_position_seldom_leaves_it_without_an_answer(rules):
    rng, outcomes = random.Random(1), Counter()
    for match in random_play(rules, 2, seed=3):
        given = given_of(match.position(match.to_move))
        needed = ("hand", "table", "trump_card", "trick", "seat")
        try:
            completed(rules, **{name: value for name, value in given.items() if name in needed or rng.random() < 0.5})
            outcomes["answered"] += 1
        except PositionError as error:
            outcomes[str(error)] += 1
        if outcomes.total() == 80:
            break
    assert outcomes["answered"] >= 0.85 * outcomes.total(), outcomes


@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize("preset", ["tabinet", "tablic", "binoklis", "pinochle"])
def test_a_history_fills_in_what_it_implies(preset, players):
    rules = NAMED_RULES[preset]
    told = ("players", "seat", "hand", "history", "table" if rules.game == "tabinet" else "trump_card")
    implied = ("stock_size", "trick", "tablas", "last_capturer", "must_draw", "may_declare", "void_suits")
    for match in takewhile(lambda match: match.deal_number == 1, random_play(rules, players, seed=3)):
        position = match.position(match.to_move)
        if "refuse" not in position.history:
            found = completed(rules, **{name: getattr(position, name) for name in told})
            assert list(map(sorted, found.position.piles)) == list(map(sorted, position.piles)) and not found.guessed
            assert [getattr(found.position, n, 0) for n in implied] == [getattr(position, n, 0) for n in implied]


def test_a_history_puts_its_cards_on_the_table_and_its_melds_face_up():
    found = completed(NAMED_RULES["tablic"], hand="9H 2S 3S 4S 5S", history="KD:7H+7S 6D")
    assert found.position.table == ("6D",) and {"KD", "7H", "7S"} <= set(found.position.piles[0])
    assert "so tablas of 1 and 0" in found.assumptions
    melds = {"trump_card": "9S", "history": "KS 9C nine marriage:C draw TS QC nine marriage:H"}
    assert (
        completed(NAMED_RULES["pinochle"], hand="9C JC QC KC KC QD QH KH TH 9S TS", **melds).position.stock_size == 22
    )
    hand = "AS TS KS QS JD 9S AH KD QC JC 9C 9C"
    found = completed(BinoklisRules(), hand=hand, trump_card="JS", history="9D AD marriage:H JH").position
    assert found.trick == ("JH",) and [up.card for up in found.face_up[1]] == ["KH", "QH"] and found.totals == (0, 31)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"table": "8C 9C"}, "leaves 6D on the table, but table lacks it"),
        ({"table": "6D 7H"}, "takes 7H, but table has it"),
        ({"stock_size": 36}, "names 2 of the 4 cards dealt to the table"),
        ({"table": "6D", "tablas": (0, 3)}, "side 0 has made a tabla"),
        ({"last_capturer": 1}, "side 0 made the latest capture"),
        ({"history": "KD:7H+6S 6D"}, "do not add up"),
        ({"history": "6D 6D"}, "plays 6D after it has left the hand"),
        ({"history": "KD:7H+7S 7C:7H"}, "takes 7H twice"),
        ({"history": "9H"}, "too many copies of 9H"),
    ],
)
def test_a_history_that_contradicts_the_rest_is_refused(given, words):
    with pytest.raises(PositionError, match=words):
        completed(NAMED_RULES["tablic"], **{"hand": "9H 2S 3S 4S 5S", "history": "KD:7H+7S 6D", **given})
    with pytest.raises(PositionError, match="by history the trick has JH"):
        completed(BinoklisRules(), hand="AS TS KS", trump_card="JS", history="9D AD JH", trick="QH")
