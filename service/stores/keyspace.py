"""A partition's values and rankings, in which the queues, presence and the outbox are kept.

A ranking is a set of members, each with a score. Where the score is a time, it serves as a queue of work.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

JOBS = "outbox"
"""The ranking that the sweep looks at. Its members are `KIND:NAME`, scored by when they are due."""


class Put(NamedTuple):
    key: str
    value: bytes
    ttl: int = 0
    """0 keeps it for good."""


class Drop(NamedTuple):
    key: str


class Rank(NamedTuple):
    key: str
    member: str
    score: float
    only_if_ranked: bool = False
    unless_filled: str = ""
    """Nothing is done if the ranking with this key has a member."""


class Unrank(NamedTuple):
    key: str
    member: str


class Publish(NamedTuple):
    topic: str
    """`KIND:OWNER`, in the owner's partition."""
    message: bytes = b""


class Holds(NamedTuple):
    key: str
    value: bytes | None


class Lease(NamedTuple):
    """A guard that holds while the member has this score."""

    key: str
    member: str
    score: float


Write = Put | Drop | Rank | Unrank | Publish
Guard = Holds | Lease


class Keyspace(ABC):
    """A call raises ServiceError if the store cannot be used."""

    @abstractmethod
    async def get(self, *keys: str) -> list[bytes | None]: ...

    @abstractmethod
    async def count(self, *keys: str) -> list[int]:
        """The members of each ranking."""

    @abstractmethod
    async def above(self, key: str, score: float, limit: int) -> list[tuple[str, float]]:
        """Members with this score or more, lowest first."""

    @abstractmethod
    async def below(self, key: str, score: float, limit: int) -> list[tuple[str, float]]:
        """Members with less than this score, highest first."""

    @abstractmethod
    async def write(
        self, writes: Sequence[Write], guards: Sequence[Guard] = (), *, durable: bool = True, even_if_full: bool = False
    ) -> bool:
        """All of them if every guard holds, or else none.

        It may be tried twice, so False can mean that it has been done: read again. A `durable` write is as safe as
        a commit, and makes all that was read before it so too. A full store refuses only a write with a Put.
        """

    @abstractmethod
    async def lease(self, key: str, limit: int, ms: int) -> list[Lease]:
        """Put off members that are due. Each comes as a guard that holds until it is scored anew."""

    async def keep_first(self, key: str, value: bytes, ttl: int = 0, *, even_if_full: bool = False) -> bytes:
        """Put a value unless the key has one. Returns whichever stands, which a failover cannot take back."""
        while not await self.write([Put(key, value, ttl)], [Holds(key, None)], even_if_full=even_if_full):
            [first] = await self.get(key)
            if first is not None:
                await self.confirm()
                return first
        return value

    async def confirm(self) -> None:
        """Make sure that a failover cannot take back what has been read."""
        await self.write(())
