"""The shapes and names of a game's observations and actions."""

import math
from dataclasses import dataclass
from functools import cache

from cardtable.ai.description import Description
from cardtable.ai.games import GAME_AIS
from cardtable.engine import Rules, RulesError
from cardtable.engine.errors import quote
from cardtable.engine.games import NAMED_RULES, plain_name


@dataclass(frozen=True, slots=True)
class Block:
    """A part of an observation. Where it has a row for each seat, the first is the observer's."""

    name: str
    shape: tuple[int, ...]
    where: slice


@dataclass(frozen=True, slots=True)
class Spaces:
    cards: tuple[str, ...]
    actions: tuple[str, ...]
    """The name of each, or "" for a number that is never legal."""
    blocks: dict[str, Block]
    """First the places, each with a count for each of `cards`, and then the numbers."""
    size: int


def read_table(rules: Rules | str, players: int | None) -> tuple[Rules, int]:
    """`rules` may be a preset's name. The default is two players, or four in partnerships."""
    if not isinstance(rules, Rules):
        if not isinstance(rules, str) or plain_name(rules) not in NAMED_RULES:
            raise RulesError(f"there is no preset {quote(rules)}: choose from {', '.join(NAMED_RULES)}")
        rules = NAMED_RULES[plain_name(rules)]
    if players is None:
        players = 4 if rules.partnerships else 2
    rules.sides(players)
    return rules, players


def description_of(game: str) -> Description:
    if (description := GAME_AIS[game].description) is None:
        raise RulesError(f"{game} has no description, so it has no observations or actions")
    return description


@cache
def spaces_of(description: Description, players: int) -> Spaces:
    cards = len(description.cards)
    shapes: dict[str, tuple[int, ...]] = {"unseen": (cards,)}
    for place in description.places:
        if place.seen_by != "no one":
            shapes[place.name] = (players, cards) if place.for_each_seat and place.seen_by == "everyone" else (cards,)
    shapes |= {number.name: (players if number.for_each_seat else 1,) for number in description.numbers}
    blocks, size = {}, 0
    for name, shape in shapes.items():
        blocks[name] = Block(name, shape, slice(size, size + math.prod(shape)))
        size += math.prod(shape)
    return Spaces(description.cards, description.actions, blocks, size)
