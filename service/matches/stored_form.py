"""A match as a store holds it: a format byte, a CRC-32, and a Snapshot. Formats 1 and 2 are read alike."""

import zlib

from google.protobuf.message import DecodeError

from cardtable.engine import LoadError, Match
from cardtable.engine.errors import NewerFormatError
from cardtable.service.matches.match import LiveMatch
from cardtable.service.matches.stored_pb2 import Snapshot
from cardtable.service.stores.base import Stored
from cardtable.wire.errors import ServiceError

FORMAT = 2


def corrupt(match_id: str) -> ServiceError:
    return ServiceError("MATCH_CORRUPT", f"the stored data of match {match_id} is damaged")


def encode(snapshot: Snapshot) -> bytes:
    body = snapshot.SerializeToString()
    return bytes([FORMAT]) + zlib.crc32(body).to_bytes(4) + body


def decode(match_id: str, stored: Stored) -> LiveMatch:
    snapshot = read_snapshot(match_id, stored.snapshot)
    try:
        match = Match.load(snapshot.game)
    except NewerFormatError:
        raise _too_new(match_id) from None
    except LoadError:
        raise corrupt(match_id) from None
    if [seat.state.seat for seat in snapshot.seats] != list(range(match.players)) or snapshot.version < 1:
        raise corrupt(match_id)
    return LiveMatch(match_id, stored.commit_id, snapshot, match, stored.expires_at)


def read_snapshot(match_id: str, data: bytes) -> Snapshot:
    if len(data) <= 5 or data[1:5] != zlib.crc32(data[5:]).to_bytes(4) or not data[0]:
        raise corrupt(match_id)
    if data[0] > FORMAT:
        raise _too_new(match_id)
    try:
        return Snapshot.FromString(data[5:])
    except DecodeError:
        raise corrupt(match_id) from None


def _too_new(match_id: str) -> ServiceError:
    message = f"match {match_id} was stored by a newer release of cardtable: upgrade this server"
    return ServiceError("NEWER_FORMAT", message)
