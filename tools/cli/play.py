"""`cardtable play`: a match against the AI, through the same API as any other client."""

import argparse
import re
import shlex
from collections.abc import Callable
from functools import cache
from pathlib import Path

from google.protobuf.json_format import MessageToJson

from cardtable.ai.bots import BOTS, DEFAULT_BOT
from cardtable.client import CallError, Client, MatchHandle, NewMatch, Update
from cardtable.engine import EngineError, NotationError, Rules
from cardtable.engine.errors import quote
from cardtable.engine.games import NAMED_RULES
from cardtable.engine.rules import PLAYER_COUNTS
from cardtable.service.server.flags import whole
from cardtable.tools.cli.budget_flags import BOT_HELP
from cardtable.tools.cli.connect import add_server_arguments, connect
from cardtable.tools.cli.errors import CommandError
from cardtable.tools.cli.files import check_writable, read_record
from cardtable.tools.cli.rules_flags import add_rules_arguments, options_given, read_rules
from cardtable.tools.cli.terminal.screen import Screen, offered
from cardtable.tools.cli.terminal.text import printable
from cardtable.tools.cli.typed_moves import prepare_input, readings, typed_line
from cardtable.v1.effect_pb2 import Effect
from cardtable.v1.match_pb2 import STATUS_FINISHED, State
from cardtable.v1.seat_pb2 import Bot, Seat
from cardtable.wire.errors import ServiceError
from cardtable.wire.positions import read_rules as read_wire_rules
from cardtable.wire.records import check_record, replay, rules_of_record

_HINTS_SHOWN = 3
_NAMES = {2: ["Bot"], 3: ["West", "East"], 4: ["West", "North", "East"]}
_COMMANDS = "Or type a move's number, hint, auto (the hinted move), undo, help, resign or quit."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--bot", type=str.lower, choices=BOTS, default=DEFAULT_BOT, metavar="BOT", help=BOT_HELP)
    parser.add_argument("--players", type=int, choices=PLAYER_COUNTS, help="default: the usual number")
    parser.add_argument("--seed", type=whole(0, 2**64 - 1), metavar="N", help="the same cards and replies every time")
    parser.add_argument("--save", type=Path, metavar="FILE", help="write the record here at the end, for review")
    parser.add_argument(
        "--fair-shuffle", action="store_true", help="cut the cards, so that verify can check the record"
    )
    parser.add_argument("--from", dest="record", metavar="RECORD", help="play on from a record, in place of a game")
    parser.add_argument("--move", type=whole(1, 10**6), metavar="N", help="with --from: play again from this move")
    parser.add_argument("--seat", type=whole(0, 3), metavar="N", help="with --from (default: the seat that made it)")
    add_rules_arguments(parser, required=False)
    add_server_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    start = _from_record(arguments) if arguments.record else _new_match(arguments)
    if arguments.save:
        check_writable(arguments.save)
    prepare_input()
    with connect(arguments, with_effects=True) as client:
        game = _Game(start(client))
        try:
            game.play()
        finally:
            if arguments.save:
                _save(game.me, arguments.save, game.screen)


def _new_match(arguments: argparse.Namespace) -> Callable[[Client], NewMatch[MatchHandle]]:
    if not arguments.game:
        raise CommandError(f"name a game ({', '.join(NAMED_RULES)}), or a record with --from")
    if arguments.move is not None or arguments.seat is not None:
        raise CommandError("--move and --seat need --from")
    if arguments.fair_shuffle and arguments.seed is not None:
        raise CommandError("--fair-shuffle cannot go with --seed")
    rules = read_rules(arguments)
    seats = _seats(arguments.bot, arguments.players or rules.usual_players, rules, 0)
    options = {"seed": arguments.seed, "bot_seed": arguments.seed, "fair_shuffle": arguments.fair_shuffle}
    return lambda client: client.create_match(rules, seats, **options)


def _from_record(arguments: argparse.Namespace) -> Callable[[Client], NewMatch[MatchHandle]]:
    chosen = arguments.game, arguments.players, arguments.seed is not None, arguments.fair_shuffle
    if any(chosen) or options_given(arguments):
        raise CommandError("the record settles the game and the cards, so --from goes with no flag that chooses them")
    record, number = read_record(arguments.record), arguments.move or 1
    try:
        check_record(record, arguments.seat)
        mover = next((match.to_move for made, match, _ in replay(record) if made == number - 1), None)
    except (ServiceError, EngineError) as error:
        raise CommandError(printable(str(error))) from None
    if mover is None:
        raise CommandError(f"there is no move {number}: the record has {len(record.moves)}")
    own = mover if arguments.seat is None else arguments.seat
    seats = _seats(arguments.bot, len(record.seats), rules_of_record(record), own)
    return lambda client: client.fork(record, number - 1, seats)


def _seats(bot: str, players: int, rules: Rules, own: int) -> list[Seat]:
    names = ["Partner" if name == "North" and rules.partnerships else name for name in _NAMES[players]]
    seats = [Seat(), *(Seat(name=name, bot=Bot(name=bot)) for name in names)]
    return seats[players - own :] + seats[: players - own]


def _save(me: MatchHandle, path: Path, screen: Screen) -> None:
    if not (record := me.record()).moves:
        screen.console.print("No deal was finished, so there is no record to save.")
        return
    try:
        path.write_text(MessageToJson(record, ensure_ascii=False) + "\n", encoding="utf-8")
    except OSError as error:
        raise CommandError(f"cannot write {path}: {error.strerror}") from None
    named = shlex.quote(str(path))
    screen.console.print(f"Saved. To see your mistakes: cardtable review {named} --seat {me.state().position.seat}")
    if record.shuffle.secret:
        screen.console.print(f"To check the shuffle: cardtable verify {named}")


class _Game:
    """An undo goes on in a new match."""

    def __init__(self, match: NewMatch[MatchHandle]) -> None:
        self._owner, [self.me] = match.owner, match.seats.values()
        state = self.me.state()
        self.screen = Screen(read_wire_rules(state.position.rules))
        if state.shuffle_commitment:
            self.me.cut()
        if own_cut := self.me.own_cut():
            commitment, cut = own_cut
            self.screen.console.print(f"The server committed to {commitment.hex()}.")
            self.screen.console.print(f"You cut with {cut.hex()}.")

    def play(self) -> None:
        self.screen.help(_COMMANDS)
        update: Update | None = self.me.wait_for_turn()
        while update is not None:
            self.screen.events(update.state, update.events)
            if update.state.status == STATUS_FINISHED:
                return
            if update.state.legal_moves:
                update = self._take_turn(update.state)
            else:
                with self.screen.waiting():
                    update = self.me.wait_for_turn()

    def _take_turn(self, state: State) -> Update | None:
        """Returns None if the player leaves."""
        me, screen = self.me, self.screen
        if [move.notation for move in state.legal_moves] == ["draw"]:
            return me.play("draw")
        screen.table(state)
        screen.choices(state)
        hints = cache(lambda: me.suggest().suggestions)  # so that `auto` plays the hint that was shown
        while True:
            match typed := typed_line("> "):
                case "":
                    screen.table(state)
                    screen.choices(state)
                case "help" | "?" | "rules" | "melds":
                    screen.help(_COMMANDS)
                case "hint":
                    with screen.waiting():
                        screen.hints(hints()[:_HINTS_SHOWN])
                case "auto":
                    with screen.waiting():
                        return me.play(hints()[0].move)
                case "undo":
                    if update := self._undo():
                        return update
                case "resign":
                    with screen.waiting():
                        me.resign()
                    screen.console.print("You resigned.")
                    return None
                case "quit" | "exit":
                    screen.console.print("You left the match.")
                    return None
                case _:
                    if update := _try_move(me, typed, state, screen):
                        return update

    def _undo(self) -> Update | None:
        if self.me.own_cut():
            self.screen.warning("After an undo, the shuffle can no longer be checked.")
            if typed_line("Undo anyway? (yes or no) ") not in ("y", "yes"):
                return None
        try:
            with self.screen.waiting():
                fork = self.me.fork()
                self._owner.delete()
        except CallError as error:
            if error.reason != "BAD_REQUEST":
                raise
            self.screen.refusal(str(error))
            return None
        self._owner, [self.me] = fork.owner, fork.seats.values()
        self.screen.console.print("Your last choice is taken back.")
        return Update(self.me.state())


def _try_move(me: MatchHandle, typed: str, state: State, screen: Screen) -> Update | None:
    try:
        notation, *others = _readings(typed, state, screen.rules)
        if others:
            screen.refusal(f"{quote(typed)} could be {' or '.join([notation, *others])}. Which?")
            return None
        with screen.waiting():
            effect = me.effect_of(notation)
        if _danger(effect) > min(map(_danger, state.effects)) and not _insists(effect, screen):
            return None
        with screen.waiting():
            return me.play(notation)
    except NotationError as error:
        screen.refusal(str(error))
    except CallError as error:
        if error.reason == "ILLEGAL_MOVE":
            screen.refusal(str(error))
        elif error.reason == "BAD_NOTATION":
            screen.refusal(f"{quote(typed)} is not a move. Type a number from 1 to {len(offered(state))}, or help.")
        else:
            raise
    return None


def _danger(effect: Effect) -> tuple[bool, bool]:
    """A burn that is yet to come may still be escaped."""
    return effect.HasField("burn"), effect.HasField("burn") and not effect.burn.later


def _insists(effect: Effect, screen: Screen) -> bool:
    screen.warning(f"That {effect.text}.")
    return typed_line("Play it anyway? (yes or no) ") in ("y", "yes")


def _readings(typed: str, state: State, rules: Rules) -> list[str]:
    """A number is that of a move, if the list has it and it is no bid."""
    moves = offered(state)
    is_a_bid = any(move.notation == f"bid:{typed}" for move in moves)
    if re.fullmatch("[0-9]{1,3}", typed) and 1 <= int(typed) <= len(moves) and not is_a_bid:
        return [moves[int(typed) - 1].notation]
    return readings(typed, state.legal_moves, state.position, rules)
