"""Opponents and advice for both games. The names listed here are the public ones."""

from cardtable.ai.advice import Advice, BotError, Suggestion
from cardtable.ai.bots import BOTS, choose_move, suggest

__all__ = ["BOTS", "Advice", "BotError", "Suggestion", "choose_move", "suggest"]
