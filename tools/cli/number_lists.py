"""A number for each side, as people write a score: `47,44`, `47-44`, `47:44` or `47 to 44`."""

import re

from cardtable.service.server.flags import whole

_BETWEEN = re.compile(r"(?<=[0-9])\s*(?:[-–—/]|to\b)\s*(?=[0-9])|[\s,;:]+")


def split_numbers(text: str) -> list[str]:
    return [word for word in _BETWEEN.split(text) if word]


def number_list(text: str) -> list[int]:
    return list(map(whole(0, 1_000_000), split_numbers(text)))
