"""Taking a match back to before a seat's last choice. Only that choice's deal is played again."""

from collections import Counter
from collections.abc import Generator, Sequence
from typing import NamedTuple

from cardtable.engine import Match
from cardtable.service.matches.history import extend_chain, replayed
from cardtable.service.matches.match import LiveMatch, Step, new_commit_id
from cardtable.service.matches.stored_pb2 import Change, DealMark, Snapshot
from cardtable.v1.event_pb2 import MOVED_BY_HUMAN


class Rewound(NamedTuple):
    """A match as it stood at one of its versions."""

    step: Step
    chain: int
    match: Match
    later: Sequence[Change]


def before_last_choice(
    live: LiveMatch, start: DealMark, entries: Sequence[bytes], seat: int
) -> Generator[None, None, Rewound | None]:
    changes: list[Change] = []
    seats_turns: list[tuple[Step, Match]] = []
    for step, change, match in replayed(live, start, entries):
        changes.append(change)
        if match and match.to_move == seat:
            seats_turns.append((step, match.copy()))
        yield None
    for step, match in reversed(seats_turns):
        kept = step.version + 1 - start.version
        if kept < len(changes) and changes[kept].by == MOVED_BY_HUMAN and len(match.legal_moves()) > 1:
            return Rewound(step, extend_chain(start.chain, entries[:kept]), match, changes[kept:])
        yield None
    return None


def resume(match_id: str, snapshot: Snapshot, source: LiveMatch, rewound: Rewound) -> LiveMatch:
    """The first commit of a match whose log is the source's up to there. `snapshot` has its seats and settings."""
    step, snapshot.chain, match, later = rewound
    snapshot.version = snapshot.last_move_version = snapshot.turn_version = step.version
    snapshot.game = match.save()
    snapshot.deals.extend(mark for mark in source.snapshot.deals if mark.version <= step.version)
    taken_back = Counter(change.seat for change in later if change.move and change.by != MOVED_BY_HUMAN)
    for new, old in zip(snapshot.seats, source.snapshot.seats, strict=True):
        new.state.moves_by_bot = max(old.state.moves_by_bot - taken_back[old.state.seat], 0)
    return LiveMatch(match_id, new_commit_id(), snapshot, match, recent=(step,))
