"""The replies that are sent most often. Encoded messages merge when they are joined, so these are made of pieces."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from cardtable.engine import Effect, Event, Match, Position, Rules, points_due
from cardtable.engine.foresight import choices_in
from cardtable.engine.games import preset_of
from cardtable.v1 import event_pb2, position_pb2
from cardtable.v1.match_pb2 import STATUS_WAITING, State, Status
from cardtable.v1.match_service_pb2 import GetStateResponse as Update
from cardtable.v1.match_service_pb2 import MakeMoveResponse, MoveError, MoveResult, StreamMovesResponse
from cardtable.v1.match_service_pb2 import ReplayMatchResponse as Frame
from cardtable.wire.effects import encode_effect, write_blocked, write_effect
from cardtable.wire.encoder import message_field, number_field, time_field
from cardtable.wire.errors import ServiceError
from cardtable.wire.events import ABORTED, encode_event, encode_result, write_exit
from cardtable.wire.moves import encode_move
from cardtable.wire.positions import encode_position, write_rules


def encode_state(
    table: bytes,
    match: Match,
    seat: int | None,
    *,
    version: int,
    status: Status.ValueType,
    now: int,
    expires_at: int,
    time_left: Sequence[int],
    cut_deadline: int,
    offer_deadline: int,
    turn_deadline: int,
    paused: bool,
    aborted: bool,
    rematch_offers: Sequence[int],
    with_effects: bool,
) -> bytes:
    """A State as `seat` may see it. `table` is an encoded one, with the fields that no move changes."""
    pieces = [
        table,
        _encode_preset(match.rules),
        number_field(State.VERSION_FIELD_NUMBER, version),
        number_field(State.STATUS_FIELD_NUMBER, status),
        time_field(State.SERVER_TIME_FIELD_NUMBER, now),
        time_field(State.EXPIRES_AT_FIELD_NUMBER, expires_at),
    ]
    if time_left:
        pieces += [time_field(State.TIME_LEFT_FIELD_NUMBER, ms) for ms in time_left]
    if cut_deadline:
        pieces.append(time_field(State.CUT_DEADLINE_FIELD_NUMBER, cut_deadline))
    if offer_deadline:
        pieces.append(time_field(State.OFFER_DEADLINE_FIELD_NUMBER, offer_deadline))
    if turn_deadline:
        pieces.append(time_field(State.TURN_DEADLINE_FIELD_NUMBER, turn_deadline))
    if paused or rematch_offers:
        pieces.append(State(paused=paused, rematch_offers=rematch_offers).SerializeToString())
    # No cards before the start, or someone could join, look at a hand, and leave the seat to another.
    if status == STATUS_WAITING or aborted:
        empty = position_pb2.Position(rules=write_rules(match.rules), players=match.players, seat=seat)
        pieces.append(State(position=empty, result=ABORTED if aborted else None).SerializeToString())
    else:
        pieces += _cards_and_choices(match, seat, with_effects)
    return b"".join(pieces)


@lru_cache(maxsize=256)
def _encode_preset(rules: Rules) -> bytes:
    return State(preset=preset_of(rules)).SerializeToString()


def _cards_and_choices(match: Match, seat: int | None, with_effects: bool) -> list[bytes]:
    position, to_move = match.position(seat), match.to_move
    pieces = [message_field(State.POSITION_FIELD_NUMBER, encode_position(position))]
    if with_effects:
        pieces.append(State(points_due=points_due(position), exits=map(write_exit, match.exits)).SerializeToString())
    if to_move is None and match.result:
        pieces.append(message_field(State.RESULT_FIELD_NUMBER, encode_result(match.result)))
    elif seat == to_move:
        moves = match.legal_moves()
        pieces += [message_field(State.LEGAL_MOVES_FIELD_NUMBER, encode_move(move)) for move in moves]
        if match.more_legal_moves:
            pieces.append(number_field(State.MORE_LEGAL_MOVES_FIELD_NUMBER, True))
        if with_effects:
            effects, blocked = choices_in(position, moves)
            pieces += [message_field(State.EFFECTS_FIELD_NUMBER, encode_effect(effect)) for effect in effects]
            pieces.append(State(blocked=map(write_blocked, blocked)).SerializeToString())
    return pieces


def encode_update(state: bytes, events: Iterable[bytes] | None, effect: Effect | None = None) -> bytes:
    """The reply of GetState, MakeMove or WatchMatch, whose fields are the same. With no `events`, a resync."""
    pieces = [message_field(Update.STATE_FIELD_NUMBER, state)]
    if events is None:
        pieces.append(number_field(Update.RESYNC_FIELD_NUMBER, True))
    else:
        pieces += [message_field(Update.EVENTS_FIELD_NUMBER, event) for event in events]
    if effect:
        pieces.append(MakeMoveResponse(effect=write_effect(effect)).SerializeToString())
    return b"".join(pieces)


def encode_frame(
    after_moves: int, position: Position | None, events: Iterable[Event], by: event_pb2.MovedBy.ValueType
) -> bytes:
    """One of ReplayMatch's replies. `events` must already be as their viewer may see them."""
    pieces = [number_field(Frame.AFTER_MOVES_FIELD_NUMBER, after_moves)]
    if position:
        pieces.append(message_field(Frame.POSITION_FIELD_NUMBER, encode_position(position)))
    pieces += [message_field(Frame.EVENTS_FIELD_NUMBER, encode_event(event, 0, by)) for event in events]
    return b"".join(pieces)


def encode_move_result(call_id: int, outcome: bytes | ServiceError) -> bytes:
    """A reply of StreamMoves with one result, from MakeMove's reply or its error. Several may be joined."""
    if isinstance(outcome, bytes):
        result = message_field(MoveResult.RESPONSE_FIELD_NUMBER, outcome)
    else:
        refusal = MoveError(
            status=outcome.status,
            reason=outcome.reason,
            message=str(outcome),
            retry_delay=outcome.retry_delay,
            metadata=outcome.metadata,
        )
        result = MoveResult(error=refusal).SerializeToString()
    return message_field(
        StreamMovesResponse.RESULTS_FIELD_NUMBER, number_field(MoveResult.ID_FIELD_NUMBER, call_id) + result
    )
