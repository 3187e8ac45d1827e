import random

import pytest

from cardtable.client import Client
from cardtable.engine import PRESETS, Event, Match
from cardtable.v1 import event_pb2
from cardtable.v1.seat_pb2 import Bot
from cardtable.wire.events import field_name
from cardtable.wire.positions import read_position, read_rules, write_position, write_rules
from tests.support.matches import HOUSE_SETUPS, NINES, deck, lively_move, setup_name
from tests.support.records import replay
from tests.support.servers import kinds, refused


@pytest.mark.parametrize(("rules", "players"), HOUSE_SETUPS, ids=setup_name)
def test_rules_and_positions_cross_the_wire_whole(rules, players):
    assert read_rules(write_rules(rules)) == rules
    match, rng = Match(rules, players, seed=1), random.Random(1)
    while match.result is None and match.deal_number == 1:
        position = match.position(match.to_move)
        assert read_position(write_position(position)) == position
        match.play(lively_move(match, rng))


def test_every_event_of_the_engine_is_in_the_contract():
    assert {field_name(kind.__name__) for kind in Event.__subclasses__()} <= set(
        event_pb2.Event.DESCRIPTOR.fields_by_name
    )


def test_list_games_offers_the_presets(local_server):
    presets = [preset for game in local_server.api.ListGames().games for preset in game.presets]
    assert {preset.name: read_rules(preset.rules) for preset in presets} == PRESETS
    assert [list(preset.player_counts) for preset in presets] == [[2, 3], [2, 3, 4], [4], [4], [3], [3], [4]]


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_is_played_by_name(server, preset):
    with Client(server.address) as client:
        me = client.create_match(preset, ["A", *[Bot(name="easy")] * (PRESETS[preset].usual_players - 1)]).seats[0]
        for state in me.turns():
            assert state.preset == preset
            if state.position.deal_number == 3:  # poor bidders can make a match last a hundred
                me.resign()
                break
            me.play(client.suggest(state.position, "greedy").suggestions[0].move)
        assert replay(me.record()).rules == PRESETS[preset]


def test_an_exchanged_nine_is_shown_to_everyone(api):
    cards = deck("binoklis", f"{NINES} AH")
    table = api.create("binoklis", options={"nine_exchange": True}, decks=[{"cards": cards}])
    for move in ("AC", "TC", "nine"):
        table.move(move)
    for who in (1, "spectator"):
        reply = table.GetState(who, after_version=3)
        assert kinds(reply.events) == ["moved", "melded", "nine_exchanged"]
        assert (reply.events[2].nine_exchanged.nine, reply.events[2].nine_exchanged.taken) == ("9H", "AH")
        assert (reply.state.position.binoklis.trump_card, reply.state.position.known_cards[0].cards) == ("9H", ["AH"])


def test_options_that_cannot_go_together_are_refused(local_server):
    with refused("BAD_RULES", "needs a stock"):
        local_server.api.create("binoklis", [{}] * 4, {"nine_exchange": True})
    with refused("BAD_RULES", "must_beat must be one of"):
        local_server.api.create("binoklis", options={"must_beat": 9})


def test_rules_that_are_no_presets_have_no_name(local_server):
    assert local_server.api.create("tabinet").state().preset == "tabinet"
    assert local_server.api.create("tabinet", options={"deals": 2}).state().preset == ""


def test_every_move_of_an_auction_can_be_sent_as_a_message(server):
    with Client(server.address) as client:
        match = client.create_match(PRESETS["binokel"].with_options(deals=2), ["A", "B", "C"], seed=1)
        while not (state := match.spectator.refresh().state).HasField("result"):
            mover = match.seats[state.position.to_move]
            (move := mover.refresh().state.legal_moves[0]).ClearField("notation")
            mover.play(move)
        assert replay(match.owner.record()).totals == tuple(state.position.totals)
