"""Reading positions and records as people save them. docs/advice.md lists what is allowed."""

import difflib
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message

from cardtable.engine.errors import quote
from cardtable.engine.games import NAMED_RULES
from cardtable.tools.cli.card_lists import split_cards
from cardtable.tools.cli.errors import CommandError
from cardtable.tools.cli.terminal.text import printable
from cardtable.wire.positions import write_rules

_M = TypeVar("_M", bound=Message)

MAX_FILE_BYTES = 256 * 2**20
_WORD = re.compile(r"[^\s,;]+")
_BLANK = re.compile(r"[\s\ufeff\ufffd]*")  # files that were joined keep their marks
_FREE_TEXT = {"name", "player_id", "match_id"}
_LISTS_OF_WORDS = {"history", "melds", "suits"}


class _Object(list[tuple[str, Any]]):
    """A JSON object with all of its members, so that one given twice is noticed."""


def read_messages(name: str, kind: type[_M], wrappers: tuple[str, ...]) -> list[_M]:
    """One message, a list of them, or several in a row. Each may be inside `wrappers`, as it is in a reply."""
    try:
        values = [item for value in _values(_text(name)) for item in (value if type(value) is list else [value])]
        messages = []
        for number, value in enumerate(values, 1):
            for wrapper in wrappers:
                value = _unwrapped(value, wrapper)
            where = f"{wrappers[-1]} {number}" if len(values) > 1 else f"the {wrappers[-1]}"
            messages.append(_parsed(_tidied(value, kind.DESCRIPTOR, where), kind(), where))
    except RecursionError:
        raise CommandError(f"{printable(name)}: it is nested too deeply") from None
    except ValueError as error:
        raise CommandError(printable(f"{name}: {error}")) from None
    if not messages:
        raise CommandError(f"{printable(name)} has no {wrappers[-1]} in it")
    return messages


def _text(name: str) -> str:
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise ValueError(f"cannot read it: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise ValueError(f"it is over the limit of {MAX_FILE_BYTES >> 20} MB")
    return data.decode(json.detect_encoding(data), errors="replace")


def _values(text: str) -> Iterator[Any]:
    decoder, at = json.JSONDecoder(object_pairs_hook=_Object), 0
    while (blank := _BLANK.match(text, at)) and (at := blank.end()) < len(text):
        try:
            value, at = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            raise ValueError(f"line {error.lineno}, column {error.colno} is not JSON: {error.msg.lower()}") from None
        yield value


def _spaced(text: str) -> str:
    """Outside free text, a byte that could not be read is taken for a space, such as a code page's no-break space."""
    return text.replace("\ufffd", " ")


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", _spaced(name)).lower()


def _unwrapped(value: Any, wrapper: str) -> Any:
    members = value if isinstance(value, _Object) else ()
    return next((inner for name, inner in members if _plain(name) == wrapper), value)


def _parsed(tidied: dict[str, Any], message: _M, where: str) -> _M:
    try:
        return json_format.ParseDict(tidied, message)
    except (json_format.ParseError, OverflowError) as error:
        raise ValueError(f"{where}: {str(error)[:300]}") from None


def _tidied(value: Any, kind: Any, where: str) -> dict[str, Any]:
    """A message in the spelling that protobuf's own JSON reader takes."""
    if kind.name == "Rules" and isinstance(value, str):
        if value.strip().lower() not in NAMED_RULES:
            raise ValueError(f"{where} is {quote(value)}: choose from {', '.join(NAMED_RULES)}")
        return json_format.MessageToDict(write_rules(NAMED_RULES[value.strip().lower()]))
    if kind.name in ("CardList", "SuitList") and not isinstance(value, _Object):
        value = _Object([(kind.fields[0].name, value)])
    if kind.name == "RecordedMove" and isinstance(value, str):
        value = _Object([("notation", value)])
    if not isinstance(value, _Object):
        raise ValueError(f"{where} must be a JSON object")
    fields, tidied = {_plain(field.name): field for field in kind.fields}, {}
    for name, member in value:
        if (field := fields.get(_plain(name))) is None:
            raise ValueError(f"{where} has no field {quote(name)}{_perhaps(name, kind)}")
        if field.name in tidied:
            raise ValueError(f"{where} gives {field.name} twice")
        tidied[field.name] = _field(member, field, f"{field.name} in {where}")
    return tidied


def _perhaps(name: str, kind: Descriptor) -> str:
    if games := [f.name for f in kind.fields if f.message_type and name in f.message_type.fields_by_name]:
        return f": it goes inside {' or '.join(games)}"
    if close := difflib.get_close_matches(name[:100].lower(), [field.name for field in kind.fields], 1):
        return f": did you mean {close[0]}?"
    return f": its fields are {', '.join(field.name for field in kind.fields)}"


def _field(value: Any, field: FieldDescriptor, where: str) -> Any:
    if isinstance(value, str) and field.name not in _FREE_TEXT:
        value = _spaced(value)
    if value is None or not field.is_repeated:
        return _single(value, field, where)
    if isinstance(value, str) and field.type == field.TYPE_STRING and field.name not in _LISTS_OF_WORDS:
        return split_cards(value)
    if isinstance(value, str):
        value = _WORD.findall(value)
    if type(value) is not list:
        raise ValueError(f"{where} must be a list")
    return [_single(_spaced(item) if isinstance(item, str) else item, field, where) for item in value]


def _single(value: Any, field: FieldDescriptor, where: str) -> Any:
    if value is not None and field.message_type:
        return _tidied(value, field.message_type, where)
    if isinstance(value, list):
        raise ValueError(f"{where} must be a single value")
    if field.enum_type and isinstance(value, str):
        names = [choice.name for choice in field.enum_type.values]
        prefix = _plain(names[0].removesuffix("UNSPECIFIED"))
        return next((name for name in names if _plain(name) in (_plain(value), prefix + _plain(value))), value)
    return value
