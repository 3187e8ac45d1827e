"""Readers for the values of flags and variables, which the server and the commands share."""

import argparse
import math
import os
import re
from collections.abc import Callable

_UNITS = {"ms": 0.001, "s": 1, "": 1, "m": 60, "h": 3600, "d": 86400}


def whole(low: int, high: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not re.fullmatch("-?[0-9]{1,20}", text.strip()) or not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"expected a whole number from {low} to {high}, not {text!r}")
        return int(text)

    return read


def seconds(low: float, high: float) -> Callable[[str], float]:
    def read(text: str) -> float:
        found = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) ?(ms|s|m|h|d|)", text.strip().lower())
        value = float(found[1]) * _UNITS[found[2]] if found else math.nan
        if not low <= value <= high:
            raise argparse.ArgumentTypeError(f"expected a time from {as_time(low)} to {as_time(high)}, not {text!r}")
        return value

    return read


def as_time(seconds: float) -> str:
    """As `seconds` reads it, in the largest unit that gives a whole number."""
    unit = next((unit for unit in "dhms" if seconds % _UNITS[unit] == 0), "ms") if seconds else "s"
    return f"{seconds / _UNITS[unit]:g}{unit}"


def cores() -> int:
    """Those that this process may use, which several defaults go by."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
