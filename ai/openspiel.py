"""Importing this registers `cardtable_binoklis` and `cardtable_tabinet` with OpenSpiel.

An episode is one deal, as in OpenSpiel's own card games. docs/bots.md describes the actions and the returns.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import asdict, fields
from typing import Any, ClassVar

import pyspiel

from cardtable.ai.games import GAME_AIS
from cardtable.engine import Move, Position, Rules
from cardtable.engine.cards import ALL_CARDS, CARD_ORDER, Cards
from cardtable.engine.core import State
from cardtable.engine.deals import DealStart
from cardtable.engine.games import GAMES, game_of

__all__: list[str] = []

_LISTED_MOVES = 256
_LONGEST_DEAL = 160
_UNSAID = {"rules", "players", "deal_number"}


class _Deal:
    """The engine's state, with enough of its origin to be made again, which is how OpenSpiel saves it."""

    def __init__(self, rules: Rules, players: int, origin: Cards | tuple[Position, int], moves: tuple[int, ...] = ()):  # noqa: ANN204
        self.rules, self.players, self.origin, self.game = rules, players, origin, game_of(rules)
        self.moves: tuple[int, ...] = ()
        self.history: tuple[str, ...] = ()
        self.state: State
        match origin:
            case (Position() as position, int(seed)):
                self.state, self.history = self.game.info_set(position).resume(position, seed), position.history
            case _:
                start = DealStart(1, players - 1, (0,) * rules.sides(players), (), 0, tuple(map(str, origin)))
                self.state = self.game.state(rules, players, start)
        for move in moves:
            self.play(move)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Deal, (self.rules, self.players, self.origin, self.moves)

    def __deepcopy__(self, _: object) -> "_Deal":
        twin = object.__new__(_Deal)
        vars(twin).update(vars(self), state=self.state.copy())
        return twin

    def play(self, packed: int) -> None:
        if self.state.play(packed) is None:
            raise ValueError("the action is not legal")
        self.moves += (packed,)
        self.history += (str(self.game.unpack_move(packed)),)

    def actions(self) -> dict[int, int]:
        """Where a game has too many moves to number, an action is a place in the list of legal moves."""
        packed = self.state.moves()[0]
        return {move: move for move in packed} if GAME_AIS[self.rules.game].move_numbers else dict(enumerate(packed))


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
        left = Counter(GAMES[self.get_game().name].pack) - Counter(self.deck)
        return sorted((CARD_ORDER[card], copies / left.total()) for card, copies in left.items())

    def _legal_actions(self, _: int) -> list[int]:
        return list(self.deal.actions()) if self.deal else []

    def _apply_action(self, action: int) -> None:
        if self.deal:
            self.deal.play(self.deal.actions()[action])
            return
        game = self.get_game()
        self.deck += (ALL_CARDS[action],)
        if len(self.deck) == len(GAMES[game.name].pack):
            self.deal = _Deal(game.rules, game.num_players(), self.deck)

    def move_for(self, action: int) -> Move | None:
        actions = self.deal.actions() if self.deal else {}
        return self.deal.game.unpack_move(actions[action]) if self.deal and action in actions else None

    def _action_to_string(self, player: int, action: int) -> str:
        return ALL_CARDS[action] if player == pyspiel.PlayerId.CHANCE else str(self.move_for(action) or action)

    def returns(self) -> list[float]:
        """From -1 to 1: the result if the match is over, and otherwise the reward of `plain`."""
        players = self.get_game().num_players()
        if not self.deal or not self.is_terminal():
            return [0.0] * players
        state, scale = self.deal.state, 2 * GAME_AIS[self.deal.rules.game].lead_scale
        if state.result:
            return [1.0 if seat in state.result.winners else -1.0 for seat in range(players)]
        totals = {side: total for side, total in enumerate(state.totals) if side not in state.out}
        leads = {side: own - max(t for other, t in totals.items() if other != side) for side, own in totals.items()}
        return [math.tanh(leads.get(seat % len(state.totals), -math.inf) / scale) for seat in range(players)]

    def position(self, seat: int) -> Position | None:
        """What a cardtable bot would be given. None until the cards are dealt."""
        return self.deal.state.position(seat, self.deal.history) if self.deal else None

    def resample_from_infostate(self, seat: int, fraction: Callable[[], float]) -> "_State":
        position = self.position(seat)
        return self.get_game().state_like(position, int(fraction() * 2**53)) if position else self.clone()  # type: ignore[no-any-return]

    def __str__(self) -> str:
        return f"{self.deal.state.hidden_cards()} {' '.join(self.deal.history)}" if self.deal else " ".join(self.deck)


class _Observer:
    tensor = None
    dict: ClassVar[Mapping[str, Any]] = {}

    def __init__(self, kind: Any) -> None:
        """`kind` is an IIGObservationType, or None for all that the seat knows."""
        self._public = kind is None or kind.public_info
        self._private = pyspiel.PrivateInfoType.SINGLE_PLAYER if kind is None else kind.private_info

    def set_from(self, state: _State, player: int) -> None:
        """There is no tensor to fill."""

    def string_from(self, state: _State, player: int) -> str:
        seat = player if self._private == pyspiel.PrivateInfoType.SINGLE_PLAYER else None
        if state.deal is None:
            return f"seat={seat}"
        position = state.deal.state.position(seat, state.deal.history)
        names = [f.name for f in fields(position) if f.name not in _UNSAID] if self._public else ["seat", "hand"]
        said = {name: getattr(position, name) for name in names}
        if self._private == pyspiel.PrivateInfoType.ALL_PLAYERS:
            said["hands"] = state.deal.state.hidden_cards()[0]
        return " ".join(f"{name}={value}" for name, value in said.items())


class _Game(pyspiel.Game):  # type: ignore[misc]
    name: ClassVar[str]

    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        options = dict(params or {})
        players = options.pop("players", 2)
        self.rules = GAMES[self.name].rules(**options)
        self.rules.sides(players)
        info = pyspiel.GameInfo(
            num_distinct_actions=GAME_AIS[self.name].move_numbers or _LISTED_MOVES,
            max_chance_outcomes=len(ALL_CARDS),
            num_players=players,
            min_utility=-1.0,
            max_utility=1.0,
            max_game_length=_LONGEST_DEAL,
        )
        super().__init__(_game_type(self.name), info, dict(params or {}))

    def new_initial_state(self) -> _State:
        return _State(self)

    def max_chance_nodes_in_history(self) -> int:
        return len(GAMES[self.name].pack)

    def make_py_observer(self, iig_obs_type: Any = None, params: object = None) -> _Observer:
        return _Observer(iig_obs_type if isinstance(iig_obs_type, pyspiel.IIGObservationType) else None)

    def state_like(self, position: Position, seed: int) -> _State:
        """A state that the position's seat cannot tell from its own."""
        return _State(self, _Deal(position.rules, position.players, (position, seed)))


def _game_type(name: str) -> Any:
    kind = pyspiel.GameType
    return kind(
        short_name=f"cardtable_{name}",
        long_name=f"{name.capitalize()} (cardtable)",
        dynamics=kind.Dynamics.SEQUENTIAL,
        chance_mode=kind.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kind.Information.IMPERFECT_INFORMATION,
        utility=kind.Utility.GENERAL_SUM,
        reward_model=kind.RewardModel.TERMINAL,
        max_num_players=4,
        min_num_players=2,
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=False,
        parameter_specification={"players": 2, **asdict(GAMES[name].rules())},
    )


for _name in GAMES:
    _class = type(f"_{_name.capitalize()}", (_Game,), {"name": _name, "__module__": __name__})
    globals()[_class.__name__] = _class  # where pickle looks for it
    pyspiel.register_game(_game_type(_name), _class)
