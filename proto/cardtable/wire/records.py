"""Reading a record back into the decisions that were made."""

from collections import defaultdict
from collections.abc import Generator, Iterator
from typing import NamedTuple

from cardtable.engine import EngineError, Event, Match, Move, Position, Rules, parse_move
from cardtable.engine.formats import rules_as_recorded
from cardtable.v1.event_pb2 import EXIT_CAUSE_TIMED_OUT
from cardtable.v1.match_pb2 import Concession, Record
from cardtable.wire.errors import ServiceError
from cardtable.wire.limits import MAX_DECKS, MAX_LIST_LENGTH, MAX_RECORD_MOVES, check_length
from cardtable.wire.positions import read_rules


class Decision(NamedTuple):
    number: int
    """Its place in the record's moves, from 0."""
    position: Position
    move: Move


def rules_of_record(record: Record) -> Rules:
    rules = read_rules(record.rules)
    return rules_as_recorded(rules, {field.name for field, _ in getattr(record.rules, rules.game).ListFields()})


def check_record(record: Record, seat: int | None) -> None:
    for _ in checks_of(record, seat):
        pass


def checks_of(record: Record, seat: int | None) -> Generator[object, None, None]:
    """`check_record`, a move at a time."""
    check_length("decks", record.decks, MAX_DECKS)
    check_length("moves", record.moves, MAX_RECORD_MOVES)
    check_length("concessions", record.concessions, MAX_LIST_LENGTH)
    read_rules(record.rules).sides(len(record.seats))
    if seat is not None and not 0 <= seat < len(record.seats):
        raise ServiceError("BAD_REQUEST", f"there is no seat {seat} among {len(record.seats)} players")
    yield from acts(record)


def decisions(record: Record, seat: int | None) -> Iterator[Decision]:
    """The moves that had an alternative, of one seat or of all."""
    return (
        Decision(number, match.position(match.to_move), move)
        for number, match, move in replay(record)
        if seat in (None, match.to_move) and len(match.legal_moves()) > 1
    )


def first_deal(record: Record) -> Match:
    return Match(rules_of_record(record), len(record.seats), decks=[deck.cards for deck in record.decks])


def replay(record: Record) -> Iterator[tuple[int, Match, Move]]:
    """Each move, with the match as it was before it."""
    return ((number, match, act) for number, match, act in acts(record) if isinstance(act, Move))


def acts(record: Record) -> Iterator[tuple[int, Match, Move | Concession]]:
    """Each move and concession, with how many moves came before it, and the match as it then was."""
    match = first_deal(record)
    conceded = defaultdict(list)
    for concession in record.concessions:
        conceded[concession.after_moves].append(concession)
    for number, recorded in enumerate([*record.moves, None]):
        where = f"move {number + 1} of the record"
        has_deck = match.deal_number <= len(record.decks)
        if recorded is None and (match.result or not has_deck):
            return
        if not has_deck:
            raise ServiceError("BAD_RECORD", f"{where} is in deal {match.deal_number}, which has no deck")
        try:
            for concession in conceded[number]:
                yield number, match, concession
                carry_out(concession, match, record)
            if recorded is None:
                return
            if recorded.HasField("seat") and match.to_move not in (None, recorded.seat):
                raise ServiceError("BAD_RECORD", f"{where} is seat {match.to_move}'s, not seat {recorded.seat}'s")
            move = parse_move(recorded.notation)
            yield number, match, move
            match.play(move)
        except EngineError as error:
            raise ServiceError("BAD_RECORD", f"{where}: {error}") from None


def carry_out(act: Move | Concession, match: Match, record: Record) -> list[Event]:
    if isinstance(act, Move):
        return match.play(act)
    timed_out = any(gone.side == act.side and gone.cause == EXIT_CAUSE_TIMED_OUT for gone in record.result.exits)
    return match.concede(act.side, timed_out=timed_out)
