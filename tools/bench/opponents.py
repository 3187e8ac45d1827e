"""What an operator pays for: the server's CPU time for `hard`, over whole matches against a person."""

import asyncio
from typing import Any, NamedTuple

import grpc

from cardtable.ai import choose_move
from cardtable.client.requests import rules_message
from cardtable.tools.bench import harness
from cardtable.v1 import match_service_pb2 as api
from cardtable.v1.match_pb2 import Record, State
from cardtable.v1.match_service_pb2_grpc import MatchServiceStub
from cardtable.v1.seat_pb2 import Bot, Seat
from cardtable.wire.positions import read_position

SECONDS_FOR_A_PERSONS_MOVE = 5

_Metadata = list[tuple[str, str]]


class Cost(NamedTuple):
    """In seconds of the server's CPU."""

    bots_move: float
    persons_move: float
    """With the bot's moves that answer it."""

    @property
    def people_on_a_core(self) -> float:
        return SECONDS_FOR_A_PERSONS_MOVE / self.persons_move


async def _create(stub: Any, preset: str, seed: int, opponent: Seat) -> tuple[str, list[_Metadata]]:
    request = api.CreateMatchRequest(rules=rules_message(preset), seats=[Seat(), opponent], seed=seed)
    created = await stub.CreateMatch(request)
    return created.match_id, [[("authorization", f"Bearer {token}")] for token in created.seat_tokens]


async def _play(stub: Any, preset: str, seed: int) -> Record:
    """The person plays as `medium` does. The call that makes their move also waits for their next turn."""
    match_id, (me, _) = await _create(stub, preset, seed, Seat(bot=Bot(name="hard")))
    waiting = api.GetStateRequest(match_id=match_id, wait_for_turn=True)
    state = State()
    while not state.HasField("result"):
        if not state.legal_moves:
            state = (await stub.GetState(waiting, metadata=me)).state
            continue
        move = choose_move(read_position(state.position), "medium", seed=seed + state.version)
        request = api.MakeMoveRequest(
            match_id=match_id, expected_version=state.version, notation=str(move), wait_for_turn=True
        )
        state = (await stub.MakeMove(request, metadata=me)).state
    record: Record = (await stub.GetRecord(api.GetRecordRequest(match_id=match_id), metadata=me)).record
    return record


async def _replay(stub: Any, preset: str, seed: int, record: Record) -> None:
    match_id, seats = await _create(stub, preset, seed, Seat())
    for version, move in enumerate(record.moves, 1):
        request = api.MakeMoveRequest(match_id=match_id, expected_version=version, notation=move.notation)
        await stub.MakeMove(request, metadata=seats[move.seat])


async def cost(address: str, pid: int, preset: str, matches: int) -> Cost:
    """The matches are played at once. Their moves are then sent again by two people, to find what a person's cost.

    All else is put down to the bot, even the waiting for it.
    """
    async with grpc.aio.insecure_channel(address) as channel:
        stub = MatchServiceStub(channel)
        began = harness.cpu_seconds(pid)
        records = await asyncio.gather(*(_play(stub, preset, seed) for seed in range(matches)))
        played = harness.cpu_seconds(pid)
        await asyncio.gather(*(_replay(stub, preset, seed, record) for seed, record in enumerate(records)))
        replayed = harness.cpu_seconds(pid)
    moves = [move for record in records for move in record.moves]
    by_bot = sum(move.seat == 1 for move in moves)
    by_person, whole = len(moves) - by_bot, played - began
    return Cost((whole - by_person * (replayed - played) / len(moves)) / by_bot, whole / by_person)


def measure(games: list[str], matches: int) -> dict[str, Cost]:
    with harness.server_on(None) as (server, _):
        return {game: asyncio.run(cost(server.address, server.pid, game, matches)) for game in games}
