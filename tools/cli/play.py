"""`cardtable play`: a match against the AI, through the same API as any other client."""

import argparse
import contextlib
import io
import os
import re
import shlex
import sys
from pathlib import Path

from google.protobuf.json_format import MessageToJson

from cardtable.ai.bots import BOTS, DEFAULT_BOT
from cardtable.client import CallError, MatchHandle, Update
from cardtable.engine.errors import quote
from cardtable.engine.rules import PLAYER_COUNTS
from cardtable.service.server.flags import whole
from cardtable.tools.cli.budget_flags import BOT_HELP
from cardtable.tools.cli.connect import add_server_arguments, connect
from cardtable.tools.cli.errors import CommandError
from cardtable.tools.cli.games import GameCli
from cardtable.tools.cli.rules_flags import add_rules_arguments, read_rules
from cardtable.tools.cli.terminal.screen import Screen, offered
from cardtable.v1.effect_pb2 import Effect
from cardtable.v1.match_pb2 import STATUS_FINISHED, State
from cardtable.v1.seat_pb2 import Bot, Seat

_HINTS_SHOWN = 3
_NAMES = {2: ["Bot"], 3: ["West", "East"], 4: ["West", "North", "East"]}
_CARDS = re.compile(r"(?:10|[2-9tjqka])\s*[cdhs♣♦♥♠]\ufe0f?")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--bot", type=str.lower, choices=BOTS, default=DEFAULT_BOT, metavar="BOT", help=BOT_HELP)
    parser.add_argument("--players", type=int, choices=PLAYER_COUNTS, help="default: 2, or 4 with --partnerships")
    parser.add_argument("--seed", type=whole(0, 2**64 - 1), metavar="N", help="the same cards and replies every time")
    parser.add_argument("--save", type=Path, metavar="FILE", help="write the record here at the end, for review")
    add_rules_arguments(parser)
    add_server_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    rules = read_rules(arguments)
    players = arguments.players or (4 if rules.partnerships else 2)
    names = ["Partner" if name == "North" and rules.partnerships else name for name in _NAMES[players]]
    bots = [Seat(name=name, bot=Bot(name=arguments.bot)) for name in names]
    if arguments.save:
        _check_writable(arguments.save)
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    with contextlib.suppress(ImportError):
        import readline  # noqa: F401 - gives `input` line editing

    screen = Screen(rules)
    with connect(arguments, with_effects=True) as client:
        me = client.create_match(rules, ["", *bots], seed=arguments.seed, bot_seed=arguments.seed).seats[0]
        if not me.state().points_due:
            raise CommandError("the server is older than this command, and does not say what moves do: upgrade it")
        try:
            _play(me, screen)
        finally:
            if arguments.save:
                _save(me, arguments.save, screen)


def _check_writable(path: Path) -> None:
    if path.exists() or path.is_symlink():
        raise CommandError(f"{path} is there already: choose another name for --save")
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise CommandError(f"cannot write {path}: its folder is missing or closed to you")


def _save(me: MatchHandle, path: Path, screen: Screen) -> None:
    if not (record := me.record()).moves:
        screen.console.print("No deal was finished, so there is no record to save.")
        return
    try:
        path.write_text(MessageToJson(record, ensure_ascii=False) + "\n", encoding="utf-8")
    except OSError as error:
        raise CommandError(f"cannot write {path}: {error.strerror}") from None
    screen.console.print(f"Saved. To see your mistakes: cardtable review {shlex.quote(str(path))} --seat 0")


def _play(me: MatchHandle, screen: Screen) -> None:
    screen.help()
    update: Update | None = me.wait_for_turn()
    while update is not None:
        screen.events(update.state, update.events)
        if update.state.status == STATUS_FINISHED:
            return
        if update.state.legal_moves:
            update = _take_turn(me, update.state, screen)
        else:
            with screen.waiting():
                update = me.wait_for_turn()


def _take_turn(me: MatchHandle, state: State, screen: Screen) -> Update | None:
    """Returns None if the player leaves."""
    if [move.notation for move in state.legal_moves] == ["draw"]:
        return me.play("draw")
    screen.table(state)
    while True:
        match typed := _typed("> "):
            case "":
                screen.table(state)
            case "help" | "?" | "rules" | "melds":
                screen.help()
            case "hint" | "h":
                with screen.waiting():
                    screen.hints(me.suggest().suggestions[:_HINTS_SHOWN])
            case "auto" | "a":
                with screen.waiting():
                    return me.play(me.suggest().suggestions[0].move)
            case "resign":
                with screen.waiting():
                    me.resign()
                screen.console.print("You resigned.")
                return None
            case "quit" | "q" | "exit":
                screen.console.print("You left the match.")
                return None
            case _:
                if update := _try_move(me, typed, state, screen):
                    return update


def _try_move(me: MatchHandle, typed: str, state: State, screen: Screen) -> Update | None:
    moves, notation = offered(state), _notation(typed, state, screen.game)
    try:
        with screen.waiting():
            effect = me.effect_of(notation)
        can_be_avoided = not all(other.HasField("burn") for other in state.effects)
        if effect.HasField("burn") and can_be_avoided and not _insists(effect, screen):
            return None
        with screen.waiting():
            return me.play(notation)
    except CallError as error:
        if error.reason == "ILLEGAL_MOVE":
            screen.refusal(str(error))
        elif error.reason == "BAD_NOTATION":
            screen.refusal(f"{quote(typed)} is not a move. Type a number from 1 to {len(moves)}, or help.")
        else:
            raise
    return None


def _insists(effect: Effect, screen: Screen) -> bool:
    screen.warning(f"That {effect.text}.")
    return _typed("Play it anyway? (yes or no) ") in ("y", "yes")


def _typed(prompt: str) -> str:
    try:
        return input(prompt).strip().lower()
    except EOFError:
        return "quit"


def _notation(typed: str, state: State, game: GameCli) -> str:
    """Besides notation, this takes a move's number, cards with spaces or commas between, and the game's own words."""
    moves = offered(state)
    if re.fullmatch("[0-9]{1,3}", typed) and 1 <= int(typed) <= len(moves):
        return moves[int(typed) - 1].notation
    if re.fullmatch(r"(?:[\s,:+]|takes?)*", _CARDS.sub("", typed)) and len(cards := _CARDS.findall(typed)) > 1:
        return f"{cards[0]}:{'+'.join(cards[1:])}"
    return game.notation(re.sub(r"^(?:meld|declare|play)\s+", "", typed), state.position)
