"""Limits on what a request may hold. docs/api.md lists them all, and ListGames reports most."""

from collections.abc import Sized

from cardtable.wire.errors import ServiceError

USUAL_REQUEST_BYTES = 16_384
MAX_REQUEST_BYTES = {"SuggestMove": 32_768, "CreateMatch": 262_144, "ReviewMatch": 524_288, "StreamMoves": 524_288}
"""For the RPCs whose other limits need more than the usual."""
JSON_TIMES_LARGER = 4
MAX_UPLOAD_SECONDS = 30
MAX_DECKS = 200
MAX_NAME_LENGTH = 100
MAX_PLAYER_ID_LENGTH = 256
MAX_LABELS = 32
MAX_LABEL_KEY_LENGTH = 64
MAX_LABEL_VALUE_LENGTH = 256
MAX_VERSIONS_BEHIND = 1000
MAX_PAGE_SIZE = 500
MAX_LIST_LENGTH = 128
"""Of any list of cards or moves. No deal has more moves than this."""
MAX_MOVES_IN_A_MESSAGE = 256
MAX_STREAMS_WITH_NO_KEY = 256
"""For an address, since each can hold a message that never finishes arriving."""
MAX_RECORD_MOVES = 12_000
MAX_POSITION_BYTES = 16_384
MAX_WAIT_SECONDS = 30
MIN_TTL_MS = 1000
MAX_TTL_MS = 366 * 86_400_000
MIN_TURN_TIMEOUT_MS = 100
MAX_BOT_DELAY_MS = 600_000


def check_length(name: str, value: Sized, most: int) -> None:
    if len(value) > most:
        unit = "characters" if isinstance(value, str) else "entries"
        raise ServiceError("OVER_LIMIT", f"{name} has {len(value)} {unit}, and the limit is {most}")
