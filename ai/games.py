"""The registry of what the bots know about each game."""

from cardtable.ai.advice import BotError
from cardtable.ai.auction.game import AUCTION
from cardtable.ai.binoklis.game import BINOKLIS
from cardtable.ai.game import LearnedAI, read_model
from cardtable.ai.tabinet.game import TABINET

GAME_AIS = {"binoklis": BINOKLIS, "tabinet": TABINET, "auction": AUCTION}


def learned_ai(game: str) -> LearnedAI:
    if (learned := GAME_AIS[game].learned) is None:
        raise BotError(f"{game} has no learned bots: choose random, greedy or plain")
    return learned


def courses() -> dict[str, str]:
    """Each model's game, by its name."""
    return {name: game for game, ai in GAME_AIS.items() if ai.learned for name in ai.learned.courses}


def load_models() -> None:
    """Each is otherwise read when it is first needed, which holds that move up."""
    for name, game in courses().items():
        read_model(learned_ai(game).features, learned_ai(game).weights_path(name))
