"""ReplayMatch and ForkMatch."""

import uuid

import pytest

from cardtable.engine import Match, TabinetRules
from cardtable.v1.match_pb2 import STATUS_FINISHED
from tests.support.records import replay
from tests.support.servers import Table, bot, kinds, refused

SHORT = {"tabinet": {"target": 21, "exact_target": False}, "binoklis": {"target": 400}}


def fork(table, who=0, **fields):
    return Table(table.api, table.ForkMatch(who, **fields))


def play_noting_positions(table, seats, resign_after=None):
    """By the number of moves made: every seat's position, and a spectator's."""
    seen = []
    while True:
        seen.append([table.state(who).position for who in (*range(seats), "spectator")])
        if table.state().status == STATUS_FINISHED:
            return seen
        if len(seen) - 1 == resign_after:
            table.Resign(seats - 1)
            return seen
        table.move()


@pytest.mark.parametrize("game", SHORT)
def test_a_replay_and_a_fork_at_every_move_have_the_positions_of_their_source(local_server, game):
    api = local_server.api
    table = api.create(game, options=SHORT[game], seed=3)
    seen = play_noting_positions(table, 2)
    record = table.GetRecord().record
    assert len(record.decks) > 1
    for place, seat in enumerate((0, 1, None)):
        frames = list(table.ReplayMatch(seat=seat))
        assert [(frame.after_moves, frame.position) for frame in frames] == [
            (n, at[place]) for n, at in enumerate(seen)
        ]
        live_events = table.GetState("spectator" if seat is None else seat, after_version=0).events[1:]
        for event in live_events:
            event.ClearField("version")
        assert [event for frame in frames for event in frame.events] == live_events
    for number, positions in enumerate(seen[:-1]):
        made = fork(table, after_moves=number, seats=[{}, {}])
        assert [made.state(who).position for who in (0, 1, "spectator")] == positions
        if number % 20 == 0:
            made.play_out()
            again = made.GetRecord().record.moves
            assert again[:number] == record.moves[:number]  # with their times
            assert [(m.seat, m.notation, m.by, m.version) for m in again] == [
                (m.seat, m.notation, m.by, m.version) for m in record.moves
            ]
        else:
            made.Resign(0)
        own = made.GetRecord().record
        assert replay(own).result and own.moves[:number] == record.moves[:number] and own.stacked
    with refused("MATCH_OVER", "earlier"):
        fork(table, after_moves=len(record.moves))


def test_a_record_is_replayed_and_forked_with_its_concessions(api):
    table = api.create(seats=[{}] * 3, options=SHORT["tabinet"], seed=1, bot_delay={}, timeout_bot={"name": "greedy"})
    table.move(), table.Resign(2), table.play_out()
    record = table.GetRecord().record
    frames = list(api.ReplayMatch(record=record, seat=1))
    assert [frame.after_moves for frame in frames[:4]] == [0, 1, 1, 2] and kinds(frames[2].events) == ["conceded"]
    assert frames[-1].position == table.state(1).position
    for after_moves, frame in ((1, frames[1]), (5, frames[6])):
        made = Table(api, api.ForkMatch(record=record, after_moves=after_moves, seats=[{}] * 3))
        assert made.state(1).position == frame.position
    record.moves[3].notation = "claim"
    for call in (lambda: list(api.ReplayMatch(record=record)), lambda: api.ForkMatch(record=record, seats=[{}] * 3)):
        with refused("BAD_RECORD", "move 4"):
            call()


def test_undo_goes_back_to_the_last_choice_and_marks_its_source_stacked(api):
    table = api.create(seats=[{"name": "Me"}, bot("easy")], labels={"ranked": "yes"}, bot_delay={})
    with refused("BAD_REQUEST", "nothing to undo"):
        fork(table)
    assert not table.state().stacked
    before = []
    for _ in range(3):
        before.append(table.state(0, wait_for_turn=True).position)
        table.move(before[-1].hand[0], wait_for_turn=True)
    request = {"request_id": str(uuid.uuid4())}
    undone = fork(table, **request)
    assert fork(table, **request).tokens == undone.tokens
    with refused("REQUEST_ID_REUSED"):
        fork(table, after_moves=0, **request)
    state = undone.state(0)
    assert (state.position, state.stacked, dict(state.labels), table.state().stacked) == (before[2], True, {}, True)
    assert [(seat.name, seat.bot.name) for seat in state.seats] == [("Me", ""), ("", "easy")]
    assert fork(undone).state(0).position == before[1]
    assert undone.move(wait_for_turn=True).state.legal_moves


def play_the_first_deal(table):
    while table.state().position.deal_number == 1:
        table.move()
    return len(table.GetRecord().record.moves)


def test_the_deal_in_play_is_out_of_reach_but_for_a_sole_human(api):
    table = api.create(options={"exact_target": False})
    moves = play_the_first_deal(table)
    table.move()
    for who in (0, "spectator", "owner"):
        for fields in ({"after_moves": moves + 1}, {}):
            with refused("DEAL_IN_PLAY", "sole human"):
                fork(table, who, seats=[{}, {}], **fields)
    last = list(table.ReplayMatch(seat=0))[-1]
    assert not last.HasField("position") and kinds(last.events)[-1] == "deal_scored"
    assert fork(table, after_moves=moves, seats=[{}, {}]).state(0).position.deal_number == 2
    assert not table.state().stacked


@pytest.mark.parametrize("cards", ["seed", "decks"])
@pytest.mark.parametrize("who", [0, "spectator", "owner"])
def test_a_fork_deals_afresh_what_its_caller_may_not_yet_see(local_server, cards, who):
    decks = [{"cards": Match(TabinetRules(), seed=seed).deck} for seed in range(3)]
    options = {"target": 200, "exact_target": False}
    table = local_server.api.create(options=options, **({"seed": 1} if cards == "seed" else {"decks": decks}))
    moves = play_the_first_deal(table)
    forks = [fork(table, who, after_moves=moves - 1, seats=[{}, {}])]
    table.SetSeat("owner", seat=1, occupant=bot())
    if who == 0:
        forks.append(fork(table, after_moves=moves, seats=[{}, {}]))
    for each in (table, *forks):
        while (state := each.state()).position.deal_number < 3:
            each.state(0, wait_for_turn=True) if state.seats[state.position.to_move].HasField("bot") else each.move()
        each.Resign(0)
    source = table.GetRecord().record.decks
    same = [
        [ours == theirs for ours, theirs in zip(each.GetRecord().record.decks, source, strict=True)] for each in forks
    ]
    assert same == [[True, False, False], [True, True, False]][: len(forks)]


def test_a_seats_token_alone_can_undo_unless_the_creator_forbade_it(serve, tmp_path):
    (tmp_path / "keys").write_text("create-key-0123456789 create")
    api = serve("--api-keys", tmp_path / "keys").api
    free, no_hints, no_more = (
        api.create(seats=[{}, bot()], key="create-key-0123456789", **fields)
        for fields in ({}, {"disable_hints": True}, {"disable_rematch": True})
    )
    assert fork(free, after_moves=0).state(0).legal_moves
    for table, who, reason in (
        (no_hints, 0, "HINTS_DISABLED"),
        (no_more, 0, "REMATCH_DISABLED"),
        (free, "spectator", "API_KEY_MISSING"),
    ):
        with refused(reason):
            fork(table, who)
    for seats in ([bot(), bot()], [{}, {"open": True}], [{}] * 3):
        with refused("BAD_REQUEST"):
            fork(free, after_moves=0, seats=seats)
    with refused("API_KEY_MISSING"):
        list(api.ReplayMatch(record={}))
