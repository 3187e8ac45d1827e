"""A number for each side, as people write it: `47,44`, `47-44`, `47:44` or `47 to 44`. But `47 -44` has a sign."""

import re

from cardtable.service.server.flags import whole

_BETWEEN = re.compile(r"(?<=[0-9])(?:-|\s+-\s|\s*(?:[–—/]|to\b))\s*(?=-?[0-9])|[\s,;:]+")


def split_numbers(text: str) -> list[str]:
    return [word for word in _BETWEEN.split(text) if word]


def number_list(text: str) -> list[int]:
    return list(map(whole(-1_000_000, 1_000_000), split_numbers(text)))
