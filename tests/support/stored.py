"""Matches as a release stored them, with a file or more for each format. A file is never changed once it is committed.

To add the file for a new format: ./run python -m tests.support.stored
"""

import base64
import json
import tempfile
from pathlib import Path

from google.protobuf.json_format import MessageToDict

from cardtable.engine import PRESETS
from cardtable.service.matches.stored_form import FORMAT
from cardtable.wire.positions import write_rules
from tests.support.redis_servers import RedisServer
from tests.support.servers import Server, bot

FOLDER = Path(__file__).parents[1] / "service" / "formats"


def stored_matches():
    for path in sorted(FOLDER.glob("format-*.jsonl")):
        for number, line in enumerate(path.read_text().splitlines(), 1):
            stored = json.loads(line)
            stored["snapshot"], stored["log"] = (
                base64.b64decode(stored["snapshot"]),
                list(map(base64.b64decode, stored["log"])),
            )
            yield f"{path.stem}-{number}", stored


def whole_view(table):
    """All that seat 0 can be told of a match, less the times that depend on when it is asked."""
    reply = table.GetState(0, after_version=0)
    for name in ("server_time", "expires_at"):
        reply.state.ClearField(name)
    return {"state": MessageToDict(reply), "record": MessageToDict(table.GetRecord(0))}


def _tables(api):
    waiting = api.create("binoklis", [{"name": "Žydrė"}, {"open": True}], {"hand_size": 8, "spade_double": True})
    binoklis = api.create("binoklis", seed=1, turn_timeout={"seconds": 3600}, disable_hints=True, labels={"a": "b"})
    tabinet = api.create("tabinet", [{"player_id": "p"}, {}, {}], seed=2)
    for _ in range(70):
        binoklis.move(), tabinet.move()
    binoklis.SetAutopilot(1 - binoklis.state().position.to_move, expected_version=71, bot={})
    tabinet.Resign(2 if tabinet.state().position.to_move != 2 else 1)
    finished = api.create("tabinet", [{}, bot(), {}, bot()], {"target": 9, "partnerships": True})
    finished.play_out()
    return waiting, binoklis, tabinet, finished, *_house_rules(api)


def _house_rules(api):
    for rules in PRESETS.values():
        table = api.create(rules.game, options=getattr(write_rules(rules), rules.game), seed=3)
        for _ in range(70):
            table.move()
        yield table


def _write_current_format():
    with (
        tempfile.TemporaryDirectory() as folder,
        RedisServer(Path(folder)) as redis,
        Server(Path(folder), "--redis", redis.url) as server,
        (FOLDER / f"format-{FORMAT}.jsonl").open("x") as file,
    ):
        for table in _tables(server.api):
            [key] = redis.client.keys(f"*:match:{table.id}")
            fields, partition = redis.client.hgetall(key), key.decode().rpartition("match:")[0]
            stored = {
                "partition": partition,
                "snapshot": base64.b64encode(fields.pop(b"snapshot")).decode(),
                "commit": fields.pop(b"commit").hex(),
                "fields": {name.decode(): value.decode() for name, value in fields.items()},
                "log": [base64.b64encode(e).decode() for e in redis.client.lrange(f"{partition}log:{table.id}", 0, -1)],
                "created": MessageToDict(table.created) | {"state": {}},
                "view": whole_view(table),
            }
            print(json.dumps(stored, separators=(",", ":")), file=file)


if __name__ == "__main__":
    _write_current_format()
