"""Sampled deals respect all that a seat knows, and are otherwise uniform."""

from collections import Counter
from dataclasses import replace
from itertools import permutations

import pytest

from cardtable.engine import BinoklisRules, Match, PositionError, TabinetRules
from cardtable.engine.games import game_of
from tests.support.matches import played, random_play


def samples(position, count):
    info_set = game_of(position.rules).info_set(position)
    return [info_set.sample(seed) for seed in range(count)]


def assert_in_proportion(seen, weights):
    """A chi-squared test, at about five standard deviations."""
    assert set(seen) == set(weights)
    scale, freedom = seen.total() / weights.total(), len(weights) - 1
    statistic = sum((seen[key] - scale * weight) ** 2 / (scale * weight) for key, weight in weights.items())
    assert statistic < freedom + 5 * (2 * freedom) ** 0.5 + 5


@pytest.mark.parametrize("rules", [TabinetRules(), BinoklisRules()], ids=str)
def test_deals_vary_and_each_unseen_card_is_as_likely_as_any_in_each_place(rules):
    position = Match(rules, seed=1).position(0)
    deals = samples(position, 4000)
    assert len(set(deals)) == len(deals)
    known = (*position.hand, *getattr(position, "table", ()), getattr(position, "trump_card", ""))
    unseen = Counter(game_of(rules).pack(rules)) - Counter(known)
    assert_in_proportion(Counter(card for hands, _ in deals for card in hands[1]), unseen)
    for place in (0, 10, -2):
        assert_in_proportion(Counter(stock[place] for _, stock in deals), unseen)


def test_refused_tables_stay_under_the_stock():
    match = Match(TabinetRules(), seed=1)
    refused = match.deck[12:20]
    assert {stock[-8:] for _, stock in samples(played(match, "refuse refuse").position(1), 50)} == {refused}


@pytest.mark.parametrize("players", [2, 3, 4])
def test_melds_the_turned_card_and_suits_shown_out_are_respected(players):
    checked = Counter()
    for match in random_play(BinoklisRules(), players, seed=8):
        position = match.position(0)
        for hands, stock in samples(position, 3):
            assert not stock or stock[-1] == position.trump_card
            for hand, ups, known, voids in zip(
                hands, position.face_up, position.known_cards, position.void_suits, strict=True
            ):
                assert Counter([*known, *(up.card for up in ups)]) <= Counter(hand)
                assert not {card[1] for card in hand} & set(voids)
                checked.update(ups=len(ups), known=len(known), voids=len(voids))
    assert min(checked.values()) > 50


def test_under_suits_shown_out_every_deal_that_fits_is_equally_likely():
    compared = 0
    for match in random_play(BinoklisRules(), 4, seed=3):
        position = match.position(0)
        if position.hand_sizes != (2, 2, 2, 2) or any(position.known_cards[1:]):
            continue
        cards = [card for seat in (1, 2, 3) for card in match.position(seat).hand]
        fits = Counter()
        for order in permutations(cards):
            hands = tuple(tuple(sorted(order[i : i + 2])) for i in (0, 2, 4))
            if not any(
                card[1] in voids for hand, voids in zip(hands, position.void_suits[1:], strict=True) for card in hand
            ):
                fits[hands] += 1
        seen = Counter(tuple(tuple(sorted(hand)) for hand in hands[1:]) for hands, _ in samples(position, 3000))
        assert_in_proportion(seen, fits)
        compared += len(fits) > 1 and fits.total() < 720
    assert compared


def test_voids_that_no_deal_fits_are_an_error():
    position = replace(Match(BinoklisRules(), 4, seed=1).position(0), void_suits=((), ("C",), ("C",), ("C",)))
    with pytest.raises(PositionError, match="void_suits"):
        samples(position, 1)
