"""The one way in which a call changes a match: decide what has happened, advance it, commit, and start what follows."""

from collections.abc import Awaitable, Callable, Sequence

from cardtable.service.live.repository import Repository
from cardtable.service.live.turns import Turns
from cardtable.service.matches.lifecycle import Declined, Left, Transition, Trigger, advance
from cardtable.service.matches.match import LiveMatch
from cardtable.service.matches.stored_pb2 import Snapshot
from cardtable.v1.seat_pb2 import CONTROL_RESIGNED
from cardtable.wire.errors import ServiceError

_COMMIT_ATTEMPTS = 20


class Referee:
    def __init__(self, repository: Repository, turns: Turns) -> None:
        self._repository, self._store, self._turns = repository, repository.store, turns

    async def create(
        self, live: LiveMatch, invite: str = "", earlier: Sequence[bytes] = (), log_of: str = ""
    ) -> LiveMatch:
        """Returns the match with this id: the new one, or the one that was there."""
        made = Transition(LiveMatch(live.id, b"", Snapshot(), live.match), live)
        if not await self._repository.commit(made, renew=True, invite=invite, earlier=earlier, log_of=log_of):
            return await self._repository.load(live.id)
        self._turns.follow(live)
        return live

    async def change(
        self, match_id: str, decide: Callable[[LiveMatch], Awaitable[Trigger | None]], *, even_if_full: bool = False
    ) -> LiveMatch:
        """`decide` returns None if there is nothing to do. It is asked again whenever another commit comes first.

        The cached match is tried first, which saves a read. But only the store can confirm a
        refusal, or that there is nothing to do.
        """
        repository = self._repository
        guess = repository.cache.get(match_id)
        for _ in range(_COMMIT_ATTEMPTS):
            live = guess or await repository.load(match_id)
            if live.turn_deadline:
                live = await repository.with_true_clock(live)
            try:
                trigger = await decide(live)
                made = trigger and advance(live, trigger, self._store.now())
            except (ServiceError, ValueError):
                if guess is None:
                    raise
                made = None
            if made and await repository.commit(made, renew=True, even_if_full=even_if_full):
                self._turns.follow(made.after)
                return made.after
            if made is None and guess is None:
                await repository.renew(live)
                return live
            guess = None
        raise ServiceError("OVERLOADED", "the match is changing too fast to commit to: resend", retry_after=0.1)

    async def give_up(
        self, match_id: str, seat_in: Callable[[LiveMatch], int | None], *, even_if_full: bool = False
    ) -> LiveMatch:
        """Leave a seat, or resign it."""

        async def decide(live: LiveMatch) -> Left | None:
            seat = seat_in(live)
            if seat is None or live.seating.controls[seat] == CONTROL_RESIGNED or live.is_over:
                return None
            return Left(seat)

        return await self.change(match_id, decide, even_if_full=even_if_full)

    async def decline(self, match_id: str, player_key: str) -> LiveMatch:
        """If the match is a challenge to that player."""

        async def decide(live: LiveMatch) -> Declined | None:
            return Declined() if player_key in live.seating.invited else None

        return await self.change(match_id, decide, even_if_full=True)
