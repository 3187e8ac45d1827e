"""Opponents and advice for both games. The names listed here are the public ones."""

from cardtable.ai.advice import Advice, BotError, Reason, Suggestion
from cardtable.ai.bots import BOTS, choose_move, suggest

__all__ = ["BOTS", "Advice", "BotError", "Reason", "Suggestion", "choose_move", "suggest"]
