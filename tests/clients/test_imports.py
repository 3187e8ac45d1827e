import subprocess
import sys

import cardtable.client
import cardtable.service.client


def test_the_client_loads_nothing_of_the_bots_or_the_server():
    code = "import sys, cardtable.client; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {name.split(".")[1] for name in loaded if name.startswith("cardtable.")} == {
        "client",
        "engine",
        "v1",
        "wire",
    }


def test_the_clients_first_name_gives_the_same_objects():
    assert len(cardtable.service.client.__all__) == 7
    for name in cardtable.service.client.__all__:
        assert getattr(cardtable.service.client, name) is getattr(cardtable.client, name)
