"""Bots' turns and turn timers, which are the same thing: a time at which some instance must act.

The instance that commits a bot's turn acts at once. Timers, turns with a long delay, and turns whose instance has
died are taken from the store by whichever instance looks first. A timer is taken a little early, and an alarm set.
Two may act together: only one commit wins.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from functools import partial

from cardtable.ai.bots import Effort, longest_think_ms, move_of, thinks_less
from cardtable.ai.edition import edition
from cardtable.ai.search.stop import Stop
from cardtable.engine import Move, Position
from cardtable.service import metrics
from cardtable.service.live.repository import Repository
from cardtable.service.logs import log, log_fault
from cardtable.service.matches.lifecycle import MoveMade, TimeRanOut, advance
from cardtable.service.matches.match import LONGEST_HELD_WAIT_MS, LiveMatch
from cardtable.service.overload.searches import Lane, Searches
from cardtable.v1 import event_pb2 as events
from cardtable.v1.seat_pb2 import CONTROL_AUTOPILOT
from cardtable.wire.errors import ServiceError

SWEEP_SECONDS = 0.25
_SWEEP_LIMIT = 512
_WAIT_FOR_LESS_EFFORT = 0.05
_WAIT_FOR_LEAST_EFFORT = 0.2


class Turns:
    def __init__(self, repository: Repository, searches: Searches) -> None:
        self._repository = repository
        self._store = repository.store
        self._searches = searches
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._pending: dict[str, LiveMatch | None] = {}  # None for a match that has to be loaded
        self._alarms: dict[str, asyncio.TimerHandle] = {}
        self._stopping = False

    async def sweep_forever(self, report: Callable[[ServiceError | None], Awaitable[None]]) -> None:
        """`report` is told after each look at the store whether it failed."""
        while True:
            taken = []
            try:
                taken = await self._store.take_due(_SWEEP_LIMIT)
                await report(None)
            except ServiceError as error:
                await report(error)
            self._repository.cache.forget_stale(self._store.now())
            for match_id in taken:
                if match_id not in self._tasks:
                    metrics.DUE.inc()
                    self._start(match_id, None)
            await asyncio.sleep(0 if len(taken) > _SWEEP_LIMIT // 4 else SWEEP_SECONDS)

    async def stop(self, grace: float) -> None:
        """Turns that are not finished in time are left for another instance to take over."""
        self._stopping = True
        for alarm in self._alarms.values():
            alarm.cancel()
        if tasks := list(self._tasks.values()):
            await asyncio.wait(tasks, timeout=grace)
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    def follow(self, live: LiveMatch) -> None:
        """After a commit. While stopping, bots still play on until a person is to move."""
        if live.bot_to_move and (live.has_humans or not self._stopping):
            self._start(live.id, live)
        self._set_alarm(live)

    def _set_alarm(self, live: LiveMatch) -> None:
        """If the match's deadline is near."""
        if old := self._alarms.pop(live.id, None):
            old.cancel()
        if live.deadline and not self._stopping and (wait := live.deadline - self._store.now()) <= LONGEST_HELD_WAIT_MS:
            self._alarms[live.id] = asyncio.get_running_loop().call_later((wait + 2) / 1000, self._ring, live.id)

    def _ring(self, match_id: str) -> None:
        del self._alarms[match_id]
        self._start(match_id, None)

    def _start(self, match_id: str, live: LiveMatch | None) -> None:
        self._pending[match_id] = live
        if match_id not in self._tasks:
            self._tasks[match_id] = asyncio.create_task(self._drive(match_id))

    async def _drive(self, match_id: str) -> None:
        try:
            while match_id in self._pending:
                await self._try_to_act(match_id, self._pending.pop(match_id))
        finally:
            del self._tasks[match_id]

    async def _try_to_act(self, match_id: str, live: LiveMatch | None) -> None:
        """After a failure the match is still due, so it comes back when its lease ends."""
        try:
            if live is None:
                live = await self._repository.with_true_clock(await self._repository.load(match_id))
                if live.bot_to_move and not live.attended and self._searches.bots_only.lagging:
                    return
            if live.bot_to_move and (wait := live.bot_moves_at - self._store.now()) > 0:
                if wait > LONGEST_HELD_WAIT_MS:
                    return
                if not live.has_humans:  # before it takes a thread's turn, which it holds to the end
                    await asyncio.sleep(wait / 1000)
            # Among bots alone the commit too waits its turn, or quick bots would fill the event loop with theirs.
            async with nullcontext() if live.has_humans else self._searches.bots_only.turn(match_id):
                await self._act(live)
        except ServiceError as error:
            if error.reason != "MATCH_NOT_FOUND":
                log(logging.WARNING, "a due turn was not played", match_id=match_id, reason=error.reason)
        except Exception as error:
            log_fault("a due turn failed", error, match_id=match_id)

    async def _act(self, live: LiveMatch) -> None:
        if trigger := await (self._bots_move(live) if live.bot_to_move else self._time_out(live)):
            made = advance(live, trigger, self._store.now())
            starts_a_clock = not live.is_dealt and made.after.kept_for > live.kept_for
            if await self._repository.commit(made, renew=starts_a_clock):
                self.follow(made.after)

    async def _bots_move(self, live: LiveMatch) -> MoveMade:
        mover = live.mover
        assert mover
        by = events.MOVED_BY_AUTOPILOT if mover.control == CONTROL_AUTOPILOT else events.MOVED_BY_BOT
        move = await self._choose(live, mover.bot.name, live.bot_moves_at)
        return MoveMade(mover.seat, move, by, edition=edition() if live.snapshot.settings.HasField("board") else "")

    async def _time_out(self, live: LiveMatch) -> TimeRanOut | None:
        if not live.deadline or self._repository.is_owed_time(live):
            return None
        if live.deadline > self._store.now():
            self._set_alarm(live)
            return None
        if live.is_dealt and self._store.may_have_missed_an_outage(live.id):  # it is still going on
            return None
        if not TimeRanOut.needs_a_move(live):
            return TimeRanOut()
        return TimeRanOut(await self._choose(live, live.stand_in, live.deadline + longest_think_ms(live.stand_in)))

    async def _choose(self, live: LiveMatch, bot: str, not_before: int) -> Move:
        answer_at = time.monotonic() + (not_before - self._store.now()) / 1000
        move = await self._think(live, live.match.position(live.to_move), bot)
        if live.has_humans and (left := answer_at - time.monotonic()) > 0:
            await asyncio.sleep(left)
        return move

    async def _think(self, live: LiveMatch, position: Position, bot: str) -> Move:
        searches, settings = self._searches, live.snapshot.settings
        seed = settings.bot_seed if settings.HasField("bot_seed") else None
        think = partial(move_of, position, bot, seed)
        if not live.has_humans:
            return await searches.bots_only.run(live.id, think, Stop())
        lane = self._lane_for(live)
        if live.human_to_move and lane.busy:  # a timer's move does not wait behind long searches
            lane = searches.opponents
        may_shrink = lane is searches.opponents and seed is None
        if may_shrink and lane.queue.delay > _WAIT_FOR_LEAST_EFFORT:  # it costs less than a place in the queue
            return think(Stop(), _noted(bot, Effort.LEAST))
        async with lane.turn(live.id, 0 if live.human_to_move else 1) as waited:
            effort = _noted(bot, _effort_after(waited)) if may_shrink else Effort.FULL
            return await lane.run(live.id, partial(think, effort=effort), Stop())

    def _lane_for(self, live: LiveMatch) -> Lane:
        settings = live.snapshot.settings
        if not live.attended:
            return self._searches.bots_only
        if settings.pool:
            return self._searches.rated
        return self._searches.seeded if settings.HasField("bot_seed") else self._searches.opponents


def _effort_after(waited: float) -> Effort:
    if waited > _WAIT_FOR_LEAST_EFFORT:
        return Effort.LEAST
    return Effort.LESS if waited > _WAIT_FOR_LESS_EFFORT else Effort.FULL


def _noted(bot: str, effort: Effort) -> Effort:
    if thinks_less(bot, effort):
        metrics.SEARCHES_SHRUNK.labels(effort.name.lower()).inc()
    return effort
