"""The jobs that are left in the store's outbox, for `outbox/relay.py` to take, and the keys that go with them."""

from enum import StrEnum

from cardtable.service.stores.keyspace import JOBS, Rank


class Job(StrEnum):
    """The values are stored, as `KIND:NAME`."""

    MATCH = "notice"
    """A match has changed, and the relay reads how. Between times, this waits for the match's expiry."""
    INSTANCE = "instance"
    """An instance's lease on the seats that are watching through it. It falls due only if it is not renewed."""
    DEPARTED = "departed"
    """Those seats are to be cleared."""

    def due(self, name: str, at: int, *, only_if_ranked: bool = False, unless_filled: str = "") -> Rank:
        return Rank(JOBS, f"{self}:{name}", at, only_if_ranked, unless_filled)


def result_key(match_id: str) -> str:
    """It holds a FinishedMatch."""
    return f"ending:{match_id}"


def presence_key(match_id: str, seat: int) -> str:
    """It ranks the instances on which the seat has a watch open."""
    return f"present:{match_id}:{seat}"
