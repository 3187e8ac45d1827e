"""Splits JSON text into its top-level values, or the items of top-level lists, holding only one at a time."""

import re
from collections.abc import Iterator
from typing import NamedTuple, TextIO

_CHUNK = 2**16
_BETWEEN_ITEMS = re.compile(r"[\s,\ufeff]*")  # files that were joined keep their marks
_REST_OF_STRING = re.compile(r'(?:[^"\\\n]++|\\.)*+')
_UP_TO_A_BRACKET_OR_STRING = re.compile(r'[^][{}"]*')
_BARE_WORD = re.compile(r"[^\s,\]]*")


class Item(NamedTuple):
    text: str | None
    """None if it was too long to keep. It has not been checked."""
    line: int
    column: int


class _Cursor:
    def __init__(self, file: TextIO, longest: int) -> None:
        self._file, self._longest = file, longest
        self._chunk, self._at = "", 0
        self._kept: list[str] = []
        self._size = 0
        self.line = self.column = 1

    def peek(self) -> str:
        """The next character, or "" at the end. It reads only to the line's end, so as not to wait for a pipe."""
        if self._at == len(self._chunk):
            self._chunk, self._at = self._file.readline(_CHUNK), 0
        return self._chunk[self._at : self._at + 1]

    def take(self, count: int = 1) -> str:
        taken = self._chunk[self._at : self._at + count] if self.peek() else ""
        self._at += len(taken)
        self._size += len(taken)
        self.line, self.column = (self.line + 1, 1) if taken.endswith("\n") else (self.line, self.column + len(taken))
        if self._size <= self._longest:
            self._kept.append(taken)
        return taken

    def take_all(self, pattern: re.Pattern[str]) -> None:
        while self.peek() and (found := pattern.match(self._chunk, self._at)) and found.end() > self._at:
            self.take(found.end() - self._at)

    def cut(self) -> str | None:
        """What has been taken since the last cut."""
        text = "".join(self._kept) if self._size <= self._longest else None
        self._kept, self._size = [], 0
        return text


def json_items(file: TextIO, longest: int) -> Iterator[Item]:
    cursor, in_list = _Cursor(file, longest), False
    while True:
        cursor.take_all(_BETWEEN_ITEMS)
        if not cursor.peek():
            if in_list:
                raise ValueError(f"line {cursor.line}: it ends in the middle of a list")
            return
        if cursor.peek() == ("]" if in_list else "["):
            in_list = cursor.take() == "["
            continue
        cursor.cut()
        line, column = cursor.line, cursor.column
        _take_value(cursor)
        yield Item(cursor.cut(), line, column)


def _take_value(cursor: _Cursor) -> None:
    depth = 0
    while char := cursor.take():
        if char == '"':
            _take_rest_of_string(cursor)
        elif char in "[{":
            depth += 1
        elif depth:
            depth -= 1
        else:
            cursor.take_all(_BARE_WORD)
        if not depth:
            return
        cursor.take_all(_UP_TO_A_BRACKET_OR_STRING)


def _take_rest_of_string(cursor: _Cursor) -> None:
    cursor.take_all(_REST_OF_STRING)
    while cursor.take() == "\\":  # at the end of a chunk
        cursor.take()
        cursor.take_all(_REST_OF_STRING)
