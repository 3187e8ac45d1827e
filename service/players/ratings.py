"""Ratings on Elo's scale, by the chance of coming first.

A side's chance is in proportion to 10 ** (rating / 400), which is Luce's model, and partners count by their mean.
A result moves a rating as in Glicko, so with two players this is Glicko with a rating period of one match.
"""

import copy
import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple, Self

from cardtable.service.callers.identities import tag_of
from cardtable.service.players.accounts import Account
from cardtable.service.players.stored_pb2 import Skill
from cardtable.v1.player_service_pb2 import Player

FIRST_RATING = 1000
"""That of `greedy`, which plays like a beginner."""
FIRST_DEVIATION = 200
BOTS_DEVIATION = 20
SURE_DEVIATION = 100
OPPONENTS_FOR_A_RANK = 3
_IDLE_VARIANCE_A_MS = (100**2 - 50**2) / (180 * 86_400_000)  # from a regular's deviation to an unsure one
_DRIFT = 4  # of a player's true strength in a match. It keeps the deviation from falling below about 40.
_LOG_ODDS_FOR_A_POINT = math.log(10) / 400


def skill_in(account: Account, pool: str, now: int) -> Skill:
    return aged(account.skills.get(pool, Skill(rating=FIRST_RATING, deviation=FIRST_DEVIATION)), now)


def aged(skill: Skill, now: int) -> Skill:
    """A rating grows unsure while its player is away."""
    older = copy.copy(skill)
    variance = skill.deviation**2 + _IDLE_VARIANCE_A_MS * max(now - skill.rated_at, 0)
    older.deviation, older.rated_at = min(math.sqrt(variance), FIRST_DEVIATION), now
    return older


def sure_until(skill: Skill) -> int:
    """The time at which it will be provisional if they play no more, or 0 if it never was anything else."""
    if skill.opponents < OPPONENTS_FOR_A_RANK or skill.deviation > SURE_DEVIATION:
        return 0
    return skill.rated_at + math.ceil((SURE_DEVIATION**2 - skill.deviation**2) / _IDLE_VARIANCE_A_MS)


def rate(
    skills: Sequence[Skill], sides: int, seat: int, score: float, weight: float = 1, *, in_full: bool = False
) -> Skill:
    """What a result makes of a seat's skill. `skills` are by seat, and `score` is its share of first place.

    The result counts as `weight` of a match. With `in_full` that holds only for the deviation.
    """
    own, partners = skills[seat], len(skills) // sides
    # The less sure the others' ratings are, the less the result says. `doubt` is a variance of the gap to a rival.
    variances = [0 if place == seat else (each.deviation / partners) ** 2 for place, each in enumerate(skills)]
    in_own_side = sum(variances[seat % sides :: sides])
    doubt = in_own_side + (sum(variances) - in_own_side) / (sides - 1)
    slope = _LOG_ODDS_FOR_A_POINT / math.sqrt(1 + 3 * doubt * (_LOG_ODDS_FOR_A_POINT / math.pi) ** 2)

    strengths = [math.exp(slope * fmean(each.rating for each in skills[side::sides])) for side in range(sides)]
    chance, own_slope = strengths[seat % sides] / sum(strengths), slope / partners
    precision = 1 / (own.deviation**2 + weight * _DRIFT**2) + weight * own_slope**2 * chance * (1 - chance)
    step = (1 if in_full else weight) * own_slope * (score - chance) / precision
    return Skill(rating=own.rating + step, deviation=precision**-0.5)


class Gain(NamedTuple):
    """What a match adds to a skill. Gains are summed, so their order does not matter, and one can be taken back."""

    rating: float
    precision: float
    matches: int
    wins: int

    @classmethod
    def between(cls, before: Skill, after: Skill, *, won: bool) -> Self:
        return cls(after.rating - before.rating, after.deviation**-2 - before.deviation**-2, 1, won)

    def added_to(self, skill: Skill, sign: int = 1) -> Skill:
        moved = copy.copy(skill)
        moved.rating += sign * self.rating
        moved.deviation = max(skill.deviation**-2 + sign * self.precision, FIRST_DEVIATION**-2) ** -0.5
        moved.matches += sign * self.matches
        moved.wins += sign * self.wins
        return moved


def describe(account: Account, now: int) -> Player:
    player = name_card(account)
    for pool, skill in sorted(account.skills.items()):
        player.ratings.add(
            pool=pool,
            rating=round(skill.rating),
            deviation=round(aged(skill, now).deviation),
            matches=skill.matches,
            wins=skill.wins,
            provisional=sure_until(skill) <= now,
        )
    return player


def name_card(account: Account) -> Player:
    """With no ratings."""
    return Player(id=account.id, name=account.name, tag=tag_of(account.id))
