"""The rules of Binoklis, Tabinet and the auction games. The names listed here are the public ones."""

from cardtable.engine.auction.events import AuctionWon, BidSettled, HandShown, KittyTaken, MeldsShown
from cardtable.engine.auction.moves import Bettel, Bid, Bury, Durch, Give, Misdeal, NameTrump, Pass, ThrowIn
from cardtable.engine.auction.position import AuctionPosition, Meld
from cardtable.engine.auction.rules import AuctionRules
from cardtable.engine.binoklis.events import Melded, MeldsPickedUp, NineExchanged, TrumpTurned
from cardtable.engine.binoklis.moves import Claim, Declare, Draw
from cardtable.engine.binoklis.position import BinoklisPosition, FaceUpCard
from cardtable.engine.binoklis.rules import BinoklisRules
from cardtable.engine.cards import parse_card
from cardtable.engine.effects import Blocked, Effect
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
from cardtable.engine.follow import Follower, Question, Step
from cardtable.engine.foresight import blocked_cards, effects_of, points_due
from cardtable.engine.games import PRESETS, legal_moves
from cardtable.engine.match import Match
from cardtable.engine.moves import Move, Play, parse_move
from cardtable.engine.position import Position
from cardtable.engine.rules import Rules
from cardtable.engine.tabinet.events import Burn, Burnt, LeftoversTaken, TablaCancelled, TablaMade, TableDealt
from cardtable.engine.tabinet.moves import Refuse
from cardtable.engine.tabinet.position import TabinetPosition
from cardtable.engine.tabinet.rules import TabinetRules
from cardtable.engine.tricks.events import TrickWon

__all__ = [
    "AuctionPosition",
    "AuctionRules",
    "AuctionWon",
    "Bettel",
    "Bid",
    "BidSettled",
    "BinoklisPosition",
    "BinoklisRules",
    "Blocked",
    "Burn",
    "Burnt",
    "Bury",
    "CardsDealt",
    "Claim",
    "Conceded",
    "DealScored",
    "DealStarted",
    "DeckError",
    "Declare",
    "Draw",
    "Durch",
    "Effect",
    "Ending",
    "EngineError",
    "Event",
    "Exit",
    "ExitCause",
    "FaceUpCard",
    "Follower",
    "Give",
    "HandShown",
    "IllegalMoveError",
    "KittyTaken",
    "LeftoversTaken",
    "LoadError",
    "Match",
    "MatchEnded",
    "MatchOverError",
    "Meld",
    "Melded",
    "MeldsPickedUp",
    "MeldsShown",
    "Misdeal",
    "Move",
    "Moved",
    "NameTrump",
    "NineExchanged",
    "NotationError",
    "PRESETS",
    "Pass",
    "Play",
    "Position",
    "PositionError",
    "Question",
    "Refuse",
    "Result",
    "Rules",
    "RulesError",
    "ScoreItem",
    "SideScore",
    "Step",
    "TabinetPosition",
    "TabinetRules",
    "TablaCancelled",
    "TablaMade",
    "TableDealt",
    "ThrowIn",
    "TrickWon",
    "TrumpTurned",
    "blocked_cards",
    "effects_of",
    "legal_moves",
    "parse_card",
    "parse_move",
    "points_due",
]
