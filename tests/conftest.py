from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest

pytest_plugins = ["tests.support.fixtures"]

ROOT = Path(__file__).parents[1]
SLOW = (
    "tests/ai/test_blunders.py::test_the_counter_finds",
    "tests/ai/test_learning.py",
    "tests/ai/test_levels.py::test_the_ratings_rise",
    "tests/ai/test_scorecard.py",
    "tests/ai/test_third_game.py::test_its_description_is_enough_for_training",
    "tests/clients/test_examples.py",
    "tests/clients/web/",
    "tests/faults/",
    "tests/project/test_deploy.py",
    "tests/project/test_install.py",
    "tests/service/test_data_folder.py",
    "tests/service/test_databases.py",
    "tests/service/test_operations.py",
    "tests/service/test_webhooks.py",
    "tests/tools/test_bench.py",
    "tests/tools/test_example_agent.py",
    "tests/tools/test_load.py",
)


def pytest_addoption(parser):
    parser.addoption(
        "--slow", action="store_true", help="also run the browser, fault, load, operations, training and install suites"
    )
    parser.addoption("--long", action="store_true", help="also run the long forms of the tests that have one")
    parser.addoption("--sanitized", action="store_true", help="insist on the build that ./run sanitize makes")


def leaves_out_the_slow(config):
    """A suite that is asked for by its path is always run."""
    named = config.args_source == pytest.Config.ArgsSource.ARGS
    return not (named or config.getoption("--slow") or config.getoption("--long"))


def pytest_collection_modifyitems(config, items):
    slow, long = SLOW if leaves_out_the_slow(config) else (), config.getoption("--long")

    def is_left_out(item):
        return item.nodeid.startswith(slow) or (item.get_closest_marker("long") and not long)

    config.hook.pytest_deselected(items=list(filter(is_left_out, items)))
    items[:] = [item for item in items if not is_left_out(item)]


def pytest_terminal_summary(terminalreporter, config):
    if leaves_out_the_slow(config):
        terminalreporter.write_line(f"These slow suites were left out, and --slow runs them too: {', '.join(SLOW)}")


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
