"""What lasts, on SQLite and on PostgreSQL alike."""

import random
import subprocess
import uuid
from contextlib import contextmanager

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from google.protobuf.json_format import MessageToJson
from sqlalchemy import func, select, text

from cardtable.client import Client
from cardtable.service.callers.identities import key_of
from cardtable.service.database import engines, schema
from cardtable.service.players import accounts, leaderboards
from cardtable.service.players.stored_pb2 import Skill
from cardtable.tools.cli.main import main
from tests.support.players import Person, finished_table, rated_table
from tests.support.processes import eventually
from tests.support.records import replay
from tests.support.servers import ADMIN_KEY, CARDTABLE, Server, outcome, refusal_to_start, refused
from tests.support.stored_players import whole_view

DAY = 86400


@contextmanager
def connected(address):
    engine = engines.make_engine(address)
    try:
        with engines.writing(engine) as connection:
            yield connection
    finally:
        engine.dispose()


def count(address, table):
    with connected(address) as connection:
        return connection.scalar(select(func.count()).select_from(table))


def test_alembics_head_agrees_with_the_schema(serve_here, database_address):
    serve_here()
    with connected(database_address) as connection:
        options = {"version_table": "cardtable_version", "compare_server_default": True}
        assert compare_metadata(MigrationContext.configure(connection, opts=options), schema.metadata) == []
        found = type(schema.metadata)()
        found.reflect(connection)
    for name, table in schema.metadata.tables.items():  # which Alembic does not compare
        assert found.tables[name].primary_key.columns.keys() == table.primary_key.columns.keys()
        if isinstance(database_address, str):
            for column in table.c:
                dialect = connection.dialect
                assert found.tables[name].c[column.name].type.compile(dialect) == column.type.compile(dialect)


def test_instances_that_start_together_set_up_one_database(stack, tmp_path, redis, prefix, database_address):
    flags = "--redis", redis.url, "--redis-prefix", prefix, "--database", database_address
    servers = [stack.push(Server(tmp_path, *flags)) for _ in range(3)]
    for server in servers:
        server.launch()
    apis = [server.wait_until_ready().api for server in servers]
    ana = Person(apis[0])
    assert {api.GetPlayer(ana.token).player.name for api in apis} == {"Ana"}


def test_a_database_of_a_newer_release_is_left_alone(serve_here, database_address, tmp_path):
    serve_here()
    with connected(database_address) as connection:
        connection.execute(text("UPDATE cardtable_version SET version_num = '999'"))
    assert "newer release" in refusal_to_start("--database", database_address, "--data", tmp_path / "other")


def test_a_postgresql_that_will_never_do_is_named_at_start_without_its_password(postgres, tmp_path):
    for url, words in (
        (postgres.url_of("absent"), "does not exist"),
        (postgres.url_of("postgres").replace("s3cr3t", "s3cr3ts"), "authentication failed"),
        (postgres.new_database("ENCODING LATIN1 TEMPLATE template0"), "must be UTF8"),
        ("postgresql://me:s3cr3t@127.0.0.1:port/name", "not a URL like"),
        ("me:s3cr3t@127.0.0.1/cards.live", "expected a postgresql://"),
        ("mysql://me:s3cr3t@127.0.0.1/name", "expected a postgresql://"),
    ):
        said = refusal_to_start("--database", url, "--data", tmp_path)
        assert words in said and "s3cr3t" not in said
    assert "--database: expected" in refusal_to_start("--data", tmp_path, CARDTABLE_DATABASE="")


def test_a_match_is_stored_once_and_an_admin_opens_it_long_after(serve_here, clock, database_address, tmp_path):
    api, times = serve_here(), []
    people = Person(api), Person(api, "Bo")
    table = rated_table(people)
    for seconds in (1, 7, 2.5):
        clock.advance(seconds)
        table.move()
        times.append(clock.now())
    table.Resign(0)
    for person in people:
        person.result_of(table.id)
    clock.advance(30 * DAY)
    with refused("MATCH_NOT_FOUND"):
        api.GetState(key=ADMIN_KEY, match_id=table.id)
    record = api.GetRecord(key=ADMIN_KEY, match_id=table.id).record
    assert record == table.GetRecord(0).record and {seat.name for seat in record.seats} == {"Ana", "Bo"}
    assert [move.made_at.ToMilliseconds() for move in record.moves] == times
    assert len(list(api.ReplayMatch(key=ADMIN_KEY, match_id=table.id))) >= len(times)
    (tmp_path / "record.json").write_text(MessageToJson(record))
    assert not main(["verify", str(tmp_path / "record.json")])
    assert (count(database_address, schema.matches), count(database_address, schema.seats)) == (1, 2)
    with refused("MATCH_NOT_FOUND"):
        table.GetRecord(Person(api).token)


def test_a_request_id_that_is_used_again_cannot_mix_two_matches_up(serve_here):
    api, request_id = serve_here(), str(uuid.uuid4())
    ana, bo = Person(api), Person(api, "Bo")
    table = ana.create(request_id=request_id)
    table.Resign(0)
    assert ana.create(request_id=request_id).id == table.id  # a resend
    table.DeleteMatch("owner")
    for is_stored in (False, True):
        if is_stored:
            eventually(lambda: ana.matches(page_token="before-999"), "the history")
        for person in (ana, bo):
            with refused("REQUEST_ID_REUSED"):
                person.create(request_id=request_id)
    invite = api.create(seats=[{}, {"open": True}], request_id=request_id).created.invite_code
    with refused("REQUEST_ID_REUSED"):
        bo.JoinMatch(invite_code=invite)


def test_the_operator_says_whose_matches_are_kept_and_for_how_long(serve_here, clock, database_address):
    def is_kept(table):
        return outcome(lambda: table.api.GetRecord(key=ADMIN_KEY, match_id=table.id)) == "OK"

    usual, changed = serve_here(), serve_here(history="all", history_ttl=10.0 * DAY)
    unkept, kept = usual.create(), changed.create()
    unkept.Resign(0), kept.Resign(0)
    people = Person(changed), Person(changed)
    rated = finished_table(people)
    eventually(lambda: count(database_address, schema.matches) == 2, "both to be stored")
    clock.advance(9 * DAY)
    assert list(map(is_kept, (unkept, kept, rated))) == [False, True, True]
    assert replay(changed.GetRecord(key=ADMIN_KEY, match_id=kept.id).record).result
    clock.advance(2 * DAY)
    eventually(lambda: not is_kept(kept) and not is_kept(rated), "both to go")
    assert (people[0].matches(), people[0].rating().matches) == ([], 1)


def test_an_old_match_does_not_take_a_later_one_of_its_id_with_it(serve_here, clock, database_address):
    api, request_id = serve_here(history="all", history_ttl=10.0 * DAY), str(uuid.uuid4())
    (first := api.create(request_id=request_id)).Resign(0)
    eventually(lambda: count(database_address, schema.matches) == 1, "it to be stored")
    clock.advance(9.5 * DAY)
    second = api.create(request_id=request_id)
    assert second.id == first.id
    clock.advance(0.75 * DAY)
    eventually(lambda: count(database_address, schema.matches) == 0, "the first to go")
    assert second.move().state.version == 2


def test_a_deleted_player_is_in_no_row_and_a_match_goes_with_its_last(serve_here, database_address):
    def rows():
        with connected(database_address) as connection:
            return {name: connection.execute(select(table)).all() for name, table in schema.metadata.tables.items()}

    def everything():
        return "".join(str(tuple(row)) for table in rows().values() for row in table).lower()

    api = serve_here()
    ana, bo = Person(api, "Unforgettable"), Person(api, "Bo")
    table, _ = finished_table([ana, bo]), ana.create()
    assert "gettable" in everything() and ana.id in everything()
    ana.DeletePlayer()
    assert "gettable" not in everything() and ana.id not in everything()
    assert everything().count(key_of(ana.id)) == 1  # the marker that keeps their tokens dead
    assert {seat.name for seat in api.GetRecord(key=ADMIN_KEY, match_id=table.id).record.seats} == {"", "Bo"}
    bo.DeletePlayer()
    assert {name for name, found in rows().items() if found} == {"deployment", "players"}


def test_a_leaderboard_is_its_ranked_players_in_order_however_they_change(serve_here, clock, database_address):
    api, rng, ratings = serve_here(), random.Random(1), {}
    people = {person.id: person for person in (Person(api) for _ in range(40))}
    for _ in range(3):
        with connected(database_address) as connection:
            changes = []
            for player_id in rng.sample(sorted(people), 25):
                rating = rng.choice([-0.5, 0, 1000, 1000.25, 1001, rng.uniform(995, 1005)])
                skill = Skill(rating=rating, deviation=rng.choice([50, 50, 50, 150]), matches=1, opponents=3)
                skill.rated_at = clock.now()
                [account] = accounts.lock(connection, [key_of(player_id)]).values()
                changes.append((account, "tabinet/2", skill))
                ratings[player_id] = skill
            leaderboards.set_skills(connection, changes, clock.now())
        people.pop(gone := rng.choice(sorted(ratings))).DeletePlayer()
        del ratings[gone]
        ranked = [each for each in ratings if ratings[each].deviation == 50]
        due = list(enumerate(sorted(ranked, key=lambda each: (ratings[each].rating, key_of(each)), reverse=True), 1))

        def page(**fields):
            reply = api.GetLeaderboard(key=ADMIN_KEY, pool="tabinet/2", page_size=4, **fields)
            return [(entry.rank, entry.player.id) for entry in reply.entries], reply.next_page_token

        found, token = page()
        while token:
            more, token = page(page_token=token)
            found += more
        assert found == due
        for rank, player_id in due:
            assert page(around_player_id=player_id)[0] == due[max(rank - 3, 0) :][:4]


def test_a_search_finds_each_name_that_has_the_text_once(serve_here):
    api, rng = serve_here(), random.Random(1)
    names = ["".join(rng.choices("abAŽž %_\\", k=rng.randint(1, 6))).strip() or "a" for _ in range(50)]
    names += ["Straße", "Đurić", "a" * 30 + "b", "a" * 30 + "ž", "\N{PLAYING CARD ACE OF SPADES}'; --"]
    people = [Person(api, "Renamed") for _ in names]
    for person, name in zip(people, names, strict=True):
        person.UpdatePlayer(name=name)

    def plain(text):
        return text.casefold().translate(str.maketrans("žđć", "zdc"))

    def search(wanted):
        found, token = [], ""
        while True:
            page = api.SearchPlayers(key=ADMIN_KEY, text=wanted, page_size=7, page_token=token)
            found += [player.id for player in page.players]
            if not (token := page.next_page_token):
                return sorted(found)

    for wanted in (
        "a",
        "Ž",
        "ab",
        "%",
        "_",
        "\\",
        "a a",
        "STRASSE",
        "duric",
        "z",
        "a" * 25 + "b",
        "'; -",
        "renamed",
        *names[-4:],
    ):
        due = [each.id for each, name in zip(people, names, strict=True) if plain(wanted) in plain(name)]
        assert search(wanted) == sorted(due), wanted
    assert search(people[0].id) == [people[0].id]
    with Client(api.address, api_key=ADMIN_KEY) as client:
        assert sorted(player.id for player in client.search_players("a")) == search("a")
    for fields in ({}, {"text": "a\0"}, {"text": "a", "page_token": "00-" + "0" * 32}):
        with refused("BAD_REQUEST"):
            api.SearchPlayers(key=ADMIN_KEY, **fields)


def test_a_file_of_players_is_moved_to_postgresql_and_is_of_no_use_afterwards(serve, redis, prefix, postgres, tmp_path):
    def move():
        return subprocess.run([CARDTABLE, "move-database", file, url], capture_output=True, text=True)

    file, url, flags = tmp_path / "old.db", postgres.new_database(), ("--redis", redis.url, "--redis-prefix", prefix)
    before = serve(*flags, "--database", file)
    people = Person(before.api, "Žydrė"), Person(before.api)
    finished_table(people), people[0].create()
    views = [whole_view(before.api, person.token) for person in people]
    assert "Players moved: 2. Matches moved: 1." in move().stdout
    after = serve(*flags, "--database", url).api
    assert [whole_view(after, person.token) for person in people] == views
    assert after.SearchPlayers(key=ADMIN_KEY, text="DRĖ").players[0].id == people[0].id
    assert "has players already" in move().stderr
    with refused("STORE_UNAVAILABLE"):  # it was left running
        before.api.CreatePlayer()
    assert "has been moved" in refusal_to_start("--database", file, "--data", tmp_path / "other")
