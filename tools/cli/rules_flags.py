"""The arguments that choose a game, a preset and its options."""

import argparse
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from cardtable.engine import Rules, RulesError
from cardtable.engine.games import GAMES, NAMED_RULES, plain_name
from cardtable.tools.cli.errors import CommandError

_DEFAULTS = {name: value for game in GAMES.values() for name, value in asdict(game.rules()).items()}


def _flag(option: str) -> str:
    return f"--{option.replace('_', '-')}"


def add_rules_arguments(
    parser: argparse.ArgumentParser, *, required: bool = True, own_flags: Mapping[str, Iterable[str]] | None = None
) -> None:
    """Once the game is named, `--help` leaves out the other games' options, and their `own_flags`."""
    flags = {name: {*asdict(game.rules()), *(own_flags or {}).get(name, ())} for name, game in GAMES.items()}

    def named(typed: str) -> str:
        if rules := NAMED_RULES.get(name := plain_name(typed)):
            foreign = set().union(*flags.values()) - flags[rules.game]
            for action in parser._actions:
                action.help = argparse.SUPPRESS if action.dest in foreign else action.help
            first, *others = groups.values()
            first.title = f"options of {name}, as in the rule book"
            for group in others:
                first._group_actions += group._group_actions
                group._group_actions = []
        return name

    about = "a game, or a preset of its house rules"
    parser.add_argument("game", type=named, choices=NAMED_RULES, nargs=None if required else "?", help=about)
    groups: dict[str, argparse._ArgumentGroup] = {}
    for option, default in _DEFAULTS.items():
        title = " and ".join(name for name, game in GAMES.items() if option in asdict(game.rules()))
        if title not in groups:
            groups[title] = parser.add_argument_group(f"options of {title}, as in the rule book")
        if isinstance(default, bool):
            groups[title].add_argument(_flag(option), action=argparse.BooleanOptionalAction)
        elif isinstance(default, int):
            groups[title].add_argument(_flag(option), type=int, metavar="N")
        else:
            groups[title].add_argument(_flag(option), type=lambda text: text.lower().replace("-", "_"), metavar="WHICH")


def options_given(arguments: argparse.Namespace) -> dict[str, Any]:
    return {option: value for option in _DEFAULTS if (value := getattr(arguments, option)) is not None}


def read_rules(arguments: argparse.Namespace) -> Rules:
    rules = NAMED_RULES[arguments.game]
    given = options_given(arguments)
    for option in given:
        if option not in asdict(rules):
            raise CommandError(f"{arguments.game} has no option {_flag(option)}")
    try:
        return rules.with_options(**given)
    except RulesError as error:
        raise CommandError(str(error)) from None
