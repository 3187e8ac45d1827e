"""The named blocks of a game's inputs, read from the structs that lay them out."""

import hashlib
import math
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from cardtable.ai.nn.features import Features


class Block(NamedTuple):
    name: str
    shape: tuple[int, ...]


class Layout(NamedTuple):
    """Each network's blocks, in the order of their rows."""

    policy: tuple[Block, ...]
    value: tuple[Block, ...]
    belief: tuple[Block, ...]

    @property
    def digest(self) -> str:
        """It changes when any block's name, shape or place does."""
        described = [[(block.name, block.shape) for block in blocks] for blocks in self]
        return hashlib.sha256(repr(described).encode()).hexdigest()[:16]


def rows_in(blocks: tuple[Block, ...]) -> int:
    return sum(math.prod(block.shape) for block in blocks)


@cache
def layout_of(features: Features) -> Layout:
    return Layout(*(tuple(_blocks(struct)) for struct in features.layouts()))


def _blocks(struct: dict[str, Any], prefix: str = "") -> Iterator[Block]:
    """A `Row` has no members, so it is an empty dict."""
    for name, member in struct.items():
        shape, element = [], member
        while isinstance(element, list):
            shape.append(len(element))
            element = element[0]
        if not element:
            yield Block(prefix + name, tuple(shape))
        elif not shape:
            yield from _blocks(element, f"{prefix}{name}.")
        else:
            for index in range(math.prod(shape)):
                yield from _blocks(element, f"{prefix}{name}[{index}].")
