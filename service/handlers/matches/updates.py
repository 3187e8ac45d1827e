"""What GetState, MakeMove and WatchMatch share."""

from collections.abc import Iterable

from cardtable.engine import Effect
from cardtable.service.callers.access import Caller
from cardtable.service.handlers import permissions
from cardtable.service.handlers.parts import Parts
from cardtable.service.live.signals import offers_after
from cardtable.service.matches import history
from cardtable.service.matches.lifecycle import Arrived
from cardtable.service.matches.match import RECENT_STEPS, LiveMatch
from cardtable.service.matches.views import encode_events, encode_state
from cardtable.v1.match_pb2 import STATUS_FINISHED
from cardtable.wire.limits import MAX_VERSIONS_BEHIND
from cardtable.wire.replies import encode_update


async def look_at(parts: Parts, match_id: str, caller: Caller) -> tuple[LiveMatch, int | None]:
    """The match and the caller's seat. A pool's match waits for this sign that its person has come."""
    live, seat = await permissions.visit(parts.repository, match_id, caller)
    if seat is None or not live.has_yet_to_arrive(seat):
        return live, seat

    async def decide(now: LiveMatch) -> Arrived | None:
        return Arrived(seat) if now.has_yet_to_arrive(seat) else None

    return await parts.referee.change(match_id, decide), seat


async def update_for(
    parts: Parts,
    live: LiveMatch,
    caller: Caller,
    seat: int | None,
    after: int | None,
    with_effects: bool,
    *,
    chain: int | None = None,
    effect: Effect | None = None,
) -> bytes:
    """The state, and the events that lead to it from version `after`, whose chain the caller may know."""
    steps = () if after is None else live.steps_after(after)
    if steps is None and after is not None and 0 <= live.version - after <= MAX_VERSIONS_BEHIND:
        start = history.replay_point(live, after)
        replay = history.replayed(live, start, await parts.repository.read_log(live, start))
        from_start = await parts.offloader.collect(caller.tenant, (step for step, _, _ in replay))
        steps = from_start[after + 1 - start.version :]
        live.recent = tuple(steps[-RECENT_STEPS:])
    if chain is not None and history.extend_chain(chain, (s.entry for s in steps or ())) != live.snapshot.chain:
        steps = None  # a failover has lost versions that the caller has seen
    events: Iterable[bytes] | None = None if steps is None else encode_events(live, steps, seat)
    if events is not None and len(steps or ()) > RECENT_STEPS:
        events = await parts.offloader.collect(caller.tenant, events)
    offers = (await offers_after(parts.repository, live)).seats if live.status == STATUS_FINISHED else ()
    return encode_update(encode_state(live, seat, parts.store.now(), offers, with_effects=with_effects), events, effect)
