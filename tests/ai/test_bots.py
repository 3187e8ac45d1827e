import math
import threading
import time
from dataclasses import replace

import pytest

from cardtable.ai import BOTS, BotError, choose_move, suggest
from cardtable.ai.advice import Budget
from cardtable.ai.bots import advise
from cardtable.ai.games import GAME_AIS
from cardtable.ai.search.ismcts import Ismcts
from cardtable.ai.search.stop import Stop
from cardtable.engine import BinoklisRules, Claim, Match, PositionError, TabinetRules
from cardtable.engine.games import game_of
from tests.support.matches import SETUPS, big_table, completed, deck, played, random_play, setup_name
from tests.support.processes import eventually

BOTH = pytest.mark.parametrize("rules", [TabinetRules(), BinoklisRules()], ids=lambda rules: rules.game)


def winners(rules, bots, seed):
    match = Match(rules, len(bots), seed=seed)
    while (seat := match.to_move) is not None:
        match.play(choose_move(match.position(seat), bots[seat], seed=seed + len(match.position(seat).history)))
    return [bots[seat] for seat in match.result.winners]


@pytest.mark.parametrize(("rules", "players"), SETUPS[::2], ids=setup_name)
def test_every_bot_suggests_only_legal_moves(rules, players):
    for number, match in enumerate(random_play(rules, players, seed=1)):
        advice = suggest(match.position(match.to_move), BOTS[number % len(BOTS)], iterations=40, seed=number)
        assert all(match.copy().play(suggestion.move) for suggestion in advice.suggestions)
        assert all(0 <= (suggestion.win_probability or 0) <= 1 for suggestion in advice.suggestions)


@BOTH
def test_the_same_seed_gives_the_same_advice_and_another_seed_does_not(rules):
    position = Match(rules, seed=1).position(0)
    first, again, other = (suggest(position, iterations=500, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_hard_can_stop_once_a_move_is_clearly_best_and_is_not_truncated():
    position = completed(TabinetRules(), hand="KS 5C 6D 9H 8S 7S", table="KC TH 4D KD").position
    whole, early = (
        advise(position, "hard", Budget(5000, 10), 1, Stop(), stop_early=stop_early) for stop_early in (False, True)
    )
    assert early.suggestions[0].move == whole.suggestions[0].move
    assert early.iterations < whole.iterations == 5000
    assert not early.truncated and not whole.truncated


def test_hard_says_when_the_time_cap_has_cut_it_short():
    advice = advise(Match(TabinetRules(), seed=1).position(0), "hard", Budget(10**6, 0.001), 1, Stop())
    assert advice.truncated and advice.iterations < 10**6


@BOTH
@pytest.mark.parametrize("better", ["greedy", "medium"])
def test_rules_of_thumb_and_a_search_each_beat_random_play(rules, better):
    results = [winners(rules, [better, "random"][::order], seed) for seed in range(10) for order in (1, -1)]
    assert results.count([better]) >= 16


@pytest.mark.parametrize("bot", ["greedy", "plain", "medium", "hard"])
def test_a_bot_takes_exactly_the_target_by_a_smaller_capture_and_does_not_burn(bot):
    cards = deck("tabinet", "KS 5C 5D 5H 5S 6C  6D 6H 6S 7C 7D 7H  KC KD 3C 3D")
    assert str(choose_move(Match(TabinetRules(target=2), decks=[cards]).position(0), bot, seed=1)) in ("KS:KC", "KS:KD")
    match = Match(TabinetRules(target=1), decks=[cards])
    match.play(choose_move(match.position(0), bot, seed=1))
    assert match.position(0).out == ()


@pytest.mark.parametrize("bot", ["greedy", "easy", "hard"])
def test_a_bot_claims_when_it_can(bot):
    match = Match(BinoklisRules(), 4, decks=[deck("binoklis", "AC AC AD AD AH AH AS AS")])
    assert choose_move(played(match, "eight:A").position(0), bot, seed=1) == Claim()


def test_greedy_declares_its_best_meld_and_keeps_meld_cards():
    hand = "KS QS JD  AC AD TC TD TS TH AS KH KC"
    assert (
        str(choose_move(Match(BinoklisRules(), 4, decks=[deck("binoklis", hand)]).position(0), "greedy"))
        == "grand-binoklis"
    )
    position = Match(BinoklisRules(), decks=[deck("binoklis", hand)]).position(0)
    assert {str(choose_move(position, "greedy", seed=seed)) for seed in range(20)}.isdisjoint({"KS", "QS", "JD"})


@pytest.mark.parametrize("cards", [20, 40, 51])
def test_hard_moves_legally_on_a_big_table(cards):
    match = big_table(cards)
    assert match.play(choose_move(match.position(match.to_move), seed=1))


@pytest.mark.parametrize("bot", ["plain", "hard"])
def test_another_thread_runs_during_a_search_and_can_stop_it(bot):
    stop = Stop()
    searcher = time.pthread_getcpuclockid(threading.get_ident())
    position, endless = Match(TabinetRules()).position(0), Budget(2**31 - 1, math.inf)
    advise(position, bot, Budget(1, 1), 1, stop)  # which loads whatever has to be
    began = time.clock_gettime(searcher)

    def stop_it():
        eventually(lambda: time.clock_gettime(searcher) > began + 0.05, "the search to be under way")
        stop.request()

    threading.Thread(target=stop_it).start()
    advice = advise(position, bot, endless, 1, stop)
    assert advice.truncated and sum(found.visits for found in advice.suggestions) == advice.iterations > 0


@pytest.mark.parametrize(
    "arguments", [{"bot": "x"}, {"iterations": 0}, {"iterations": 1.5}, {"iterations": 1, "time_ms": 1}, {"seed": -1}]
)
def test_a_bad_bot_or_budget_is_an_error(arguments):
    with pytest.raises(BotError):
        suggest(Match(TabinetRules()).position(0), **arguments)


def test_a_position_that_is_not_the_movers_is_an_error():
    match = Match(TabinetRules())
    for position in (match.position(1), match.position(None), replace(match.position(0), to_move=None)):
        with pytest.raises(PositionError):
            choose_move(position)


def test_one_games_policy_cannot_be_given_the_others_cards():
    info_set = game_of(TabinetRules()).info_set(Match(TabinetRules()).position(0))
    with pytest.raises(TypeError):
        Ismcts(info_set, GAME_AIS["binoklis"].plain, 1, 1)


@pytest.mark.parametrize("cpu_time", [True, False])
def test_a_search_by_time_does_not_spend_it_on_a_tree_that_it_will_never_fill(cpu_time):
    info_set = game_of(TabinetRules()).info_set(Match(TabinetRules()).position(0))
    search = Ismcts(info_set, GAME_AIS["tabinet"].plain, 1, 1)
    least = search.tree_slots
    search.run(0, 0.001, cpu_time, Stop())
    assert search.iterations > 0
    assert search.tree_slots <= max(least, 8 * search.iterations)
