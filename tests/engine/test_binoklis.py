import pytest

from cardtable.engine import (
    BinoklisRules,
    CardsDealt,
    Ending,
    FaceUpCard,
    IllegalMoveError,
    Match,
    Melded,
    MeldsPickedUp,
    Result,
    TrumpTurned,
)
from tests.support.matches import deck, notation, played, random_play


def four_handed(hand, turned="AH", then="", **options):
    """Seat 0 has this hand, and with no stock may declare as it likes."""
    return Match(BinoklisRules(**options), 4, decks=[deck("binoklis", f"{hand} {then}", turned)])


def melds(match):
    return {move for move in notation(match) if len(move) > 2}


def test_a_turned_nine_scores_for_the_dealer_and_with_no_stock_stays_in_their_hand():
    match = four_handed("", turned="9S")
    assert match.opening_events()[-1] == TrumpTurned("9S", 10)
    assert (match.totals, match.position(0).known_cards) == ((0, 0, 0, 10), ((), (), (), ("9S",)))


def test_a_face_up_card_serves_again_only_in_another_family_or_for_more():
    match = four_handed("KS QS JD QS JD  KH QH AH TH JH  9C 9C")
    assert melds(match) == {"marriage:S", "marriage:H", "run", "binoklis", "double-binoklis", "grand-binoklis"}
    assert played(match.copy(), "marriage:H run").totals[0] == 190
    assert "marriage:H" not in melds(played(match.copy(), "run"))
    assert played(match, "binoklis double-binoklis grand-binoklis").totals[0] == 340
    assert match.position(1).face_up[0][:2] == (
        FaceUpCard("JD", ("binoklis", "double-binoklis", "grand-binoklis")),
        FaceUpCard("JD", ("double-binoklis",)),
    )
    with pytest.raises(IllegalMoveError, match="needs a card from your concealed hand"):
        match.play("marriage:S")


def test_when_face_up_cards_would_do_the_first_with_a_concealed_copy_comes_from_the_hand():
    match = played(four_handed("KC KD KH KS  QC QD QH QS  KC QC QD 9C"), "four:K four:Q")
    assert match.play("marriage:C")[1] == Melded(0, "marriage:C", ("QC", "KC"), ("KC",), 20)
    assert match.play("marriage:D")[1].laid == ("QD",)
    assert melds(match) == {"marriage:C"}


def test_eight_of_a_kind_and_a_claim():
    match = four_handed("AC AC AD AD AH AH AS AS 9C 9C 9D 9D", turned="TH")
    with pytest.raises(IllegalMoveError, match="needs a total of 1000: you have 0"):
        match.play("claim")
    conceded = played(match, "eight:A").copy()
    assert played(match, "claim").result == Result((0,), Ending.CLAIMED)
    conceded.concede(0)
    with pytest.raises(IllegalMoveError, match="conceded cannot claim"):
        conceded.play("claim")


@pytest.mark.parametrize(("spade_double", "jack"), [(False, "JD"), (True, "JS")])
def test_the_double_binoklis_has_the_jacks_that_the_option_names(spade_double, jack):
    match = four_handed("QS QS JD JD JS JS 9C 9C 9D 9D 9H 9H", spade_double=spade_double)
    assert match.play("double-binoklis")[1].cards == (jack, jack, "QS", "QS")


def test_with_no_stock_a_player_follows_suit_or_trumps_and_so_shows_a_void():
    match = four_handed("AC AC 9C 9C JC JC QC QC KC KC TC 9S", then="TH 9H 9S JS JS QS QS KS KS TS TS AS")
    with pytest.raises(IllegalMoveError, match="^must follow spades: you hold 9S, JS, QS, KS, TS, AS$"):
        played(match.copy(), "9S TH")
    with pytest.raises(IllegalMoveError, match="^with no clubs, you must trump: you hold 9H, TH$"):
        played(match, "AC AS")
    assert played(match, "9H").position(3).void_suits == ((), ("C",), (), ())


def test_the_turned_card_is_drawn_last_in_full_view_and_melds_are_picked_up_at_the_next_lead():
    for match in random_play(BinoklisRules(), 2, seed=4):
        position = match.position(None)
        if position.stock_size == 2 and position.trick:
            break
    winner, loser = (event for event in match.play(match.legal_moves()[0]) if isinstance(event, CardsDealt))
    assert (winner.shown, loser.shown) == ((), (position.trump_card,))
    position = match.position(None)
    assert position.may_declare and any(position.face_up)
    assert MeldsPickedUp in map(type, match.play(match.legal_moves()[0]))
    position = match.position(None)
    assert not any(position.face_up) and sum(map(len, position.known_cards)) > 1
