"""The calls of TournamentService."""

from dataclasses import replace
from functools import partial

from sqlalchemy import Connection

from cardtable.service.callers import tokens
from cardtable.service.callers.access import Caller
from cardtable.service.handlers import fields
from cardtable.service.handlers.matches.new_matches import commit_new
from cardtable.service.handlers.parts import Parts
from cardtable.service.handlers.permissions import is_admin, require_player, require_reader
from cardtable.service.matches.lifecycle import first_version
from cardtable.service.matches.match import LiveMatch
from cardtable.service.matches.views import state_for
from cardtable.service.players import standings, tournaments
from cardtable.service.players.boards import Boards, daily_deals, todays
from cardtable.v1 import tournament_service_pb2 as api
from cardtable.v1.seat_pb2 import CONTROL_HUMAN, Bot
from cardtable.wire import limits
from cardtable.wire.errors import ServiceError
from cardtable.wire.names import read_name
from cardtable.wire.positions import read_rules, write_rules

_DAY_MS = 86_400_000
_LONGEST_ID = 64


async def create_tournament(
    parts: Parts, request: api.CreateTournamentRequest, caller: Caller
) -> api.CreateTournamentResponse:
    if request.open_to_all and not (caller.has_key_for("create") or is_admin(caller)):
        raise ServiceError("NOT_PERMITTED", "a tournament that is open to all needs an API key: make one with a code")
    if not is_admin(caller):
        parts.access.require_to_create(caller)
    tournament = _read_tournament(request, now := parts.store.now())
    creator = (await parts.directory.sign_in(caller.player)).key if caller.player else ""
    parts.access.charge_match(caller)
    parts.allowance.charge(caller, 1)
    sent = await parts.resends.read(request, caller)
    tournament.id = tokens.new_match_id(sent.secret)
    code = "" if request.open_to_all else tokens.new_invite(sent.secret + sent.digest, tournament.id)
    boards, digest = Boards.shuffled(tournament, creator), tokens.read_invite(code)[1] if code else sent.digest.hex()
    made = await parts.directory.database.write(tournaments.add, boards, digest, now)
    return api.CreateTournamentResponse(tournament=made.tournament, code=code)


async def list_tournaments(
    parts: Parts, request: api.ListTournamentsRequest, caller: Caller
) -> api.ListTournamentsResponse:
    start, size = fields.read_page_start(request.page_token), fields.read_page_size(request.page_size)
    await require_reader(parts.directory, caller)
    key, now = _key_of(caller), parts.store.now()
    dailies = [] if request.closed else daily_deals(now)

    def read(connection: Connection) -> list[api.Tournament]:
        stored = tournaments.page(connection, key, max(start - len(dailies), 0), size + 1, now, closed=request.closed)
        tournaments.add_progress(connection, key, found := [*dailies[start:], *stored])
        return found

    found = await parts.directory.database.read(read)
    token = fields.next_page_token(start, size, found)
    return api.ListTournamentsResponse(tournaments=found[:size], next_page_token=token)


async def play_board(parts: Parts, request: api.PlayBoardRequest, caller: Caller) -> api.PlayBoardResponse:
    account, database = await parts.directory.sign_in(who := require_player(caller)), parts.directory.database
    boards, now = await _find(parts, request, caller), parts.store.now()
    tournament = boards.tournament
    if not tournament.opens_at.ToMilliseconds() <= now < tournament.closes_at.ToMilliseconds():
        is_early = now < tournament.opens_at.ToMilliseconds()
        verb, time = ("opens", tournament.opens_at) if is_early else ("closed", tournament.closes_at)
        raise ServiceError("TOURNAMENT_NOT_OPEN", f"this tournament {verb} at {time.ToJsonString()}")
    if account.synthetic and tournament.daily:
        raise ServiceError("NOT_PERMITTED", "a synthetic guest is kept out of the daily deals")

    plays = await database.read(tournaments.plays_of, who.key, [tournament.id])
    for play in (play for play in plays if not play.finished):  # its result may be on its way
        live = await parts.repository.find(play.match_id, only_intact=True)
        if live and (reply := _to_play(live, who.key, now)):
            await parts.repository.renew(live)
            return reply
    begun = {play.board for play in plays}
    for board in (board for board in range(1, tournament.boards + 1) if board not in begun):
        parts.access.charge_match(caller)
        if not boards.secret:  # nobody has yet played this daily deal
            boards = await database.write(tournaments.add, Boards.shuffled(tournament), tournament.id, now)
        match_id = boards.match_id(board, who.key)
        snapshot = boards.table(board, await parts.open_matches.enter(who, match_id, caller), now)
        live = await commit_new(parts, first_version(match_id, snapshot, boards.deal(board)), caller)
        await database.write(tournaments.begin_play, live, who.key)
        if reply := _to_play(live, who.key, now):
            return reply
    raise ServiceError("NO_BOARD_LEFT", "this player has played every board of this tournament: see GetStandings")


async def get_standings(parts: Parts, request: api.GetStandingsRequest, caller: Caller) -> api.GetStandingsResponse:
    start, size = fields.read_page_start(request.page_token), fields.read_page_size(request.page_size)
    await require_reader(parts.directory, caller)
    tournament = (await _find(parts, request, caller)).tournament
    now = parts.store.now()
    read = partial(standings.read, shows_all=is_admin(caller) or tournament.closes_at.ToMilliseconds() < now)
    return await parts.directory.database.read(read, tournament, _key_of(caller), start, size, now)


def _key_of(caller: Caller) -> str:
    return caller.player.key if caller.player else ""


def _to_play(live: LiveMatch, key: str, now: int) -> api.PlayBoardResponse | None:
    seat = live.seat_of(key)
    if seat is None or live.is_over or live.seating.controls[seat] != CONTROL_HUMAN:
        return None
    return api.PlayBoardResponse(match_id=live.id, state=state_for(live, seat, now))


async def _find(parts: Parts, request: api.PlayBoardRequest | api.GetStandingsRequest, caller: Caller) -> Boards:
    """One that is open to the caller. A daily deal that nobody has played has no secret yet."""
    database, asked, key = parts.directory.database, request.tournament_id, _key_of(caller)
    if request.HasField("code"):
        look_up = partial(database.read, tournaments.find_by_code, tokens.read_invite(request.code)[1])
        if boards := await parts.access.try_code(caller, look_up):
            return boards
        raise ServiceError("TOURNAMENT_NOT_FOUND", "no tournament has this code: it may be mistyped")
    if not asked:
        raise ServiceError("BAD_REQUEST", "send a tournament_id or a code")
    limits.check_line("tournament_id", asked, _LONGEST_ID)
    if daily := todays(asked, parts.store.now()):
        return await database.read(tournaments.find, daily.id) or Boards(daily, b"")
    if boards := await database.read(tournaments.find, asked):
        is_theirs = boards.tournament.open_to_all or is_admin(caller) or (bool(key) and key == boards.creator_key)
        begun = () if is_theirs else await database.read(tournaments.plays_of, key, [asked])
        if is_theirs or begun:
            return boards
    if asked.startswith("daily-"):
        choices = ", ".join(each.id for each in daily_deals(parts.store.now()))
        raise ServiceError("TOURNAMENT_NOT_FOUND", f"nobody has played such a daily deal, and today's are {choices}")
    raise ServiceError("TOURNAMENT_NOT_FOUND", "no tournament with this id is open to the caller: it may need its code")


def _read_tournament(request: api.CreateTournamentRequest, now: int) -> api.Tournament:
    rules = read_rules(request.rules)
    players = request.players or rules.usual_players
    rules.sides(players)
    if not 0 < request.boards <= limits.MAX_BOARDS:
        raise ServiceError("OVER_LIMIT", f"boards must be from 1 to {limits.MAX_BOARDS}")
    if rules.deals > limits.MAX_DEALS_IN_A_BOARD:
        raise ServiceError("OVER_LIMIT", f"a board may have {limits.MAX_DEALS_IN_A_BOARD} deals")
    if not (name := read_name(request.name)):
        raise ServiceError("BAD_REQUEST", "name is required")
    opens_at = now
    if request.HasField("opens_at"):
        asked = fields.read_time("opens_at", request.opens_at, 0, now + limits.MAX_TTL_MS, "at most 366 days ahead")
        opens_at = max(asked, now)
    closes_at = opens_at + _DAY_MS
    if request.HasField("closes_at"):
        latest, allowed = opens_at + limits.MAX_TOURNAMENT_MS, "still to come, and in the 31 days after it opens"
        closes_at = fields.read_time("closes_at", request.closes_at, opens_at + 1, latest, allowed)
    tournament = api.Tournament(
        name=name,
        rules=write_rules(replace(rules, deals=rules.deals or 1)),
        players=players,
        level=Bot(name=fields.read_bot(request.level)),
        boards=request.boards,
        open_to_all=request.open_to_all,
    )
    tournament.opens_at.FromMilliseconds(opens_at)
    tournament.closes_at.FromMilliseconds(closes_at)
    return tournament
