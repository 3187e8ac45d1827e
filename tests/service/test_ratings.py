"""The arithmetic of ratings, on seeded simulations."""

import itertools
import random
from statistics import correlation, fmean, pstdev

import pytest

from cardtable.service.players import pools, ratings
from cardtable.service.players.pools import POOLS, table_for
from cardtable.service.players.stored_pb2 import Skill

SHAPES = sorted({(pool.players, pool.rules.sides(pool.players)) for pool in POOLS.values()})
NEW = Skill(rating=ratings.FIRST_RATING, deviation=ratings.FIRST_DEVIATION)


def winner(rng, strengths, sides):
    return rng.choices(range(sides), [10 ** (fmean(strengths[side::sides]) / 400) for side in range(sides)])[0]


def settled(strength, rivals, players, sides):
    """The mean rating of a player among bots, once it has had time to settle."""
    rng, skill, seen = random.Random(1), NEW, []
    others = [Skill(rating=rivals, deviation=ratings.BOTS_DEVIATION)] * (players - 1)
    for _ in range(12_000):
        won = winner(rng, [strength, *[rivals] * (players - 1)], sides) == 0
        seen.append((skill := ratings.rate([skill, *others], sides, 0, won)).rating)
    return fmean(seen[1000:])


@pytest.mark.parametrize(("players", "sides"), SHAPES)
def test_ratings_spread_as_strength_does_and_a_loss_never_raises_one(players, sides):
    rng = random.Random(1)
    strengths, skills = [rng.gauss(1000, 200) for _ in range(120)], [NEW] * 120
    for _ in range(250):
        order = rng.sample(range(120), 120)
        for table in (order[start : start + players] for start in range(0, 120, players)):
            first, before = winner(rng, [strengths[each] for each in table], sides), [skills[each] for each in table]
            for seat, each in enumerate(table):
                skills[each] = ratings.rate(before, sides, seat, won := seat % sides == first)
                assert (skills[each].rating > before[seat].rating) == won
    found = [skill.rating for skill in skills]
    print(f"spread {pstdev(found) / pstdev(strengths):.3f}, correlation {correlation(found, strengths):.3f}")
    assert pstdev(found) == pytest.approx(pstdev(strengths), rel=0.1) and correlation(found, strengths) > 0.9


@pytest.mark.parametrize(("players", "sides"), SHAPES)
@pytest.mark.parametrize("strength", [600, 1400])
def test_among_bots_a_player_settles_at_their_strength_on_elos_scale(strength, players, sides):
    assert settled(strength, 1000, players, sides) == pytest.approx(strength, abs=40)


def test_one_who_never_wins_at_four_seats_goes_on_falling():
    assert settled(-10_000, 1200, 4, 4) < 400


def test_changes_from_matches_played_at_once_add_up_in_any_order():
    results = [
        ratings.rate([NEW, Skill(rating=rival, deviation=60)], 2, 0, score)
        for rival, score in ((900, 1), (1300, 1), (1000, 0))
    ]
    ends = set()
    for order in itertools.permutations(results):
        skill = NEW
        for after in order:
            skill = ratings.Gain.between(NEW, after, won=True).added_to(skill)
        ends.add((round(skill.rating, 6), round(skill.deviation, 6)))
    assert len(ends) == 1


def test_a_pool_whose_levels_are_not_measured_seats_greedy(monkeypatch):
    monkeypatch.setattr(pools, "bot_ratings", lambda _: {})
    assert POOLS["binokel/3"].level_near(1500) == ("greedy", 1000)


@pytest.mark.parametrize(
    ("preset", "players", "partnerships", "pool"),
    [
        ("binokel", 0, False, "binokel/3"),
        ("auction", 4, False, "partnership-pinochle/2x2"),
        ("Kreuzbinokel", 0, True, "kreuzbinokel/2x2"),
        ("tablic", 0, True, "tablic/2x2"),
        ("tablic", 0, False, "tablic/2"),
    ],
)
def test_a_preset_knows_its_usual_pool(preset, players, partnerships, pool):
    assert table_for(preset, players, partnerships=partnerships) == pool
