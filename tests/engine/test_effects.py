"""What the engine foresees from a position, against what then happens in the match."""

from dataclasses import replace

import pytest

from cardtable.engine import (
    PRESETS,
    BinoklisRules,
    Burn,
    DealScored,
    Declare,
    Exit,
    ExitCause,
    IllegalMoveError,
    Match,
    Melded,
    MeldsShown,
    Play,
    TabinetRules,
    TablaMade,
    TrickWon,
    blocked_cards,
    effects_of,
    points_due,
)
from cardtable.engine.foresight import choices_in
from tests.support.matches import SETUPS, completed, deck, played, random_play, setup_name

LOW_CARDS = [rank + suit for rank in "3456789" for suit in "CDHS"]


@pytest.mark.parametrize(("rules", "players"), SETUPS[::2], ids=setup_name)
def test_an_effect_is_what_the_move_then_does(rules, players):
    for match in random_play(rules, players, seed=2):
        seat, moves = match.to_move, match.legal_moves()[:20]
        position, side = match.position(seat), seat % len(match.totals)
        for move, effect in zip(moves, effects_of(position, moves), strict=True):
            after = match.copy()
            events = after.play(move)
            scored = [event.sides[side].total for event in events if isinstance(event, DealScored)]
            if any(isinstance(event, MeldsShown) for event in events):  # which the seat could not foresee
                assert effect.total == (scored or [match.totals[side]])[0] and not effect.wins_match
                continue
            assert effect.total == (scored or [after.totals[side]])[0]
            assert scored or effect.points == effect.total - match.totals[side]
            assert effect.wins_match == bool(after.result and seat in after.result.winners)
            assert effect.tabla == (TablaMade(side) in events)
            assert effect.wins_trick == any(isinstance(event, TrickWon) and event.seat == seat for event in events)
            burnt = [Burn(gone.cause, gone.total) for gone in after.exits[len(match.exits) :] if gone.side == side]
            assert burnt == [effect.burn] * bool(effect.burn and not effect.burn.later)


@pytest.mark.parametrize(("rules", "players"), SETUPS[::2], ids=setup_name)
def test_a_blocked_card_is_refused_by_the_same_rule_and_no_other_is(rules, players):
    for match in random_play(rules, players, seed=3):
        position = match.position(match.to_move)
        refused = {}
        verb = {"giving": "give:", "burying": "bury:"}.get(phase := getattr(position, "phase", None), "")
        for card in () if phase in ("bidding", "naming") else position.hand:
            try:
                match.copy().play(verb + card)
            except IllegalMoveError as error:
                refused[card] = (error.rule, str(error))
        assert {each.card: (each.rule, each.text) for each in blocked_cards(position)} == refused
        assert blocked_cards(match.position(None)) == []


@pytest.mark.parametrize(("rules", "players"), SETUPS[::2], ids=setup_name)
def test_a_position_that_is_not_checked_has_the_same_effects_and_blocked_cards(rules, players):
    for match in random_play(rules, players, seed=4):
        position, legal = match.position(match.to_move), match.legal_moves()
        assert choices_in(position, legal) == (effects_of(position, legal), blocked_cards(position))


def test_points_that_are_due_do_come():
    seen = 0
    for rules in (TabinetRules(target=1000), replace(PRESETS["tablic"], target=60)):
        due = (0, 0)
        for match in random_play(rules, 2, seed=1):
            due = points_due(match.position(None))
            seen += any(due)
            if sum(match.position(None).hand_sizes) == 1 and not match.position(None).stock_size:
                scored = next(e for e in match.copy().play(match.legal_moves()[0]) if isinstance(e, DealScored))
                came = [sum(item.points for item in side.items if item.kind == "most_cards") for side in scored.sides]
                assert all(sure in (0, points) for sure, points in zip(due, came, strict=True))
    assert seen > 20


def effect(rules, move, **given):
    (found,) = effects_of(completed(rules, **given).position, [move])
    return found


def test_a_27th_card_at_49_heads_for_a_burn_and_at_48_does_not():
    pile = (*LOW_CARDS[:24], "KS")
    given = {"hand": "9H 2H", "table": "9S 2D", "stock_size": 0, "piles": (pile, ())}
    found = effect(TabinetRules(), "9H:9S", **given, totals=(49, 30))
    assert found.burn == Burn(ExitCause.MOST_CARDS, 52, later=True) and "heads for a burn at 52" in found.text
    assert effect(TabinetRules(), "9H:9S", **given, totals=(48, 30)).burn is None
    assert effect(TabinetRules(), "9H", **given, totals=(49, 30)).declines_capture


def test_forced_leftovers_are_foreseen_from_a_sides_last_card():
    given = {"hand": "9H", "table": "9S KD QD", "stock_size": 0, "piles": (tuple(LOW_CARDS[:10]), ()), "dealer": 1}
    given |= {"totals": (50, 30), "seen": " ".join(LOW_CARDS[10:24])}
    found = effect(TabinetRules(forced_leftovers=True), "9H:9S", **given)
    assert (found.burn.cause, found.burn.total, found.burn.later) == (ExitCause.LEFTOVERS, 52, True)
    assert effect(TabinetRules(), "9H:9S", **given).burn is None


def test_a_meld_that_spoils_a_greater_says_so():
    match = Match(BinoklisRules(), 4, decks=[deck("binoklis", "KS QS JD 9C 9C JC JC TC TC AC AC 9D")])
    (first,) = effects_of(match.position(0), ["marriage:S"])
    (second,) = effects_of(played(match, "marriage:S").position(0), ["binoklis"])
    assert (first.points, first.melds_forgone) == (40, ())
    assert second.melds_forgone == ("grand-binoklis",) and "gives up the grand binoklis" in second.text
    assert Declare("grand-binoklis") not in played(match, "binoklis").legal_moves()


def test_a_card_breaks_a_meld_only_while_it_could_still_be_declared():
    given = {"hand": "KS KC KD KH KH 9C JC TD 9S TS AD 9D", "trump_card": "9H", "trick": "AS"}
    assert effect(BinoklisRules(), "KS", **given).melds_broken == ("four:K",)
    assert effect(BinoklisRules(), "KH", **given).melds_ready == ("four:K",)
    assert effect(BinoklisRules(), "KS", **given, stock_size=0).melds_broken == ()


def test_no_meld_that_was_forgone_can_be_declared_next():
    forgone = 0
    for seed in range(20):
        for match in random_play(BinoklisRules(target=400), 4, seed):
            moves = match.legal_moves()
            for move, found in zip(moves, effects_of(match.position(match.to_move), moves), strict=True):
                if isinstance(move, Declare):
                    after = match.copy()
                    assert [found.points] == [event.points for event in after.play(move) if isinstance(event, Melded)]
                    lost = {
                        str(other) for other in set(moves) - set(after.legal_moves()) if not isinstance(other, Play)
                    }
                    assert set(found.melds_forgone) == lost - {str(move)}
                    forgone += len(found.melds_forgone)
    assert forgone


def test_how_each_side_went_out_is_kept_from_deal_to_deal_and_in_saves():
    causes = set()
    for seed in range(60):
        rules = TabinetRules(target=15, forced_leftovers=True)
        for match in random_play(rules, 4, seed):
            assert Match.load(match.save()).exits == match.exits
        assert sorted(gone.side for gone in match.result.exits) == list(match.position(None).out)
        assert all(gone.total > rules.target for gone in match.result.exits)
        causes |= {gone.cause for gone in match.result.exits}
    assert causes >= {ExitCause.CAPTURE, ExitCause.LEFTOVERS}

    match = Match(TabinetRules(), 3)
    match.concede(2, timed_out=True)
    match.concede(0)
    assert Match.load(match.save()).result.exits == (Exit(2, ExitCause.TIMED_OUT, 0), Exit(0, ExitCause.RESIGNED, 0))
