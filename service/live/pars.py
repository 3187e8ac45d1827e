"""Has `expert` play each board that has a score, in the players' seat, so that they can measure up to it."""

import asyncio
import contextlib
from functools import partial

from cardtable.ai.bots import move_of
from cardtable.ai.search.stop import Stop
from cardtable.service.overload.searches import Lane
from cardtable.service.players import tournaments
from cardtable.service.players.boards import Boards, score_of, seat_at
from cardtable.service.players.shared import SharedDatabase
from cardtable.wire.errors import ServiceError

_LOOK_SECONDS = 2


async def play_pars_forever(database: SharedDatabase, lane: Lane) -> None:
    while True:
        await asyncio.sleep(_LOOK_SECONDS)
        with contextlib.suppress(ServiceError):  # outages are reported where they are found
            while database.is_in_use and (found := await database.read(tournaments.par_to_play)):
                boards, board = found
                await database.write(tournaments.set_par, boards.tournament.id, board, await _play(boards, board, lane))


async def _play(boards: Boards, board: int, lane: Lane) -> int:
    match, tournament = boards.deal(board), boards.tournament
    while (seat := match.to_move) is not None:
        bot = "expert" if seat == seat_at(board, match.players) else tournament.level.name
        think = partial(move_of, match.position(seat), bot, boards.bot_seed(board))
        async with lane.turn(tournament.id):
            match.play(await lane.run(tournament.id, think, Stop()))
    return score_of(match, board)
