"""Moves."""

from functools import lru_cache

from cardtable.engine import Claim, Declare, Draw, Move, NotationError, Play, Refuse
from cardtable.v1 import move_pb2
from cardtable.wire.limits import MAX_LIST_LENGTH, check_length


def write_move(move: Move) -> move_pb2.Move:
    match move:
        case Play():
            return move_pb2.Move(notation=str(move), play=move_pb2.Play(card=move.card, capture=move.capture))
        case Declare():
            return move_pb2.Move(notation=str(move), declare=move_pb2.Declare(meld=move.meld))
        case Refuse():
            return move_pb2.Move(notation=str(move), refuse=move_pb2.Refuse())
        case Claim():
            return move_pb2.Move(notation=str(move), claim=move_pb2.Claim())
        case Draw():
            return move_pb2.Move(notation=str(move), draw=move_pb2.Draw())


@lru_cache(maxsize=16_384)
def encode_move(move: Move) -> bytes:
    return write_move(move).SerializeToString()


def read_move(message: move_pb2.Move) -> Move:
    match message.WhichOneof("action"):
        case "play":
            check_length("capture", message.play.capture, MAX_LIST_LENGTH)
            return Play(message.play.card, message.play.capture)
        case "declare":
            return Declare(message.declare.meld)
        case "refuse":
            return Refuse()
        case "claim":
            return Claim()
        case "draw":
            return Draw()
    raise NotationError("the move has no action: set one, such as play, or send the request's notation")
