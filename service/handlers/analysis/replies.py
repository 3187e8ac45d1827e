"""The work that is done on a search's thread, up to the reply."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from cardtable.ai.advice import Budget, Reason
from cardtable.ai.bots import advise
from cardtable.ai.explain import explained
from cardtable.ai.review import review_move
from cardtable.ai.scorecard import Skill, luck_of_match
from cardtable.ai.search.stop import Stop
from cardtable.engine import Rules
from cardtable.engine.partial import Completion
from cardtable.v1 import analysis_service_pb2 as api
from cardtable.v1.match_pb2 import Record
from cardtable.wire.effects import write_effect
from cardtable.wire.moves import write_move
from cardtable.wire.positions import write_position
from cardtable.wire.records import Decision, decisions, replay, rules_of_record


def suggest(
    complete: Callable[[], Completion], bot: str, budget: Budget | None, seed: int | None, stop: Stop
) -> api.SuggestMoveResponse:
    completion = complete()
    advice = advise(completion.position, bot, budget, seed, stop, worlds=completion.worlds)
    advice = explained(completion.position, advice, completion.guessed)
    suggestions = [
        api.Suggestion(
            move=write_move(suggestion.move),
            win_probability=suggestion.win_probability,
            expected_points=suggestion.expected_points,
            visits=suggestion.visits,
            uncertainty=suggestion.uncertainty,
            effect=write_effect(suggestion.effect) if suggestion.effect else None,
            tied_with_best=suggestion.tied_with_best,
            reasons=map(_write_reason, suggestion.reasons),
        )
        for suggestion in advice.suggestions
    ]
    return api.SuggestMoveResponse(
        suggestions=suggestions,
        iterations=advice.iterations,
        truncated=advice.truncated,
        exact=advice.exact,
        assumptions=completion.assumptions,
    )


class Subject(NamedTuple):
    """What is to be reviewed."""

    rules: Rules
    seats: Sequence[int]
    decisions: Iterator[Decision]
    move_count: int
    record: Record | None
    """Luck can be told only from all the cards."""


def whole_match(record: Record, seat: int | None) -> Subject:
    seats = range(len(record.seats)) if seat is None else [seat]
    return Subject(rules_of_record(record), seats, decisions(record, seat), len(record.moves), record)


class Review:
    def __init__(self, subject: Subject, budget: Budget | None, seed: int, *, with_summary: bool) -> None:
        stops = self._stops = [Stop()]  # not held through `self`, since a cycle would keep the record alive
        self._messages = _review(subject, budget, seed, lambda: stops[0], with_summary=with_summary)

    def next_message(self, stop: Stop) -> api.ReviewMatchResponse | None:
        """Each is a search's worth of work."""
        self._stops[0] = stop
        return next(self._messages, None)


def _review(
    subject: Subject, budget: Budget | None, seed: int, stop: Callable[[], Stop], *, with_summary: bool
) -> Iterator[api.ReviewMatchResponse]:
    skills = {seat: Skill() for seat in subject.seats}
    for decision in subject.decisions:
        own_seed = random.Random(f"{seed} {decision.number}").getrandbits(64)
        verdict = review_move(decision.position, decision.move, budget, own_seed, stop())
        skills[decision.position.seat or 0].add(verdict)
        yield api.ReviewMatchResponse(
            move_index=decision.number,
            move_count=subject.move_count,
            position=write_position(decision.position),
            move=write_move(decision.move),
            best_move=write_move(verdict.best_move),
            win_probability=verdict.win_probability,
            loss=verdict.loss,
            uncertainty=verdict.uncertainty,
            mistake=verdict.mistake,
            exact=verdict.exact,
            reasons=map(_write_reason, verdict.reasons),
            truncated=verdict.truncated,
        )
    if with_summary:
        yield api.ReviewMatchResponse(summary=_summary(subject, skills, seed))


def _summary(subject: Subject, skills: dict[int, Skill], seed: int) -> api.ReviewSummary:
    luck = []
    if subject.record:
        luck = luck_of_match(((match, move) for _, match, move in replay(subject.record)), seed) or [0]
    return api.ReviewSummary(
        seats=[
            api.SeatSummary(
                seat=seat,
                decisions=skill.decisions,
                mistakes=skill.mistakes,
                loss=skill.loss,
                luck=luck[seat % len(luck)] if luck else None,
                played_like=skill.level(subject.rules),
            )
            for seat, skill in skills.items()
        ]
    )


def _write_reason(reason: Reason) -> api.Reason:
    return api.Reason(
        code=reason.code,
        text=reason.text,
        amount=reason.amount,
        cards=reason.cards,
        unseen=reason.unseen,
        chance=reason.chance,
        meld=reason.meld,
        compared_with=write_move(reason.compared_with) if reason.compared_with else None,
    )
