"""Importing this registers `cardtable_binoklis`, `cardtable_tabinet` and `cardtable_auction` with OpenSpiel.

An episode is one deal, as in OpenSpiel's own card games. docs/environment.md describes the actions and the returns.
"""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, fields
from functools import cache
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pyspiel

from cardtable.ai.env.spaces import description_of, spaces_of
from cardtable.ai.env.turn import Turn
from cardtable.ai.games import GAME_AIS
from cardtable.engine import IllegalMoveError, Move, NotationError, Position, Rules, parse_move
from cardtable.engine.cards import ALL_CARDS, CARD_ORDER, Cards
from cardtable.engine.core import State
from cardtable.engine.deals import DealStart
from cardtable.engine.games import NAMED_RULES, game_of

__all__: list[str] = []

_LONGEST_DEAL = 256  # in actions
_USUAL_DEAL = 160
_UNSAID = {"rules", "players", "deal_number"}


@cache
def _move_named(action: str) -> Move:
    """An action that is only part of a move hides nothing."""
    try:
        return parse_move(action)
    except NotationError:
        return Move()


class _Guess(NamedTuple):
    """A deal that agrees with a position."""

    position: Position
    seed: int
    earlier: tuple[tuple[int, int], ...] = ()
    """The actions that led to it, each with its seat, if they are known."""


class _Deal:
    """The engine's state, with enough of its origin to be made again, which is how OpenSpiel saves it."""

    def __init__(self, rules: Rules, players: int, origin: Cards | _Guess, actions: tuple[int, ...] = ()) -> None:
        self.rules, self.players, self.origin, self.game = rules, players, origin, game_of(rules)
        self.actions: tuple[tuple[int, int], ...] = ()
        """Each with its seat."""
        self.picked: tuple[int, ...] = ()
        """The actions of a move that is not yet whole."""
        self.moves: tuple[tuple[int, Move], ...] = ()
        """Each with its seat. A guess has those that its position does not."""
        self.state: State
        if isinstance(origin, _Guess):
            position, seed, self.actions = origin
            self.state = self.game.info_set(position).resume(position, seed)
        else:
            start = DealStart(1, players - 1, (0,) * rules.sides(players), (), 0, origin)
            self.state = self.game.state(rules, players, start)
        for action in actions:
            self.act(action)

    def __reduce__(self) -> tuple[Any, ...]:
        since = self.actions[len(self.origin.earlier) :] if isinstance(self.origin, _Guess) else self.actions
        return _Deal, (self.rules, self.players, self.origin, tuple(action for _, action in since))

    def __deepcopy__(self, _: object) -> "_Deal":
        twin = object.__new__(_Deal)
        vars(twin).update(vars(self), state=self.state.copy())
        return twin

    def turn(self) -> Turn:
        turn = Turn(description_of(self.rules.game), self.state)
        for action in self.picked:
            turn.act(action)
        return turn

    def act(self, action: int) -> None:
        packed = self.turn().act(action)
        self.actions += ((self.state.to_move or 0, action),)
        self.picked = (*self.picked, action) if packed is None else ()
        if packed is not None:
            self.moves += ((self.state.to_move or 0, self.game.unpack_move(packed)),)
            self.state.play(packed)

    def position(self, seat: int | None) -> Position:
        before: tuple[str, ...] = ()
        if isinstance(self.origin, _Guess):  # another seat gets those moves as a spectator saw them
            before = self.origin.position.history
            if seat != self.origin.position.seat:
                before = tuple(str(parse_move(move).seen_by(0, None)) for move in before)
        return self.state.position(seat, (*before, *(str(move.seen_by(mover, seat)) for mover, move in self.moves)))

    def is_seen(self, action: int, mover: int, seat: int | None) -> bool:
        move = _move_named(description_of(self.rules.game).actions[action])
        return move.seen_by(mover, seat) is move


class _State(pyspiel.State):  # type: ignore[misc]
    def __init__(self, game: "_Game", deal: _Deal | None = None) -> None:
        super().__init__(game)
        self.deck: Cards = ()
        self.deal = deal

    def current_player(self) -> int:
        if self.deal is None:
            return int(pyspiel.PlayerId.CHANCE)
        seat = self.deal.state.to_move
        return int(pyspiel.PlayerId.TERMINAL) if seat is None else seat

    def is_terminal(self) -> bool:
        return self.deal is not None and self.deal.state.to_move is None

    def chance_outcomes(self) -> list[tuple[int, float]]:
        left = Counter(self.get_game().pack) - Counter(self.deck)
        return sorted((CARD_ORDER[card], copies / left.total()) for card, copies in left.items())

    def _legal_actions(self, _: int) -> list[int]:
        return self.deal.turn().mask().nonzero()[0].tolist() if self.deal else []

    def _apply_action(self, action: int) -> None:
        if self.deal:
            self.deal.act(action)
            return
        game = self.get_game()
        self.deck += (ALL_CARDS[action],)
        if len(self.deck) == len(game.pack):
            self.deal = _Deal(game.rules, game.num_players(), self.deck)

    def _action_to_string(self, player: int, action: int) -> str:
        if player == pyspiel.PlayerId.CHANCE:
            return ALL_CARDS[action]
        return description_of(self.get_game().rules.game).actions[action] or str(action)

    def returns(self) -> list[float]:
        """From -1 to 1: the result if the match is over, and otherwise the reward of `plain`."""
        players = self.get_game().num_players()
        if not self.deal or not self.is_terminal():
            return [0.0] * players
        state, scale = self.deal.state, 2 * GAME_AIS[self.deal.rules.game].lead_for(self.deal.rules)
        if state.result:
            return [1.0 if seat in state.result.winners else -1.0 for seat in range(players)]
        totals = {side: total for side, total in enumerate(state.totals) if side not in state.out}
        leads = {side: own - max(t for other, t in totals.items() if other != side) for side, own in totals.items()}
        return [math.tanh(leads.get(seat % len(state.totals), -math.inf) / scale) for seat in range(players)]

    def position(self, seat: int) -> Position | None:
        """What a cardtable bot would be given. None until the cards are dealt."""
        return self.deal.position(seat) if self.deal else None

    def resample_from_infostate(self, seat: int, fraction: Callable[[], float]) -> "_State":
        deal, position = self.deal, self.position(seat)
        if deal is None or position is None:
            return self.clone()  # type: ignore[no-any-return]
        earlier = deal.actions[: len(deal.actions) - len(deal.picked)]
        for seed in itertools.count(int(fraction() * 2**53)):
            with suppress(IllegalMoveError):  # another seat may have begun a move with a card that this guess denies it
                twin = _Deal(deal.rules, deal.players, _Guess(position, seed, earlier), deal.picked)
                break
        return _State(self.get_game(), twin)

    def __str__(self) -> str:
        if not self.deal:
            return " ".join(self.deck)
        return f"{self.deal.state.hidden_cards()} {' '.join(str(move) for _, move in self.deal.moves)}"


class _Observer:
    def __init__(self, game: "_Game", kind: Any) -> None:
        """`kind` is an IIGObservationType, or None for all that the seat sees."""
        self._public = kind is None or kind.public_info
        self._private = pyspiel.PrivateInfoType.SINGLE_PLAYER if kind is None else kind.private_info
        description, players = description_of(game.rules.game), game.num_players()
        self._spaces = spaces_of(description, players, bool(game.rules.deals))
        own = {"unseen", *(place.name for place in description.places if place.seen_by == "owner")}
        sees_own = self._private != pyspiel.PrivateInfoType.NONE
        blocks = self._spaces.blocks
        shapes = {name: blocks[name].shape for name in blocks if (sees_own if name in own else self._public)}
        if self._private == pyspiel.PrivateInfoType.ALL_PLAYERS:
            shapes["hands"] = (players, len(description.cards))
        if self._public and kind is not None and kind.perfect_recall:
            shapes["actions"] = (players, len(description.actions))
        ends = list(itertools.accumulate(map(math.prod, shapes.values()), initial=0))
        self.tensor = np.zeros(ends[-1], np.float32)
        parts = zip(shapes.items(), itertools.pairwise(ends), strict=True)
        self.dict = {name: self.tensor[start:end].reshape(shape) for (name, shape), (start, end) in parts}

    def set_from(self, state: _State, player: int) -> None:
        self.tensor.fill(0)
        if (deal := state.deal) is None:
            return
        turn, blocks = deal.turn(), self._spaces.blocks
        seen = turn.observation(player)
        for name in self.dict.keys() & blocks.keys():
            self.dict[name][:] = seen[blocks[name].where].reshape(blocks[name].shape)
        for steps, hand in enumerate(self.dict.get("hands", ())):
            hand[:] = turn.observation((player + steps) % deal.players)[blocks["hand"].where]
        if "actions" in self.dict:
            for number, (seat, action) in enumerate(deal.actions, 1):
                if deal.is_seen(action, seat, None if self._private == pyspiel.PrivateInfoType.NONE else player):
                    self.dict["actions"][(seat - player) % deal.players, action] = number / _USUAL_DEAL

    def string_from(self, state: _State, player: int) -> str:
        seat = player if self._private == pyspiel.PrivateInfoType.SINGLE_PLAYER else None
        if state.deal is None:
            return f"seat={seat}"
        position = state.deal.position(seat)
        names = [f.name for f in fields(position) if f.name not in _UNSAID] if self._public else ["seat", "hand"]
        said = {name: getattr(position, name) for name in names}
        if self._private == pyspiel.PrivateInfoType.ALL_PLAYERS:
            said["hands"] = state.deal.state.hidden_cards()[0]
        if self._public and state.deal.picked:
            said["picked"] = state.deal.picked
        return " ".join(f"{name}={value}" for name, value in said.items())


class _Game(pyspiel.Game):  # type: ignore[misc]
    preset: ClassVar[str]

    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        options = dict(params or {})
        usual = NAMED_RULES[self.preset]
        players = options.pop("players", usual.usual_players)
        # OpenSpiel fills in every parameter, so one that is at its default is taken to have been left out.
        self.rules = usual.with_options(
            **{key: value for key, value in options.items() if value != getattr(usual, key)}
        )
        self.pack = game_of(self.rules).pack(self.rules)
        players = self.rules.usual_players if players == usual.usual_players else players
        self.rules.sides(players)
        info = pyspiel.GameInfo(
            num_distinct_actions=len(description_of(self.rules.game).actions),
            max_chance_outcomes=len(ALL_CARDS),
            num_players=players,
            min_utility=-1.0,
            max_utility=1.0,
            max_game_length=_LONGEST_DEAL,
        )
        super().__init__(_game_type(self.preset), info, dict(params or {}))

    def new_initial_state(self) -> _State:
        return _State(self)

    def max_chance_nodes_in_history(self) -> int:
        return len(self.pack)

    def make_py_observer(self, iig_obs_type: Any = None, params: object = None) -> _Observer:
        return _Observer(self, iig_obs_type if isinstance(iig_obs_type, pyspiel.IIGObservationType) else None)

    def state_like(self, position: Position, seed: int) -> _State:
        """A state that the position's seat cannot tell from its own."""
        return _State(self, _Deal(position.rules, position.players, _Guess(position, seed)))


def _game_type(name: str) -> Any:
    """`variant` is no parameter, since the others' defaults follow it. Each preset is a game of its own."""
    kind, rules = pyspiel.GameType, NAMED_RULES[name]
    options = {key: value for key, value in asdict(rules).items() if key != "variant"}
    return kind(
        short_name=f"cardtable_{name}".replace("-", "_"),
        long_name=f"{name.capitalize()} (cardtable)",
        dynamics=kind.Dynamics.SEQUENTIAL,
        chance_mode=kind.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kind.Information.IMPERFECT_INFORMATION,
        utility=kind.Utility.GENERAL_SUM,
        reward_model=kind.RewardModel.TERMINAL,
        max_num_players=4,
        min_num_players=2,
        provides_information_state_string=True,
        provides_information_state_tensor=True,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification={"players": rules.usual_players, **options},
    )


for _name in (name for name, rules in NAMED_RULES.items() if GAME_AIS[rules.game].description):
    _class = type(f"_{_name.capitalize()}", (_Game,), {"preset": _name, "__module__": __name__})
    globals()[_class.__name__] = _class  # where pickle looks for it
    pyspiel.register_game(_game_type(_name), _class)
