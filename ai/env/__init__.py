"""The games as environments for reinforcement learning. They need NumPy, which is in the `env` extra."""

from cardtable.ai.env.batched import Env, Step, move_by
from cardtable.ai.env.spaces import Block, Spaces

__all__ = ["Block", "Env", "Spaces", "Step", "move_by"]
