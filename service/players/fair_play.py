"""The rules by which nobody gains from a match that was not really played. docs/ratings.md states them."""

from collections.abc import Mapping, Sequence, Set
from statistics import fmean
from typing import NamedTuple

from cardtable.service.players import ratings
from cardtable.service.players.accounts import Account
from cardtable.service.players.ratings import Gain
from cardtable.service.players.stored_pb2 import Skill

MOVES_IN_A_REAL_MATCH = 20
NEWCOMERS = "newcomers"
"""Anyone can make any number of them, so together they count as one opponent."""
_OPPONENTS_OF_A_REGULAR = 5
_WORTH_OF_A_REPEAT = 2 / 3
_DAY_MS = 86_400_000
_MEETINGS_COUNTED_FOR_MS = 30 * _DAY_MS
_PENALTIES_MS = (0, 0, 30_000, 60_000, 120_000, 300_000, 900_000)  # by the number of no-shows


class Sitter(NamedTuple):
    name: str
    """A player's key, a bot's name, or nothing for a player who has been deleted."""
    skill: Skill
    """As the match began."""
    is_bot: bool = False
    left: bool = False
    in_party: bool = False

    @property
    def is_newcomer(self) -> bool:
        is_proven = self.skill.opponents >= _OPPONENTS_OF_A_REGULAR or ratings.sure_until(self.skill)
        return not self.is_bot and not (self.name and is_proven)


class Outcome(NamedTuple):
    sitters: Sequence[Sitter]
    sides: int
    first: Set[int]
    """The sides that share first place."""
    drawn: bool = False
    left_early: Set[int] = frozenset()
    """The sides that conceded before the match had really been played."""


class Meetings(NamedTuple):
    """Of one player with one opponent, in one pool."""

    times: int
    since: int


class Settlement(NamedTuple):
    gain: Gain
    meetings: dict[str, Meetings]
    """Those that the match has changed."""
    new_opponents: int

    def applied_to(self, skill: Skill) -> Skill:
        moved = self.gain.added_to(skill)
        moved.opponents += self.new_opponents
        return moved


def settle(outcome: Outcome, seat: int, known: Mapping[str, Meetings], now: int) -> Settlement | None:
    """What a rated match does for a seat's player, whose earlier meetings are `known`. It may do nothing."""
    sitters, sides = outcome.sitters, outcome.sides
    own, side = sitters[seat], seat % sides
    played = [each for each in range(len(sitters)) if each % sides not in outcome.left_early]
    rivals = [sitters[each] for each in played if each % sides != side] if seat in played else []
    if not rivals and not own.left:
        return None

    meetings = {name: _one_more(known.get(name), now) for rival in rivals for name in _names_of(rival)}
    weight = _weight(rivals, meetings)
    if own.left:  # they lose to everyone, whatever came of their side
        after = ratings.rate([sitter.skill for sitter in sitters], sides, seat, 0, weight, in_full=True)
        score = 0.0
    else:
        score = 1 / len(outcome.first) if side in outcome.first else 0
        skills = [sitters[each].skill for each in played]
        partner = (seat + sides) % len(sitters)
        if partner != seat and not sitters[partner].is_bot and _may_have_chosen_a_partner(own, rivals):
            skills[partner] = max(own.skill, skills[partner], key=lambda skill: skill.rating)
        after = ratings.rate(skills, sides - len(outcome.left_early), played.index(seat), score, weight)
    gain = Gain.between(own.skill, after, won=score > 0 and not outcome.drawn)
    return Settlement(gain, meetings, len(meetings.keys() - known.keys() - {NEWCOMERS}))


def _names_of(rival: Sitter) -> list[str]:
    names = [rival.name] if rival.name else []
    return [*names, NEWCOMERS] if rival.is_newcomer else names


def _one_more(meetings: Meetings | None, now: int) -> Meetings:
    if meetings is None or now - meetings.since >= _MEETINGS_COUNTED_FOR_MS:
        return Meetings(1, now)
    return meetings._replace(times=meetings.times + 1)


def _weight(rivals: Sequence[Sitter], meetings: Mapping[str, Meetings]) -> float:
    """A bot throws no match, so it may be played again and again."""
    times = [max(meetings[name].times for name in _names_of(rival)) for rival in rivals if not rival.is_bot]
    if times:
        return fmean(_WORTH_OF_A_REPEAT ** (each - 1) for each in times)
    return 1 if rivals else 0


def _may_have_chosen_a_partner(own: Sitter, rivals: Sequence[Sitter]) -> bool:
    """Then a partner's low rating may be a pretence. Two can also meet by queueing when nobody else does."""
    return own.in_party or all(rival.is_bot for rival in rivals)


def no_shows_with_one_more(account: Account, now: int) -> int:
    return account.no_shows + 1 if now - account.no_show_at < _DAY_MS else 1


def penalty_ends(account: Account) -> int:
    """Until then they are kept out of every queue."""
    return account.no_show_at + _PENALTIES_MS[min(account.no_shows, len(_PENALTIES_MS) - 1)]
