"""The shapes and names of a game's observations and actions."""

import math
from dataclasses import dataclass
from functools import cache

from cardtable.ai.description import Description
from cardtable.ai.games import GAME_AIS
from cardtable.engine import Rules, RulesError
from cardtable.engine.games import rules_named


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
    """`rules` may be a preset's name. The default is their usual number of players."""
    if not isinstance(rules, Rules):
        rules = rules_named(rules)
    if players is None:
        players = rules.usual_players
    rules.sides(players)
    return rules, players


def description_of(game: str) -> Description:
    if (description := GAME_AIS[game].description) is None:
        raise RulesError(f"{game} has no description, so it has no observations or actions")
    return description


@cache
def spaces_of(description: Description, players: int, counts_deals: bool = False) -> Spaces:
    """A match of so many deals has one more number, at the end."""
    cards = len(description.cards)
    shapes: dict[str, tuple[int, ...]] = {"unseen": (cards,)}
    for place in description.places:
        if place.seen_by != "no one":
            shapes[place.name] = (players, cards) if place.for_each_seat and place.seen_by == "everyone" else (cards,)
    shapes |= {number.name: (players if number.for_each_seat else 1,) for number in description.numbers}
    shapes |= {"deals_left": (1,)} if counts_deals else {}
    blocks, size = {}, 0
    for name, shape in shapes.items():
        blocks[name] = Block(name, shape, slice(size, size + math.prod(shape)))
        size += math.prod(shape)
    return Spaces(description.cards, description.actions, blocks, size)
