"""The registry of what the bots know about each game."""

from cardtable.ai.advice import BotError
from cardtable.ai.binoklis.game import BINOKLIS
from cardtable.ai.game import LearnedAI
from cardtable.ai.tabinet.game import TABINET

GAME_AIS = {"binoklis": BINOKLIS, "tabinet": TABINET}


def learned_ai(game: str) -> LearnedAI:
    if (learned := GAME_AIS[game].learned) is None:
        raise BotError(f"{game} has no learned bots: choose random, greedy or plain")
    return learned
