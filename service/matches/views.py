"""What one viewer is shown of a match. `seat` is None for a spectator or the owner."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from cardtable.service.matches.clocks import time_left
from cardtable.service.matches.match import LiveMatch, Phase, Step
from cardtable.service.matches.seating import show_player, terms_of
from cardtable.service.matches.stored_pb2 import Change
from cardtable.v1.event_pb2 import Event, MatchCreated, MatchEnded
from cardtable.v1.match_pb2 import MatchSummary, State
from cardtable.wire import replies
from cardtable.wire.events import ABORTED, encode_event
from cardtable.wire.fields import seconds_and_nanos
from cardtable.wire.positions import write_rules


def encode_state(
    live: LiveMatch, seat: int | None, now: int, rematch_offers: Sequence[int] = (), *, with_effects: bool = False
) -> bytes:
    return replies.encode_state(
        live.seating.state,
        live.match,
        seat,
        version=live.version,
        status=live.status,
        now=now,
        expires_at=live.expires_at,
        time_left=time_left(live, now) if live.seating.clocked else (),
        cut_deadline=live.deadline if live.phase is Phase.CUTTING else 0,
        offer_deadline=live.deadline if live.phase is Phase.SEATING else 0,
        turn_deadline=live.turn_deadline,
        paused=live.phase is Phase.PAUSED,
        aborted=live.phase is Phase.ABORTED,
        rematch_offers=rematch_offers,
        with_effects=with_effects,
    )


def state_for(live: LiveMatch, seat: int | None, now: int) -> State:
    return State.FromString(encode_state(live, seat, now))


def encode_events(live: LiveMatch, steps: Iterable[Step], seat: int | None) -> Iterator[bytes]:
    for version, entry, events, by, announces in steps:
        if announces:
            yield from (each.SerializeToString() for each in _announcements(live, version, Change.FromString(entry)))
        for event in events:
            yield encode_event(event.seen_by(seat), version, by)


def _announcements(live: LiveMatch, version: int, change: Change) -> list[Event]:
    events = [Event(version=version, match_created=MatchCreated())] if change.created else []
    for changed in change.seats:
        stored = live.snapshot.seats[changed.seat.seat]
        if changed.seat.verified and stored.state.verified and stored.player.version <= version:
            show_player(changed.seat, stored.state.player_id, stored.state.name)
        events.append(Event(version=version, seat_changed=changed))
    events += [Event(version=version, cut_made=cut) for cut in change.cuts]
    if change.aborted:
        events.append(Event(version=version, match_ended=MatchEnded(result=ABORTED)))
    return events


def summary_of(live: LiveMatch, since: int) -> MatchSummary:
    """`since` is when the match reached its status."""
    times: dict[str, Any] = {
        "created_at": seconds_and_nanos(live.snapshot.created_at),
        "finished_at": seconds_and_nanos(since) if live.is_over else None,
        "turn_deadline": seconds_and_nanos(live.turn_deadline) if live.turn_deadline else None,
    }
    return MatchSummary(
        match_id=live.id,
        status=live.status,
        rules=write_rules(live.match.rules),
        seats=live.seats,
        version=live.version,
        to_move=live.to_move,
        result=live.result,
        totals=live.match.totals if live.is_dealt else (),
        stacked=live.snapshot.stacked,
        undone=live.snapshot.undone,
        **terms_of(live.snapshot.settings),
        **times,
    )


def summary_for(live: LiveMatch, player_key: str, now: int) -> MatchSummary:
    summary = summary_of(live, now)
    if (seat := live.seating.invited.get(player_key, live.seat_of(player_key))) is not None:
        summary.seat = seat
    return summary
