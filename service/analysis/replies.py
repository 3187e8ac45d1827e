"""The work that is done on a search's thread, up to the reply."""

from collections.abc import Callable, Iterator

from cardtable.ai.advice import Budget
from cardtable.ai.bots import advise
from cardtable.ai.review import review_move
from cardtable.ai.search.stop import Stop
from cardtable.engine.partial import Completion
from cardtable.v1 import analysis_service_pb2 as api
from cardtable.wire.moves import write_move
from cardtable.wire.positions import write_position
from cardtable.wire.records import Decision


def suggest(
    complete: Callable[[], Completion], bot: str, budget: Budget | None, seed: int | None, stop: Stop
) -> api.SuggestMoveResponse:
    completion = complete()
    advice = advise(completion.position, bot, budget, seed, stop, worlds=completion.worlds)
    suggestions = [
        api.Suggestion(
            move=write_move(suggestion.move),
            win_probability=suggestion.win_probability,
            expected_points=suggestion.expected_points,
            visits=suggestion.visits,
            uncertainty=suggestion.uncertainty,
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


def review_next(rest: Iterator[Decision], budget: Budget | None, stop: Stop) -> api.ReviewMatchResponse | None:
    if (decision := next(rest, None)) is None:
        return None
    verdict = review_move(decision.position, decision.move, budget, decision.number, stop)
    return api.ReviewMatchResponse(
        move_index=decision.number,
        position=write_position(decision.position),
        move=write_move(decision.move),
        best_move=write_move(verdict.best_move),
        win_probability=verdict.win_probability,
        loss=verdict.loss,
        uncertainty=verdict.uncertainty,
        mistake=verdict.mistake,
        exact=verdict.exact,
    )
