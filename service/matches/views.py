"""What one party is shown of a match. `seat` is None for a spectator or the owner."""

from collections.abc import Iterable
from typing import Any

from cardtable.service.matches.live import LiveMatch, Step
from cardtable.service.wire.events import write_event, write_result
from cardtable.service.wire.fields import seconds_and_nanos
from cardtable.service.wire.moves import write_move
from cardtable.service.wire.positions import write_position, write_rules
from cardtable.v1.event_pb2 import Event, MatchCreated
from cardtable.v1.match_pb2 import STATUS_WAITING, MatchSummary, State
from cardtable.v1.seat_pb2 import SeatState


def seat_states(live: LiveMatch) -> list[SeatState]:
    return [seat.state for seat in live.snapshot.seats]


def state_for(live: LiveMatch, seat: int | None, now: int) -> State:
    match, settings, status = live.match, live.snapshot.settings, live.status
    fields: dict[str, Any] = {
        "server_time": seconds_and_nanos(now),
        "expires_at": seconds_and_nanos(live.expires_at),
        "ttl": seconds_and_nanos(settings.ttl),
    }
    if status == STATUS_WAITING:
        # No cards yet, or someone could join, look at a hand, and leave the seat to another.
        fields["position"] = {"rules": write_rules(match.rules), "players": match.players, "seat": seat}
    else:
        fields["position"] = write_position(match.position(seat))
        if result := match.result:
            fields["result"] = write_result(result)
        elif seat == match.to_move:
            moves = match.legal_moves()
            fields["legal_moves"] = map(write_move, moves)
            fields["more_legal_moves"] = match.more_legal_moves
    if settings.turn_timeout:
        fields["turn_timeout"] = seconds_and_nanos(settings.turn_timeout)
        if deadline := live.turn_deadline:
            fields["turn_deadline"] = seconds_and_nanos(deadline)
    return State(
        match_id=live.id,
        version=live.version,
        status=status,
        seats=seat_states(live),
        stacked=live.snapshot.stacked,
        paused=live.paused,
        on_timeout=settings.on_timeout,
        disable_hints=settings.disable_hints,
        labels=settings.labels,
        **fields,
    )


def events_for(steps: Iterable[Step], seat: int | None) -> list[Event]:
    events: list[Event] = []
    for version, _, change, happened in steps:
        if change.created:
            events.append(Event(version=version, match_created=MatchCreated()))
        events += (Event(version=version, seat_changed=changed) for changed in change.seats)
        events += (write_event(event.seen_by(seat), version, change.by) for event in happened)
    return events


def summary_of(live: LiveMatch, since: int) -> MatchSummary:
    """`since` is when the match reached its status."""
    result = live.match.result
    times: dict[str, Any] = {
        "created_at": seconds_and_nanos(live.snapshot.created_at),
        "finished_at": result and seconds_and_nanos(since),
    }
    return MatchSummary(
        match_id=live.id,
        status=live.status,
        rules=write_rules(live.match.rules),
        seats=seat_states(live),
        labels=live.snapshot.settings.labels,
        result=write_result(result),
        totals=() if live.status == STATUS_WAITING else live.match.totals,
        stacked=live.snapshot.stacked,
        **times,
    )
