"""Many matches played and watched through the Python client, with a note of all that each client was told."""

import asyncio
import random
from dataclasses import dataclass, field
from functools import partial

from cardtable.client import AsyncClient, CallError
from cardtable.engine import BinoklisRules, TabinetRules
from cardtable.v1.event_pb2 import ENDING_ABORTED
from cardtable.v1.match_pb2 import ON_TIMEOUT_FORFEIT
from cardtable.v1.seat_pb2 import Bot
from tests.support.records import replay

# What a player can be told when a failover has lost moves that it had seen.
AFTER_A_LOSS = ("STALE_VERSION", "NOT_YOUR_TURN", "ILLEGAL_MOVE", "MATCH_OVER")
# Tabinet and Binoklis targets.
SHORT, MIDDLING, FULL = (9, 120), (19, 300), (51, 1000)

# Nobody may lose by it. test_clocks.py has clocks that are shorter than the outages.
CLOCK = {"turn_timeout": 60, "on_timeout": ON_TIMEOUT_FORFEIT}


@dataclass
class Notes:
    new: object
    acknowledged: list = field(default_factory=list)  # (version, seat, notation)
    watched: list = field(default_factory=list)
    resyncs: int = 0
    last_watched: object = None


class Crowd:
    """Players think for `pause` seconds a move until `hurry` is called, so the matches outlast the faults."""

    def __init__(self, addresses, *, pause, targets, tolerated=(), clock=CLOCK):
        self._rotations = [addresses[first:] + addresses[:first] for first in range(len(addresses))]
        self._pause, self._targets, self._tolerated, self._clock = pause, targets, tolerated, clock
        self._rng = random.Random(1)
        self.clients, self.notes, self.tasks, self._attendees = [], [], [], []

    async def __aenter__(self):
        return self

    async def __aexit__(self, *error):
        for task in self.tasks:
            task.cancel()
        await asyncio.gather(*self.tasks, return_exceptions=True)
        for client in self.clients:
            await client.close()

    async def start(self, count):
        # A client stays with the server that last worked, so there are many, to keep every server busy.
        for number in range(len(self.clients), 12):
            self.clients.append(AsyncClient(self._rotations[number % len(self._rotations)], retry_for=60))
        for number in range(count):
            rules = [TabinetRules(target=self._targets[0]), BinoklisRules(target=self._targets[1])]
            seats = [["A", "B"], ["A", Bot(name="medium")], ["A", Bot(name="hard"), "C"]][number % 3]
            new = await self._rng.choice(self.clients).create_match(rules[number % 2], seats, **self._clock)
            notes = Notes(new)
            self.notes.append(notes)
            self._attendees += [partial(self._watch, notes), *(partial(self._play, notes, seat) for seat in new.seats)]
            self.tasks += [asyncio.create_task(attend()) for attend in self._attendees[len(self.tasks) :]]

    async def top_up(self, count):
        """However slowly the faults come, each finds over half of this many matches under way."""
        await self.start(count // 2 + 1 - self.unfinished)

    async def see_every_match_out(self, seconds):
        """A failover can lose the end of a match, after some of its clients have seen it and gone.

        The others would wait for them for ever, so they are called back. Returns how many were.
        """
        self.hurry()
        called_back = 0
        async with asyncio.timeout(seconds):
            while True:
                gone = [number for number, task in enumerate(self.tasks) if task.done() and not task.result()]
                before = called_back
                for number in gone:
                    notes = self._attendees[number].args[0]
                    state = (await self._reopen(notes.new.spectator).refresh()).state
                    if not state.HasField("result") or self._is_outdated(number, notes, state):
                        self.tasks[number] = asyncio.create_task(self._attendees[number]())
                        called_back += 1
                if len(gone) == len(self.tasks) and called_back == before:
                    return called_back
                await asyncio.sleep(0.5)

    def _is_outdated(self, number, notes, state):
        return self._attendees[number].func == self._watch and notes.last_watched.position != state.position

    def hurry(self):
        self._pause = 0

    @property
    def moves(self):
        return sum(len(notes.acknowledged) for notes in self.notes)

    @property
    def unfinished(self):
        return sum(not notes.last_watched or not notes.last_watched.HasField("result") for notes in self.notes)

    async def make_progress(self, moves):
        goal = self.moves + moves
        async with asyncio.timeout(60):
            while self.moves < goal and self.unfinished:
                for task in self.tasks:
                    _ = task.done() and task.result()
                await asyncio.sleep(0.05)

    async def finish(self, seconds):
        """Check every match against what its clients were told. Returns the moves lost, and the resyncs."""
        self.hurry()
        await asyncio.wait_for(asyncio.gather(*self.tasks), seconds)
        lost = 0
        for notes in self.notes:
            record, whole = await notes.new.owner.record(), await notes.new.owner.refresh()
            assert not record.concessions
            assert record.HasField("result") and list(replay(record).totals) == whole.state.position.totals
            assert [move.version for move in record.moves] == list(range(2, whole.state.version + 1))
            assert notes.last_watched.position == whole.state.position
            assert notes.resyncs or notes.watched == list(whole.events)
            by_people = [
                (move.version, move.seat, move.notation) for move in record.moves if move.seat in notes.new.seats
            ]
            assert set(by_people) <= set(notes.acknowledged)
            lost += len(notes.acknowledged) - len(by_people)
        return lost, sum(notes.resyncs for notes in self.notes)

    def _reopen(self, handle):
        return self._rng.choice(self.clients).open_match(handle.match_id, handle.token)

    async def _play(self, notes, seat):
        me = self._reopen(notes.new.seats[seat])
        async for state in me.turns():
            await asyncio.sleep(self._pause * self._rng.uniform(0.5, 1.5))
            lively = [move for move in state.legal_moves if move.play.capture or not move.play.card]
            move = self._rng.choice(lively or state.legal_moves)
            try:
                await me.play(move)
            except CallError as error:
                if error.reason not in self._tolerated:
                    raise
            else:
                notes.acknowledged.append((state.version + 1, seat, move.notation))

    async def _watch(self, notes):
        notes.watched = []
        async for update in self._reopen(notes.new.spectator).watch(after_version=0):
            notes.watched += update.events
            notes.resyncs += update.resync
            notes.last_watched = update.state


class Member:
    """A player who queues for rated matches."""

    def __init__(self, player, pool):
        self.player, self.pool, self.found = player, pool, []

    async def play(self, delay):
        """All but the side of seat 0 resign at once, so only their ratings move."""
        await asyncio.sleep(delay)
        preset, players, partnerships = self.pool
        match = await self.player.find_match(preset, players, partnerships=partnerships)
        self.found.append(match.match_id)
        if (await match.state()).position.seat % (2 if partnerships else players):
            await match.resign()
        async for _ in match.watch():
            pass

    async def check_rating(self):
        """Returns the player's id, and their matches. One that was found as the database went away is listed late."""
        while True:
            listed = [summary async for summary in self.player.matches()]
            listed = [summary for summary in listed if summary.result.reason != ENDING_ABORTED]
            if len(listed) >= len(self.found) and all(summary.HasField("rating_change") for summary in listed):
                break
            await asyncio.sleep(0.5)
        assert sorted(summary.match_id for summary in listed) == sorted(self.found)
        losses = [summary.rating_change for summary in listed if summary.seats[summary.seat].side]
        assert all(change < 0 for change in losses) and sum(losses) == sum(each.rating_change for each in listed)
        own = await self.player.get_player()
        due = [(len(losses), 1000 + sum(losses))] if losses else []
        assert [(rating.matches, rating.rating) for rating in own.ratings] == due
        return own.id, self.found
