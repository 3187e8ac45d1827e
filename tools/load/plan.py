"""What one run is to do."""

from dataclasses import dataclass, field, replace
from typing import Self

from cardtable.engine import Rules

SCENARIOS = {
    "humans": ("humans",),
    "bots": ("bots",),
    "suggestions": ("suggestions",),
    "watched": ("watched",),
    "attended": ("attended",),
    "players": ("players",),
    "signed-in": ("signed-in",),
    "watchers": (),
    "evening": (),
    "mix": ("humans", "watched", "humans", "bots", "humans", "watched", "humans", "suggestions", "humans", "humans"),
}
"""The kinds of table, which are dealt out in turn. An evening has people instead."""
THINK_SECONDS = 5


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    targets: tuple[str, ...]
    rules: Rules
    scenario: str = "humans"
    protocol: str = "grpc"
    seconds: float = 10
    rate: float | None = None
    """Operations a second. With none, each of `concurrency` starts its next as soon as its last ends."""
    concurrency: int = 32
    matches: int = 0
    """How many to keep going, if more than `concurrency`. They take turns."""
    watchers: int = 0
    people: int = 0
    think: float = THINK_SECONDS
    bot: str = "hard"
    connections: int = 1
    """To each target, from each process."""
    scatter: bool = False
    """Whether each call goes on any connection. Otherwise a match keeps to one."""
    processes: int = 1
    start_at: float | None = None
    """By `time.time`. With none, it starts as soon as it is set up."""
    timeout: float = 5
    clear_away: bool = True
    """Whether to check and delete the matches that are left at the end."""
    tls: bool = False
    tls_ca: bytes | None = field(default=None, repr=False)
    api_key: str = field(default="", repr=False)

    @property
    def is_evening(self) -> bool:
        return self.scenario == "evening"

    @property
    def is_over_http(self) -> bool:
        return self.protocol.startswith("connect")

    def share(self, process: int) -> Self:
        def part(count: int) -> int:
            return len(range(process, count, self.processes))

        return replace(
            self,
            rate=self.rate and self.rate / self.processes,
            concurrency=max(1, part(self.concurrency)),
            matches=part(self.matches),
            watchers=part(self.watchers),
            people=part(self.people),
        )
