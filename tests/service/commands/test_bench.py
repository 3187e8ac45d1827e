import re
import subprocess

from tests.support.servers import CARDTABLE


def test_it_prints_a_figure_for_each_measure():
    printed = subprocess.check_output([CARDTABLE, "bench", "--rounds", "1"], text=True)
    for measure in ("playouts/s", "plain ISMCTS iterations/s", "times one", "100,000 iterations"):
        assert re.search(rf"{measure} +[\d,.]+ +[\d,.]+\n", printed)
    assert re.search(r"a hard move +[\d.]+\n", printed) and "OpenSpiel" in printed
