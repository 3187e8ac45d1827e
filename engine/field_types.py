"""Checks that a position's fields are of the types that they are declared with. A list will do for a tuple."""

from collections.abc import Callable, Collection
from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

from cardtable.engine.errors import PositionError, quote
from cardtable.engine.rules import Rules


class _Kind(NamedTuple):
    accepts: Callable[[Any], bool]
    one: str
    many: str


_SIMPLE = {
    int: _Kind(int.__instancecheck__, "a whole number", "whole numbers"),
    bool: _Kind(int.__instancecheck__, "True or False", "booleans"),
    str: _Kind(str.__instancecheck__, "a string", "strings"),
}


def check_field_types(position: Any) -> None:
    for name, kind in _kinds_of_fields(position.__class__):
        if not kind.accepts(value := getattr(position, name)):
            raise PositionError(f"{name} must be {kind.one}, not {quote(value)}")


@cache
def _kinds_of_fields(record: type) -> list[tuple[str, _Kind]]:
    hints = get_type_hints(record)
    return [(field.name, _kind(hints[field.name])) for field in fields(record)]


def _kind(hint: Any) -> _Kind:
    if get_origin(hint) is UnionType:
        (some,) = (_kind(choice) for choice in get_args(hint) if choice is not NoneType)
        return _Kind(lambda value: value is None or some.accepts(value), f"{some.one} or None", some.many)
    if get_origin(hint) is tuple:
        item = _kind(get_args(hint)[0])

        def accepts(value: Any) -> bool:
            is_list = type(value) is tuple or (isinstance(value, Collection) and not isinstance(value, str | bytes))
            return is_list and all(map(item.accepts, value))

        return _Kind(accepts, f"a tuple of {item.many}", f"tuples of {item.many}")
    if is_dataclass(hint) and isinstance(hint, type):
        inner = [] if issubclass(hint, Rules) else _kinds_of_fields(hint)  # rules check their own
        return _Kind(
            lambda value: isinstance(value, hint) and all(kind.accepts(getattr(value, name)) for name, kind in inner),
            f"a {hint.__name__}",
            hint.__name__,
        )
    return _SIMPLE[hint]
