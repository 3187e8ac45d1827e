"""Ratings stay honest among cheats, in a seeded simulation of a pool that is rated by the server's own rules."""

import itertools
import random
from collections import defaultdict
from statistics import correlation, fmean

import pytest

from cardtable.service.players import fair_play, ratings
from cardtable.service.players.fair_play import Outcome, Sitter
from cardtable.service.players.stored_pb2 import Skill

DAY_MS = 86_400_000
DAYS = 90
NEW = Skill(rating=ratings.FIRST_RATING, deviation=ratings.FIRST_DEVIATION)
REGULAR = Skill(rating=1000, deviation=50, opponents=9)


class Member:
    def __init__(self, name, strength=1000, kind="honest", skill=NEW):
        self.name, self.strength, self.kind, self.skill, self.meetings = name, strength, kind, skill, {}

    @property
    def excess(self):
        """In deviations."""
        return (self.skill.rating - self.strength) / self.skill.deviation


def play(winner, loser, now=0, *, resigned=False, early=False):
    """Either may be a bot's Sitter."""
    people = {seat: each for seat, each in enumerate((winner, loser)) if isinstance(each, Member)}
    sitters = [winner, loser]
    for seat, member in people.items():
        member.skill = ratings.aged(member.skill, now)
        sitters[seat] = Sitter(member.name, member.skill, left=bool(seat) and (resigned or early))
    outcome = Outcome(sitters, 2, {0}, left_early={1} if early else set())
    for seat, member in people.items():
        if settlement := fair_play.settle(outcome, seat, member.meetings, now):
            member.skill = settlement.applied_to(member.skill)
            member.meetings |= settlement.meetings


def play_honestly(one, other, rng, now):
    """A leaver knows a lost hand for what it is two times in three, and leaves it at once."""
    chance = 1 / (1 + 10 ** ((other.strength - one.strength) / 400))
    winner, loser = (one, other) if rng.random() < chance else (other, one)
    play(winner, loser, now, early=rng.random() < 2 / 3 and loser.kind == "leaver")


def play_a_bot(member, rng, now):
    rating = round(member.skill.rating, -2)
    bot = Sitter(f"level {rating}", Skill(rating=rating, deviation=ratings.BOTS_DEVIATION), is_bot=True)
    is_won = rng.random() < 1 / (1 + 10 ** ((rating - member.strength) / 400))
    play(*((member, bot) if is_won else (bot, member)), now, early=not is_won and member.kind == "leaver")


def simulate(seed):
    """Everyone plays three matches a day in the queue, one of them with a bot. The cheats do much more besides."""
    rng, guests = random.Random(seed), itertools.count()
    members = [Member(f"honest {n}", 600 + 20 * n) for n in range(40)]
    for kind in ("leaver", "fed", "feeder", "trader", "other trader", "farmer"):
        members += [Member(f"{kind} {n}", strength, kind) for n, strength in enumerate((750, 1000))]
    of_kind = {kind: list(group) for kind, group in itertools.groupby(members, lambda member: member.kind)}
    for now in range(0, DAYS * DAY_MS, DAY_MS):
        for _ in range(2):  # each is played to its end, so that the losses cost no more than the wins bring
            for fed, feeder in zip(of_kind["fed"], of_kind["feeder"], strict=True):
                play(fed, feeder, now)
            for one, other in zip(of_kind["trader"], of_kind["other trader"], strict=True):
                play(one, other, now), play(other, one, now)
            for farmer in of_kind["farmer"]:
                play(farmer, Member(f"guest {next(guests)}"), now)
                play(farmer, Member(f"guest {next(guests)}"), now, early=True)
        for _ in range(2):
            queue = sorted(members, key=lambda member: member.skill.rating + rng.gauss(0, 150))
            for one, other in zip(queue[::2], queue[1::2], strict=True):
                play_honestly(one, other, rng, now)
        for member in members:
            play_a_bot(member, rng, now)
    return members


@pytest.fixture(scope="module")
def pools():
    return [simulate(seed) for seed in range(5)]


def mean_excess_by_cheat(pools):
    found = defaultdict(list)
    for member in (member for members in pools for member in members if member.kind != "honest"):
        found[member.name].append(member.excess)
    return {name: fmean(each) for name, each in found.items()}


def test_the_honest_are_ranked_in_the_right_order(pools):
    for members in pools:
        honest = [member for member in members if member.kind == "honest"]
        assert all(ratings.sure_until(member.skill) > DAYS * DAY_MS for member in honest)
        assert correlation(*zip(*((each.strength, each.skill.rating) for each in honest), strict=True)) > 0.98
        for weaker, stronger in itertools.combinations(honest, 2):
            assert stronger.skill.rating > weaker.skill.rating or stronger.strength - weaker.strength <= 160


def test_no_cheat_ends_above_their_strength_by_more_than_their_deviation(pools):
    """Luck alone puts one player in thirteen there in a single run, so each cheat is judged by all of the runs."""
    assert max(mean_excess_by_cheat(pools).values()) < 1


def test_without_the_rules_the_same_cheats_would_gain(monkeypatch):
    monkeypatch.setattr(fair_play, "_WORTH_OF_A_REPEAT", 1)
    excess = mean_excess_by_cheat([simulate(0)])
    assert min(excess[f"{kind} {number}"] for kind in ("fed", "farmer") for number in (0, 1)) > 2


def gains(winner, losers, now=0, **how):
    found = []
    for loser in losers:
        before = winner.skill.rating
        play(winner, loser, now, **how)
        found.append(winner.skill.rating - before)
    return found


def test_the_same_opponent_is_worth_less_each_time_until_thirty_days_have_passed():
    ana, bo = Member("ana", skill=REGULAR), Member("bo", skill=REGULAR)
    first, *later = gains(ana, [bo] * 60)
    assert later == sorted(later, reverse=True) and first + sum(later) < 3 * first
    assert gains(ana, [bo], 30 * DAY_MS)[0] > first


def test_newcomers_count_as_one_opponent_and_regulars_each_as_their_own():
    from_newcomers = gains(Member("ana", skill=REGULAR), [Member(f"guest {n}") for n in range(60)])
    from_regulars = gains(Member("bo", skill=REGULAR), [Member(f"regular {n}", skill=REGULAR) for n in range(10)])
    assert sum(from_newcomers) < 3 * from_newcomers[0] and min(from_regulars) > from_regulars[0] / 2


def test_two_who_trade_wins_never_become_sure():
    ana, bo = Member("ana"), Member("bo")
    for now in range(0, 1000 * DAY_MS, DAY_MS):
        play(ana, bo, now), play(bo, ana, now)
    assert not ratings.sure_until(ana.skill)


@pytest.mark.parametrize("how", ["resigned", "early"])
def test_leaving_costs_in_full_however_often_the_opponent_has_been_met(how):
    ana, bo = Member("ana", skill=REGULAR), Member("bo", skill=REGULAR)
    gains(ana, [bo] * 20)
    before = bo.skill.rating
    assert gains(ana, [bo], **{how: True})[0] < 0.01 and before - bo.skill.rating > 5


def test_a_rival_who_leaves_early_is_not_one_who_was_beaten():
    sitters = [Sitter(name, REGULAR, left=name == "cy") for name in ("ana", "bo", "cy")]
    of_three = fair_play.settle(Outcome(sitters, 3, {0}, left_early={2}), 0, {}, 0)
    assert of_three == fair_play.settle(Outcome(sitters[:2], 2, {0}), 0, {}, 0)


def test_a_chosen_partners_low_rating_makes_a_win_worth_no_more():
    def gain(partners_rating, *, in_party):
        partner = Sitter("cy", Skill(rating=partners_rating, deviation=50))
        sitters = [Sitter("ana", REGULAR, in_party=in_party), Sitter("bo", REGULAR), partner, Sitter("di", REGULAR)]
        return fair_play.settle(Outcome(sitters, 2, {0}), 0, {}, 0).gain.rating

    assert gain(400, in_party=True) == gain(1000, in_party=True) < gain(400, in_party=False)
