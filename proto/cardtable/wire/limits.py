"""Limits on what a request may hold. docs/api.md lists them all, and ListGames reports most."""

import re
from collections.abc import Sized

from cardtable.wire.errors import ServiceError

USUAL_REQUEST_BYTES = 16_384
MAX_REQUEST_BYTES = {
    "SuggestMove": 32_768,
    "CreateMatch": 262_144,
    **dict.fromkeys(("ReviewMatch", "ReplayMatch", "FollowMatch", "ForkMatch", "StreamMoves"), 524_288),
}
"""For the RPCs whose other limits need more than the usual."""
JSON_TIMES_LARGER = 4
MAX_HEADER_BYTES = 65_536
"""All of a call's together. A JWT with many claims can take 16 KB."""
MAX_UPLOAD_SECONDS = 30
MAX_DECKS = 200
MAX_NAME_LENGTH = 100
MAX_PLAYER_ID_LENGTH = 256
MAX_LABELS = 32
MAX_LABEL_KEY_LENGTH = 64
MAX_LABEL_VALUE_LENGTH = 256
MAX_VERSIONS_BEHIND = 1000
MAX_PAGE_SIZE = 500
MAX_LIST_LENGTH = 256
"""Of any list of cards or moves. No deal has more moves than this."""
MAX_MOVES_IN_A_MESSAGE = 256
MAX_STREAMS_WITH_NO_KEY = 256
"""For an address, since each can hold a message that never finishes arriving."""
MAX_RECORD_MOVES = 24_000
"""More than a hundred of the longest deals have."""
MAX_POSITION_BYTES = 16_384
MAX_WAIT_SECONDS = 30
MAX_RESEND_MS = 300_000
"""For how long a request's id gives its tokens again."""
MIN_TTL_MS = 1000
MAX_TTL_MS = 366 * 86_400_000
MIN_TURN_TIMEOUT_MS = 100
MAX_BOT_DELAY_MS = 600_000
MAX_CLOCK_MS = 60 * 86_400_000
MAX_CUT_BYTES = 32
MAX_CHAT_LENGTH = 280
MAX_OPEN_MATCHES = 100
MAX_RATED_MATCHES = 3
"""Unfinished ones. Each is rated from where the player stood as it began, so many at once would overshoot."""
MAX_PLAYER_PAGE_SIZE = 100
MAX_PLAYER_TTL_MS = 30 * 86_400_000
"""For a caller who has a player's token and no API key."""
MAX_CHALLENGES = 100
"""That wait for one player's answer."""
MAX_BLOCKS = 1000
MAX_REPORTS_A_DAY = 50
MAX_REASON_LENGTH = 1000
MAX_BOARDS = 100
MAX_DEALS_IN_A_BOARD = 10
MAX_TOURNAMENT_MS = 31 * 86_400_000
MAX_TOURNAMENTS = 20
"""That a player has made, and that have yet to close."""

_NOT_IN_A_LINE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def check_length(name: str, value: Sized, most: int) -> None:
    if len(value) > most:
        unit = "characters" if isinstance(value, str) else "entries"
        raise ServiceError("OVER_LIMIT", f"{name} has {len(value)} {unit}, and the limit is {most}")


def check_line(name: str, text: str, most: int) -> None:
    """For what one stranger writes and another reads, which must not be able to steer a terminal."""
    check_length(name, text, most)
    if found := _NOT_IN_A_LINE.search(text):
        raise ServiceError("BAD_REQUEST", f"{name} must be one line of text, and has the control U+{ord(found[0]):04X}")
