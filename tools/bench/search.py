"""The speed and memory of the engine and the search."""

import multiprocessing
import random
import resource
import statistics
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from cardtable.ai import choose_move, suggest
from cardtable.ai.advice import Budget
from cardtable.ai.bots import advise, own_budget
from cardtable.ai.games import GAME_AIS
from cardtable.ai.review import review_move
from cardtable.ai.search.stop import Stop
from cardtable.engine import Declare, Match, Move, Position
from cardtable.engine.games import GAMES
from cardtable.tools.bench import crowded_table, opponents
from cardtable.tools.bench.signatures import SIGNED, openings, signature
from cardtable.tools.bench.timing import TWO_HANDED_GAMES, seconds_for

GAME_NAMES = [game for game in TWO_HANDED_GAMES if GAME_AIS[game].learned]
ITERATIONS = 10_000
MEMORY_ITERATIONS = 100_000
ENVIRONMENT_STEPS = 200


def _measure_opponents(matches: int) -> None:
    costs = opponents.measure(GAME_NAMES, matches)
    _row("A server, with people playing hard", str)
    _row("hard moves a CPU-second", lambda game: f"{1 / costs[game].bots_move:,.0f}")
    _row("people served by a core", lambda game: f"{costs[game].people_on_a_core:,.0f}")
    print()


def measure(rounds: int) -> None:
    if sys.platform == "linux":
        _measure_opponents(2 * rounds)
    jobs = {f"{game} {bot}": partial(_search, game, bot) for game in GAME_NAMES for bot in ("plain", "hard")}
    jobs |= {f"{game} playouts": partial(_play_out, game) for game in GAME_NAMES}
    jobs |= {f"{game} threads": partial(_search, game, "plain", 2) for game in GAME_NAMES}
    with suppress(ImportError):
        import pyspiel  # noqa: F401

        jobs["OpenSpiel"] = partial(_open_spiel)
    if find_spec("numpy"):
        jobs |= {f"{game} environment": partial(_environment, game) for game in GAME_NAMES}
    # Every job runs once in each round, so that a slow spell of the machine falls on them all alike.
    samples = [{name: job() for name, job in jobs.items()} for _ in range(rounds)]

    def median(name: str, per: str | None = None) -> float:
        return statistics.median(sample[name] / (sample[per] if per else 1) for sample in samples)

    _row("From opening positions", str)
    _row("plain playouts/s", lambda game: f"{median(f'{game} playouts'):,.0f}")
    _row("plain ISMCTS iterations/s", lambda game: f"{median(f'{game} plain'):,.0f}")
    if "OpenSpiel" in jobs:
        _row(
            f"  times OpenSpiel on hearts ({median('OpenSpiel'):,.0f}/s)",
            lambda g: f"{median(f'{g} plain', 'OpenSpiel'):.1f}",
        )
    _row("  two threads, times one", lambda game: f"{median(f'{game} threads', f'{game} plain'):.2f}")
    _row(f"  MB for {MEMORY_ITERATIONS:,} iterations", lambda game: f"{_memory(game):.1f}")
    _row("hard ISMCTS iterations/s", lambda game: f"{median(f'{game} hard'):,.0f}")
    if find_spec("numpy"):
        _row("environment's moves/s", lambda game: f"{median(f'{game} environment'):,.0f}")
    _row("seconds to review a match", lambda game: f"{_review(game):.2f}")
    _row("ms for hard to solve an ending", lambda game: f"{1000 * _ending(game, rounds):.2f}")
    for subject in SIGNED:
        _row(f"signature of {subject}", partial(signature, subject))
    if "OpenSpiel" not in jobs:
        print("OpenSpiel is not installed, so there is no comparison: pip install open-spiel")
    if not find_spec("numpy"):
        print("NumPy is not installed, so the environment was not measured: pip install numpy")
    crowded_table.measure(rounds)


def _row(label: str, figure: Callable[[str], str]) -> None:
    print(f"{label:<42}" + "".join(f"{figure(game):>12}" for game in GAME_NAMES), flush=True)


def _search(game: str, bot: str, threads: int = 1) -> float:
    positions = openings(game)
    budget = Budget(ITERATIONS, 10) if bot == "plain" else own_budget(bot, positions[0])
    positions *= 1 if threads == 1 else 5  # so that the time for a second core to join in does not count for much

    def search_all(_: int) -> None:
        for position in positions:
            advise(position, bot, budget, 1, Stop())

    with ThreadPoolExecutor(threads) as pool:
        seconds = seconds_for(lambda: list(pool.map(search_all, range(threads))))
    return threads * len(positions) * budget.iterations / seconds


def _play_out(game: str) -> float:
    run_playouts = GAME_AIS[game].plain.run_playouts
    times = [seconds_for(partial(run_playouts, GAMES[game].info_set(p), ITERATIONS, 1)) for p in openings(game)]
    return len(times) * ITERATIONS / sum(times)


def _environment(game: str) -> float:
    """At its usual number of tables, with random legal actions, whose choosing is not timed."""
    import numpy as np

    from cardtable.ai.env import Env

    env, rng, seconds = Env(game, seed=1), np.random.default_rng(1), 0.0
    steps = [env.reset()]
    for _ in range(ENVIRONMENT_STEPS):
        masks = steps.pop().masks
        actions = (masks + rng.random(masks.shape, np.float32) / 2).argmax(axis=1)
        seconds += seconds_for(lambda: steps.append(env.step(actions)))  # noqa: B023
    return env.moves / seconds


def _open_spiel() -> float:
    """Its C++ ISMCTS with one random playout an iteration, from the first lead of a deal of hearts."""
    import pyspiel

    rng, game = random.Random(1), pyspiel.load_game("hearts", {"pass_cards": False})
    state = game.new_initial_state()
    while state.is_chance_node():
        state.apply_action(rng.choice(state.chance_outcomes())[0])
    state.apply_action(state.legal_actions()[0])  # the two of clubs is forced, and would not be searched
    most_visited = pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT
    bot = pyspiel.ISMCTSBot(1, pyspiel.RandomRolloutEvaluator(1, 1), 1.4, ITERATIONS, -1, most_visited, False, False)
    if len(state.legal_actions()) < 2:
        raise AssertionError("OpenSpiel has a forced move here, and would not search")
    return ITERATIONS / seconds_for(lambda: bot.step(state))


def _review(game: str) -> float:
    """The decisions are those of `medium` on both sides."""
    match = Match(GAMES[game].rules(), seed=1)
    made: list[tuple[Position, Move]] = []
    while (seat := match.to_move) is not None:
        move = choose_move(match.position(seat), "medium", seed=len(made))
        made += [(match.position(seat), move)] * (len(match.legal_moves()) > 1)
        match.play(move)
    return seconds_for(lambda: [review_move(position, move, None, 1, Stop()) for position, move in made])


def _ending(game: str, rounds: int) -> float:
    """The median, for the first decision with no card hidden in deals that `medium` has played."""
    times = []
    for seed in range(4 * rounds):
        match = Match(GAMES[game].rules(), seed=seed)
        while (position := match.position(match.to_move)).stock_size or any(
            isinstance(move, Declare) for move in match.legal_moves()
        ):
            match.play(choose_move(position, "medium", seed=seed))
        times.append(seconds_for(partial(choose_move, position)))
    return statistics.median(times)


def _memory(game: str) -> float:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return fresh.submit(_peak_growth, game).result()


def _peak_growth(game: str) -> float:
    position = openings(game)[0]
    before = _peak_bytes()
    suggest(position, "plain", iterations=MEMORY_ITERATIONS, seed=1)
    return (_peak_bytes() - before) / 1e6


def _peak_bytes() -> int:
    if sys.platform == "linux":  # where getrusage would carry over the parent's peak
        return 1024 * int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
