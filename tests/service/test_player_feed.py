"""WatchPlayer: the changes that it reports when asked, and the offers of a rematch that it repeats."""

import pytest

from cardtable.service.outbox.results import Results
from cardtable.v1.match_pb2 import STATUS_FINISHED, STATUS_WAITING
from cardtable.v1.player_service_pb2 import NOTICE_KIND_MATCH_BEGAN, NOTICE_KIND_REMATCH_OFFERED, Player
from cardtable.wire.errors import ServiceError
from tests.support.outside import Provider
from tests.support.players import Person, rated_table
from tests.support.processes import eventually
from tests.support.servers import ADMIN_KEY, bot, refused

OPEN = {"open": True}


def until(watch, wanted):
    return next(reply for reply in watch if wanted(reply))


def until_notice(watch, kind):
    return next(notice for reply in watch for notice in reply.notices if notice.kind == kind)


def settle(watch, person):
    """A rename is told after all that came before it, so what `changed` says next is new."""
    name = person.UpdatePlayer(name=person.GetPlayer().player.name + "x").player.name
    until(watch, lambda reply: reply.player.name == name)


def first_offers(person):
    notices = next(watch := person.WatchPlayer()).notices
    watch.cancel()
    return [notice.match.match_id for notice in notices if notice.kind == NOTICE_KIND_REMATCH_OFFERED]


def finished_between(host, guest, **fields):
    table = host.create(seats=[{}, OPEN], **fields)
    guest.JoinMatch(invite_code=table.created.invite_code)
    table.Resign(host.token)
    return table


def recorded(table, *people):
    for person in people:
        eventually(lambda person=person: person.ListRecentPlayers().players, "the result")
    return table


def test_the_name_comes_first_and_at_each_change_but_only_when_asked_for(api):
    ana = Person(api)
    plain, watch, tag = ana.WatchPlayer(), ana.WatchPlayer(with_changes=True), ana.GetPlayer().player.tag
    first = next(watch)
    assert (first.player, first.changed, next(plain).ByteSize()) == (Player(id=ana.id, name="Ana", tag=tag), False, 0)
    api.UpdatePlayer(key=ADMIN_KEY, player_id=ana.id, name="Ona")
    assert until(watch, lambda reply: reply.ByteSize()).player == Player(id=ana.id, name="Ona", tag=tag)
    ana.create()
    assert [field.name for field, _ in until(plain, lambda reply: reply.ByteSize()).ListFields()] == ["notices"]
    assert not until(watch, lambda reply: reply.changed).HasField("player")
    plain.cancel(), watch.cancel()


def test_the_first_name_of_a_player_with_a_jwt_is_told(stack, serve):
    provider = stack.enter_context(Provider())
    nameless = Person(api := serve(*provider.flags).api, "", provider.token("ana"))
    watch = nameless.WatchPlayer(with_changes=True)
    assert next(watch).player.id == "ana"
    Person(api, "Ana", provider.token("ana"))
    assert next(watch).player.name == "Ana"
    watch.cancel()


@pytest.mark.parametrize("by_admin", [False, True])
def test_a_rename_and_a_deletion_reach_another_instance(redis_pair, by_admin):
    ana, other = Person(redis_pair[0].api), redis_pair[1].api
    next(watch := ana.WatchPlayer(with_changes=True, timeout=5)), next(plain := ana.WatchPlayer(timeout=5))
    caller = {"key": ADMIN_KEY, "player_id": ana.id} if by_admin else {"token": ana.token}
    other.UpdatePlayer(name="Ona", **caller)
    assert next(watch).player.name == "Ona"
    other.DeletePlayer(**caller)
    for stream in (watch, plain):
        with refused("TOKEN_WRONG"):
            next(stream)


def test_a_list_that_is_read_again_at_each_change_keeps_up(server):
    ana, bo = Person(server.api), Person(server.api)
    next(watch := ana.WatchPlayer(with_changes=True))

    def comes_to(*expected):
        """Each match's id and version."""
        until(watch, lambda reply: reply.changed and {(m.match_id, m.version) for m in ana.matches()} == {*expected})
        settle(watch, ana)

    room = ana.create(seats=[{}, OPEN, OPEN])
    comes_to((room.id, 1))
    bo.JoinMatch(invite_code=room.created.invite_code)
    comes_to((room.id, 2))
    room.Resign(bo.token)
    comes_to((room.id, 3))
    room.Resign(ana.token)
    comes_to()
    challenge = bo.create(seats=[{}, {"invited_player_id": ana.id}])
    comes_to((challenge.id, 1))
    challenge.DeleteMatch("owner")
    comes_to()
    table = ana.create(seats=[{}, bot()], bot_delay={"seconds": 600})
    comes_to((table.id, 1))
    table.move(table.state(0).position.hand[0])
    comes_to((table.id, 2))
    fork = table.ForkMatch(ana.token)
    comes_to((fork.match_id, 1))
    ana.Resign(match_id=fork.match_id)
    comes_to((fork.match_id, 2))
    assert ana.matches()[0].status == STATUS_FINISHED
    watch.cancel()


def test_heartbeats_report_no_change(clocked):
    ana = Person(clocked)
    table = ana.create()
    next(watch := ana.WatchPlayer(with_changes=True))
    table.state(), ana.SetBlock(player_id=Person(clocked).id, blocked=True)
    assert [next(watch).ByteSize() for _ in range(3)] == [0, 0, 0]
    watch.cancel()


def test_a_standing_offer_is_repeated_to_whoever_has_yet_to_accept(api):
    ana, bo = Person(api), Person(api)
    table = recorded(finished_between(ana, bo), ana, bo)
    assert first_offers(bo) == []
    table.Rematch(ana.token)
    bo.create(seats=[{}, bot()]).Resign(0)
    assert (first_offers(ana), first_offers(bo)) == ([], [table.id])
    for blocked, offers in ((True, []), (False, [table.id])):
        bo.SetBlock(player_id=ana.id, blocked=blocked)
        assert first_offers(bo) == offers
    table.Rematch(ana.token, withdraw=True)
    assert first_offers(bo) == []
    table.Rematch(ana.token), table.Rematch(bo.token)
    assert first_offers(ana) == first_offers(bo) == []


def test_an_offer_is_repeated_before_the_result_has_been_recorded(clocked, monkeypatch):
    async def fail(*_):
        raise ServiceError("STORE_UNAVAILABLE", "the database is away")

    monkeypatch.setattr(Results, "record", fail)
    ana, bo = Person(clocked), Person(clocked)
    (table := finished_between(ana, bo)).Rematch(ana.token)
    assert first_offers(bo) == [table.id]


@pytest.mark.parametrize("told", ["as it is made", "on connecting"])
@pytest.mark.parametrize("how", ["withdrawn", "accepted", "deleted"])
def test_the_end_of_an_offer_is_a_change(server, told, how):
    ana, bo = Person(server.api), Person(server.api)
    table = recorded(finished_between(ana, bo), ana, bo)
    if told == "on connecting":
        table.Rematch(ana.token)
    watch = bo.WatchPlayer(with_changes=True)
    if told == "as it is made":
        next(watch), table.Rematch(ana.token)
    assert until_notice(watch, NOTICE_KIND_REMATCH_OFFERED).match.match_id == table.id
    settle(watch, bo)
    {
        "withdrawn": lambda: table.Rematch(ana.token, withdraw=True),
        "accepted": lambda: table.Rematch(bo.token),
        "deleted": lambda: table.DeleteMatch("owner"),
    }[how]()
    until(watch, lambda reply: reply.changed)
    watch.cancel()


@pytest.mark.parametrize("in_a_pool", [False, True])
def test_an_offer_that_lapses_is_a_change(clocked, clock, in_a_pool):
    ana, bo = Person(clocked), Person(clocked)
    if in_a_pool:
        (table := rated_table([ana, bo])).Resign(bo.token)
    else:
        table = finished_between(ana, bo, ttl={"seconds": 60})
    state = recorded(table, ana, bo).Rematch(ana.token).state
    lapses_at = state.offer_deadline.ToMilliseconds()
    assert (state.status, lapses_at) == (STATUS_WAITING, clock.now() + 60_000 if in_a_pool else 0)
    until_notice(watch := bo.WatchPlayer(with_changes=True), NOTICE_KIND_REMATCH_OFFERED)
    clock.advance(59)
    assert [next(watch).changed for _ in range(2)] == [False, False]
    clock.advance(2)
    until(watch, lambda reply: reply.changed)
    assert first_offers(bo) == []
    watch.cancel()


@pytest.mark.parametrize("in_a_pool", [False, True])
def test_whoever_offered_hears_that_the_rematch_has_begun(redis_pair, in_a_pool):
    ana, bo = (Person(server.api) for server in redis_pair)
    if in_a_pool:
        (table := rated_table([ana, bo])).Resign(bo.token)
    else:
        table = finished_between(ana, bo)
    next(watch := ana.WatchPlayer())
    [match_id] = {person.Rematch(match_id=table.id).match_id for person in (ana, bo)}
    assert not ana.GetState(match_id=match_id).state.HasField("offer_deadline")
    for person in (ana, bo) if in_a_pool else ():
        person.Cut(match_id=match_id, cut=b"cut")
    assert until_notice(watch, NOTICE_KIND_MATCH_BEGAN).match.match_id == match_id
    watch.cancel()
