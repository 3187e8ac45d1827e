import pytest

from cardtable.engine import (
    Burnt,
    CardsDealt,
    Ending,
    IllegalMoveError,
    LeftoversTaken,
    Match,
    Play,
    Result,
    TabinetRules,
    TablaCancelled,
    TablaMade,
    TableDealt,
)
from cardtable.tools.bench.crowded_table import HARD_CAPTURE
from tests.engine.twins.tabinet import can_take
from tests.support.matches import big_table, deck, notation, played


def dealt(top, players=2, **options):
    return Match(TabinetRules(**options), players, decks=[deck("tabinet", top)])


def trail_to_next_deal(match):
    events, number = [], match.deal_number
    while match.deal_number == number and not match.result:
        events += match.play(match.position(match.to_move).hand[0])
    return events


def test_the_rule_book_example():
    match = dealt("QS TD AH 2C 4S 7H  KC KD KH KS 9C 9D  TC AS 3D 4H")
    assert {move for move in notation(match) if ":" in move} == {
        *("QS:3D+TC", "TD:TC", "7H:3D+4H", "AH:AS", "AH:AS+TC", "4S:4H", "4S:AS+3D", "4S:AS+3D+4H"),
    }


def test_refused_cards_go_under_the_stock_in_order_and_everyone_knows_who_gets_them():
    match = dealt("AC AD AH AS 2C 2D  2H 2S 3C 3D 3H 3S  KS 9D KC 8H  QS QH QD QC  JS JH JD JC")
    assert match.play("refuse")[1] == TableDealt(("QS", "QH", "QD", "QC"), ("KS", "9D", "KC", "8H"))
    match.play("refuse")
    assert match.position(None).stock_bottom == ("KS", "9D", "KC", "8H", "QS", "QH", "QD", "QC")
    with pytest.raises(IllegalMoveError, match="at most twice"):
        match.play("refuse")
    shown = [event.shown for event in trail_to_next_deal(match) if isinstance(event, CardsDealt)]
    assert shown[4:6] == [("9D", "KS"), ("8H", "QC", "QD", "QH", "QS", "KC")]


def test_a_tabla_scores_one_and_cancels_with_another_sides():
    match = dealt("9C 7S 5C 6C 6D 6H  7C 8C QC 8D 5D 5H  2D 2H 2S 3C")
    assert TablaMade(0) in match.play("9C:2D+2H+2S+3C")
    assert played(match, "7C 7S:7C 8C 5C").totals == (2, 0)
    assert match.play("QC:5C+8C")[1:] == [TablaMade(1), TablaCancelled(1, 0)]
    assert (match.totals, match.position(0).tablas) == ((1, 1), (1, 0))


def test_exactly_the_target_wins_and_over_it_burns():
    top = "TH KS 5C 5D 5H 5S  6C 6D 6H 6S 7C 7D  TC KC 3C 3D"
    assert played(dealt(top, target=3), "TH:TC").result == Result((0,), Ending.EXACT_TARGET)
    match = dealt(top, target=2)
    assert Burnt(0) in match.play("TH:TC")
    assert match.result == Result((1,), Ending.LAST_SIDE_LEFT)


def test_a_burnt_player_plays_out_the_deal_and_is_then_dealt_out():
    match = dealt("TH KS 5C 5D 5H 5S  6C 6D 6H 6S 7C 7D  8C 8D 8H 8S 9C 9D  TC KC 3C 3D", 3, target=2)
    match.play("TH:TC")
    assert LeftoversTaken in map(type, trail_to_next_deal(match))
    position = match.position(0)
    assert (position.hand_sizes, position.dealer, position.to_move, position.dealt_out) == ((0, 6, 6), 1, 2, (0,))


def test_three_deals_that_change_no_score_are_a_draw():
    match = Match(TabinetRules(), seed=1)
    for _ in range(3):
        assert match.result is None
        assert [event.side for event in trail_to_next_deal(match) if isinstance(event, LeftoversTaken)] == [None]
    assert match.result == Result((), Ending.DRAWN)


@pytest.mark.parametrize("cards", [40, 51])
@pytest.mark.parametrize("seed", range(3))
def test_on_a_big_table_every_card_has_its_plain_play_and_a_capture(cards, seed):
    match = big_table(cards, seed)
    hand, moves = match.position(match.to_move).hand, match.legal_moves()
    assert len(set(moves)) == len(moves) <= 256
    assert {move.card for move in moves if not move.capture} == {move.card for move in moves if move.capture} == {*hand}
    assert all(can_take(move.card, move.capture) for move in moves if 0 < len(move.capture) <= 10)
    assert all(match.copy().play(move) for move in moves)


def test_the_hard_capture_is_refused_and_one_like_it_is_accepted():
    cards = deck("tabinet", " ".join([*HARD_CAPTURE, "6C", "6D", "7D", "JC", "KS"]))
    match = Match(TabinetRules(target=1000), decks=[cards])
    for _ in range(36):
        match.play(match.position(match.to_move).hand[0])
    with pytest.raises(IllegalMoveError, match="add up to 14"):
        match.play(Play("KS", HARD_CAPTURE))
    groups = "TC 4C, TD 4D, TH 4H, TS 4S, 9C 5C, 9D 5D, 9H 5H, 9S 3C 2C, 8C 6C, 8D 6D, 8H 3D 3H, 8S 2D 2H 2S, 7C 7D"
    match.play(Play("KS", f"{groups}, QC AC, AD 3S, JC AH AS, KC, KD, KH".replace(",", "").split()))
    assert match.position(0).table == ()
