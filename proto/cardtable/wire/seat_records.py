"""A seat's record, and the follower that it leads to."""

from collections.abc import Generator, Iterable, Iterator, Sequence

from cardtable.engine import DealScored, DealStarted, EngineError, Event, Follower, Step, parse_move, points_due
from cardtable.engine.foresight import choices_in
from cardtable.engine.games import preset_of
from cardtable.v1 import analysis_service_pb2 as api
from cardtable.v1 import event_pb2
from cardtable.v1.match_pb2 import STATUS_FINISHED, STATUS_PLAYING, State
from cardtable.v1.position_pb2 import Position
from cardtable.v1.seat_pb2 import SeatState
from cardtable.wire.effects import write_blocked, write_effect
from cardtable.wire.errors import ServiceError
from cardtable.wire.events import encode_event, write_exit, write_result
from cardtable.wire.limits import MAX_LIST_LENGTH, MAX_RECORD_MOVES, check_length
from cardtable.wire.moves import write_move
from cardtable.wire.positions import read_rules, write_position, write_rules
from cardtable.wire.records import Decision


def read_step(message: api.Step) -> Step:
    check_length("cards", message.cards, MAX_LIST_LENGTH)
    seat = message.seat if message.HasField("seat") else None
    if not message.move:
        return Step(seat, sight=message.sight, cards=tuple(message.cards))
    if message.sight or message.cards:
        raise ServiceError("BAD_RECORD", "a step has a move or cards, not both")
    return Step(seat, parse_move(message.move))


def write_step(step: Step) -> api.Step:
    return api.Step(seat=step.seat, move=str(step.move or ""), sight=step.sight, cards=step.cards)


def first_follower(record: api.SeatRecord) -> Follower:
    check_length("steps", record.steps, MAX_RECORD_MOVES)
    check_length("scores", record.scores, MAX_LIST_LENGTH)
    players, dealer = (getattr(record, name) if record.HasField(name) else None for name in ("players", "dealer"))
    return Follower(read_rules(record.rules), players, seat=record.seat, dealer=dealer, scores=record.scores)


def write_seat_record(follower: Follower, earlier_steps: Iterable[api.Step] = ()) -> api.SeatRecord:
    return api.SeatRecord(
        rules=write_rules(follower.rules),
        players=follower.players,
        seat=follower.seat,
        dealer=follower.dealer,
        scores=follower.scores,
        steps=[*earlier_steps, *map(write_step, follower.steps)],
    )


def following(record: api.SeatRecord) -> Generator[Follower, None, tuple[Follower, list[Event]]]:
    """Yields the follower before each step. Returns it after the last, with the events since the latest scoring."""
    follower = first_follower(record)
    events: list[Event] = [DealStarted(1, follower.dealer)]
    for number, step in enumerate(record.steps, 1):
        yield follower
        try:
            events += follower.take(read_step(step))
        except (EngineError, ServiceError) as error:
            raise ServiceError("BAD_RECORD", f"step {number} of the record: {error}") from None
    began = max(place for place, event in enumerate(events) if not place or isinstance(event, DealScored))
    return follower, events[began:]


def decisions_of_seat(record: api.SeatRecord) -> Iterator[Decision]:
    """Its moves that had an alternative, numbered as in the whole match's record."""
    turns = ((follower, step) for follower, step in zip(following(record), record.steps, strict=True) if step.move)
    for number, (follower, step) in enumerate(turns):
        if follower.to_move == follower.seat and len(follower.possible_moves()) > 1 and follower.position:
            yield Decision(number, follower.position, parse_move(step.move))


def write_following(record: api.SeatRecord, follower: Follower, events: Sequence[Event]) -> api.FollowMatchResponse:
    moves = follower.possible_moves()
    reply = api.FollowMatchResponse(
        record=record,
        state=_write_state(follower),
        events=[event_pb2.Event.FromString(encode_event(each, 0, event_pb2.MOVED_BY_UNSPECIFIED)) for each in events],
    )
    if question := follower.question:
        reply.question.CopyFrom(
            api.Question(sight=question.sight, seat=question.seat, count=question.count, candidates=question.candidates)
        )
        reply.state.position.ClearField("to_move")
    elif follower.to_move != follower.seat:
        reply.possible_moves.extend(map(write_move, moves))
    elif position := follower.position:
        effects, blocked = choices_in(position, moves)
        reply.state.legal_moves.extend(map(write_move, moves))
        reply.state.more_legal_moves = follower.more_legal_moves
        reply.state.effects.extend(map(write_effect, effects))
        reply.state.blocked.extend(map(write_blocked, blocked))
    return reply


def _write_state(follower: Follower) -> State:
    rules, position, sides = follower.rules, follower.position, len(follower.scores)
    before_the_deal = Position(rules=write_rules(rules), players=follower.players, seat=follower.seat)
    return State(
        status=STATUS_FINISHED if follower.result else STATUS_PLAYING,
        seats=[SeatState(seat=seat, side=seat % sides) for seat in range(follower.players)],
        position=write_position(position) if position else before_the_deal,
        result=write_result(follower.result),
        preset=preset_of(rules),
        points_due=points_due(position) if position else (),
        exits=map(write_exit, follower.exits),
    )
