"""A follower knows only what one seat saw, and must come to the position that the referee gives that seat."""

import random

import pytest

from cardtable.engine import (
    PRESETS,
    BinoklisRules,
    EngineError,
    Follower,
    Match,
    MatchOverError,
    Step,
    TabinetRules,
    parse_move,
)
from cardtable.engine.games import game_of
from tests.support.matches import SETUPS, followed, lively_move, setup_name


@pytest.mark.parametrize(("rules", "players"), SETUPS, ids=setup_name)
def test_it_has_the_seats_position_and_events_at_every_turn(rules, players):
    rng = random.Random(setup_name(rules))
    match, seat = Match(rules, players, seed=rng.getrandbits(32)), rng.randrange(players)
    for turn, follower in enumerate(followed(match, seat, lambda match: lively_move(match, rng))):
        assert follower.position == match.position(seat)
        assert (follower.to_move, follower.result, follower.exits) == (match.to_move, match.result, match.exits)
        if turn % 16 == 0 and match.to_move is not None:
            legal = {move.seen_by(match.to_move, seat) for move in match.legal_moves()}
            assert len(legal) > 32 or legal <= set(follower.possible_moves())
        if match.deal_number > 3:
            break


@pytest.mark.parametrize(("rules", "players"), SETUPS[::3], ids=setup_name)
def test_whatever_it_accepts_leads_to_a_position_that_could_be_and_whatever_it_refuses_changes_nothing(rules, players):
    rng, game = random.Random(setup_name(rules)), game_of(rules)
    follower, pack = Follower(rules, players, seat=rng.randrange(players)), game.pack(rules)
    words = ["give", "bury", "give:AS", "bury:TD", "run", "nine", "claim", "draw", "refuse", "throw-in", "trump:H"]
    for _ in range(120):
        before, question = (follower.steps, follower.position), follower.question
        try:
            if question:
                count = rng.choice([0, 0, 2]) if question.count is None else question.count
                follower.see(rng.sample(pack if rng.random() < 0.1 else question.candidates, count))
            elif rng.random() < 0.2 or follower.result:
                follower.play(rng.choice([*words, *pack[::4]]))
            else:
                moves = follower.possible_moves()
                follower.play(rng.choice(moves[:2] if "pass" in map(str, moves) else moves))
        except EngineError:
            assert (follower.steps, follower.position, follower.question) == (*before, question)
        if follower.to_move is not None:
            game.info_set(follower.position)
    assert len(follower.steps) > 2


def following(rules, script, **options):
    """Each part of the script is a move, or the cards that are asked for."""
    follower = Follower(rules, **options)
    for part in script.split(", "):
        follower.see(part.split()) if follower.question else follower.play(part)
    return follower


TABINET = "KS 9H 4D 2C 7S 7D, KD 5C 4C 3H"
BINOKLIS = "AS TS KS QS JD 9S AH KD QC JC 9C 9C, JS"
PINOCHLE = "AH AH TH KH QH JH 9H AS QS 9S JD KC"


@pytest.mark.parametrize(
    ("rules", "script", "message"),
    [
        (TabinetRules(), "KS 9H", "name the 6 cards that you were dealt, not 2"),
        (TabinetRules(), "KS KS 4D 2C 7S 7D", "only 1 of KS"),
        (TabinetRules(), "KS 9H 4D 2C 7S 7D, KS 5C 4C 3H", "no KS is left"),
        (TabinetRules(), f"{TABINET}, KS:KD, 9H", "no 9H is left"),
        (TabinetRules(), f"{TABINET}, KS:KD, 8H:5C", "seat 1 cannot make the move 8H:5C: 8H cannot take 5C"),
        (TabinetRules(), f"{TABINET}, 8H", "you do not hold 8H"),
        (BinoklisRules(), f"{BINOKLIS}, 9S, 9C", "no 9C is left"),
        (BinoklisRules(), f"{BINOKLIS}, 9C, run", "only a trick's winner may declare"),
        (BinoklisRules(), f"{BINOKLIS}, 9C, AC, 9C", "no 9C is left"),
        (PRESETS["binokel"], PINOCHLE, "the pack has no 9H"),
        (PRESETS["partnership-pinochle"], f"{PINOCHLE}, pass, pass, pass, trump:C, give:AD", "you do not see that"),
        (PRESETS["double-deck-pinochle"], "AS " * 20, "only 4 of AS"),
    ],
)
def test_what_could_not_have_happened_is_refused_with_its_cause(rules, script, message):
    with pytest.raises(EngineError, match=message):
        following(rules, script)


def test_a_meld_must_be_one_and_a_seat_that_has_shown_out_cannot_follow_later():
    opening = f"{PINOCHLE}, pass, pass, pass, trump:C, " + "give, " * 8
    with pytest.raises(EngineError, match="9D is in no meld"):
        following(PRESETS["partnership-pinochle"], opening + "KD QD 9D")
    follower = following(PRESETS["partnership-pinochle"], opening + "KD QD, , , AS, 9S, 9D, KS")
    assert follower.position.totals == (60, 40) and "TS" in follower.position.ruled_out[1]
    with pytest.raises(EngineError, match="seat 1 cannot hold TS, by the play so far"):
        following(PRESETS["partnership-pinochle"], opening + "KD QD, , , AS, 9S, 9D, KS, AD, JD, TS")


def test_it_asks_which_card_was_laid_when_a_meld_lies_face_up_already():
    melds = "9H, AH, 9C, four:K, AH, 9H, JC, four:Q, AD, JD, JC, marriage:D"
    follower = following(BinoklisRules(), f"9H 9H 9S 9S 9D 9D JS JS JD JD JH JH, TC, {melds}")
    assert (follower.question.sight, follower.question.count) == ("laid", 1)
    with pytest.raises(EngineError, match="KD or QD"):
        follower.see(["KH"])
    follower.see(["QD"])
    assert [up.card for up in follower.position.face_up[1]].count("QD") == 2


def test_refused_cards_may_come_to_other_hands_than_the_rules_deal_them_to():
    match = Match(TabinetRules(), seed=1)
    for follower in followed(match, 0, lambda match: match.legal_moves()[-(not match.position(0).history)]):
        if follower.position.stock_size == 12 and sum(follower.position.hand_sizes) == 1:
            break
    refused, last = follower.position.stock_bottom, match.legal_moves()[0]
    match.play(last)
    follower.play(last)
    follower.see([refused[0], *match.position(0).hand[1:]])
    assert refused[0] in follower.position.hand and set(follower.position.known_cards[1]) == set(refused[1:])


def test_undo_takes_back_a_move_or_an_answer():
    follower = following(BinoklisRules(), f"{BINOKLIS}, 9C, AC, TD")
    follower.undo()
    assert follower.question.sight == "draw" and follower.to_move is None
    follower.undo()
    assert follower.position == following(BinoklisRules(), f"{BINOKLIS}, 9C").position
    for _ in range(5):
        follower.undo()
    assert (follower.steps, follower.position, follower.question.sight) == ((), None, "hand")


def test_it_can_begin_at_a_later_deal_and_refuses_scores_that_have_ended_the_match():
    follower = following(TabinetRules(), TABINET, dealer=0, scores=(49, 30))
    assert (follower.to_move, follower.position.totals) == (1, (49, 30))
    follower.play("6H")
    follower.play("KS:KD")
    assert follower.result.winners == (0,) and follower.possible_moves() == []
    with pytest.raises(MatchOverError):
        follower.play("8H")
    with pytest.raises(EngineError, match="a match to 51 is over"):
        Follower(TabinetRules(), scores=(51, 3))


def test_a_step_must_be_of_the_seat_and_the_kind_that_are_due():
    follower = following(TabinetRules(), TABINET.split(", ")[0])
    for step in (Step(0, parse_move("KS")), Step(None, sight="hand", cards=("KD", "5C", "4C", "3H"))):
        with pytest.raises(EngineError, match="first name the 4 cards that were dealt to the table"):
            follower.take(step)
    follower.take(Step(None, sight="table", cards=("KD", "5C", "4C", "3H")))
    with pytest.raises(EngineError, match="it is seat 0's move"):
        follower.take(Step(1, parse_move("8H")))
