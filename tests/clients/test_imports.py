import subprocess
import sys


def test_the_client_loads_nothing_of_the_bots_or_the_server():
    code = "import sys, cardtable.client; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {name.split(".")[1] for name in loaded if name.startswith("cardtable.")} == {
        "client",
        "engine",
        "v1",
        "wire",
    }
