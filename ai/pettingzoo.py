"""A match as one of PettingZoo's turn-based environments. It needs the `pettingzoo` extra."""

import random
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from cardtable.ai.env.spaces import description_of, read_table, spaces_of
from cardtable.ai.env.turn import Turn
from cardtable.engine import Match, Rules
from cardtable.engine.errors import quote
from cardtable.engine.games import game_of
from cardtable.engine.match import state_of

__all__ = ["env"]


def env(rules: Rules | str, players: int | None = None, *, render_mode: str | None = None) -> Any:
    """An episode is a whole match. The agents are `seat_0` and up."""
    return OrderEnforcingWrapper(MatchEnv(*read_table(rules, players), render_mode))


class MatchEnv(AECEnv):  # type: ignore[misc]
    metadata: ClassVar[dict[str, Any]] = {"name": "cardtable_v0", "render_modes": ["ansi"], "is_parallelizable": False}

    def __init__(self, rules: Rules, players: int, render_mode: str | None) -> None:
        super().__init__()
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ValueError(f"render_mode must be None or 'ansi', not {quote(render_mode)}")
        self._rules, self._description, self._seeds = rules, description_of(rules.game), random.Random()
        self.spaces, self.render_mode = spaces_of(self._description, players, bool(rules.deals)), render_mode
        self.possible_agents = [f"seat_{seat}" for seat in range(players)]
        actions, largest = len(self.spaces.actions), np.finfo(np.float32).max
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(-largest if rules.lowest_score else 0, largest, (self.spaces.size,), np.float32),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: object = None) -> None:
        if seed is not None:
            self._seeds.seed(int(seed))
        self.match = Match(self._rules, len(self.possible_agents), seed=self._seeds.getrandbits(64))
        self.agents = list(self.possible_agents)
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0), dict.fromkeys(self.agents, 0)
        self.terminations, self.truncations = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._next_turn()

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        seat = self.possible_agents.index(agent)
        mask = self._turn.mask() & (seat == self.match.to_move)
        return {"observation": self._turn.observation(seat), "action_mask": mask.astype(np.int8)}

    def step(self, action: int) -> None:
        if self.match.result:
            self._was_dead_step(action)
        elif (packed := self._turn.act(action)) is not None:
            self.match.play(game_of(self._rules).unpack_move(packed))
            self._next_turn()

    def render(self) -> str | None:
        """What a spectator sees."""
        return str(self.match.position(None)) if self.render_mode else None

    def close(self) -> None:
        """There is nothing to release."""

    def _next_turn(self) -> None:
        self._turn = Turn(self._description, state_of(self.match))
        self.agent_selection = self.possible_agents[self.match.to_move or 0]
        if result := self.match.result:
            is_decided = 0 < len(result.winners) < len(self.agents)
            for seat, agent in enumerate(self.agents):
                self.rewards[agent] = (1 if seat in result.winners else -1) if is_decided else 0
                self.terminations[agent] = True
            self._accumulate_rewards()
