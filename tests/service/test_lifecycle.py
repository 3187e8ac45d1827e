"""Random sequences of triggers take every path in the manual's diagram, and no other."""

import contextlib
import copy
import random
import re
from collections import Counter

import pytest

from cardtable.engine import BinoklisRules, Match, TabinetRules
from cardtable.service.matches import history, lifecycle
from cardtable.service.matches.lifecycle import Trigger, advance
from cardtable.service.matches.match import LiveMatch, Phase
from cardtable.service.matches.seating import Role
from cardtable.service.matches.stored_form import decode, encode
from cardtable.service.matches.stored_pb2 import DealMark, SeatRequest, Settings, Snapshot
from cardtable.service.stores.base import Stored
from cardtable.v1.event_pb2 import MOVED_BY_BOT, MOVED_BY_HUMAN
from cardtable.v1.match_pb2 import ON_TIMEOUT_AUTOPILOT, ON_TIMEOUT_BOT_MOVE, ON_TIMEOUT_FORFEIT
from cardtable.v1.seat_pb2 import CONTROL_BOT, CONTROL_HUMAN, CONTROL_OPEN, CONTROL_RESERVED, SeatState
from cardtable.wire.errors import ServiceError
from tests.support.tools import ROOT

SILENT = {"OutageEnded", "PlayerErased", "TokenIssued", "Flagged", "Arrived", "PlayerLinked"}
VACANT = CONTROL_OPEN, CONTROL_RESERVED


def state_for(seat, side, control):
    return SeatState(seat=seat, side=side, control=control, bot={"name": "random"} if control == CONTROL_BOT else None)


def new_match(rng):
    """As CreateMatch, FindMatch or Rematch would make it."""
    players = rng.choice([2, 2, 3, 4])
    kind, target = rng.choice([(TabinetRules, 1), (TabinetRules, 3), (BinoklisRules, 10)])
    match = Match(kind(target=target, partnerships=players == 4), players, seed=rng.getrandbits(32))
    rated, is_rematch = rng.random() < 0.2, rng.random() < 0.2
    settings = Settings(
        ttl=10**9,
        pool="a pool" if rated else "",
        cut_timeout=1000 if rated or rng.random() < 0.5 else 0,
        turn_timeout=rng.choice([0, 1000, 1000]),
        clock_initial=rng.choice([0, 5000]),
        on_timeout=rng.choice([ON_TIMEOUT_AUTOPILOT, ON_TIMEOUT_BOT_MOVE, ON_TIMEOUT_FORFEIT]),
    )
    people = [CONTROL_RESERVED] if is_rematch else [CONTROL_HUMAN] if rated else [CONTROL_HUMAN, CONTROL_OPEN]
    controls = rng.choices([*people, *people, CONTROL_BOT], k=players)
    snapshot = Snapshot(settings=settings, has_invite=CONTROL_OPEN in controls, hosted=CONTROL_HUMAN in controls)
    for seat, control in enumerate(controls):
        snapshot.seats.add(state=state_for(seat, seat % len(match.totals), control))
    if not (rated or is_rematch) and rng.random() < 0.2:
        snapshot.seats[-1].state.CopyFrom(state_for(players - 1, (players - 1) % len(match.totals), CONTROL_RESERVED))
        snapshot.seats[-1].state.invited_player_id, snapshot.seats[0].state.control = "a friend", CONTROL_HUMAN
    return LiveMatch("0" * 24, b"", snapshot, match)


def triggers_for(live, rng):
    """One of each kind, whatever the phase. A person's are for a seat that a person has."""
    controls = live.seating.controls
    anyones = copy.copy(rng.choice(live.snapshot.seats))
    seat, side = anyones.state.seat, anyones.state.side
    anyones.state.CopyFrom(state_for(seat, side, rng.choice([CONTROL_HUMAN, CONTROL_BOT, CONTROL_OPEN])))
    vacant = [stored for stored in live.snapshot.seats if stored.state.control in VACANT]
    move = rng.choice(live.match.legal_moves() or [None])
    yield lifecycle.Joined(rng.choice(vacant or live.snapshot.seats))
    yield lifecycle.SeatSet(anyones, SeatRequest())
    yield lifecycle.MoveMade(live.match.to_move or 0, move, MOVED_BY_HUMAN if live.human_to_move else MOVED_BY_BOT)
    yield lifecycle.TimeRanOut(move if lifecycle.TimeRanOut.needs_a_move(live) else None)
    yield lifecycle.Conceded(side)
    yield lifecycle.OutageEnded(live.snapshot.time_lost + 700)
    yield lifecycle.Declined()
    yield lifecycle.Arrived(seat)
    yield lifecycle.PlayerLinked(live.snapshot.seats[seat])
    yield lifecycle.PlayerErased(seat)
    yield lifecycle.TokenIssued(rng.choice([Role(), Role(owner=True), Role(seat)]), rng.randbytes(16))
    yield lifecycle.Flagged(rng.choice(["has_rematch", "stacked", "undone"]))
    if people := [seat for seat, control in enumerate(controls) if control not in (*VACANT, CONTROL_BOT)]:
        yield lifecycle.CutMade(rng.choice(people), rng.randbytes(4))
        yield lifecycle.AutopilotSet(rng.choice(people), rng.choice(["", "random", "random"]))
        yield lifecycle.Left(rng.choice(people))


def sequence(seed):
    """At each version every trigger is tried, and one that was taken leads on. Gives all that were, and that one."""
    rng, now = random.Random(seed), 0
    made = advance(new_match(rng), lifecycle.Created(), now)
    yield {"Created": made}, made
    for _ in range(30):
        live, taken = made.after, {}
        now, untouched = max(now + 100, live.deadline), (encode(live.snapshot), live.match.save())
        for trigger in triggers_for(live, rng):
            with contextlib.suppress(ServiceError):
                taken[type(trigger).__name__] = advance(live, trigger, now)
        assert (encode(live.snapshot), live.match.save()) == untouched
        weights = [0.1 if name in {"Conceded", *SILENT} else 3 if name == "MoveMade" else 1 for name in taken]
        [made] = rng.choices(list(taken.values()), weights)
        yield taken, made


@pytest.fixture(scope="module")
def sequences():
    return [list(sequence(seed)) for seed in range(300)]


@pytest.fixture(scope="module")
def transitions(sequences):
    return [named for steps in sequences for taken, _ in steps for named in taken.items()]


def test_the_paths_between_phases_are_those_in_the_diagram(transitions):
    arrows = re.findall(r"(?m)^ +(\w+) --> (\w+): (.+)$", (ROOT / "docs/development.md").read_text())
    drawn = {(start, name, end) for start, end, names in arrows for name in names.split(", ")}
    taken = {(before.phase, name, after.phase) for name, (before, after) in transitions if before.phase != after.phase}
    assert taken == drawn
    assert {end for _, _, end in taken} == set(Phase) - {Phase.NEW}
    assert {name for name, _ in transitions} == {kind.__name__ for kind in Trigger.__subclasses__()}


def test_only_silent_triggers_keep_the_version_and_nothing_else_happens_after_the_end(transitions):
    for name, made in transitions:
        assert made.after.version - made.before.version == (name not in SILENT) == (made.step is not None)
        if made.before.is_over:
            assert name in SILENT


def test_a_match_has_a_timer_when_a_bot_is_to_move_or_people_are_waited_for_and_not_at_rest(transitions):
    timers = Counter((made.after.phase, made.after.has_timer) for _, made in transitions)
    assert {phase for phase, has_one in timers if has_one} == {Phase.SEATING, Phase.CUTTING, Phase.PLAYING}
    assert not timers[Phase.CUTTING, False]
    for _, (_, after) in transitions:
        if after.phase is Phase.PLAYING and not after.human_to_move:
            assert after.has_timer and after.due_in(0) > 0


def test_a_result_follows_once_and_what_is_stored_gives_the_same_match_back(sequences):
    finished = 0
    for steps in sequences:
        path = [made for _, made in steps]
        live, log = path[-1].after, [made.step.entry for made in path if made.step]
        assert sum(made.finishes for made in path) == live.is_over
        finished += live.phase is Phase.FINISHED
        for _, after in path:
            assert decode(live.id, Stored(b"", encode(after.snapshot), 0)).phase is after.phase
        *_, (_, _, replayed) = history.replayed(live, DealMark(version=1), log)
        assert (replayed and replayed.position(0)) == (live.match.position(0) if live.is_dealt else None)
    assert finished > 70
