"""The rules of Binoklis and Tabinet. The names listed here are the public ones."""

from cardtable.engine.binoklis.events import Melded, MeldsPickedUp, NineExchanged, TrickWon, TrumpTurned
from cardtable.engine.binoklis.position import BinoklisPosition, FaceUpCard
from cardtable.engine.binoklis.rules import BinoklisRules
from cardtable.engine.cards import parse_card
from cardtable.engine.effects import Blocked, Burn, Effect
from cardtable.engine.errors import (
    DeckError,
    EngineError,
    IllegalMoveError,
    LoadError,
    MatchOverError,
    NotationError,
    PositionError,
    RulesError,
)
from cardtable.engine.events import (
    CardsDealt,
    Conceded,
    DealScored,
    DealStarted,
    Ending,
    Event,
    Exit,
    ExitCause,
    MatchEnded,
    Moved,
    Result,
    ScoreItem,
    SideScore,
)
from cardtable.engine.foresight import blocked_cards, effects_of, points_due
from cardtable.engine.games import PRESETS, legal_moves
from cardtable.engine.match import Match
from cardtable.engine.moves import Claim, Declare, Draw, Move, Play, Refuse, parse_move
from cardtable.engine.position import Position
from cardtable.engine.rules import Rules
from cardtable.engine.tabinet.events import Burnt, LeftoversTaken, TablaCancelled, TablaMade, TableDealt
from cardtable.engine.tabinet.position import TabinetPosition
from cardtable.engine.tabinet.rules import TabinetRules

__all__ = [
    "BinoklisPosition",
    "BinoklisRules",
    "Blocked",
    "Burn",
    "Burnt",
    "CardsDealt",
    "Claim",
    "Conceded",
    "DealScored",
    "DealStarted",
    "DeckError",
    "Declare",
    "Draw",
    "Effect",
    "Ending",
    "EngineError",
    "Event",
    "Exit",
    "ExitCause",
    "FaceUpCard",
    "IllegalMoveError",
    "LeftoversTaken",
    "LoadError",
    "Match",
    "MatchEnded",
    "MatchOverError",
    "Melded",
    "MeldsPickedUp",
    "Move",
    "Moved",
    "NineExchanged",
    "NotationError",
    "PRESETS",
    "Play",
    "Position",
    "PositionError",
    "Refuse",
    "Result",
    "Rules",
    "RulesError",
    "ScoreItem",
    "SideScore",
    "TabinetPosition",
    "TabinetRules",
    "TablaCancelled",
    "TablaMade",
    "TableDealt",
    "TrickWon",
    "TrumpTurned",
    "blocked_cards",
    "effects_of",
    "legal_moves",
    "parse_card",
    "parse_move",
    "points_due",
]
