import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest

from cardtable.tools.bench import abuses, costs, fleet, harness, hints, lobby, players, sizing, stress, table
from cardtable.tools.load import runs
from cardtable.tools.load.results import Results
from tests.support.servers import CARDTABLE


def test_it_prints_a_figure_for_each_measure():
    printed = subprocess.check_output([CARDTABLE, "bench", "--rounds", "1"], text=True)
    for measure in ("playouts/s", "plain ISMCTS iterations/s", "times one", "100,000 iterations"):
        assert re.search(rf"{measure} +[\d,.]+ +[\d,.]+\n", printed)
    assert re.search(r"a hard move +[\d.]+\n", printed) and "OpenSpiel" in printed


def test_hints_are_measured_for_every_preset(monkeypatch, capsys):
    monkeypatch.setattr(hints, "POSITIONS_IN_A_ROUND", 5)
    monkeypatch.setattr(hints, "DEEPER", 1)
    hints.measure(1)
    assert len(re.findall(r"(?m)^[a-z-]+( +\d+%){2} +[-+][\d.]+ +[\d.]+ +\d+ +[\d.]+%$", capsys.readouterr().out)) == 9


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr(harness, "SECONDS", 0.3)
    monkeypatch.setattr(harness, "AT_ONCE", 8)
    for name, value in {"PEOPLE": 4, "SECONDS": 0.3, "THINK_SECONDS": 0.1, "MATCHES_WEIGHED": 1}.items():
        monkeypatch.setattr(sizing, name, value)
    monkeypatch.setattr(stress, "WATCHERS", 200)  # enough to outweigh the memory that a server gives back meanwhile
    monkeypatch.setattr(stress, "MATCH_COUNTS", (10, 30))
    monkeypatch.setattr(lobby, "CROWDS", (lobby.Crowd(1, 50), lobby.Crowd(30, 1500)))
    monkeypatch.setattr(lobby, "CALLS_IN_A_ROUND", 2)
    monkeypatch.setattr(table, "TIMERS_IN_A_ROUND", 2)
    monkeypatch.setattr(table, "IDLE_SECONDS", 0.3)


@pytest.mark.parametrize(
    ("measure", "on_redis", "figure"),
    [
        (costs.moves, False, r"StreamMoves, no Redis +[\d,]+( +\d+%){3}\n"),
        (sizing.measure, True, r"instances use( +[\d.]+){2}\n(.*\n){3}.*half played( +[\d,]+){2}\n"),
        (stress.latency, False, r"times that( +[\d.]+){2}\n"),
        (stress.watchers, False, r"with none +[\d.]+\n"),
        (stress.matches, True, r"with fewer +[\d.]+\n"),
        (players.measure, False, r"for each turn( +[\d.]+){3}\n"),
        (table.measure, True, r"with signals( +-?[\d.]+){4}\n"),
    ],
    ids=lambda value: f"{value.__module__.rpartition('.')[2]}.{value.__name__}" if callable(value) else "",
)
def test_each_measure_of_the_service_gives_its_figure(quick, capsys, redis, measure, on_redis, figure):
    measure(1, redis.url if on_redis else None)
    assert re.search(figure, capsys.readouterr().out)
    assert not on_redis or not redis.client.keys("cardtable-bench-*")


def test_a_crowded_lobby_is_measured_in_schemas_that_are_dropped(quick, capsys, redis, postgres):
    lobby.measure(1, redis.url, url := postgres.new_database())
    assert len(re.findall(r"^a [a-z' ]+( +[\d.]+){5}$", capsys.readouterr().out, re.MULTILINE)) == 6
    with psycopg.connect(url) as connection:
        assert not connection.execute("SELECT * FROM pg_tables WHERE tablename = 'players'").fetchall()


def test_a_run_with_failed_calls_is_taken_again_and_never_used(quick, monkeypatch):
    spoiled, clean = Results(), Results()
    spoiled.note_failure("MakeMove", "OVERLOADED", 0.5)
    outcomes = iter([spoiled, clean, spoiled, spoiled, spoiled])
    monkeypatch.setattr(runs, "run", lambda *_: next(outcomes))
    server = SimpleNamespace(pid=0, address="")
    assert harness.Run(server).results is clean
    with pytest.raises(runs.LoadError, match="OVERLOADED"):
        harness.Run(server)


def test_a_fleets_move_is_set_against_another_installs(quick, capsys, redis):
    fleet.measure(1, redis.url, Path(CARDTABLE))
    assert re.search(r"two watchers +[\d,]+( +\d+%){3}\n", capsys.readouterr().out)


@pytest.mark.long
def test_a_bystander_is_measured_through_every_abuse():
    """In a process of its own, since it moves between cores and changes limits."""
    program = """
from cardtable.tools.bench import bystander
bystander.SECONDS, bystander.PEOPLE = 0.3, 50
bystander.measure(None)
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    for abuse in abuses.ABUSES:
        assert re.search(rf"{abuse.label}( +[\d.]+){{6}}\n", printed)
    for abuse in abuses.LONG_WORK:
        assert all(re.search(rf"{abuse.label}( +[\d.]+){{{columns}}}\n", printed) for columns in (6, 8))
    assert re.search(r"and served( +\d+%){2}\n", printed) and re.search(r"tabinet: .*( +[\d,]+){2}\n", printed)
