import time
import uuid
from datetime import UTC, datetime, timedelta

import grpc
import pytest

from cardtable.client import Client
from cardtable.service.live import turns
from cardtable.service.stores.local.store import LocalStore
from cardtable.v1.match_pb2 import STATUS_FINISHED
from cardtable.wire import limits
from tests.support.clock import serve_on
from tests.support.outside import Provider
from tests.support.players import Person
from tests.support.processes import eventually
from tests.support.servers import ADMIN_KEY, METHODS, bot, outcome, refused

DAY = 86400
CUP = {"name": "Cup", "rules": {"tabinet": {}}, "boards": 2, "level": {"name": "greedy"}}


def play(person, choice=-1, **which):
    """The next board, always by the move at that place in the list. Gives its record."""
    board = person.PlayBoard(**which)
    state = person.GetState(match_id=board.match_id, wait_for_turn=True).state
    while state.status != STATUS_FINISHED:
        move = state.legal_moves[choice % len(state.legal_moves)]
        fields = {"match_id": board.match_id, "expected_version": state.version, "wait_for_turn": True}
        state = person.MakeMove(move=move, **fields).state
    eventually(lambda: board.match_id not in unfinished(person, **which), "the score")
    return person.GetRecord(match_id=board.match_id).record


def unfinished(person, **which):
    tournament = person.GetStandings(**which).tournament
    return tournament.match_ids[tournament.boards_finished :]


def moves_of(record):
    return [move.notation for move in record.moves]


def listed(person, **fields):
    return {each.id: each for each in person.ListTournaments(**fields).tournaments if not each.daily}


def test_friends_get_the_same_boards_once_and_are_ranked_by_matchpoints(api):
    ana, bo, cy = people = [Person(api, name) for name in ("Ana", "Bo", "Cy")]
    request = CUP | {"request_id": str(uuid.uuid4())}
    made = ana.CreateTournament(**request)
    assert made == ana.CreateTournament(**request)
    cup = {"tournament_id": made.tournament.id}
    assert made.tournament.id in listed(ana).keys() - listed(bo).keys()
    with refused("TOURNAMENT_NOT_FOUND", "code"):
        bo.PlayBoard(**cup)
    first = [person.PlayBoard(code=made.code.lower()) for person in people]
    assert bo.PlayBoard(**cup).match_id == first[1].match_id and len({each.match_id for each in first}) == 3
    records = [play(ana, **cup), play(bo, **cup)]
    assert records[0].decks == records[1].decks and moves_of(records[0]) == moves_of(records[1])
    cy.Resign(match_id=first[2].match_id)
    second = ana.PlayBoard(**cup).state
    assert (second.board.number, second.position.seat, second.stacked) == (2, 1, False)
    assert play(ana, **cup).decks != records[0].decks
    with refused("NO_BOARD_LEFT"):
        ana.PlayBoard(**cup)
    eventually(lambda: bo.GetStandings(**cup).entrants == 3, "the resignation")
    found = bo.GetStandings(**cup)
    rows = [(each.rank, each.matchpoints, each.percent, len(each.results)) for each in found.standings]
    assert rows == [(1, 3, 75, 1), (1, 3, 75, 1), (3, 0, 0, 1)] and found.own.player.name == "Bo"
    assert [each.board for each in found.boards] == [1] and not found.standings[2].results[0].HasField("score")
    assert [listed(person)[made.tournament.id].boards_finished for person in people] == [2, 1, 1]
    last = bo.GetStandings(page_size=2, page_token=bo.GetStandings(page_size=2, **cup).next_page_token, **cup)
    assert (list(last.standings), last.own, last.next_page_token) == (found.standings[2:], found.own, "")


def test_no_rpc_shows_a_board_to_anyone_who_has_not_finished_it(serve, tmp_path):
    (tmp_path / "keys").write_text(f"{ADMIN_KEY} admin\n{(key := 's3cr3t-studio-0123456789')} create,analyse")
    api = serve("--api-keys", tmp_path / "keys", "--guests").api
    maker, done, playing, stranger = (Person(api) for _ in range(4))
    made = maker.CreateTournament(**CUP)
    cup, record = {"tournament_id": made.tournament.id}, play(done, code=made.code)
    own = playing.PlayBoard(code=made.code).match_id
    seen = set(playing.GetState(match_id=own).state.position.hand)
    seen |= set(playing.GetState(match_id=own).state.position.tabinet.table)
    hidden = [f'"{card}"' for card in record.decks[0].cards if card not in seen]

    def told(rpc, token, with_key, match_id):
        wanted = {"match_id": match_id, "player_id": done.id, "after_moves": 0, "with_statistics": True} | cup
        wanted |= {"after_version": 0, "seats": [{}, bot()], "seat": 1}
        fields = {name: value for name, value in wanted.items() if name in METHODS[rpc].input_type.fields_by_name}
        try:
            reply = getattr(api, rpc)(token, key=with_key, **fields)
            return str(next(reply, "") if METHODS[rpc].server_streaming else reply)
        except grpc.RpcError as error:
            return error.details()

    for rpc in METHODS.keys() - {"StreamMoves", "Resign", "CreateMatch", "SetBlock"}:
        for token in ("", maker.token, playing.token, stranger.token):
            for with_key in ("", key):
                for match_id in (record.match_id, own):
                    text = told(rpc, token, with_key, match_id)
                    assert not [each for each in (*hidden, "best_score", " score:") if each in text], rpc
    assert any(card in told("GetRecord", done.token, "", record.match_id) for card in hidden)
    assert "best_score" in told("GetStandings", "", ADMIN_KEY, "")
    for person, rpc, fields, reason in (
        (done, "ForkMatch", {"match_id": record.match_id, "after_moves": 0}, "NOT_PERMITTED"),
        (done, "Rematch", {"match_id": record.match_id}, "REMATCH_DISABLED"),
        (playing, "ForkMatch", {"match_id": own}, "NOT_PERMITTED"),
        (playing, "SuggestMove", {"match_id": own}, "HINTS_DISABLED"),
        (playing, "SetAutopilot", {"match_id": own, "expected_version": 1, "bot": {}}, "AUTOPILOT_DISABLED"),
        (playing, "DeleteMatch", {"match_id": own}, "NOT_PERMITTED"),
    ):
        with refused(reason):
            getattr(person, rpc)(key=key, **fields)


def test_it_opens_and_closes_on_time_and_then_shows_every_board(serve_here, clock):
    api = serve_here()
    ana, late, bo = Person(api), Person(api), Person(api)
    opens_at = {"seconds": clock.now() // 1000 + 60}
    with refused("NOT_PERMITTED", "API key"):
        ana.CreateTournament(open_to_all=True, **CUP)
    made = api.CreateTournament(key=ADMIN_KEY, open_to_all=True, opens_at=opens_at, **CUP)
    cup = {"tournament_id": made.tournament.id}
    assert not made.code and list(listed(bo)) == [made.tournament.id]
    with refused("TOURNAMENT_NOT_OPEN"):
        ana.PlayBoard(**cup)
    clock.advance(60)
    gone = ana.PlayBoard(**cup).match_id
    api.DeleteMatch(key=ADMIN_KEY, match_id=gone)
    assert ana.PlayBoard(**cup).state.board.number == 2
    ana.Resign(match_id=(match_id := ana.PlayBoard(**cup).match_id))
    late.PlayBoard(**cup)
    eventually(lambda: bo.GetStandings(**cup).entrants, "the result")
    assert not bo.GetStandings(**cup).boards
    clock.advance(DAY + 1)
    with refused("TOURNAMENT_NOT_OPEN"):
        bo.PlayBoard(**cup)
    assert not listed(ana) and not listed(bo, closed=True) and list(listed(ana, closed=True)) == [made.tournament.id]
    assert ana.ForkMatch(match_id=match_id, after_moves=0).match_id
    assert [each.board for each in bo.GetStandings(**cup).boards] == [2]
    clock.advance(367 * DAY)
    eventually(lambda: outcome(lambda: api.GetStandings(**cup)) != "OK", "it to be dropped")


def test_the_daily_deal_is_one_tournament_that_no_other_server_or_new_account_can_foresee(serve, stack):
    provider = stack.enter_context(Provider())
    api, other = serve(*provider.flags).api, serve().api
    phone, bo = Person(api, "Ana", provider.token("ana")), Person(api)
    dailies = {each.daily: each for each in phone.ListTournaments().tournaments}
    assert {"tablic", "binoklis", "binokel"} < dailies.keys() and not bo.GetStandings(
        tournament_id="daily-tablic"
    ).own.rank
    cup = {"tournament_id": dailies["tablic"].id}
    board = phone.PlayBoard(**cup)
    assert api.PlayBoard(provider.token("ana", device="tablet"), **cup).match_id == board.match_id
    assert bo.PlayBoard(**cup).state.position == board.state.position != Person(other).PlayBoard(**cup).state.position
    phone.DeletePlayer()
    with refused("NO_BOARD_LEFT"):
        api.PlayBoard(provider.token("ana", iat=int(time.time()) + 2), **cup)
    assert not eventually(lambda: bo.GetStandings(**cup).standings, "the result")[0].HasField("player")
    for day in (-1, 1):
        with refused("TOURNAMENT_NOT_FOUND"):
            bo.PlayBoard(tournament_id=f"daily-tablic-{datetime.now(UTC).date() + timedelta(day)}")


def test_scores_against_another_releases_bots_are_compared_only_with_each_other(stack, database_address, monkeypatch):
    api = stack.enter_context(serve_on(LocalStore(), database=database_address))
    made = api.CreateTournament(**CUP | {"boards": 1})
    scores = {}
    for edition, choices in (("old", (0, 1, -1)), ("new", (0, -1))):
        monkeypatch.setattr(turns, "edition", lambda edition=edition: edition)
        for choice in choices:
            play(person := Person(api), choice, code=made.code)
            scores[person.id] = edition, person.GetStandings(code=made.code).own.results[0].score
    for standing in api.GetStandings(code=made.code).standings:
        edition, score = scores[standing.player.id]
        group = [other for each, other in scores.values() if each == edition]
        in_group = sum(2 * (other < score) + (other == score) for other in group) - 1
        assert standing.matchpoints == pytest.approx((in_group + 1) * len(scores) / len(group) - 1)
    eventually(lambda: person.GetStandings(code=made.code).boards[0].HasField("experts_score"), "expert to play")
    best = api.GetStandings(code=made.code).standings[0].player.id
    [match] = api.ListPlayerMatches(key=ADMIN_KEY, player_id=best).matches
    api.VoidMatch(key=ADMIN_KEY, match_id=match.match_id)
    assert {each.player.id: each.matchpoints for each in api.GetStandings(code=made.code).standings}[best] == 0


@pytest.mark.parametrize(
    ("fields", "reason", "words"),
    [
        ({"name": " "}, "BAD_REQUEST", "name is required"),
        ({"boards": 0}, "OVER_LIMIT", "boards"),
        ({"boards": 101}, "OVER_LIMIT", "boards"),
        ({"players": 5}, "BAD_RULES", "players"),
        ({"rules": {"tabinet": {"deals": 11}}}, "OVER_LIMIT", "10 deals"),
        ({"level": {"name": "best"}}, "BAD_BOT", "choose from"),
        ({"opens_at": {"seconds": 2**60}}, "BAD_REQUEST", "opens_at"),
        ({"closes_at": {"seconds": 1}}, "BAD_REQUEST", "closes_at"),
    ],
)
def test_a_bad_tournament_is_refused_with_its_cause(local_server, fields, reason, words):
    with refused(reason, words):
        Person(local_server.api).CreateTournament(**CUP | fields)


def test_a_player_makes_only_so_many_and_the_pages_miss_none(server):
    ana = Person(server.api)
    made = {ana.CreateTournament(**CUP).tournament.id for _ in range(limits.MAX_TOURNAMENTS)}
    with refused("OVER_LIMIT", "20 tournaments"):
        ana.CreateTournament(**CUP)
    with Client(server.address) as client:
        found = [each.id for each in client.open_player(ana.token).tournaments()]
    assert made < set(found) and len(found) == len(set(found))
