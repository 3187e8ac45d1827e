"""An app that knows no rules builds a capture card by card."""

import random
from itertools import combinations

import pytest

from cardtable.engine import Play
from cardtable.engine.cards import ALL_CARDS
from cardtable.service.overload.offload import Offloader
from cardtable.tools.bench.crowded_table import HARD_CAPTURE
from tests.engine.twins.tabinet import can_take, in_order
from tests.support.matches import big_table
from tests.support.servers import refused


def check(api, card, picked, table):
    reply = api.CheckCapture(play={"card": card, "capture": picked}, table=table)
    return list(reply.addable), list(reply.loose)


def subsets(cards):
    return [set(subset) for size in range(1, len(cards) + 1) for subset in combinations(cards, size)]


def test_the_rule_books_table_in_any_spelling(api):
    table = ["10♣", "as", "3D", "4H"]
    assert check(api, "4S", [], table) == (["AS", "3D", "4H"], [])
    assert check(api, "4S", ["4h"], table) == (["AS", "3D"], [])
    assert check(api, "4S", ["4H", "3D"], table) == (["AS"], ["3D"])
    assert check(api, "4S", ["4H", "TC"], table) == ([], ["TC"])
    assert check(api, "2S", [], table) == check(api, "2S", [], []) == ([], [])


def test_small_tables_against_every_subset(local_server):
    rng = random.Random(1)
    for _ in range(300):
        card = rng.choice(ALL_CARDS)
        pack = [each for each in ALL_CARDS[: rng.choice((16, 28, 52))] if each != card]
        table = rng.sample(pack, rng.randint(3, 8))
        captures = [cards for cards in subsets(table) if can_take(card, cards)]
        for picked in (set(rng.sample(table, size)) for size in range(len(table) + 1)):
            addable, loose = check(local_server.api, card, picked, table)
            assert addable == in_order({each for cards in captures if picked <= cards for each in cards} - picked)
            assert (not loose) == (not picked or picked in captures) and set(loose) <= picked
            assert can_take(card, picked - set(loose)) and not any(cards <= set(loose) for cards in captures)


@pytest.mark.parametrize("seed", range(3))
def test_picking_addable_cards_on_a_crowded_table_always_leads_to_a_legal_move(local_server, seed):
    match, rng = big_table(36, seed), random.Random(seed)
    position = match.position(match.to_move)
    assert match.more_legal_moves
    for card in position.hand:
        addable, loose = check(local_server.api, card, picked := [], position.table)
        while addable:
            picked.append(rng.choice(addable))
            addable, loose = check(local_server.api, card, picked, position.table)
            if loose:
                assert addable
                with pytest.raises(ValueError):
                    match.copy().play(Play(card, picked))
            else:
                match.copy().play(Play(card, picked))


def test_a_long_pick_is_checked_off_the_event_loop(clocked, monkeypatch):
    offloaded, run = [], Offloader.run
    monkeypatch.setattr(Offloader, "run", lambda *arguments: offloaded.append(1) or run(*arguments))
    assert check(clocked, "KS", ["KC"], HARD_CAPTURE)[0] and not offloaded
    addable, loose = check(clocked, "KS", HARD_CAPTURE, HARD_CAPTURE)
    assert not addable and loose and offloaded


def test_cards_that_cannot_be(api):
    for card, picked, table, reason, words in (
        ("", [], ["2C"], "BAD_NOTATION", "not a card"),
        ("2S", ["ZZ"], ["2C"], "BAD_NOTATION", "'ZZ' is not a card"),
        ("2S", [], ["2C", "1C"], "BAD_NOTATION", "'1C' is not a card"),
        ("2S", ["2C", "2c"], ["2C"], "BAD_REQUEST", "capture has 2C more than once"),
        ("2S", [], ["TC", "10C"], "BAD_REQUEST", "table has TC more than once"),
        ("2S", ["2D"], ["2C"], "BAD_REQUEST", "lacks 2D"),
        ("2S", [], ["2S"], "BAD_REQUEST", "2S is the card played"),
        ("2S", [], ["2C"] * 257, "OVER_LIMIT", "table has 257"),
    ):
        with refused(reason, words):
            check(api, card, picked, table)
