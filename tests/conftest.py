from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest

pytest_plugins = ["tests.support.fixtures"]

ROOT = Path(__file__).parents[1]


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="run the long form of the fault, fuzz and install tests")
    parser.addoption("--sanitized", action="store_true", help="insist on the build that ./run sanitize makes")


def pytest_collection_modifyitems(config, items):
    left_out = [item for item in items if item.get_closest_marker("long") and not config.getoption("--long")]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]


def pytest_sessionstart(session):
    """`./run test` rebuilds first. This catches pytest run on its own against stale generated code."""
    if session.config.getoption("--sanitized"):
        from cardtable.ai.search import ismcts

        if b"__asan_init" not in Path(ismcts.__file__).read_bytes():
            raise pytest.UsageError(f"{ismcts.__file__} was not built with the sanitizers")
    folders = [ROOT / name for name in ("engine", "ai", "proto", "service")]
    for patterns, product in ((("*.pyx", "*.pxd"), f"*{EXTENSION_SUFFIXES[0]}"), (("*.proto",), "*_pb2.py")):
        sources = [path for folder in folders for pattern in patterns for path in folder.rglob(pattern)]
        built = [path.stat().st_mtime for folder in folders for path in folder.rglob(product)]
        if stale := [path for path in sources if path.stat().st_mtime > max(built, default=0)]:
            raise pytest.UsageError(f"{stale[0].relative_to(ROOT)} has changed since the last build: use ./run test")
