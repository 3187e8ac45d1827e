"""Players as a release stored them: two guests, one rated match behind them, and another under way.

Version 0.2 had them in Redis.
To add the files for a new revision or format: ./run python -m tests.support.stored_players
"""

import base64
import json
import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from alembic import command
from google.protobuf.json_format import MessageToDict
from sqlalchemy import MetaData, select

from cardtable.service.database import engines
from cardtable.service.stores.local import journal
from cardtable.service.stores.local.store import LocalStore
from tests.support.clock import serve_on
from tests.support.players import Person, rated_table, really_play
from tests.support.processes import eventually
from tests.support.servers import data_folder_in
from tests.support.stored import FOLDER


def whole_view(api, token):
    matches = api.ListPlayerMatches(token).matches
    states = [api.GetState(token, match_id=match.match_id).state for match in matches if not match.HasField("result")]
    for message in (*matches, *states):
        for name in {"server_time", "expires_at", "turn_deadline", "time_left"} & {*message.DESCRIPTOR.fields_by_name}:
            message.ClearField(name)
    records = [api.GetRecord(token, match_id=match.match_id) for match in matches]
    return [MessageToDict(each) for each in (api.GetPlayer(token), *matches, *states, *records)]


def contains(whole, part):
    """A later release may say more, but nothing less and nothing else."""
    if isinstance(part, dict):
        return all(name in whole and contains(whole[name], value) for name, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(contains, whole, part))
    return whole == part


def restore(client, path):
    stored = json.loads(path.read_text())
    for words in stored["commands"]:
        client.execute_command(*map(base64.b64decode, words))
    return stored


def restore_files(path, folder, address):
    """The matches go into `folder`. The players go to `address`, in the schema that they had."""
    stored = json.loads(path.read_text())
    for name, script in (("matches.sqlite", stored["matches"]), ("old.sqlite", stored["players"])):
        with closing(sqlite3.connect(folder / name)) as connection:
            connection.executescript(script)
    old, new, tables = engines.make_engine(folder / "old.sqlite"), engines.make_engine(address), MetaData()
    with old.connect() as reader, new.begin() as writer:
        command.upgrade(engines.alembic_on(writer), stored["revision"])
        tables.reflect(reader)
        for table in tables.sorted_tables:
            writer.execute(table.delete())
            if rows := reader.execute(select(table)).mappings().all():
                writer.execute(table.insert(), rows)
    old.dispose(), new.dispose()
    return stored


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        [version] = connection.execute("PRAGMA user_version").fetchone()
        return "\n".join([*connection.iterdump(), f"PRAGMA user_version = {version};"])


def _write_current_files(folder):
    store, database = LocalStore(folder / "matches.sqlite"), folder / "players.sqlite"
    with serve_on(store, database=database) as api:
        people = [Person(api, name) for name in ("Žydrė", "South")]
        finished = rated_table(people)
        really_play(finished).Resign(1)
        for person in people:
            person.result_of(finished.id)
        running = rated_table(people)
        for _ in range(5):
            running.move()
        eventually(lambda: all(len(person.matches()) == 2 for person in people), "the lists")
        tokens = [person.token for person in people]
        stored = {"now": store.now(), "tokens": tokens, "views": [whole_view(api, token) for token in tokens]}
    with closing(sqlite3.connect(database)) as connection:
        [revision] = connection.execute("SELECT * FROM cardtable_version").fetchone()
    stored |= {"revision": revision, "matches": dump(folder / "matches.sqlite"), "players": dump(database)}
    with (FOLDER / f"files-{journal.FORMAT}-database-{revision}.json").open("x") as file:
        print(json.dumps(stored, separators=(",", ":")), file=file)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["CARDTABLE_DATA"] = str(data_folder_in(Path(temporary), "data"))
        _write_current_files(Path(temporary))
