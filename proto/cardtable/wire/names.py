"""The one rule for every name that a stranger will read: RFC 8266's, for nicknames."""

import re
import unicodedata

import precis_i18n

from cardtable.wire.errors import ServiceError
from cardtable.wire.limits import MAX_NAME_LENGTH, check_length

_NICKNAMES = precis_i18n.get_profile("NicknameCasePreserved")
# A phone's keyboard adds a selector to many an emoji, and the RFC would refuse it. It would let the blank through.
_TIDYING = str.maketrans({"\ufe0e": None, "\ufe0f": None, "\N{BRAILLE PATTERN BLANK}": " "})
_LIKE_A_TAG = re.compile(r"#[A-Z2-7]{4}\b")


def read_name(typed: str) -> str:
    """In normal form, with no spare spaces. It may be empty."""
    check_length("name", typed, MAX_NAME_LENGTH)
    if not typed.strip(" "):
        return ""
    try:
        name: str = _NICKNAMES.enforce(typed.translate(_TIDYING))
    except UnicodeEncodeError as error:
        if not error.reason.endswith("/empty"):
            problem = f"has U+{ord(error.object[error.start]):04X}, which a name may not have there"
            raise ServiceError("BAD_REQUEST", f"name must be one line of visible text, and {problem}") from None
        name = ""
    if all(unicodedata.category(letter)[0] in "MZC" for letter in name):
        raise ServiceError("BAD_REQUEST", "name must have something that can be seen")
    if _LIKE_A_TAG.search(name):
        raise ServiceError("BAD_REQUEST", "name must not have what looks like a player's tag: # and four capitals")
    check_length("name, in its normal form,", name, MAX_NAME_LENGTH)
    return name
