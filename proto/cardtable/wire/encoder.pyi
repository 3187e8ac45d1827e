from collections.abc import Callable, Collection, Mapping
from typing import Any, Self, final

@final
class Encoder:
    def __new__(
        cls,
        descriptor: Any,
        custom: Mapping[str, Callable[[Any], bytes]],
        flat: Collection[str] = (),
        skipped: Collection[str] = (),
    ) -> Self: ...
    def encode(self, source: object) -> bytes: ...

def number_field(field: int, value: int) -> bytes: ...
def message_field(field: int, body: bytes) -> bytes: ...
def time_field(field: int, ms: int) -> bytes: ...
