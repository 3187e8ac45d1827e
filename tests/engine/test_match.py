import json
import pickle
from dataclasses import asdict

import pytest

from cardtable.engine import (
    BinoklisRules,
    DeckError,
    IllegalMoveError,
    LoadError,
    Match,
    NotationError,
    PositionError,
    RulesError,
    TabinetRules,
)
from cardtable.engine.formats import UNWRITTEN_OPTIONS
from cardtable.engine.games import GAMES
from tests.support.matches import deck, played


def test_a_seed_deals_the_same_cards_in_every_release():
    assert Match(TabinetRules(), seed=1).deck[:6] == ("2H", "4S", "KS", "5D", "4H", "QC")
    assert Match(BinoklisRules(), seed=2**64 - 1).deck[:6] == ("QH", "AD", "KD", "JH", "JC", "9H")


def test_with_no_seed_every_shuffle_differs_and_every_card_comes_first():
    decks = [Match(TabinetRules()).deck for _ in range(1500)]
    assert (len(set(decks)), len({cards[0] for cards in decks})) == (1500, 52)


def test_deals_after_the_given_decks_are_shuffled():
    match = Match(TabinetRules(), decks=[deck("tabinet")])
    assert list(match.deck) == deck("tabinet")
    while match.deal_number == 1:
        match.play(match.position(match.to_move).hand[0])
    assert list(match.deck) != deck("tabinet")


@pytest.mark.parametrize(
    ("make", "error"),
    [
        (lambda: TabinetRules(target=True), RulesError),
        (lambda: BinoklisRules(spade_double=1), RulesError),
        (lambda: Match("tabinet"), RulesError),
        (lambda: Match(TabinetRules), RulesError),
        (lambda: Match(TabinetRules(), 2.0), RulesError),
        (lambda: Match(TabinetRules(), 0), RulesError),
        (lambda: Match(TabinetRules(), seed=-1), DeckError),
        (lambda: Match(BinoklisRules(), decks=[deck("tabinet")[:48]]), DeckError),
        (lambda: Match(TabinetRules()).concede(2), IllegalMoveError),
        (lambda: Match(TabinetRules()).position(-1), PositionError),
        (lambda: Match(BinoklisRules()).position(2), PositionError),
        (lambda: Match(BinoklisRules()).play(["QS"]), NotationError),
    ],
)
def test_a_bad_argument_raises_its_own_error(make, error):
    with pytest.raises(error):
        make()


def test_a_save_can_leave_out_the_deals_to_come():
    match = Match(TabinetRules(), seed=987654321, decks=[deck("tabinet"), deck("tabinet", "KS KH")])
    assert b"987654321" in match.save() and b"KSKH" in match.save()
    short = match.save(later_deals=False)
    assert b"987654321" not in short and b"KSKH" not in short
    assert Match.load(short).position(0) == match.position(0)


def test_a_damaged_or_newer_save_is_refused_without_naming_a_card():
    saved = json.loads(played(Match(TabinetRules(), decks=[deck("tabinet")]), "AC").save())
    with pytest.raises(LoadError, match="newer"):
        Match.load(json.dumps([saved[0] + 1, *saved[1:]]).encode())
    saved[5] = "AC KS"
    with pytest.raises(LoadError, match="^the saved match is damaged: its moves break the rules$"):
        Match.load(json.dumps(saved).encode())


def test_a_match_can_be_pickled():
    match = played(Match(TabinetRules(), seed=1), "refuse")
    assert pickle.loads(pickle.dumps(match)).save() == match.save()


def test_the_repr_shows_no_card():
    assert repr(Match(TabinetRules())) == "<Match of tabinet, deal 1, totals (0, 0), seat 0 to move>"


@pytest.mark.parametrize("game", GAMES)
def test_a_save_names_every_option_and_an_older_one_does_not_follow_a_changed_default(game, monkeypatch):
    rules = GAMES[game].rules()
    parts = json.loads(Match(rules).save())
    assert parts[2] == asdict(rules) and parts[2].keys() == UNWRITTEN_OPTIONS[game].keys()
    monkeypatch.setitem(type(rules).__init__.__kwdefaults__, "target", 77)
    assert GAMES[game].rules().target == 77
    for options in (parts[2], {}):
        assert Match.load(json.dumps([*parts[:2], options, *parts[3:]]).encode()).rules == rules
