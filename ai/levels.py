"""The ten levels. A weak one loses as people do: it forgets cards, and often plays the first thing that it sees."""

from dataclasses import dataclass, replace

from cardtable.ai.advice import Budget

LEVEL_NAMES = tuple(f"level{number}" for number in range(1, 11))
NICKNAMES = {"easy": "level3", "medium": "level6", "hard": "level9", "expert": "level10"}
SEARCHING_LEVELS = ("level9", "level10")
STRONGEST_BY_HABIT = "level8"


@dataclass(frozen=True, slots=True)
class Habits:
    """How a level plays that does not search on every move."""

    memory: float
    """The share of the cards gone that it remembers."""
    last_cards_solved: int = 0
    """With two players, it works out an ending of so many cards."""
    for_points: bool = True
    """It takes what it can, and lays no traps."""
    searching: float = 0
    """The share of its moves that it searches for, as `hard` does."""
    attention: float = 1
    """The share of the rest that it thinks about. It makes the others at a glance."""


_HABITS = {
    "level1": Habits(memory=0),
    "level2": Habits(memory=0.1),
    "level3": Habits(memory=0.25),
    "level4": Habits(memory=0.4),
    "level5": Habits(memory=0.6, last_cards_solved=4),
    "level6": Habits(memory=0.8, last_cards_solved=6),
    "level7": Habits(memory=0.9, last_cards_solved=6, for_points=False),
    "level8": Habits(memory=1, last_cards_solved=6, for_points=False, searching=0.3),
}


@dataclass(frozen=True, slots=True)
class Ladder:
    """What is set for a kind of table, so that the steps between the levels come out even."""

    model: str
    attention: tuple[float, ...] = (0.3, 0.45, 0.6, 0.75, 0.87, 0.95)
    """For `level1` and up. Those that it leaves out always pay attention."""
    budgets: tuple[Budget, Budget] = (Budget(100, 0.25), Budget(1_000, 2.0))
    """For SEARCHING_LEVELS. Strength is set in iterations, so that it is the same on every machine."""

    def habits(self, level: str) -> Habits:
        return replace(_HABITS[level], attention=dict(zip(LEVEL_NAMES, self.attention, strict=False)).get(level, 1))

    def budget(self, level: str) -> Budget:
        return self.budgets[SEARCHING_LEVELS.index(level)]
