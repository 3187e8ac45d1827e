"""Trains every game, each in a process of its own, and writes the weights."""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from cardtable.ai.games import GAME_AIS, learned_ai
from cardtable.ai.training.selfplay import train

_SEED = 1
_REPORTS = 20


def _train(game: str, share: float, folder: Path | None) -> None:
    two, more = (int(share * deals) for deals in learned_ai(game).training_deals)
    done = 0

    def advance(deals: int) -> None:
        nonlocal done
        done += deals
        if done * _REPORTS % (two + more) < deals * _REPORTS:
            print(f"{game}: {done:,} of {two + more:,} deals", flush=True)

    for players, weights in zip((2, 3), train(game, (two, more), _SEED, advance), strict=True):
        path = learned_ai(game).weights_path(players)
        path = folder / f"{game}-{path.name}" if folder else path
        path.write_bytes(weights)
        print(f"{game}: wrote {path}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m cardtable.ai.training", description=__doc__)
    trainable = [game for game, ai in GAME_AIS.items() if ai.learned]
    parser.add_argument("--game", choices=trainable, help="train only this one")
    parser.add_argument("--share", type=float, default=1.0, help="of the usual number of deals (default: 1)")
    parser.add_argument("--into", type=Path, metavar="FOLDER", help="write here, and leave the bots' weights alone")
    arguments = parser.parse_args()
    if not 0.0001 <= arguments.share <= 100:
        parser.error("--share must be from 0.0001 to 100")
    if arguments.into:
        arguments.into.mkdir(parents=True, exist_ok=True)
    games = [arguments.game] if arguments.game else trainable
    with ProcessPoolExecutor(len(games), multiprocessing.get_context("fork")) as pool:
        for job in [pool.submit(_train, game, arguments.share, arguments.into) for game in games]:
            job.result()


if __name__ == "__main__":
    main()
