"""A match, from the first deal to the result."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, Self

from cardtable.engine import saved
from cardtable.engine.cards import Cards
from cardtable.engine.core import State
from cardtable.engine.deals import DealStart, check_seed, read_deck, shuffled
from cardtable.engine.errors import EngineError, IllegalMoveError, LoadError, MatchOverError, quote
from cardtable.engine.events import (
    Conceded,
    DealScored,
    DealStarted,
    Event,
    Exit,
    ExitCause,
    MatchEnded,
    Moved,
    Result,
    ScoreItem,
    SideScore,
)
from cardtable.engine.games import game_of
from cardtable.engine.moves import Move, parse_move
from cardtable.engine.position import Position
from cardtable.engine.rules import Rules

_parse_move = lru_cache(maxsize=4096)(parse_move)


class Match:
    """The referee: it knows every card. Give a player `position(seat)` and nothing else.

    `players` is the usual number unless it is given. Deal *n* uses the *n*th of `decks`, written top first.
    Other deals are shuffled from `seed` or, without one, by the operating system's random source.
    """

    __slots__ = ("_concessions", "_decks", "_game", "_head", "_hidden", "_history", "_players", "_seed", "_state")
    _head: bytes  # of this deal's saves, once there has been one

    def __init__(
        self,
        rules: Rules,
        players: int | None = None,
        *,
        seed: int | None = None,
        decks: Iterable[Iterable[str]] = (),
    ) -> None:
        self._prepare(rules, players, seed, decks)
        scores = (0,) * rules.sides(self._players)
        self._deal(rules, DealStart(1, self._players - 1, scores, (), 0, self._next_deck(rules, 1)))

    def __repr__(self) -> str:
        turn = f"seat {self.to_move} to move" if self.result is None else f"won by {self.result.winners}"
        return f"<Match of {self.rules.game}, deal {self.deal_number}, totals {self.totals}, {turn}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).load, (self.save(),)

    @property
    def rules(self) -> Rules:
        return self._state.rules

    @property
    def players(self) -> int:
        return self._players

    @property
    def deal_number(self) -> int:
        return self._state.start.number

    @property
    def deck(self) -> Cards:
        """The deck that this deal began with, top first. No player may see it."""
        return self._state.start.deck

    @property
    def to_move(self) -> int | None:
        """The seat to move, or None once the match is over."""
        return self._state.to_move

    @property
    def totals(self) -> tuple[int, ...]:
        """By side."""
        return self._state.totals

    @property
    def result(self) -> Result | None:
        return self._state.result

    @property
    def exits(self) -> tuple[Exit, ...]:
        """How each side that is out went out, in order."""
        return self._state.start.exits + self._state.exits

    @property
    def more_legal_moves(self) -> bool:
        """Whether there are legal moves that `legal_moves` leaves out."""
        return self._state.moves()[1]

    def legal_moves(self) -> list[Move]:
        """Every legal move, up to 256, but of the bids only the lowest 16.

        Past 256, the list has every plain play and a capture for each card that can capture.
        """
        return list(map(self._game.unpack_move, self._state.moves()[0]))

    def position(self, seat: int | None) -> Position:
        """All that `seat` knows, or a spectator if `seat` is None."""
        history = self._history
        if self._hidden:
            seen = list(history)
            for index, mover, move in self._hidden:
                seen[index] = str(move.seen_by(mover, seat))
            history = tuple(seen)
        return self._state.position(seat, history)

    def play(self, move: Move | str) -> list[Event]:
        """Make any legal move, listed or not, for the seat to move, and say what happened."""
        return self._carry_on(self._apply(move))

    def concede(self, side: int, *, timed_out: bool = False) -> list[Event]:
        """Give up for `side`, on anyone's turn. Nothing happens if it is out already."""
        return self._concede(side, ExitCause.TIMED_OUT if timed_out else ExitCause.RESIGNED)

    def _concede(self, side: int, cause: ExitCause) -> list[Event]:
        self._seat_to_move()
        if type(side) is not int or not 0 <= side < len(self.totals):
            raise IllegalMoveError(f"there is no side {quote(side)}: this match has {len(self.totals)}")
        if side in self._state.out:
            return []
        self._state.concede(side, cause)
        self._concessions += ((len(self._history), side, cause),)
        return self._carry_on([Conceded(side)])

    def opening_events(self) -> list[Event]:
        """What happened as this deal's cards were dealt. `play` reports it for every deal but the first."""
        start = self._state.start
        fresh = self._game.state(self.rules, self._players, start)
        return [DealStarted(start.number, start.dealer), *fresh.opening_events()]

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        twin._game, twin._players, twin._seed, twin._decks = self._game, self._players, self._seed, self._decks
        twin._state, twin._history, twin._concessions = self._state.copy(), self._history, self._concessions
        twin._head, twin._hidden = self._head, self._hidden
        return twin

    def save(self, *, later_deals: bool = True) -> bytes:
        """The match as it stands, hidden cards and all, in a form that every later release loads.

        With `later_deals=False`, the seed and the decks not yet dealt are left out.
        """
        seed, decks = (self._seed, self._decks) if later_deals else (None, ())
        self._head = self._head or saved.encode_head(self.rules, self._players, self._state.start)
        return saved.encode(self._head, self._history, self._concessions, seed, decks)

    @classmethod
    def load(cls, data: bytes, *, decks: Iterable[Iterable[str]] | None = None) -> Self:
        """Open what `save` wrote. `decks`, if given, are used for the deals after the current one."""
        match = cls.__new__(cls)
        found = saved.decode(data)
        match._prepare(found.rules, found.players, found.seed, found.decks if decks is None else decks)
        if not match._game.could_start(found.rules, found.start):
            raise LoadError("the saved match is damaged: no match could have come to this deal")
        match._deal(found.rules, found.start)
        # The deal is played again through the rules, so a damaged save cannot corrupt the compiled state.
        try:
            for made in range(len(found.history) + 1):
                for when, side, cause in found.concessions:
                    if when == made:
                        match._concede(side, cause)
                if made < len(found.history):
                    match._apply(found.history[made])
        except EngineError:
            raise LoadError("the saved match is damaged: its moves break the rules") from None
        if match.to_move is None and match.result is None:
            raise LoadError("the saved match is damaged: its deal is over but no other has begun")
        return match

    def _prepare(self, rules: Rules, players: int | None, seed: int | None, decks: Iterable[Iterable[str]]) -> None:
        self._game = game_of(rules)
        check_seed(seed)
        self._players = rules.usual_players if players is None else players
        self._seed = seed
        self._decks = tuple(read_deck(self._game.pack(rules), deck, n) for n, deck in enumerate(decks, 1))

    def _next_deck(self, rules: Rules, number: int) -> Cards:
        if not self._decks:
            return shuffled(self._game.pack(rules), self._seed, number)
        deck, self._decks = self._decks[0], self._decks[1:]
        return deck

    def _deal(self, rules: Rules, start: DealStart) -> None:
        self._state = self._game.state(rules, self._players, start)
        self._history: tuple[str, ...] = ()
        self._hidden: tuple[tuple[int, int, Move], ...] = ()  # moves that not everyone saw, by place and mover
        self._concessions: saved.Concessions = ()
        self._head = b""

    def _seat_to_move(self) -> int:
        if (seat := self._state.to_move) is None:
            raise MatchOverError("the match is over")
        return seat

    def _apply(self, move: Move | str) -> list[Event]:
        seat = self._seat_to_move()
        if not isinstance(move, Move):
            move = _parse_move(move) if isinstance(move, str) else parse_move(move)
        events = self._state.play(self._game.pack_move(move))
        if events is None:
            objection = self._game.why_illegal(self.position(seat), move)
            raise IllegalMoveError(objection.text, objection.rule)
        if move.seen_by(seat, None) is not move:
            self._hidden += ((len(self._history), seat, move),)
        self._history += (str(move),)
        return [Moved(seat, move), *events]

    def _carry_on(self, events: list[Event]) -> list[Event]:
        """If the deal is over, score it, and end the match or deal again."""
        state = self._state
        if state.to_move is not None:
            return events
        start, totals = state.start, state.totals
        sides = [
            SideScore(tuple(ScoreItem(*item) for item in state.score_items(side).items() if item[1]), total)
            for side, total in enumerate(totals)
        ]
        events.append(DealScored(start.number, tuple(sides)))
        if result := state.result:
            return [*events, MatchEnded(result)]
        number = start.number + 1
        scoreless = start.scoreless_deals + 1 if totals == start.scores else 0
        deck = self._next_deck(state.rules, number)
        self._deal(state.rules, DealStart(number, state.next_dealer(), totals, state.out, scoreless, deck, self.exits))
        return events + self.opening_events()


def state_of(match: Match) -> State:
    """A copy of the deal in play, hidden cards and all. It is for judging a match afterwards, and never for a bot."""
    return match._state.copy()
