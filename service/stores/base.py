"""What a store does. It keeps bytes and knows nothing of games. Times are milliseconds on the store's clock."""

import asyncio
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from cardtable.service.stores.keyspace import Keyspace, Write

PARTITIONS = 64
"""Part of the stored format: a match is looked for in one partition only."""
LEASE_MS = 2000
"""How long an instance has to act on a match before any other may."""
LONGEST_LEASE_MS = 16_000
LONGEST_GAP_MS = 600
"""If no instance can take what is due for longer than this, then none could take a move: it is an outage."""
TIME_TO_RESEND_MS = 5000
"""An outage counts for this much longer, or at most for twice as long, so that clients can find that it is over."""
ENTRIES_WITH_A_LOAD = 8
NEARLY_FULL = 0.8
STATUSES = ("waiting", "playing", "finished")


def partition_of(owner: str) -> int:
    """For a match's id, a pool's name, or whatever else owns keys or a topic."""
    return zlib.crc32(owner.encode()) % PARTITIONS


def weight_of(snapshot: bytes, log_entries: int = 0) -> int:
    """How many ordinary matches this one counts for in memory. Stacked decks, labels or a long log make it more."""
    return 1 + len(snapshot) // 2048 + log_entries // 512


class Stored(NamedTuple):
    commit_id: bytes
    snapshot: bytes
    expires_at: int
    entries: Sequence[bytes] = ()
    """The log's first few entries after the version that the reader knows, if another instance may have made them."""


class Commit(NamedTuple):
    match_id: str
    parent_id: bytes
    """The commit that this one must follow, or empty for a new match."""
    commit_id: bytes
    snapshot: bytes
    version: int
    entries: Sequence[bytes]
    """The log's new entries, up to that for `version`."""
    status: str
    due_in: int | None
    """When some instance must act on the match, if one must."""
    ttl: int | None
    """The time to keep the match from now, or None to leave its expiry as it is."""
    invite: str = ""
    """A new match's invite, as a digest."""
    writes: Sequence[Write] = ()
    """To the match's keyspace, made with the commit or not at all."""
    log_of: str = ""
    """For a new match: another in its partition, from whose log the versions before `entries` are copied."""
    even_if_full: bool = False
    """For one that removes a person, which a full store must take too."""


class Listed(NamedTuple):
    since: int
    match_id: str


class Changes(asyncio.Event):
    """Set whenever a match may have changed. Clear it, then load."""

    commit_id = b""
    """If nothing but word of one commit has set it since it was last clear, that commit."""

    def hear(self, commit_id: bytes) -> None:
        self.commit_id = b"" if self.is_set() else commit_id
        super().set()

    def set(self) -> None:
        self.hear(b"")


class Store(ABC):
    """A call raises ServiceError if the store cannot be used, and every call is safe to repeat."""

    partitions: Sequence[Keyspace]

    def __init__(self) -> None:
        self._listeners: dict[str, set[Callable[[bytes], None]]] = {}
        self.with_jobs: set[int] = set()
        """The partitions in which `take_due` has seen a job that is due. Whoever does the jobs empties this."""

    def keys(self, owner: str) -> Keyspace:
        return self.partitions[partition_of(owner)]

    @property
    @abstractmethod
    def share_used(self) -> float:
        """How full it is, from 0 to 1."""

    @property
    def is_nearly_full(self) -> bool:
        """The rest is kept for the matches in play, and for callers with an API key."""
        return self.share_used >= NEARLY_FULL

    @abstractmethod
    async def open(self) -> list[str]:
        """Get ready. Returns warnings about how the store could lose matches."""

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    def now(self) -> int:
        """Never ahead of the store's clock."""

    @abstractmethod
    def time_lost(self, match_id: str) -> int:
        """A running total of the outages that could have affected the match, as of the last `take_due`."""

    @abstractmethod
    def may_have_missed_an_outage(self, match_id: str) -> bool:
        """Whether it is too long since `time_lost` was brought up to date."""

    @abstractmethod
    async def count_outage(self, match_id: str) -> None:
        """Bring `time_lost` up to date."""

    @abstractmethod
    async def load(self, match_id: str, known: bytes = b"", version: int = 0) -> Stored | None:
        """What is returned is as safe as an acknowledged commit. `known` is a commit known to be, at `version`."""

    @abstractmethod
    async def read_log(self, match_id: str, first: int, last: int) -> list[bytes]:
        """The entries for versions `first` to `last`, both included."""

    @abstractmethod
    async def commit(self, commit: Commit) -> int | None:
        """All or nothing. Returns the match's expiry, or None if the parent is not the latest or `log_of` has gone."""

    @abstractmethod
    async def renew(self, match_id: str, ttl: int) -> int | None:
        """Returns the new expiry, or None if the match has gone."""

    @abstractmethod
    async def delete(self, match_id: str, only_at: bytes = b"", writes: Sequence[Write] = ()) -> bool:
        """False if it has gone on from the commit `only_at`, and stays. Otherwise the `writes` are made with it."""

    @abstractmethod
    async def find_invite(self, partition: int, invite: str) -> str | None: ...

    @abstractmethod
    async def take_due(self, limit: int) -> list[str]:
        """Lease up to about `limit` overdue matches, and clear away expired ones.

        The lease doubles from the third time that a match is taken with no commit between.
        """

    @abstractmethod
    async def list_by_status(self, status: str, after: Listed, limit: int) -> list[Listed]:
        """The first `limit` matches after `after`. Some may have expired.

        Those from the millisecond of the call are left out, so none can later turn up before one that was listed.
        """

    @abstractmethod
    async def count_by_status(self) -> dict[str, int]: ...

    @contextmanager
    def listen(self, topic: str, hear: Callable[[bytes], None]) -> Iterator[None]:
        """`hear` is given what is published, and an empty message whenever something may have been missed."""
        listeners = self._listeners.setdefault(topic, set())
        listeners.add(hear)
        if len(listeners) == 1:
            self._set_listening(topic, True)
        try:
            yield
        finally:
            listeners.discard(hear)
            if not listeners:
                del self._listeners[topic]
                self._set_listening(topic, False)

    @contextmanager
    def watch(self, match_id: str) -> Iterator[Changes]:
        changes = Changes()
        with self.listen("match:" + match_id, changes.hear):
            yield changes

    def tell(self, topic: str, message: bytes = b"") -> None:
        """Only this instance's listeners."""
        for hear in self._listeners.get(topic, ()):
            hear(message)

    def wake_all(self) -> None:
        for topic in self._listeners:
            self.tell(topic)

    @abstractmethod
    def _set_listening(self, topic: str, listening: bool) -> None:
        """Start or stop hearing from other instances."""
