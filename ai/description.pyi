from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from typing_extensions import disjoint_base

class Place(NamedTuple):
    name: str
    for_each_seat: bool = False
    seen_by: Literal["everyone", "owner", "no one"] = "everyone"
    is_memory: bool = False

class Number(NamedTuple):
    name: str
    for_each_seat: bool = False

@disjoint_base
class Description:
    @property
    def game(self) -> str: ...
    @property
    def cards(self) -> tuple[str, ...]: ...
    @property
    def copies(self) -> int: ...
    @property
    def actions(self) -> tuple[str, ...]: ...
    @property
    def places(self) -> tuple[Place, ...]: ...
    @property
    def numbers(self) -> tuple[Number, ...]: ...
    def describe(
        self,
        game: str,
        codes: dict[str, int],
        copies: int,
        actions: Iterable[str],
        places: Iterable[Place],
        numbers: Sequence[Number],
    ) -> None: ...
