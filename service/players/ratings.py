"""Ratings on Elo's scale, by the chance of coming first.

A side's chance is in proportion to 10 ** (rating / 400), which is Luce's model, and partners count by their mean.
A result moves a rating as in Glicko, so with two players this is Glicko with a rating period of one match.
"""

import math
from collections.abc import Sequence
from statistics import fmean

from cardtable.service.players.accounts import Account
from cardtable.service.players.stored_pb2 import Skill
from cardtable.v1.player_service_pb2 import Player, Rating

FIRST_RATING = 1000
"""That of `greedy`, which plays like a beginner."""
FIRST_DEVIATION = 200
BOTS_DEVIATION = 20
SURE_DEVIATION = 100
_DRIFT = 4  # of a player's true strength in a match. It keeps the deviation from falling below about 40.
_LOG_ODDS_FOR_A_POINT = math.log(10) / 400


def skill_in(account: Account, pool: str) -> Skill:
    return account.skills[pool] if pool in account.skills else Skill(rating=FIRST_RATING, deviation=FIRST_DEVIATION)


def is_sure(skill: Skill) -> bool:
    return skill.deviation <= SURE_DEVIATION


def rate(skills: Sequence[Skill], sides: int, seat: int, score: float) -> Skill:
    """What a result makes of a seat's skill. `skills` are by seat, and `score` is its share of first place."""
    own, partners = skills[seat], len(skills) // sides
    # The less sure the others' ratings are, the less the result says. `doubt` is a variance of the gap to a rival.
    variances = [0 if place == seat else (each.deviation / partners) ** 2 for place, each in enumerate(skills)]
    in_own_side = sum(variances[seat % sides :: sides])
    doubt = in_own_side + (sum(variances) - in_own_side) / (sides - 1)
    slope = _LOG_ODDS_FOR_A_POINT / math.sqrt(1 + 3 * doubt * (_LOG_ODDS_FOR_A_POINT / math.pi) ** 2)

    strengths = [math.exp(slope * fmean(each.rating for each in skills[side::sides])) for side in range(sides)]
    chance, own_slope = strengths[seat % sides] / sum(strengths), slope / partners
    precision = 1 / (own.deviation**2 + _DRIFT**2) + own_slope**2 * chance * (1 - chance)
    return Skill(rating=own.rating + own_slope * (score - chance) / precision, deviation=precision**-0.5)


def apply_change(now: Skill, before: Skill, after: Skill, *, won: bool) -> Skill:
    """Other matches may have moved the skill since `before`. The changes are sums, so their order does not matter."""
    precision = now.deviation**-2 + after.deviation**-2 - before.deviation**-2
    rating = now.rating + after.rating - before.rating
    return Skill(rating=rating, deviation=precision**-0.5, matches=now.matches + 1, wins=now.wins + won)


def describe(account: Account) -> Player:
    ratings = [
        Rating(
            pool=pool,
            rating=round(skill.rating),
            deviation=round(skill.deviation),
            matches=skill.matches,
            wins=skill.wins,
            provisional=not is_sure(skill),
        )
        for pool, skill in sorted(account.skills.items())
    ]
    return Player(id=account.id, name=account.name, ratings=ratings)
