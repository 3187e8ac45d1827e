"""The rule books' rulings on each option. Whole matches for each are in seeds/cases/."""

from dataclasses import replace

import pytest

from cardtable.ai import suggest
from cardtable.engine import (
    PRESETS,
    BinoklisRules,
    Ending,
    FaceUpCard,
    IllegalMoveError,
    LeftoversTaken,
    LoadError,
    Match,
    NineExchanged,
    Result,
    RulesError,
    TabinetRules,
)
from cardtable.engine.games import game_of
from tests.support.matches import NINES, deck, notation, played, random_play


def pinochle(turned="QS", **options):
    """Seat 0 has both nines of hearts, and has just won the first trick."""
    rules = replace(PRESETS["pinochle"], **options)
    top = NINES.replace("9H", "9" + turned[1])
    return played(Match(rules, decks=[deck("binoklis", f"{top} {turned} AH TH")]), "AC TC")


def test_the_presets():
    assert PRESETS["tablic"] == TabinetRules(
        target=101,
        exact_target=False,
        double_ten="D",
        tablas_cancel=False,
        last_card_tabla=False,
        refusals=0,
        most_cards=True,
    )
    assert PRESETS["pinochle"] == BinoklisRules(
        double_points=300,
        grand_points=80,
        nine_exchange=True,
        declare_before_draw=True,
        must_beat="trump_leads",
        round_up_from=7,
    )


def test_tablic_captures_from_a_3_6_7_8_q():
    cards = deck("tabinet", "8C 9H TH QH KH 5H  QC 2C 2D 2H 2S 5S  AC 3C 6C 7C")
    match = played(Match(PRESETS["tablic"], decks=[cards]), "8C QC")
    worked_out = {
        "9H": ["3 6", "A 8", "A 3 6 8"],
        "TH": ["3 7", "A 3 6"],
        "QH": ["Q", "6 7", "6 7 Q"],
        "KH": ["6 8", "A Q", "A 3", "A 6 7", "A 6 8 Q", "A 3 6 8"],
    }
    for card, captures in worked_out.items():
        found = [move.capture for move in match.legal_moves() if move.card == card and move.capture]
        assert sorted(" ".join(taken[0] for taken in capture) for capture in found) == sorted(captures)


def test_without_an_exact_target_nobody_burns_and_the_deal_is_played_out():
    rules = TabinetRules(target=2, exact_target=False)
    match = played(Match(rules, decks=[deck("tabinet", "TH KS 5C 5D 5H 5S  6C 6D 6H 6S 7C 7D  TC KC 3C 3D")]), "TH:TC")
    assert (match.totals, match.result, match.position(0).out) == ((3, 0), None, ())
    while not match.result:
        match.play(match.position(match.to_move).hand[0])
    assert (match.result, match.totals) == (Result((0,), Ending.HIGHEST_SCORE), (25, 0))


def test_a_tie_at_the_target_plays_on():
    for seed in range(200):
        for match in random_play(TabinetRules(target=5, exact_target=False), 2, seed):
            if match.deal_number == 2:
                assert match.totals[0] == match.totals[1] >= 5
                return
    pytest.fail("no first deal was tied")


def test_the_dealer_takes_the_leftovers_even_if_nobody_captured():
    match, events = Match(TabinetRules(leftovers_to_dealer=True), seed=1), []
    for _ in range(48):
        events += match.play(match.position(match.to_move).hand[0])
    assert ([event.side for event in events if isinstance(event, LeftoversTaken)], match.totals) == ([1], (0, 25))


def test_the_first_nine_is_exchanged_in_full_view_of_the_other_seat_and_its_bot():
    match = pinochle()
    assert notation(match) == {"nine", "draw"}
    events = match.play("nine")
    assert [event.seen_by(1) for event in events][2] == NineExchanged(0, "9S", "QS")
    theirs = match.position(1)
    assert (theirs.trump_card, theirs.known_cards, theirs.totals) == ("9S", (("QS",), ()), (31, 0))
    info_set = game_of(theirs.rules).info_set(theirs)
    assert all("QS" in hands[0] and stock[-1] == "9S" for hands, stock in map(info_set.sample, range(100)))
    # The card taken can be melded at once, but the other nine must wait for another trick.
    assert notation(match) == {"marriage:S", "binoklis", "grand-binoklis", "draw"}
    assert notation(played(match, "grand-binoklis")) == {"draw"}
    assert match.totals[0] == 111


def test_the_second_nine_is_only_shown_and_lies_face_up():
    match = played(pinochle(), "nine draw AH TH nine")
    position = match.position(1)
    assert (position.face_up[0], position.scores[0], position.trump_card) == ((FaceUpCard("9S", ("nine",)),), 20, "9S")


def test_declaring_before_the_draw_always_takes_a_draw_move_so_that_no_pause_betrays_a_meld():
    match = pinochle(nine_exchange=False)
    assert (notation(match), match.position(1).hand_sizes) == ({"draw"}, (11, 11))
    with pytest.raises(IllegalMoveError, match="and then draw"):
        match.play("KS")
    assert "AH" in played(match, "draw").position(0).hand
    with pytest.raises(IllegalMoveError, match="before the draw"):
        match.play("binoklis")


def test_a_bot_shows_its_nine():
    assert str(suggest(pinochle().position(0), seed=1).suggestions[0].move) == "nine"


@pytest.mark.parametrize(
    ("must_beat", "on_a_plain_lead", "on_a_trump_lead"),
    [("never", "9C AC", "9H AH"), ("trump_leads", "9C AC", "AH"), ("always", "AC", "AH")],
)
def test_having_to_beat_the_trick(must_beat, on_a_plain_lead, on_a_trump_lead):
    hands = "KC KH 9D 9D JD JD QD QD KD KD TD TD  9C AC 9H AH 9S 9S JS JS QS QS KS KS"
    match = Match(BinoklisRules(must_beat=must_beat), 4, decks=[deck("binoklis", hands, "TH")])
    for lead, cards in (("KC", on_a_plain_lead), ("KH", on_a_trump_lead)):
        assert {move for move in notation(played(match.copy(), lead)) if len(move) == 2} == set(cards.split())
    if must_beat == "always":
        with pytest.raises(IllegalMoveError, match="^must beat the trick: you hold AC$"):
            played(match, "KC 9C")


def test_failing_to_beat_a_trick_rules_out_the_higher_cards_and_sampled_deals_respect_it():
    ruled_out = 0
    for match in random_play(BinoklisRules(must_beat="always"), 3, seed=1):
        position = match.position(0)
        sampled, _ = game_of(position.rules).info_set(position).sample(ruled_out)
        for seat, cards in enumerate(position.ruled_out):
            assert not set(cards) & {*match.position(seat).hand, *sampled[seat]}
            ruled_out += len(cards)
    assert ruled_out > 100


def test_melds_of_a_family_follow_one_another_by_their_points():
    rules = BinoklisRules(double_points=300, grand_points=80)
    match = Match(rules, 4, decks=[deck("binoklis", "KS QS JD QS JD 9C 9C 9D 9D 9H 9H 9S", "AH")])
    assert played(match.copy(), "binoklis grand-binoklis double-binoklis").totals[0] == 420
    assert "grand-binoklis" not in notation(played(match, "double-binoklis"))


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Match(PRESETS["pinochle"], 4), "nine_exchange needs a stock.*smaller hand_size"),
        (lambda: Match(BinoklisRules(declare_before_draw=True), 4), "declare_before_draw needs a stock"),
        (lambda: BinoklisRules(must_beat=True), "one of never, trump_leads, always"),
        (lambda: TabinetRules(double_ten="CD"), "one of C, D, H, S"),
        (lambda: TabinetRules(refusals=3), "from 0 to 2"),
    ],
)
def test_options_that_cannot_be_say_why(make, words):
    with pytest.raises(RulesError, match=words):
        make()


def test_a_save_with_an_option_from_a_later_release_says_so():
    with pytest.raises(LoadError, match="newer release"):
        Match.load(Match(TabinetRules(refusals=1)).save().replace(b"refusals", b"jokers"))
