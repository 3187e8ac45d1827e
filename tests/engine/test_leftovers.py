"""Who gets the leftovers, now and in what the first release saved."""

from dataclasses import replace
from pathlib import Path

import pytest

from cardtable.engine import PRESETS, Burnt, Ending, LeftoversTaken, Match, Result, TabinetPosition, TabinetRules
from cardtable.engine.cards import ALL_CARDS
from cardtable.engine.games import GAMES
from cardtable.engine.moves import Play
from cardtable.engine.tabinet.values import points_of

SAVES = Path(__file__).with_name("saves")


def last_card(total, pile_size, table, scoreless_deals=0, **options):
    """Seat 1 discards the last card of a deal, a 3. Side 0 has the right to the leftovers, and so many cards."""
    rules, table = TabinetRules(**options), tuple(table.split())
    rest = sorted(set(ALL_CARDS) - {*table, "3C"}, key=lambda card: (points_of(card, rules), card))
    piles = tuple(rest[:pile_size]), tuple(rest[pile_size:])
    taken = [sum(points_of(card, rules) for card in pile) for pile in piles]
    position = TabinetPosition(
        rules=rules,
        players=2,
        seat=1,
        to_move=1,
        dealer=1,
        deal_number=5,
        history=(),
        hand=("3C",),
        hand_sizes=(0, 1),
        stock_size=0,
        known_cards=((), ()),
        table=table,
        scores=(total - taken[0], 0),
        totals=(total, taken[1]),
        piles=piles,
        tablas=(0, 0),
        out=(),
        dealt_out=(),
        last_capturer=0,
        refusals_left=0,
        stock_bottom=(),
        scoreless_deals=scoreless_deals,
    )
    state = GAMES["tabinet"].info_set(position).resume(position, 0)
    events = state.play(GAMES["tabinet"].pack_move(Play("3C")))
    (taker,) = [event.side for event in events if isinstance(event, LeftoversTaken)]
    return taker, state.totals[0], state.result


WON, BURNT = Result((0,), Ending.EXACT_TARGET), Result((1,), Ending.LAST_SIDE_LEFT)


@pytest.mark.parametrize(
    ("total", "pile_size", "table", "by_default", "forced"),
    [
        (47, 20, "KC 4C 4D 5C 5D 6C 6D", (0, 51, WON), (0, 51, WON)),  # the rule book's three examples
        (47, 20, "KC KD 4D 5C 5D 6C 6D", (None, 47, None), (0, 52, BURNT)),
        (47, 20, "KC KD QC QD 5D 6C 6D", (0, 51, WON), (0, 51, WON)),
        (50, 10, "KC KD", (None, 50, None), (0, 52, BURNT)),
        (40, 10, "KC KD", (0, 42, None), (0, 42, None)),
        (48, 27, "KC", (None, 51, WON), (0, 52, BURNT)),  # it leaves them, and the 3 for cards win
        (49, 27, "KC", (0, 53, BURNT), (0, 53, BURNT)),  # leaving them would burn it too
        (49, 27, "KC KD", (0, 51, WON), (0, 51, WON)),
    ],
)
def test_a_side_leaves_them_only_if_that_saves_it(total, pile_size, table, by_default, forced):
    assert last_card(total, pile_size, table) == by_default
    assert last_card(total, pile_size, table, forced_leftovers=True) == forced


def test_without_an_exact_target_they_are_always_taken():
    assert last_card(50, 10, "KC KD", exact_target=False)[:2] == (0, 52)


def test_three_deals_with_a_capture_but_no_change_of_score_are_a_draw():
    deck = ["4C", *(card for card in ALL_CARDS[::-1] if card not in ("4C", "4D"))]
    deck.insert(12, "4D")
    match = Match(TabinetRules(target=5), decks=[deck] * 3)
    while not match.result:
        position = match.position(match.to_move)
        match.play(position.hand[0] if position.history else "4C:4D")
    assert (match.result, match.deal_number, match.totals) == (Result((), Ending.DRAWN), 3, (0, 0))


def test_a_save_of_format_1_keeps_its_rule_through_loading_and_saving_again():
    data = (SAVES / "format-1-leftovers.json").read_bytes()
    old, new = Match.load(Match.load(data).save()), Match.load(b"[2" + data[2:])
    assert old.rules == replace(new.rules, forced_leftovers=True) != new.rules
    assert Burnt(1) in old.play(old.legal_moves()[-1]) and old.totals == (10, 16)
    assert Burnt(1) not in new.play(new.legal_moves()[-1]) and new.totals == (10, 14)


def test_a_save_of_format_1_in_which_nobody_can_burn_is_still_its_preset():
    assert Match.load((SAVES / "format-1-tablic.json").read_bytes()).rules == PRESETS["tablic"]
