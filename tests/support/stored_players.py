"""Players as a release stored them: two guests, one rated match behind them, and another under way.

To add the file for a new format: ./run python -m tests.support.stored_players
"""

import base64
import json
import tempfile
from pathlib import Path

from google.protobuf.json_format import MessageToDict

from cardtable.service.matches.live import FORMAT
from tests.support.players import Person, rated_table
from tests.support.processes import eventually
from tests.support.redis_servers import RedisServer
from tests.support.servers import Server
from tests.support.stored import FOLDER

_OF_THE_MOMENT = (b"due", b"jobs", b"clock")
"""Keys that would run the match's clock out, or remove the guests as idle."""


def whole_view(api, token):
    matches = api.ListPlayerMatches(token).matches
    states = [api.GetState(token, match_id=match.match_id).state for match in matches if not match.HasField("result")]
    for message in (*matches, *states):
        for name in {"server_time", "expires_at", "turn_deadline", "time_left"} & {*message.DESCRIPTOR.fields_by_name}:
            message.ClearField(name)
    records = [api.GetRecord(token, match_id=match.match_id) for match in matches]
    return [MessageToDict(each) for each in (api.GetPlayer(token), *matches, *states, *records)]


def restore(client, path):
    stored = json.loads(path.read_text())
    for command in stored["commands"]:
        client.execute_command(*map(base64.b64decode, command))
    return stored


def _command_to_make(client, key):
    kind = client.type(key)
    if kind == b"string":
        return b"SET", key, client.get(key)
    if kind == b"list":
        return b"RPUSH", key, *client.lrange(key, 0, -1)
    if kind == b"hash":
        return b"HSET", key, *(word for pair in client.hgetall(key).items() for word in pair)
    members = client.zrange(key, 0, -1, withscores=True)
    return b"ZADD", key, *(word for member, score in members for word in (repr(score).encode(), member))


def _write_current_format():
    prefix = f"players-{FORMAT}"
    with (
        tempfile.TemporaryDirectory() as folder,
        RedisServer(Path(folder)) as redis,
        Server(Path(folder), "--redis", redis.url, "--redis-prefix", prefix) as server,
        (FOLDER / f"format-{FORMAT}-players.json").open("x") as file,
    ):
        people = [Person(server.api, name) for name in ("Žydrė", "South")]
        finished = rated_table(people)
        finished.move(), finished.Resign(1)
        for person in people:
            person.result_of(finished.id)
        running = rated_table(people)
        for _ in range(5):
            running.move()
        eventually(lambda: all(len(person.matches()) == 2 for person in people), "the lists")
        keys = [key for key in sorted(redis.client.keys()) if not key.endswith(_OF_THE_MOMENT)]
        stored = {
            "prefix": prefix,
            "tokens": [person.token for person in people],
            "views": [whole_view(server.api, person.token) for person in people],
            "commands": [[base64.b64encode(w).decode() for w in _command_to_make(redis.client, key)] for key in keys],
        }
        print(json.dumps(stored, separators=(",", ":")), file=file)


if __name__ == "__main__":
    _write_current_format()
