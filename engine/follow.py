"""Following a match that is played somewhere else, from one seat."""

import copy
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from cardtable.engine.cards import Cards, listed, parse_card
from cardtable.engine.effects import counted
from cardtable.engine.errors import EngineError, IllegalMoveError, MatchOverError, PositionError, RulesError
from cardtable.engine.events import DealStarted, Event, Exit, Result
from cardtable.engine.games import game_of
from cardtable.engine.match import Match
from cardtable.engine.moves import Move, parse_move
from cardtable.engine.position import Position, require, require_number, require_one_each
from cardtable.engine.rules import MAX_SCORE, Rules
from cardtable.engine.stand_ins import Sight, StandIns, stacked


@dataclass(frozen=True, slots=True)
class Step:
    """One entry of a seat's record: a `move`, or the `cards` that answered the question of the kind `sight`."""

    seat: int | None
    move: Move | None = None
    sight: str = ""
    cards: Cards = ()


@dataclass(frozen=True, slots=True)
class Question:
    """Cards have come into view, and nothing goes on until they are named. docs/following.md lists the kinds."""

    sight: str
    seat: int | None
    """Whose they are, if anyone's."""
    count: int | None
    """None for a meld, which may have any number."""
    candidates: Cards
    """Every card that they could be among."""


class _StandInMatch(Match):
    """Its hidden cards are made up, and change from move to move."""

    __slots__ = ()

    def stand_ins(self, seat: int) -> StandIns:
        if (kind := self._game.stand_ins) is None:
            raise RulesError(f"a match of {self.rules.game} cannot be followed")
        return kind(self.position(seat), self._state)

    def deal_again(self, **start: Any) -> None:
        self._deal(self.rules, replace(self._state.start, **start))

    def could_have_started(self) -> bool:
        return self._game.could_start(self.rules, replace(self._state.start, deck=()))

    def rearrange(self, hands: Sequence[Cards], stock: Cards) -> None:
        self._state.rearrange(hands, stock)


class _Pending(NamedTuple):
    """A move, or with None the dealing, that waits for cards to be named."""

    match: _StandInMatch
    move: Move | None
    seen: tuple[Sight, ...]
    asked: Sight
    events_told: int


class Follower:
    """Keeps all that one seat knows of a match, and its score, from what that seat sees.

    While there is a `question`, call `see`, and otherwise `play` the move of the seat `to_move`. Whatever raises an
    error has changed nothing. `dealer` and `scores` are those of the first deal that is followed.
    """

    def __init__(
        self,
        rules: Rules,
        players: int | None = None,
        *,
        seat: int = 0,
        dealer: int | None = None,
        scores: Sequence[int] = (),
    ) -> None:
        match = _StandInMatch(rules, players, seed=0)
        self.rules, self.players, self.seat = rules, match.players, seat
        self.dealer = self.players - 1 if dealer is None else dealer
        self.scores = tuple(scores) or (0,) * len(match.totals)
        require_number("seat", seat, 0, self.players - 1)
        require_number("dealer", self.dealer, 0, self.players - 1)
        require_one_each("scores", self.scores, len(match.totals), "side")
        for score in self.scores:
            require_number("each of scores", score, rules.lowest_score, MAX_SCORE)
        match.deal_again(dealer=self.dealer, scores=self.scores)
        require(match.could_have_started(), f"with those scores, a match to {rules.target} is over")
        self.steps: tuple[Step, ...] = ()
        self._settled: _StandInMatch | None = None
        self._pending: _Pending | None = None
        self._advance(match, None, (), 0)

    @property
    def question(self) -> Question | None:
        if not (pending := self._pending):
            return None
        kind, seat, cards, places = pending.asked
        if pending.move is None:
            candidates = Counter(game_of(self.rules).pack(self.rules))
            for earlier in pending.seen:  # the turned card may be one of the dealer's own
                is_among = places.start in earlier.places
                candidates = Counter(earlier.cards) if is_among else candidates - Counter(earlier.cards)
        else:
            stand_ins = pending.match.stand_ins(self.seat)
            known = stand_ins.held_by(seat) if seat in stand_ins.others else stand_ins.bottom()
            candidates = Counter([*stand_ins.unseen(), *known, *filter(None, [getattr(pending.move, "card", "")])])
        return Question(kind, seat, None if kind == "meld" else len(cards), tuple(sorted(candidates.elements())))

    @property
    def position(self) -> Position | None:
        """While there is a question, it is from before the move that led to it, and so at first there is none."""
        return self._settled.position(self.seat) if self._settled else None

    @property
    def to_move(self) -> int | None:
        """None while there is a question, and once the match is over."""
        return self._settled.to_move if self._settled and not self._pending else None

    @property
    def result(self) -> Result | None:
        return self._settled.result if self._settled else None

    @property
    def exits(self) -> tuple[Exit, ...]:
        return self._settled.exits if self._settled else ()

    @property
    def more_legal_moves(self) -> bool:
        """On the seat's own turn, whether it has moves that are not listed."""
        return self._settled is not None and self.to_move == self.seat and self._settled.more_legal_moves

    def possible_moves(self) -> list[Move]:
        """The seat's own legal moves, or all that the seat to move might make, for all that this one knows.

        Of bids and of a crowded table's captures it lists only some.
        """
        if self._settled is None or self.to_move is None:
            return []
        if self.to_move == self.seat:
            return self._settled.legal_moves()
        stand_ins, possible = self._settled.stand_ins(self.seat), []
        for move in stand_ins.conceivable_moves():
            with suppress(EngineError):
                self.copy().play(move)
                possible += [move, *stand_ins.variations(move)]
        return possible

    def play(self, move: Move | str) -> list[Event]:
        """The move as the seat saw it. Returns what has happened, as far as that is known."""
        if question := self.question:
            raise IllegalMoveError(f"first name {_in_words(question)}", "cards_due")
        if self._settled is None or (mover := self.to_move) is None:
            raise MatchOverError("the match is over")
        move = move if isinstance(move, Move) else parse_move(move)
        game_of(self.rules).pack_move(move)
        self._check_in_pack(filter(None, [getattr(move, "card", "")]))
        events = self._advance(self._settled, move, (), 0)
        self.steps += (Step(mover, move),)
        return events

    def see(self, cards: Iterable[str]) -> list[Event]:
        """Answers the question, in any order, but for a table that may be refused: give that as it was dealt."""
        if (pending := self._pending) is None or (question := self.question) is None:
            raise PositionError("the match is over" if self.result else f"seat {self.to_move}'s move comes first")
        named = tuple(map(parse_card, cards))
        if question.count not in (None, len(named)):
            raise PositionError(f"name {_in_words(question)}, not {len(named)}")
        self._check_in_pack(named)
        seen = (*pending.seen, pending.asked._replace(cards=named))
        events = self._advance(pending.match, pending.move, seen, pending.events_told)
        self.steps += (Step(question.seat, sight=question.sight, cards=named),)
        return events

    def take(self, step: Step) -> list[Event]:
        """`play` or `see`. A step that names its seat, or its kind of sight, must have the right one."""
        question = self.question
        if step.move is not None:
            require(self.to_move is None or step.seat in (None, self.to_move), f"it is seat {self.to_move}'s move")
            return self.play(step.move)
        if question and (step.sight not in ("", question.sight) or step.seat not in (None, question.seat)):
            raise PositionError(f"first name {_in_words(question)}")
        return self.see(step.cards)

    def undo(self) -> None:
        """Takes back the last step, if there is one."""
        earlier = Follower(self.rules, self.players, seat=self.seat, dealer=self.dealer, scores=self.scores)
        for step in self.steps[:-1]:
            earlier.take(step)
        self.steps, self._settled, self._pending = earlier.steps, earlier._settled, earlier._pending

    def copy(self) -> Self:
        return copy.copy(self)  # no match that it holds is ever changed

    def _check_in_pack(self, cards: Iterable[str]) -> None:
        pack = game_of(self.rules).pack(self.rules)
        for card in Counter(cards) - Counter(pack):
            raise PositionError(f"the pack has {f'only {pack.count(card)} of' if card in pack else 'no'} {card}")

    def _advance(self, before: _StandInMatch, move: Move | None, seen: tuple[Sight, ...], told: int) -> list[Event]:
        """Tries the move, or the dealing, with all that has been `seen` of it. `told` of its events are old news."""
        stand_ins, match = before.stand_ins(self.seat), before.copy()
        events = self._deal(match, seen) if move is None else self._play(match, stand_ins, move, seen)
        next_deal = [event for event in events[1:] if isinstance(event, DealStarted)]
        events = events[: events.index(next_deal[0])] if next_deal else events
        sights = list(stand_ins.sights(events))
        for given, (_, found) in zip(seen, sights, strict=False):
            _check_shown(given, found)
        if len(seen) < len(sights):
            known, asked = sights[len(seen)]
            known = 1 if move is None else known  # a hand that is dealt early may show the card that is turned
            self._pending = _Pending(before, move, seen, asked, known)
            return events[told:known]
        if next_deal:
            return events[told:] + self._advance(match, None, (), 0)
        if match.to_move is not None:
            game_of(self.rules).info_set(match.position(self.seat))
        self._settled, self._pending = match, None
        return events[told:]

    def _deal(self, match: _StandInMatch, seen: Sequence[Sight]) -> list[Event]:
        pool = Counter(game_of(self.rules).pack(self.rules))
        deck = stacked([""] * pool.total(), seen, pool)
        rest = pool.elements()
        match.deal_again(deck=tuple(card or next(rest) for card in deck))
        return [event.seen_by(self.seat) for event in match.opening_events()]

    def _play(self, match: _StandInMatch, stand_ins: StandIns, move: Move, seen: Sequence[Sight]) -> list[Event]:
        hands, stock, in_full = stand_ins.lay_out(move, seen)
        match.rearrange(hands, stock)
        try:
            return [event.seen_by(self.seat) for event in match.play(in_full)]
        except IllegalMoveError as error:
            if stand_ins.mover == self.seat:
                raise
            why = str(error).partition(": you hold")[0]  # the rest would name stand-ins
            raise IllegalMoveError(f"seat {stand_ins.mover} cannot make the move {move}: {why}", error.rule) from None


def _check_shown(given: Sight, found: Sight) -> None:
    if idle := Counter(given.cards) - Counter(found.cards):
        raise PositionError(f"{listed(idle)} is in no meld")
    if missed := Counter(found.cards) - Counter(given.cards):
        raise PositionError(f"seat {given.seat} is known to hold {listed(missed)}, which is part of its meld too")


def _in_words(question: Question) -> str:
    cards = "the cards" if question.count is None else f"the {counted(question.count, 'card')}"
    return {
        "hand": f"{cards} that you were dealt",
        "draw": f"{cards} that you drew",
        "table": f"{cards} that were dealt to the table",
        "trump": f"{cards} that was turned for trump",
        "kitty": f"{cards} of the kitty",
        "meld": f"{cards} that seat {question.seat} melded",
    }.get(question.sight, f"{cards} that seat {question.seat} showed")
