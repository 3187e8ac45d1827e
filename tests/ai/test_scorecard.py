import random
import statistics

import pytest

from cardtable.ai import choose_move
from cardtable.ai.review import review_move
from cardtable.ai.scorecard import Skill, luck_of_match
from cardtable.ai.search.stop import Stop
from cardtable.engine import PRESETS, BinoklisRules, Match, TabinetRules


def moves_of(match, bots, seed):
    rng = random.Random(seed)
    while (seat := match.to_move) is not None:
        move = choose_move(match.position(seat), bots[seat], seed=rng.getrandbits(64))
        yield match, move
        match.play(move)


@pytest.mark.parametrize(
    ("rules", "players"), [(BinoklisRules(target=300), 2), (TabinetRules(target=21), 2), (TabinetRules(target=15), 3)]
)
def test_luck_averages_zero_however_unequal_the_players_and_goes_with_winning(rules, players):
    lucks, wins = [], []
    for seed in range(150):
        match = Match(rules, players, seed=seed)
        luck = luck_of_match(moves_of(match, ["level7", "level1", "level1"], seed), seed)
        assert sum(luck) == pytest.approx(0, abs=0.1)
        lucks.append(luck[0])
        wins.append(0 in match.result.winners)
    assert statistics.fmean(wins) > 1 / players + 0.1
    assert abs(statistics.fmean(lucks)) < 3 * statistics.stdev(lucks) / len(lucks) ** 0.5
    assert statistics.correlation(lucks, wins) > 0.15


@pytest.mark.parametrize("rules", [BinoklisRules(target=500), PRESETS["tablic"]], ids=lambda rules: rules.game)
def test_a_weak_player_and_a_strong_one_are_told_apart(rules):
    """Each among equals, as the levels' error rates were measured."""
    skills = {"level1": Skill(), "level9": Skill()}
    for level, skill in skills.items():
        for seed in range(2):
            for match, move in moves_of(Match(rules, seed=seed), [level] * 2, seed):
                if len(match.legal_moves()) > 1:
                    skill.add(review_move(match.position(match.to_move), move, None, 1, Stop()))
    weak, strong = (int(skill.level(rules).removeprefix("level")) for skill in skills.values())
    assert weak <= 3 and strong >= 7
    assert Skill().level(rules) == ""
