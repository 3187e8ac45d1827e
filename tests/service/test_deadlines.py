import asyncio

import pytest

from cardtable.service.rpc.deadlines import Deadlines
from cardtable.wire.errors import ServiceError


async def test_calls_that_share_a_deadline_each_end_their_own_way():
    deadlines, due, never = Deadlines(clock=lambda: 0), 0.05, asyncio.Event()

    async def answer_at_once():
        pass

    async def goes_on():
        await deadlines.keep(answer_at_once(), due)
        await asyncio.wait([late])
        return "untouched"

    late, dropped = (asyncio.create_task(deadlines.keep(never.wait(), due)) for _ in range(2))
    quick = asyncio.create_task(goes_on())
    await asyncio.sleep(0)
    dropped.cancel()
    assert await quick == "untouched"
    assert dropped.cancelled()
    assert late.exception().reason == "TIMED_OUT" and not late.cancelling()


async def test_a_deadline_that_has_passed_ends_a_call_as_soon_as_it_waits():
    with pytest.raises(ServiceError, match="deadline"):
        await Deadlines(clock=lambda: 100).keep(asyncio.Event().wait(), 99)
