import uuid

import pytest

from cardtable.v1 import player_service_pb2 as api_pb2
from cardtable.v1.match_pb2 import STATUS_FINISHED, STATUS_PLAYING, STATUS_WAITING
from cardtable.wire.limits import MAX_OPEN_MATCHES
from tests.support.players import Person, next_with, rated_table
from tests.support.processes import eventually
from tests.support.records import replay
from tests.support.servers import Table, bot, outcome, refused

OPEN = {"open": True}
KEY, ADMIN = "create-key-0123456789", "admin-key-0123456789"


@pytest.fixture
def keyed(serve, tmp_path):
    (tmp_path / "keys").write_text(f"{KEY} create\n{ADMIN} admin,create\n")
    return lambda *flags: serve("--api-keys", tmp_path / "keys", *flags).api


def ids(summaries):
    return [summary.match_id for summary in summaries]


def test_a_guest_is_made_once_and_can_be_read_and_renamed(api):
    request = {"name": " Žydrė <b> ", "request_id": str(uuid.uuid4())}
    made = api.CreatePlayer(**request)
    assert api.CreatePlayer(**request) == made and made.player.name == "Žydrė <b>"
    assert made.player_token not in made.player.id and not made.player.ratings
    api.UpdatePlayer(made.player_token, name="Ana")
    assert Person(api).GetPlayer(player_id=made.player.id).player.name == "Ana"
    for name, reason in (("a\x1b[2J", "BAD_REQUEST"), ("a\u202eb", "BAD_REQUEST"), ("x" * 101, "OVER_LIMIT")):
        with refused(reason):
            api.CreatePlayer(name=name)
    with refused("PLAYER_NOT_FOUND"):
        api.GetPlayer(player_id="{0}:due")
    with refused("TOKEN_MISSING", "CreatePlayer"):
        api.GetPlayer()
    with refused("TOKEN_WRONG", "a player's token"):
        api.ListPlayerMatches(api.create().tokens[0])


def test_a_players_token_works_for_their_seat_and_joining_twice_gives_the_same_one(api):
    ana, bo = Person(api), Person(api, "Bo")
    table = ana.create(seats=[bot(), {}, OPEN, OPEN])
    joins = [bo.JoinMatch(invite_code=table.created.invite_code) for _ in range(2)]
    assert [table.state(join.seat_token).position.seat for join in joins] == [2, 2]
    assert ana.JoinMatch(invite_code=table.created.invite_code).seat == 1
    table.join(name="Cy")
    reply = table.GetState(ana.token, after_version=0, wait_for_turn=True)
    seats = [(seat.name, seat.player_id, seat.verified) for seat in reply.state.seats[1:]]
    assert seats == [("Ana", ana.id, True), ("Bo", bo.id, True), ("Cy", "", False)]
    assert [event.seat_changed.seat.name for event in reply.events if event.HasField("seat_changed")] == ["Bo", "Cy"]
    assert reply.state.position == table.state(1).position
    table.MakeMove(ana.token, expected_version=reply.state.version, move=reply.state.legal_moves[0])
    assert ids(ana.matches()) == ids(bo.matches()) == [table.id]


def test_a_typed_player_id_binds_nothing_and_only_an_admin_binds_another(keyed):
    api = keyed("--guests")
    ana, bo = Person(api), Person(api, "Bo")
    typed = [{"player_id": bo.id}, {"player_id": bo.id}]
    for table in (ana.create(seats=typed), api.create(seats=typed, key=ADMIN)):
        assert not table.state().seats[1].verified
        with refused("NOT_PERMITTED", "no seat"):
            table.state(bo.token)
    assert not bo.matches()
    bound = [{}, {"player_id": bo.id, "bind": True}]
    for make in (lambda: ana.create(seats=bound), lambda: api.create(seats=bound, key=KEY)):
        with refused("NOT_PERMITTED", "admin"):
            make()
    with refused("PLAYER_NOT_FOUND"):
        api.create(seats=[{}, {"player_id": "guest_0", "bind": True}], key=ADMIN)
    with refused("BAD_REQUEST", "one seat"):
        api.create(seats=bound[1:] * 2, key=ADMIN)
    table = api.create(seats=bound, key=ADMIN)
    assert table.state(bo.token).position.seat == 1
    assert ids(api.ListPlayerMatches(key=ADMIN, player_id=bo.id).matches) == [table.id]
    table.SetSeat("owner", key=KEY, seat=1, occupant={"player_id": bo.id})
    with refused("NOT_PERMITTED"):
        table.state(bo.token)
    assert not bo.matches()


def test_a_player_who_made_a_match_cannot_take_another_seat_to_see_its_hand(local_server):
    ana, bo = Person(local_server.api), Person(local_server.api)
    table = ana.create(seats=[{}, OPEN, OPEN])
    assert table.SetSeat("owner", seat=2).seat_token  # nothing has been dealt
    bo.JoinMatch(invite_code=table.created.invite_code)
    for _ in range(2):
        with refused("NOT_PERMITTED", "seat a bot"):
            table.SetSeat("owner", seat=1)
        table.SetSeat("owner", seat=1, occupant=bot())


def test_a_server_with_keys_has_guests_only_if_told_to(keyed):
    with refused("NOT_PERMITTED", "--guests"):
        keyed().CreatePlayer(key=KEY)


def test_a_player_needs_no_key_within_the_caps(keyed):
    api = keyed("--guests", "--rate-limit", "100000")
    ana = Person(api)
    for fields, reason in (
        ({"seats": [bot(), bot()]}, "BAD_REQUEST"),
        ({"ttl": {"seconds": 40 * 86400}}, "OVER_LIMIT"),
    ):
        with refused(reason):
            ana.create(**fields)
    with refused("TOKEN_WRONG"):
        api.CreateMatch("ctp_made-up", rules={"tabinet": {}}, seats=[{}, {}])
    with refused("TOKEN_MISSING"):
        api.GetLeaderboard(pool="tabinet/2")
    assert "RATE_LIMITED" in {outcome(ana.create) for _ in range(60)}
    assert "RATE_LIMITED" in {outcome(api.CreatePlayer) for _ in range(150)}


def test_open_matches_are_capped_and_finishing_one_makes_room(server):
    ana = Person(server.api)
    tables = [ana.create() for _ in range(MAX_OPEN_MATCHES)]
    invite = server.api.create(seats=[{}, OPEN]).created.invite_code
    for more in (ana.create, lambda: ana.JoinMatch(invite_code=invite)):
        with refused("TOO_MANY_MATCHES", "100 unfinished"):
            more()
    tables[0].Resign(ana.token)
    ana.JoinMatch(invite_code=invite)


def test_a_players_own_turns_come_first_and_pages_miss_nothing(api):
    ana, hour = Person(api), {"turn_timeout": {"seconds": 3600}}
    finished = [ana.create() for _ in range(3)]
    for count, table in enumerate(finished, 1):
        table.Resign(1)
        eventually(lambda n=count: is_kept(ana, n), "the history")
    untimed, soon = ana.create(), ana.create(turn_timeout={"seconds": 600})
    later, theirs, waiting = ana.create(**hour), ana.create(**hour), ana.create(seats=[{}, OPEN])
    theirs.move(theirs.state(0).position.hand[0])
    expected = [table.id for table in (soon, later, untimed, waiting, theirs, *reversed(finished))]
    for size in (1, 2, 5, 8):
        found, token = [], ""
        while (page := ana.ListPlayerMatches(page_size=size, page_token=token)) and (token := page.next_page_token):
            found += page.matches
        assert ids([*found, *page.matches]) == expected
    first = ana.matches()[0]
    assert (first.to_move, first.seat, first.version, first.turn_deadline) == (0, 0, 1, soon.state().turn_deadline)
    by_status = [len(ana.matches(status=status)) for status in (STATUS_WAITING, STATUS_PLAYING, STATUS_FINISHED)]
    assert by_status == [1, 4, 3]
    with refused("BAD_REQUEST", "page_token"):
        ana.matches(page_token="1")


def is_kept(person, count):
    """A match that is still among the open ones would be on a page that begins with those."""
    return len(person.matches(page_token="before-999")) == count


def test_a_finished_match_outlives_its_ttl_for_its_players_alone(server):
    ana, bo = Person(server.api), Person(server.api, "Bo")
    table = ana.create(seats=[{}, bot()], options={"target": 5}, bot_delay={})
    table.play_out()
    record = table.GetRecord().record
    table.DeleteMatch("owner")
    eventually(lambda: is_kept(ana, 1), "the history")
    assert table.GetRecord(ana.token).record == record and replay(record).result
    assert len(list(table.ReplayMatch(ana.token))) == len(record.moves) + 1
    assert list(table.ReviewMatch(ana.token, budget={"iterations": 10}))
    assert table.ForkMatch(ana.token, after_moves=1).state.seats[0].verified
    with refused("MATCH_NOT_FOUND"):
        table.GetRecord(bo.token)


def test_a_watch_tells_a_player_what_happens_in_all_their_matches(api):
    ana, bo = Person(api), Person(api, "Bo")
    earlier, watch, heard = ana.create(), ana.WatchPlayer(), []

    def hears(kind, table):
        while not heard:
            heard.extend(next_with(watch, "notices"))
        notice = heard.pop(0)
        assert (api_pb2.NoticeKind.Name(notice.kind), notice.match.match_id) == (f"NOTICE_KIND_{kind}", table.id)
        return notice.match

    hears("YOUR_TURN", earlier)
    earlier.move("refuse")
    hears("YOUR_TURN", earlier)
    table = bo.create(seats=[{}, OPEN])
    ana.JoinMatch(invite_code=table.created.invite_code)
    assert hears("MATCH_BEGAN", table).seat == 1
    table.move(table.state(0).position.hand[0])
    hears("YOUR_TURN", table)
    table.Resign(0)
    assert list(hears("MATCH_ENDED", table).result.winners) == [1]
    table.Rematch(bo.token)
    hears("REMATCH_OFFERED", table)
    successor = table.Rematch(ana.token)
    assert successor.token == ana.token and [seat.name for seat in successor.state.seats] == ["Bo", "Ana"]
    ana.DeletePlayer()
    with refused("TOKEN_WRONG"):
        list(watch)


def test_deleting_a_player_leaves_nothing_of_them_in_redis(serve, redis, prefix):
    api = serve("--redis", redis.url, "--redis-prefix", prefix).api
    ana, bo = Person(api, "Unforgettable"), Person(api, "Bo")
    rated = rated_table([ana, bo])
    rated.Resign(bo.token)
    ana.result_of(rated.id), bo.result_of(rated.id)
    rated.Rematch(bo.token)
    playing, waiting = bo.create(seats=[{}, OPEN]), ana.create(seats=[{}, OPEN])
    seat_token = ana.JoinMatch(invite_code=playing.created.invite_code).seat_token

    def holding(text):
        readers = {b"string": "GET {}", b"hash": "HVALS {}", b"list": "LRANGE {} 0 -1", b"zset": "ZRANGE {} 0 -1"}
        keys = [(key.decode(), redis.client.type(key)) for key in redis.client.scan_iter(f"{prefix}:*")]
        return [
            key for key, kind in keys if kind in readers and text in repr(redis.ask(*readers[kind].format(key).split()))
        ]

    assert holding("Unforgettable") and holding(ana.id)
    ana.DeletePlayer()
    assert list(playing.state().result.winners) == [0] and not waiting.state().seats[0].name
    eventually(lambda: not holding("Unforgettable") and not holding(ana.id), "the relay")
    assert {seat.name for summary in bo.matches() for seat in summary.seats} == {"Bo", ""}
    assert "Unforgettable" not in str(playing.GetState(after_version=0))
    eventually(lambda: is_kept(bo, 2), "the history")
    with refused("TOKEN_WRONG"):
        playing.state(seat_token)
    with refused("PLAYER_NOT_FOUND"):
        ana.DeletePlayer()


def test_an_idle_guest_is_removed_and_one_who_comes_back_is_not(clocked, clock):
    idle, regular = Person(clocked), Person(clocked)
    clock.advance(60 * 86400)
    regular.GetPlayer()
    clock.advance(31 * 86400)
    eventually(lambda: outcome(lambda: regular.GetPlayer(player_id=idle.id)) == "PLAYER_NOT_FOUND", "the removal")
    with refused("TOKEN_WRONG", "expired"):
        idle.GetPlayer()


def test_a_match_that_expires_leaves_its_players_lists(clocked, clock):
    ana = Person(clocked)
    ana.create(ttl={"seconds": 60})
    clock.advance(61)
    assert not ana.matches()


def test_a_fork_made_with_a_bound_seats_own_token_is_the_players(server):
    ana = Person(server.api, "Unforgettable")
    table = ana.create(seats=[{}, {"bot": {"name": "random"}}])
    table.move()
    fork = Table(server.api, table.ForkMatch(0))
    assert fork.state(ana.token).position.seat == 0 and fork.id in ids(ana.matches())
    ana.DeletePlayer()
    eventually(lambda: not fork.state().seats[0].name, "the name to go")


def test_a_bound_seats_name_is_one_line_of_text(server):
    ana, bo = Person(server.api), Person(server.api, "Bo")
    with refused("BAD_REQUEST", "one line"):
        ana.create(seats=[{"name": "Ana\nAdmin"}, OPEN])
    table = ana.create(seats=[{}, OPEN])
    with refused("BAD_REQUEST", r"U\+001B"):
        bo.JoinMatch(invite_code=table.created.invite_code, name="\x1b[2J")
