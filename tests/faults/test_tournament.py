"""A crowd of the ten levels plays a tournament through three instances, which are killed in turn."""

import asyncio
import itertools
import time
from asyncio import to_thread
from collections import Counter, defaultdict
from contextlib import AsyncExitStack
from statistics import fmean, stdev

from cardtable.ai import choose_move
from cardtable.ai.levels import LEVEL_NAMES
from cardtable.client import AsyncClient, CallError
from cardtable.v1.match_pb2 import STATUS_FINISHED
from cardtable.wire.positions import read_position
from tests.support.records import replay
from tests.support.servers import ADMIN_KEY

STYLES = 20
"""Players of one level and style choose alike, so that most of their searches can be shared."""


class Entrant:
    def __init__(self, player, number, choices):
        self.player, self.level, self.style = player, LEVEL_NAMES[number % 10], number // 10 % STYLES
        self.choices, self.dealt = choices, []

    async def play(self, code, tables):
        while True:
            async with tables:
                try:
                    match = await self.player.play_board(code=code)
                except CallError as error:
                    if error.reason == "NO_BOARD_LEFT":
                        return
                    raise
                self.dealt.append(match.match_id)
                state = (await match.wait_for_turn()).state
                while state.status != STATUS_FINISHED:
                    state = (await match._make_move(self.choose(state), state.version, wait_for_turn=True)).state
                    if state.status != STATUS_FINISHED and not state.legal_moves:
                        state = (await match.wait_for_turn()).state

    def choose(self, state):
        key = self.level, self.style, state.board.number, " ".join(state.position.history)
        if key not in self.choices:
            seed = hash((self.style, state.board.number, len(state.position.history))) % 2**64
            self.choices[key] = choose_move(read_position(state.position), self.level, seed=seed)
        return self.choices[key]


async def all_standings(client, code):
    found, token = [], ""
    while True:
        reply = await client.standings(code=code, page_size=100, page_token=token)
        found += reply.standings
        if not (token := reply.next_page_token):
            return found


def count_from(records):
    """Each player's matchpoints on each board, worked out from the decks and moves alone."""
    scores, decks = defaultdict(dict), defaultdict(set)
    for record in records:
        [own] = [seat for seat in record.seats if seat.verified]
        totals = replay(record).totals
        assert own.player_id not in scores[record.board.number]
        scores[record.board.number][own.player_id] = totals[own.seat] - totals[1 - own.seat]
        decks[record.board.number].add((own.seat, *record.decks[0].cards))
    assert [len(each) for each in decks.values()] == [1] * len(decks)
    points = defaultdict(dict)
    for board, by_player in scores.items():
        tally = Counter(by_player.values())
        for player_id, score in by_player.items():
            points[player_id][board] = sum(2 * n for other, n in tally.items() if other < score) + tally[score] - 1
    return points


async def test_each_gets_each_board_once_and_the_standings_are_right(serve, redis, prefix, postgres, long, report):
    count, boards, between_kills = (1000, 100, 30) if long else (30, 3, 0.5)  # 32 boards cannot part the top levels
    flags = "--redis", redis.url, "--redis-prefix", prefix, "--database", postgres.new_database()
    servers = [await to_thread(serve, *flags, "--log-level", "info", "--daily-allowance", 0) for _ in range(3)]
    addresses, began = [server.address for server in servers], time.monotonic()
    async with AsyncExitStack() as stack, asyncio.timeout(4 * 3600 if long else 240):
        rotations = (addresses[first:] + addresses[:first] for first in range(3))
        clients = [
            await stack.enter_async_context(AsyncClient(each, retry_for=120, stream_moves=True)) for each in rotations
        ]
        admin = await stack.enter_async_context(AsyncClient(addresses, api_key=ADMIN_KEY))
        code = (await admin.create_tournament("Open", "tabinet", boards, level="medium")).code
        choices, tables = {}, asyncio.Semaphore(150)
        entrants = [Entrant(await clients[n % 3].create_player(), n, choices) for n in range(count)]
        playing = asyncio.gather(*(entrant.play(code, tables) for entrant in entrants))
        for kills in itertools.count():
            if (await asyncio.wait([playing], timeout=between_kills))[0]:
                break
            servers[kills % 3].kill()
            await to_thread(servers[kills % 3].start)
        await playing
        while sum(each.boards_finished for each in await all_standings(admin, code)) < count * boards:  # noqa: ASYNC110
            await asyncio.sleep(1)
        asked = time.monotonic()
        await admin.standings(code=code)
        page_ms, standings = round(1000 * (time.monotonic() - asked)), await all_standings(admin, code)
        records = [each.record async for each in admin.export_matches()]
        levels = {(await entrant.player.get_player()).id: entrant.level for entrant in entrants}

    assert kills and all(len(entrant.dealt) == boards for entrant in entrants)
    assert sorted(record.match_id for record in records) == sorted(
        each for entrant in entrants for each in entrant.dealt
    )
    points = count_from(records)
    assert {each.player.id: {one.board: one.matchpoints for one in each.results} for each in standings} == points
    totals = [sum(points[each.player.id].values()) for each in standings]
    assert totals == [each.matchpoints for each in standings] == sorted(totals, reverse=True)
    assert [each.rank for each in standings] == [totals.index(total) + 1 for total in totals]

    percents = [
        [
            fmean(50 * points[each][board] / (count - 1) for each in levels if levels[each] == level)
            for board in range(1, boards + 1)
        ]
        for level in LEVEL_NAMES
    ]
    means = [round(fmean(each), 1) for each in percents]
    minutes = round((time.monotonic() - began) / 60, 1)
    report(players=count, boards=boards, kills=kills, minutes=minutes, page_ms=page_ms, percent_by_level=means)
    if long:  # the boards are not seeded, and neighbouring levels are within their luck of each other
        for weaker, stronger in itertools.combinations(percents, 2):
            leads = [high - low for low, high in zip(weaker, stronger, strict=True)]
            assert fmean(leads) > -3 * stdev(leads) / boards**0.5
        assert all(means[level] < means[level + 3] for level in range(7))
