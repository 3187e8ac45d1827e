"""Trains a small agent against `greedy` by proximal policy optimisation, and lets it enter the arena.

python -m cardtable.ai.env.example
cardtable arena tablic cardtable.ai.env.example:choose greedy
"""

from functools import cache

import torch
from torch import Tensor, nn
from torch.distributions import Categorical

from cardtable.ai.env import Env, move_by
from cardtable.engine import Move, Position

PRESET, FILE = "tablic", "agent.pt"
ROUNDS, TABLES, STEPS, BATCH = 100, 1024, 16, 1024
RATE, DISCOUNT, TRACE, POINTS_IN_A_REWARD = 0.002, 0.9, 0.6, 4


class Agent(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        spaces = Env(PRESET, 1).spaces
        actions = len(spaces.actions)
        self.layers = nn.Sequential(nn.Linear(spaces.size + actions, 256), nn.ReLU(), nn.Linear(256, actions + 1))

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Categorical, Tensor]:
        """What to do, and how good the position is."""
        outputs = self.layers(torch.cat([observations, masks], dim=-1))
        return Categorical(logits=outputs[..., 1:].masked_fill(~masks, -1e9), validate_args=False), outputs[..., 0]


def train() -> Agent:
    agent, env = Agent(), Env(PRESET, TABLES, opponent="greedy", seed=1)
    optimiser, step = torch.optim.Adam(agent.parameters()), env.reset()
    own = 2 * torch.eye(2)[step.seats] - 1  # 1 for the agent's seat, and -1 for the other
    results = []
    for number in range(ROUNDS):
        optimiser.param_groups[0]["lr"] = RATE * (1 - number / ROUNDS)
        played = []
        with torch.no_grad():
            for _ in range(STEPS + 1):
                seen = torch.from_numpy(step.observations), torch.from_numpy(step.masks)
                policy, value = agent(*seen)
                action = policy.sample()
                step = env.step(action)
                reward = (own * torch.from_numpy(step.points)).sum(1) / POINTS_IN_A_REWARD
                played.append((*seen, action, policy.log_prob(action), value, reward, torch.from_numpy(step.dones)))
                results += (step.rewards[range(TABLES), step.seats][step.dones] > 0).tolist()
        observations, masks, actions, log_chances, values, rewards, dones = map(torch.stack, zip(*played, strict=True))
        advantages = torch.zeros_like(values)
        for i in reversed(range(STEPS)):
            later = DISCOUNT * (values[i + 1] + TRACE * advantages[i + 1]) * ~dones[i]
            advantages[i] = rewards[i] + later - values[i]
        for batch in torch.randperm(STEPS * TABLES).split(BATCH):
            at = batch // TABLES, batch % TABLES
            policy, value = agent(observations[at], masks[at])
            ratio, advantage = (policy.log_prob(actions[at]) - log_chances[at]).exp(), advantages[at]
            gain = torch.min(ratio * advantage, ratio.clamp(0.8, 1.2) * advantage)
            optimiser.zero_grad()
            ((value - values[at] - advantage) ** 2 / 2 - gain - 0.003 * policy.entropy()).mean().backward()
            optimiser.step()
        if number % 20 == 19:
            print(f"round {number + 1} of {ROUNDS}: won {sum(results) / len(results):.0%} against greedy", flush=True)
            results = []
    return agent


@cache
def trained() -> Agent:
    torch.set_num_threads(1)  # the arena has a process on each core
    agent = Agent()
    agent.load_state_dict(torch.load(FILE))
    return agent


def choose(position: Position) -> Move:
    return move_by(position, lambda *seen: int(trained()(*map(torch.from_numpy, seen))[0].mode))


if __name__ == "__main__":
    torch.save(train().state_dict(), FILE)
    print(f"Wrote {FILE}")
