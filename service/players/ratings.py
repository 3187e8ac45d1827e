"""Ratings, by OpenSkill's Bradley-Terry model, on Elo's scale: 400 points are odds of ten to one."""

import math
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from cardtable.service.players.stored_pb2 import Account, Skill
from cardtable.v1.player_service_pb2 import Player, Rating

if TYPE_CHECKING:
    from openskill.models import BradleyTerryFull

FIRST_RATING = 1000
"""That of `greedy`, which plays like a beginner."""
FIRST_DEVIATION = 200
BOTS_DEVIATION = 20
SURE_DEVIATION = 100
_DRIFT = 4  # of a player's true strength in a match. It keeps the deviation from falling below about 40.


@cache
def _model() -> "BradleyTerryFull":
    from openskill.models import BradleyTerryFull  # it takes a while to import

    # A gamma of 1 is Glicko's. OpenSkill's own would keep a rating provisional for several times as long.
    return BradleyTerryFull(beta=400 / math.log(10) / math.sqrt(2), tau=_DRIFT, gamma=lambda *_: 1)


def skill_in(account: Account, pool: str) -> Skill:
    return account.skills[pool] if pool in account.skills else Skill(rating=FIRST_RATING, deviation=FIRST_DEVIATION)


def is_sure(skill: Skill) -> bool:
    return skill.deviation <= SURE_DEVIATION


def rate(skills: Sequence[Skill], places: Sequence[int], seat: int) -> Skill:
    """What a result makes of a seat's skill. `skills` are by seat, and `places` by side, with the lowest best."""
    model, sides = _model(), len(places)
    teams = [[model.rating(each.rating, each.deviation) for each in skills[side::sides]] for side in range(sides)]
    after = model.rate(teams, ranks=list(places))[seat % sides][seat // sides]
    return Skill(rating=after.mu, deviation=after.sigma)


def apply_change(now: Skill, before: Skill, after: Skill, *, won: bool) -> Skill:
    """Other matches may have moved the skill since `before`. The changes are sums, so their order does not matter."""
    precision = now.deviation**-2 + after.deviation**-2 - before.deviation**-2
    rating = now.rating + after.rating - before.rating
    return Skill(rating=rating, deviation=precision**-0.5, matches=now.matches + 1, wins=now.wins + won)


def describe(account: Account, only_pool: str = "") -> Player:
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
        if only_pool in ("", pool)
    ]
    return Player(id=account.id, name=account.name, ratings=ratings)
