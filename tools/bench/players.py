"""What players and webhooks add to the cost of a move."""

import base64
import os
import secrets
import statistics
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle, islice
from pathlib import Path

from cardtable.service.server.settings import WEBHOOK_SECRET
from cardtable.tools.bench import harness
from cardtable.tools.bench.harness import Run, row, server_on
from cardtable.tools.bench.timing import TWO_HANDED_GAMES
from cardtable.tools.load.local import Local

_MATCHES = 16
"""Few, so that many of them finish, and the cost of that is counted."""


class _Receiver(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def _receiving() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), _Receiver) as receiver:
        threading.Thread(target=receiver.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{receiver.server_port}/"
        receiver.shutdown()


def _ratio(game: str, *pair: tuple[Local, str]) -> float:
    """The second's cost over the first's. They run at once on one core, so a slow spell falls on both."""
    ready = threading.Barrier(2)

    def cost(server: Local, scenario: str) -> float:
        try:
            play = partial(Run, server, game, when_ready=ready.wait, scenario=scenario, concurrency=_MATCHES)
            return play(seconds=3 * harness.SECONDS).for_a_move()
        finally:
            ready.abort()

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(cost, *zip(*pair, strict=True))
    return second / first


def measure(rounds: int, redis_url: str | None, against: Path | None = None) -> None:
    cores = sorted(os.sched_getaffinity(0))
    secret = {WEBHOOK_SECRET: base64.b64encode(secrets.token_bytes(32)).decode()}
    with ExitStack() as stack:
        url = stack.enter_context(_receiving())
        stack.callback(os.sched_setaffinity, 0, cores)
        os.sched_setaffinity(0, cores[:1])
        plain, other = (stack.enter_context(server_on(redis_url))[0] for _ in range(2))
        hooked, _ = stack.enter_context(server_on(redis_url, "--webhook-url", url, env=secret))
        pairs = {
            "with players, against one with none": ((plain, "humans"), (other, "players")),
            "both watching, with players and webhooks, against neither": ((plain, "attended"), (hooked, "signed-in")),
            "nobody watching, so a webhook for each turn": ((plain, "humans"), (hooked, "players")),
        }
        if against:
            old, _ = stack.enter_context(server_on(redis_url, program=(str(against), "serve")))
            pairs["with no players, against the other install"] = (old, "humans"), (plain, "humans")
            pairs["with players, against the other install"] = (old, "players"), (other, "players")
        os.sched_setaffinity(0, cores[1:] or cores)
        row("The server's CPU for a move", "times", "least", "most")
        for label, pair in pairs.items():
            ratios = [_ratio(game, *pair) for game in islice(cycle(TWO_HANDED_GAMES), rounds)]
            row(label, *(f"{pick(ratios):.2f}" for pick in (statistics.median, min, max)))
