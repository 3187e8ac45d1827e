"""The operator's file of pools."""

import argparse
import re
import tomllib
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cardtable.engine import RulesError
from cardtable.engine.games import NAMED_TABLES
from cardtable.service.players.pools import FULL_TIME, POOLS, Pool, TimeControl, table_for
from cardtable.service.server.flags import seconds
from cardtable.wire.errors import ServiceError

_NAME = re.compile("[a-z0-9][a-z0-9/_-]{0,63}")
_FILE = {"keep": list, "pool": list}
_POOL = {"name": str, "preset": str, "shape": str, "rules": dict, "clock": dict, "rated": bool, "chat": bool}
_CLOCK = dict.fromkeys(TimeControl._fields, str)
_KINDS: dict[type, str] = {
    str: "text in quotes",
    list: "a list, as in keep = [...] or [[pool]]",
    dict: "a table",
    bool: "true or false",
}


def read_pools(path: Path | None) -> dict[str, Pool]:
    """Raises ValueError, which says what is wrong and where."""
    if path is None:
        return POOLS
    try:
        return _pools_in(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}; check --pools") from None
    except UnicodeError:
        raise ValueError(f"{path} is not in UTF-8, as TOML must be") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _pools_in(file: dict[str, Any]) -> dict[str, Pool]:
    _check_keys(file, _FILE)
    kept = file.get("keep", list(POOLS))
    own: dict[str, Pool] = {}
    if unknown := [name for name in kept if not isinstance(name, str) or name not in POOLS]:
        raise ValueError(f"keep has {unknown[0]!r}, which is none of {', '.join(POOLS)}")
    for number, table in enumerate(file.get("pool", ()), 1):
        try:
            pool = _pool_in(table)
        except (ValueError, RulesError, ServiceError) as error:
            raise ValueError(f"pool {number}: {error}") from None
        if own.setdefault(pool.name, pool) is not pool:
            raise ValueError(f"two pools are called {pool.name}")
    if not kept and not own:
        raise ValueError("it keeps no pool, and has none of its own")
    return {name: POOLS[name] for name in kept} | own


def _pool_in(given: dict[str, Any]) -> Pool:
    if isinstance(given, dict) and "keep" in given:
        raise ValueError("keep must come before the first [[pool]]")
    _check_keys(given, _POOL)
    if not _NAME.fullmatch(name := given.get("name", "")):
        raise ValueError("it needs a name of up to 64 small letters, digits or /_-")
    if (shape := given.get("shape")) not in (None, "2", "3", "4", "2x2"):
        raise ValueError(f'shape must be "2", "3", "4" or "2x2", not {shape!r}')
    table = table_for(given.get("preset", ""), 4 if shape == "2x2" else int(shape or 0), partnerships=shape == "2x2")
    if table not in NAMED_TABLES:
        tables = [name for name in NAMED_TABLES if name.partition("/")[0] == table.partition("/")[0]]
        raise ValueError(f"that shape is none of this preset's, which are {', '.join(tables)}")
    (usual, players), options = NAMED_TABLES[table], given.get("rules", {})
    _check_keys(options, {option: object for option in asdict(usual) if option != "partnerships"})
    (rules := usual.with_options(**options)).sides(players)
    _check_keys(clock := given.get("clock", {}), _CLOCK)
    times = {part: _read_time(part, text) for part, text in clock.items()}
    terms = {term: given[term] for term in ("rated", "chat") if term in given}
    return Pool(name, table, rules, players, FULL_TIME._replace(**times), **terms)


def _read_time(part: str, text: str) -> int:
    try:
        return round(1000 * seconds(0 if part == "increment" else 1, 3600)(text))
    except argparse.ArgumentTypeError as error:
        raise ValueError(f"the clock's {part}: {error}") from None


def _check_keys(table: object, kinds: Mapping[str, type]) -> None:
    if not isinstance(table, dict):
        raise ValueError("expected a table, as under [[pool]]")
    for key, value in table.items():
        if key not in kinds:
            raise ValueError(f"{key!r} is none of {', '.join(kinds)}")
        if not isinstance(value, kinds[key]):
            raise ValueError(f"{key} must be {_KINDS[kinds[key]]}")
