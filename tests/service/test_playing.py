import uuid

import pytest

from cardtable.ai import BOTS
from cardtable.engine import Match, TabinetRules
from cardtable.v1 import event_pb2, match_pb2
from tests.support.matches import deck
from tests.support.records import replay
from tests.support.servers import HUMANS, bot, in_time, kinds, refused

EXAMPLE = [{"cards": deck("tabinet", "QS TD AH 2C 4S 7H  KC KD KH KS 9C 9D  TC AS 3D 4H")}]


def test_list_games_gives_rules_bots_and_limits(api):
    reply = api.ListGames()
    binoklis, tabinet, auction = reply.games
    assert (list(auction.player_counts), auction.default_rules.auction.least_bid) == ([3, 4], 250)
    assert (binoklis.name, binoklis.default_rules.binoklis.hand_size) == ("binoklis", 12)
    assert (list(tabinet.player_counts), tabinet.default_rules.tabinet.target) == ([2, 3, 4], 51)
    assert (tuple(reply.bots), reply.default_bot, reply.limits.max_wait.seconds) == (BOTS, "hard", 30)


@pytest.mark.parametrize(("game", "target"), [("tabinet", 51), ("binoklis", 400)])
@pytest.mark.parametrize("players", [2, 4])
def test_unary_calls_alone_play_a_whole_match_against_bots(api, game, target, players):
    table = api.create(game, [{}, *[bot("medium")] * (players - 1)], {"target": target})
    reply = table.GetState(0, after_version=0, wait_for_turn=True)
    events = list(reply.events)
    while not reply.state.HasField("result"):
        hint = table.SuggestMove(0, bot={"name": "easy"}).suggestions[0].move
        reply = table.MakeMove(0, expected_version=reply.state.version, move=hint, wait_for_turn=True)
        events += reply.events
    assert (reply.state.status, kinds(events)[-1]) == (match_pb2.STATUS_FINISHED, "match_ended")
    assert list(dict.fromkeys(event.version for event in events)) == list(range(1, reply.state.version + 1))
    assert events == list(table.GetState(0, after_version=0).events)
    record = table.GetRecord().record
    assert list(replay(record).totals) == reply.state.position.totals
    assert {(move.seat == 0, move.by) for move in record.moves} == {
        (True, event_pb2.MOVED_BY_HUMAN),
        (False, event_pb2.MOVED_BY_BOT),
    }


def test_bots_finish_a_match_with_no_human_and_no_caller(api):
    table = api.create("tabinet", [bot(name) for name in ("random", "greedy", "plain", "")], {"target": 12})
    assert [seat.bot.name for seat in table.created.state.seats] == ["random", "greedy", "plain", "hard"]
    assert list(table.created.seat_tokens) == [""] * 4
    assert table.state(wait_for_turn=True).status == match_pb2.STATUS_FINISHED
    assert replay(table.GetRecord().record).result


def test_only_the_seat_to_move_gets_legal_moves_and_a_spectator_gets_no_hand(api):
    table = api.create(decks=EXAMPLE, labels={"league": "<b>"})
    mover, other, spectator, owner = (table.state(who) for who in (0, 1, "spectator", "owner"))
    assert {"refuse", "7H", "QS:3D+TC", "4S:AS+3D+4H"} <= {move.notation for move in mover.legal_moves}
    assert (len(other.legal_moves), len(other.position.hand), mover.version) == (0, 6, 1)
    assert (mover.stacked, dict(mover.labels)) == (True, {"league": "<b>"})
    assert spectator.position == owner.position == table.created.state.position
    assert (spectator.position.hand, spectator.position.HasField("seat")) == ([], False)
    assert mover.position.HasField("seat") and mover.position.HasField("to_move")
    assert not api.create().state().stacked


def test_a_seed_deals_what_the_library_deals(api):
    hand = api.create(seed=0).state(0).position.hand
    assert tuple(hand) == Match(TabinetRules(), seed=0).position(0).hand


def test_cards_may_be_written_loosely(api):
    table = api.create(decks=EXAMPLE)
    reply = table.MakeMove(0, expected_version=1, move={"play": {"card": " q♠️", "capture": ["10c", "3 ♦"]}})
    assert reply.events[0].moved.move.notation == "QS:3D+TC"


def test_a_resent_move_succeeds_and_changes_nothing_however_far_the_match_has_gone(api):
    table = api.create(decks=EXAMPLE, options={"target": 30})
    first = table.MakeMove(0, expected_version=1, notation="7H:3D+4H")
    again = table.MakeMove(0, expected_version=1, notation="7h:4h+3d")
    assert (again.state.version, again.events) == (2, first.events)
    final = table.play_out()
    late = table.MakeMove(0, expected_version=1, notation="7H:3D+4H")
    assert (late.state.version, late.events[0]) == (final.version, first.events[0])


def test_the_checks_come_in_the_order_of_the_contract(api):
    table = api.create(decks=EXAMPLE, options={"target": 30})
    table.move("7H")
    with refused("TOKEN_WRONG"):
        table.MakeMove("wrong", expected_version=1, notation="nonsense")
    with refused("STALE_VERSION", "at 2"):
        table.MakeMove(0, expected_version=1, notation="nonsense")
    with refused("STALE_VERSION"):  # the same move, by another seat
        table.MakeMove(1, expected_version=1, notation="7H")
    with refused("STALE_VERSION", "ahead"):
        table.MakeMove(1, expected_version=3, notation="KC")
    with refused("NOT_YOUR_TURN", "seat 1 is to move"):
        table.MakeMove(0, expected_version=2, notation="nonsense")
    with refused("ILLEGAL_MOVE", "add up to 14"):
        table.MakeMove(1, expected_version=2, notation="KC:TC")
    with refused("BAD_REQUEST", "expected_version is required"):
        table.MakeMove(1, notation="KC")
    final = table.play_out()
    with refused("STALE_VERSION"):
        table.MakeMove(0, expected_version=1, notation="QS")
    with refused("MATCH_OVER"):
        table.MakeMove(0, expected_version=final.version, notation="nonsense")


def test_validate_only_checks_but_neither_moves_nor_shows_what_would_follow(api):
    table = api.create(decks=EXAMPLE)
    reply = table.MakeMove(0, expected_version=1, notation="refuse", validate_only=True)
    assert (reply.state.position, list(reply.events)) == (table.state(0).position, [])
    assert table.state().version == 1
    with refused("ILLEGAL_MOVE"):
        table.MakeMove(0, expected_version=1, notation="KC", validate_only=True)


def test_a_capture_that_is_not_listed_is_accepted(api):
    table = api.create(seed=1)
    for _ in range(36):
        state = table.state(table.state().position.to_move)
        table.move(state.position.hand[0])
    state = table.state(0)
    listed = {move.notation for move in state.legal_moves}
    assert state.more_legal_moves and len(listed) <= 256 and set(state.position.hand) <= listed
    card = state.position.hand[-1]
    captures = [set(move.play.capture) for move in state.legal_moves if move.play.card == card]
    unlisted = next(a | b for a in captures for b in captures if not a & b and a | b not in captures)
    reply = table.MakeMove(0, expected_version=state.version, move={"play": {"card": card, "capture": unlisted}})
    assert set(reply.state.position.piles[0].cards) == {card, *unlisted}


def test_create_is_safe_to_resend(api):
    request_id = str(uuid.uuid4())
    labels = {str(number): "x" for number in range(20)}
    first = api.create(request_id=request_id, labels=labels)
    first.move()
    again = api.create(request_id=request_id.upper(), labels=dict(reversed(labels.items())))
    assert (again.id, again.tokens, again.created.state.version) == (first.id, first.tokens, 2)
    with refused("REQUEST_ID_REUSED"):
        api.create("binoklis", request_id=request_id, labels=labels)
    assert api.create(request_id="").id != api.create(request_id="").id


def test_events_are_given_since_any_version_and_a_version_ahead_asks_for_a_resync(api):
    table = api.create("binoklis", options={"target": 500}, seed=3)
    final = table.play_out()
    everything = table.GetState(1, after_version=0).events
    assert kinds(everything)[:5] == ["match_created", "deal_started", "cards_dealt", "cards_dealt", "trump_turned"]
    assert kinds(everything).count("deal_started") > 1
    for after in range(final.version + 1):
        assert table.GetState(1, after_version=after).events == [e for e in everything if e.version > after]
    ahead = table.GetState(1, after_version=final.version + 1, wait_for_change=True)
    assert (ahead.resync, list(ahead.events), ahead.state.version) == (True, [], final.version)
    assert not table.GetState(1).events


def test_too_far_behind_asks_for_a_resync_and_the_record_is_still_whole(local_server):
    table = local_server.api.create("binoklis", [bot("random")] * 4, {"target": 2500})
    assert table.state(wait_for_turn=True).version > 1001
    reply = table.GetState(after_version=0)
    assert (reply.resync, list(reply.events)) == (True, [])
    assert len(table.GetRecord().record.moves) == reply.state.version - 1


def test_a_waiting_call_returns_when_the_turn_comes(api):
    table = api.create()
    for_turn = table.GetState(1, wait_for_turn=True, future=True)
    for_change = table.GetState(after_version=1, wait_for_change=True, future=True)
    table.move("refuse")
    assert (for_change.result().state.version, for_turn.done()) == (2, False)
    table.move(table.state(0).position.hand[0])
    assert for_turn.result().state.legal_moves


def test_a_waiting_call_returns_before_its_deadline_rather_than_failing(api):
    table = api.create()
    assert in_time(lambda timeout: table.state(1, wait_for_turn=True, timeout=timeout)).version == 1
    move = {"expected_version": 1, "notation": table.state(0).position.hand[0], "wait_for_turn": True}
    assert in_time(lambda timeout: table.MakeMove(0, **move, timeout=timeout)).state.version == 2


def test_the_record_of_a_running_match_has_only_its_finished_deals(api):
    table = api.create("binoklis", seed=5)
    while table.state().position.deal_number == 1:
        record = table.GetRecord(0).record
        assert (list(record.decks), list(record.moves)) == ([], [])
        table.move()
    first_deal = table.state().version - 1
    table.move()
    record = table.GetRecord(0).record
    assert (len(record.decks), len(record.moves), record.HasField("result")) == (1, first_deal, False)
    assert replay(record).deal_number == 2


def test_a_match_expires_when_idle_and_each_call_of_a_client_renews_it(clocked, clock):
    table = clocked.create(ttl={"seconds": 100})
    first = table.created.state.expires_at.seconds
    for call in range(1, 6):
        clock.advance(99)
        assert table.state().expires_at.seconds == first + 99 * call
    clock.advance(99)
    with refused("TOKEN_WRONG"):  # which renews nothing
        table.state("wrong")
    clock.advance(1)
    with refused("MATCH_NOT_FOUND", "expired"):
        table.state()


def test_the_default_idle_time_is_a_setting(serve):
    api = serve(env={"CARDTABLE_TTL": "90m"}).api
    state = api.create(seats=HUMANS).state()
    assert state.ttl.seconds == api.ListGames().limits.default_ttl.seconds == 5400
    assert 5390 < state.expires_at.seconds - state.server_time.seconds <= 5400
