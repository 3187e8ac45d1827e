"""What a finished match does to each of its players: their history, their rating and the leaderboard."""

from cardtable.service.matches.live import LiveMatch
from cardtable.service.matches.views import summary_of
from cardtable.service.players import ratings
from cardtable.service.players.archive import Outcome
from cardtable.service.players.stored_pb2 import Kept, Skill
from cardtable.v1.seat_pb2 import CONTROL_RESIGNED


def kept_of(live: LiveMatch, finished_at: int = 0) -> Kept:
    kept = Kept(summary=summary_of(live, finished_at), players=[stored.player for stored in live.snapshot.seats])
    for seat in kept.summary.seats:
        if seat.verified:
            seat.name = seat.player_id = ""
    return kept


def outcomes_of(live: LiveMatch) -> list[Outcome]:
    """By seat. There are none unless the match is rated."""
    result, outcomes = live.match.result, []
    assert result
    at_start = [Skill(rating=stored.rating, deviation=stored.deviation) for stored in live.snapshot.seats]
    for seat, before in enumerate(at_start if live.snapshot.settings.pool else ()):
        score = _score_of(live, seat)
        after = ratings.rate(at_start, len(live.match.totals), seat, score)
        outcomes.append(Outcome(before, after, won=score > 0 and seat in result.winners))
    return outcomes


def _score_of(live: LiveMatch, seat: int) -> float:
    """Its side's share of first place. Whoever left has none, even if their partner went on to win."""
    result, sides = live.match.result, len(live.match.totals)
    assert result
    first = {winner % sides for winner in result.winners}
    if not first:  # a draw, among the sides that were still in
        first = set(range(sides)) - {gone.side for gone in result.exits}
    stayed = live.seating.controls[seat] != CONTROL_RESIGNED
    return 1 / len(first) if stayed and seat % sides in first else 0
