"""The scenario of an app's evening: a crowd of people, each playing one match after another."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Sequence

from cardtable.tools.load.connections import Connection, Failure
from cardtable.tools.load.meter import Meter
from cardtable.tools.load.people import LONGEST_THOUGHT, Person, Room
from cardtable.tools.load.plan import Plan
from cardtable.tools.load.traffic import clearing_seconds, for_each, patiently

_FACING_A_BOT = 4  # one person in so many
_SEATING_SECONDS = 60
_LOOK_SECONDS = 0.05


class Evening:
    def __init__(self, plan: Plan, connections: Sequence[Connection], meter: Meter) -> None:
        self._plan, self._meter, self._room = plan, meter, Room(plan, connections, meter)
        self._people = [
            Person(self._room, faces_a_bot=number % _FACING_A_BOT == _FACING_A_BOT - 1) for number in range(plan.people)
        ]
        self._lives: list[asyncio.Task[None]] = []

    async def set_up(self, is_called_off: Callable[[], bool]) -> None:
        """People start to play as they are seated, so the run begins with the evening under way."""

        async def arrive(person: Person) -> None:
            if not is_called_off():
                await patiently(person.sign_in)
                self._lives.append(asyncio.create_task(person.live()))

        await for_each(self._people, arrive)
        await self._wait_for_seats(is_called_off)
        # Until everyone's first thought is over, fewer moves are made than later.
        settled_at = time.monotonic() + LONGEST_THOUGHT * self._plan.think
        while time.monotonic() < settled_at and not is_called_off():  # noqa: ASYNC110
            await asyncio.sleep(_LOOK_SECONDS)

    async def _wait_for_seats(self, is_called_off: Callable[[], bool]) -> None:
        give_up_at = time.monotonic() + _SEATING_SECONDS
        while not is_called_off() and not all(person.has_sat_down for person in self._people):
            if time.monotonic() > give_up_at:
                if not any(person.has_sat_down for person in self._people):
                    raise Failure("DEADLINE_EXCEEDED", f"nobody got a match in {_SEATING_SECONDS} s")
                return
            await asyncio.sleep(_LOOK_SECONDS)

    async def play(self) -> None:
        """It then waits for the moves that are on their way."""
        meter, unseen = self._meter, self._room.unseen
        meter.results.counts["people unseated"] = sum(not person.has_sat_down for person in self._people)
        while time.monotonic() < meter.end or any(move.sent_at < meter.end for move in unseen.values()):  # noqa: ASYNC110
            await asyncio.sleep(_LOOK_SECONDS)

    def stop(self) -> None:
        for move in self._room.unseen.values():
            if move.sent_at < self._meter.end:
                self._meter.note_operation(move.sent_at, succeeded=False)

    async def clear_away(self) -> None:
        # A Connect call that ends just as it is cancelled swallows the cancellation.
        while living := [life for life in self._lives if life.cancel()]:
            await asyncio.wait(living, timeout=1)
        for life in self._lives:
            if not life.cancelled():
                life.result()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(clearing_seconds(len(self._people))):
                await for_each(self._people, Person.go_home)
        self._meter.results.counts["left behind"] = sum(person.is_at_a_table for person in self._people)
        self._meter.results.counts["unchecked"] = sum(person.unchecked for person in self._people)
