"""Reading positions and records as people save them. docs/advice.md lists what is allowed."""

import codecs
import difflib
import io
import json
import os
import re
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message

from cardtable.engine.errors import quote
from cardtable.engine.games import NAMED_RULES, plain_name
from cardtable.tools.cli.card_lists import split_cards
from cardtable.tools.cli.errors import CommandError
from cardtable.tools.cli.json_items import Item, json_items
from cardtable.tools.cli.number_lists import split_numbers
from cardtable.tools.cli.terminal.text import printable
from cardtable.v1.analysis_service_pb2 import SeatRecord
from cardtable.v1.match_pb2 import Record
from cardtable.wire.positions import write_rules

_M = TypeVar("_M", bound=Message)

_WORD = re.compile(r"[^\s,;]+")
_LISTS_OF_WORDS = {"history", "melds", "suits"}
_ONE_SEATS = {"steps", "dealer"}  # the fields that tell a seat's record from a match's
_LONGEST_RECORD = 2**28  # in characters
_UNREADABLE = "cardtable.unreadable"


def _mark_unreadable(error: UnicodeError) -> tuple[str, int]:
    """As `replace` does, but the byte A0 stays what every Windows code page makes it: a no-break space."""
    assert isinstance(error, UnicodeDecodeError)
    return "\xa0" if error.object[error.start : error.end] == b"\xa0" else "\ufffd", error.end


codecs.register_error(_UNREADABLE, _mark_unreadable)


class BadMessage(NamedTuple):
    """Stands in for one that is JSON, but cannot be used."""

    reason: str
    message: str


class _Object(list[tuple[str, Any]]):
    """A JSON object with all of its members, so that one given twice is noticed."""


def read_messages(name: str, kind: type[_M], wrappers: tuple[str, ...], longest: int) -> Iterator[_M | BadMessage]:
    """One message, a list of them, or several in a row, as they are read. Each may be inside `wrappers`, as in a reply.

    Text that is not JSON ends the reading, since there is no telling where the next message begins.
    """
    noun, number = wrappers[-1], 0
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as data:
            assert isinstance(data, io.BufferedReader)
            text = io.TextIOWrapper(data, json.detect_encoding(data.peek(4)[:4]), errors=_UNREADABLE)
            for number, item in enumerate(json_items(text, longest), 1):
                where = f"the {noun} on line {item.line}" if number > 1 else f"the {noun}"
                if item.text is None:
                    yield BadMessage("OVER_LIMIT", f"{where} is over the limit of {longest:,} characters")
                    continue
                try:
                    yield _message(_value(item), kind, wrappers, where)
                except RecursionError:
                    yield BadMessage("BAD_REQUEST", f"{where} is nested too deeply")
    except OSError as error:
        raise CommandError(f"{printable(name)}: cannot read it: {error.strerror}") from None
    except ValueError as error:
        raise CommandError(printable(f"{name}: {error}")) from None
    if not number:
        raise CommandError(f"{printable(name)} has no {noun} in it")


def check_writable(path: Path) -> None:
    if path.exists() or path.is_symlink():
        raise CommandError(f"{path} is there already: choose another name for --save")
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise CommandError(f"cannot write {path}: its folder is missing or closed to you")


def read_record(name: str) -> Record:
    if isinstance(record := read_any_record(name), SeatRecord):
        raise CommandError(f"{printable(name)} is one seat's record, which lacks the other hands: review or follow it")
    return record


def read_any_record(name: str) -> Record | SeatRecord:
    record, *more = islice(read_messages(name, Record, ("seatrecord", "record"), _LONGEST_RECORD), 2)
    if isinstance(record, BadMessage):
        raise CommandError(printable(f"{name}: {record.message}"))
    if more:
        raise CommandError(f"{printable(name)} has more than one record: give one")
    return record


def _value(item: Item) -> Any:
    try:
        return json.loads(item.text or "", object_pairs_hook=_Object)
    except json.JSONDecodeError as error:
        line, column = item.line + error.lineno - 1, error.colno + (item.column - 1) * (error.lineno == 1)
        raise ValueError(f"line {line}, column {column} is not JSON: {error.msg.lower()}") from None


def _message(value: Any, kind: type[_M], wrappers: tuple[str, ...], where: str) -> _M | BadMessage:
    for wrapper in wrappers:
        value = _unwrapped(value, wrapper)
    try:
        is_one_seats = kind is Record and isinstance(value, _Object) and _ONE_SEATS & {_plain(n) for n, _ in value}
        message: Any = SeatRecord() if is_one_seats else kind()
        return _parsed(_tidied(value, message.DESCRIPTOR, where), message, where)  # type: ignore[no-any-return]
    except ValueError as error:
        return BadMessage("BAD_REQUEST", str(error))


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()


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
        if plain_name(value) not in NAMED_RULES:
            raise ValueError(f"{where} is {quote(value)}: choose from {', '.join(NAMED_RULES)}")
        return json_format.MessageToDict(write_rules(NAMED_RULES[plain_name(value)]))
    if kind.name in ("CardList", "SuitList") and not isinstance(value, _Object):
        value = _Object([(kind.fields[0].name, value)])
    if kind.name == "RecordedMove" and isinstance(value, str):
        value = _Object([("notation", value)])
    if kind.name == "Step" and isinstance(value, str):
        value = _Object([("move", value)])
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
    if value is None or not field.is_repeated:
        return _single(value, field, where)
    if isinstance(value, str) and field.type == field.TYPE_STRING and field.name not in _LISTS_OF_WORDS:
        return split_cards(value)
    if isinstance(value, str):
        value = split_numbers(value) if field.cpp_type == field.CPPTYPE_INT32 else _WORD.findall(value)
    if type(value) is not list:
        raise ValueError(f"{where} must be a list")
    return [_single(item, field, where) for item in value]


def _single(value: Any, field: FieldDescriptor, where: str) -> Any:
    if value is not None and field.message_type and field.message_type.name != "Timestamp":  # which is text
        return _tidied(value, field.message_type, where)
    if isinstance(value, list):
        raise ValueError(f"{where} must be a single value")
    if field.enum_type and isinstance(value, str):
        names = [choice.name for choice in field.enum_type.values]
        prefix = _plain(names[0].removesuffix("UNSPECIFIED"))
        return next((name for name in names if _plain(name) in (_plain(value), prefix + _plain(value))), value)
    return value
