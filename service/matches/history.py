"""Replaying the log. It keeps moves, not events: the engine works those out again."""

import zlib
from collections.abc import Generator, Iterable, Iterator, Sequence

from google.protobuf.message import DecodeError

from cardtable.engine import EngineError, Event, Match
from cardtable.service.matches import shuffles
from cardtable.service.matches.match import RECENT_STEPS, LiveMatch, Step
from cardtable.service.matches.seating import board_of, has_same_seating
from cardtable.service.matches.stored_form import corrupt, read_snapshot
from cardtable.service.matches.stored_pb2 import Change, DealMark
from cardtable.service.stores.base import Stored
from cardtable.v1.event_pb2 import SEAT_CHANGE_TIMED_OUT
from cardtable.v1.match_pb2 import Record
from cardtable.wire.fields import seconds_and_nanos
from cardtable.wire.positions import write_rules


def extend_chain(chain: int, entries: Iterable[bytes]) -> int:
    return zlib.crc32(b"".join(entries), chain)


def enact(change: Change, match: Match) -> list[Event]:
    """Do to the game what a change says, whether for the first time or in a replay."""
    events = []
    if change.HasField("conceded"):
        timed_out = any(changed.cause == SEAT_CHANGE_TIMED_OUT for changed in change.seats)
        events = match.concede(change.conceded, timed_out=timed_out)
    return events + match.play(move) if (move := change.move) else events


def catch_up(before: LiveMatch, stored: Stored) -> LiveMatch | None:
    """Plays on from a cached match, at a fraction of the cost of decoding. None unless that leads to `stored`."""
    snapshot = read_snapshot(before.id, stored.snapshot)
    reached = before.version + len(stored.entries), extend_chain(before.snapshot.chain, stored.entries)
    if (snapshot.version, snapshot.chain) != reached or len(snapshot.seats) != before.match.players:
        return None
    match, steps = before.match.copy(), list(before.recent)
    try:
        for version, entry in enumerate(stored.entries, before.version + 1):
            if (change := Change.FromString(entry)).new_deal:
                return None
            steps.append(Step.of(version, entry, change, enact(change, match)))
    except (DecodeError, EngineError):
        return None
    if match.save() != snapshot.game:
        return None
    seating = before.seating if has_same_seating(before.snapshot, snapshot) else None
    recent = tuple(steps[-RECENT_STEPS:])
    return LiveMatch(before.id, stored.commit_id, snapshot, match, stored.expires_at, recent, seating)


def replay_point(live: LiveMatch, after_version: int) -> DealMark:
    """Where to read the log from, to work out the steps after a version."""
    marks = (mark for mark in reversed(live.snapshot.deals) if mark.version <= after_version)
    return next(marks, DealMark(version=1))


def replayed(live: LiveMatch, start: DealMark, entries: Sequence[bytes]) -> Iterator[tuple[Step, Change, Match | None]]:
    """Each version from `start` on, with the game as it leaves it, which is None until the first deal."""
    match = None
    try:
        for version, entry in enumerate(entries, start.version):
            change = Change.FromString(entry)
            events: list[Event] = []
            if match is not None:
                if change.new_deal:
                    match = Match.load(match.save(), decks=[Match.load(change.new_deal).deck])
                events = enact(change, match)
            elif change.new_deal:
                match = Match.load(change.new_deal)
                events = match.opening_events()
            yield Step.of(version, entry, change, events), change, match
    except (DecodeError, EngineError):
        raise corrupt(live.id) from None


def last_recorded_version(live: LiveMatch) -> int:
    """A deck shows every hand, so the record stops where the deal still in play begins."""
    if live.is_over:
        return live.version
    return live.snapshot.deals[-1].version if live.snapshot.deals else 0


def make_record(
    live: LiveMatch, entries: Sequence[bytes], *, with_deal_in_play: bool = False
) -> Generator[None, None, Record]:
    """`entries` is the whole log."""
    record = Record(
        match_id=live.id,
        rules=write_rules(live.match.rules),
        seats=live.seats,
        result=live.result,
        board=board_of(live.snapshot.settings),
        stacked=live.snapshot.stacked,
        shuffle=shuffles.shown(live.snapshot, over=live.is_over),
    )
    last = live.version + 1 if with_deal_in_play else last_recorded_version(live)
    for version, change in enumerate(map(Change.FromString, entries[:last]), 1):
        if change.HasField("conceded"):
            record.concessions.add(side=change.conceded, after_moves=len(record.moves))
        if change.move:
            made_at = seconds_and_nanos(change.moved_at) if change.moved_at else None
            record.moves.add(seat=change.seat, notation=change.move, by=change.by, version=version, made_at=made_at)
        if change.new_deal and (live.is_over or version < last):
            record.decks.add(cards=Match.load(change.new_deal).deck)
        yield None
    return record
