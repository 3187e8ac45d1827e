import re
import subprocess

from cardtable.service.benchmarks import serving
from tests.support.servers import CARDTABLE


def test_it_prints_a_figure_for_each_measure():
    printed = subprocess.check_output([CARDTABLE, "bench", "--rounds", "1"], text=True)
    for measure in ("playouts/s", "plain ISMCTS iterations/s", "times one", "100,000 iterations"):
        assert re.search(rf"{measure} +[\d,.]+ +[\d,.]+\n", printed)
    assert re.search(r"a hard move +[\d.]+\n", printed) and "OpenSpiel" in printed


def test_the_service_is_measured_against_an_empty_handler(monkeypatch, capsys):
    monkeypatch.setattr(serving, "_SECONDS", 0.3)
    serving.moves(1, None)
    assert len(re.findall(r"in-process store +[\d,]+ +\d+%\n", capsys.readouterr().out)) == 2
