"""`cardtable follow`: a coach for a game at a real table, through the same API as any other client."""

import argparse
import os
import re
import shlex
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from google.protobuf.json_format import MessageToJson
from rich.columns import Columns
from rich.text import Text

from cardtable.ai.bots import DEFAULT_BOT
from cardtable.client import CallError, Client
from cardtable.engine import NotationError, Play, Rules, parse_move
from cardtable.engine.cards import RANK_NAMES
from cardtable.engine.games import NAMED_RULES
from cardtable.engine.rules import PLAYER_COUNTS
from cardtable.service.server.flags import whole
from cardtable.tools.cli.card_lists import read_cards, split_cards
from cardtable.tools.cli.connect import add_server_arguments, connect
from cardtable.tools.cli.errors import CommandError
from cardtable.tools.cli.files import check_writable, read_any_record
from cardtable.tools.cli.games import GAME_CLIS
from cardtable.tools.cli.number_lists import number_list
from cardtable.tools.cli.rules_flags import add_rules_arguments, options_given, read_rules
from cardtable.tools.cli.terminal.screen import Screen
from cardtable.tools.cli.terminal.text import player, printable
from cardtable.tools.cli.typed_moves import card_in, distinct, prepare_input, readings, typed_line
from cardtable.v1.analysis_service_pb2 import FollowMatchResponse, Question, SeatRecord, Step, Suggestion
from cardtable.v1.move_pb2 import Move
from cardtable.wire.positions import read_rules as read_wire_rules
from cardtable.wire.positions import write_rules

_HINTS_SHOWN = 3
_COMMANDS = "Type each player's move as it is made. The other words are undo, table, help and quit."
_REFUSALS = ("ILLEGAL_MOVE", "BAD_NOTATION", "BAD_POSITION", "OVER_LIMIT")
_PROMPTS = {
    "hand": "Your {count} cards",
    "draw": "You drew",
    "table": "The {count} cards on the table",
    "trump": "The card turned for trump",
    "kitty": "The {count} cards of the kitty",
    "meld": "The cards that {name} melded (Enter for none)",
    "laid": "The card that {name} laid down for it",
    "open_hand": "The {count} cards that {name} showed",
}


class _Quit(Exception):
    pass


class _Undo(Exception):
    pass


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--players", type=int, choices=PLAYER_COUNTS, help="default: the usual number")
    add("--dealer", type=whole(1, 4), metavar="N", help="1 if you dealt, 2 if the next to play did (default: ask)")
    add("--scores", type=number_list, metavar="N,N", help="yours first, to begin at a later deal; or --scores=-9,5")
    add("--bot", type=str.lower, choices=("hard", "expert"), default=DEFAULT_BOT, help="who advises (default: hard)")
    add("--save", type=Path, metavar="FILE", help="where to keep your record (default: a new file in this folder)")
    add("--from", dest="record", metavar="RECORD", help="take up a game that was put down, in place of a new one")
    add_rules_arguments(parser, required=False)
    add_server_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    record = _taken_up(arguments) if arguments.record else _new_record(arguments)
    path = arguments.save or Path(arguments.record or time.strftime(f"{arguments.game}-%Y%m%d-%H%M%S.json"))
    if arguments.save or not arguments.record:
        check_writable(path)
    prepare_input()
    with connect(arguments) as client:
        reply = client.follow(record)
        coach = _Coach(client, reply, arguments.bot, path)
        try:
            coach.follow(ask_dealer=not arguments.record and arguments.dealer is None)
        except _Quit:
            pass
        finally:
            coach.say_where_it_is_kept()


def _new_record(arguments: argparse.Namespace) -> SeatRecord:
    if not arguments.game:
        raise CommandError(f"name a game ({', '.join(NAMED_RULES)}), or a record with --from")
    rules = read_rules(arguments)
    players = arguments.players or rules.usual_players
    if (arguments.dealer or 1) > players:
        raise CommandError(f"--dealer must be from 1 to {players}")
    dealer = None if arguments.dealer is None else arguments.dealer - 1
    return SeatRecord(rules=write_rules(rules), players=players, dealer=dealer, scores=arguments.scores)


def _taken_up(arguments: argparse.Namespace) -> SeatRecord:
    if any((arguments.game, arguments.players, arguments.dealer, arguments.scores, options_given(arguments))):
        raise CommandError("the record settles the game, so --from goes with no flag that chooses it")
    if arguments.record == "-":
        raise CommandError("--from needs a file, since the moves come from standard input")
    if not isinstance(record := read_any_record(arguments.record), SeatRecord):
        raise CommandError(f"{printable(arguments.record)} is a whole match's record: use play --from")
    return record


class _Coach:
    def __init__(self, client: Client, reply: FollowMatchResponse, bot: str, path: Path) -> None:
        self._client, self._bot, self._path = client, bot, path
        self._screen = Screen(read_wire_rules(reply.record.rules))
        self._reply = _with_names(reply)
        self._hints: Sequence[Suggestion] = ()
        self._typed_ahead: list[str] = []

    def follow(self, *, ask_dealer: bool) -> None:
        self._screen.console.print(_COMMANDS)
        if ask_dealer:
            self._ask_dealer()
        self._screen.events(self._reply.state, self._reply.events)
        while True:
            try:
                self._take(Step(move=move) if (move := _goes_without_saying(self._reply)) else self._ask())
            except _Undo:
                self._undo()

    def say_where_it_is_kept(self) -> None:
        if self._path.exists():
            named, console = printable(shlex.quote(str(self._path))), self._screen.console
            if not self._reply.state.HasField("result"):
                console.print(f"To go on: cardtable follow --from {named}", soft_wrap=True)
            console.print(f"To see your mistakes: cardtable review {named}", soft_wrap=True)

    def _ask_dealer(self) -> None:
        state, record = self._reply.state, self._reply.record
        names = [player(state, seat) for seat in range(record.players)]
        words = {"me": "1", "i": "1", **{name.lower(): str(seat) for seat, name in enumerate(names, 1)}}
        words |= {"them": "2", "they": "2"} if record.players == 2 else {}
        choices = ", ".join(f"{seat} {name}" for seat, name in enumerate(names, 1))
        while True:
            try:
                typed = self._line(f"Who dealt? In the order of play: {choices} > ")
            except _Undo:
                continue
            if (typed := words.get(typed, typed)) in words.values():
                record.dealer = int(typed) - 1
                self._reply = _with_names(self._client.follow(record))
                return

    def _ask(self) -> Step:
        reply = self._reply
        if reply.state.HasField("result"):
            self._line("Press Enter to finish, or type undo > ")
            raise _Quit
        if reply.state.legal_moves and not self._hints:
            with self._screen.waiting():
                self._hints = self._client.suggest(reply.state.position, self._bot).suggestions[:_HINTS_SHOWN]
            self._show()
        while True:
            try:
                if step := self._ask_cards(reply.question) if reply.HasField("question") else self._ask_move():
                    return step
            except NotationError as error:
                self._refuse(str(error))

    def _show(self) -> None:
        if self._reply.HasField("question"):
            self._refuse("the table can be shown once these cards are named")
            return
        self._screen.table(self._reply.state)
        if self._hints:
            self._screen.hints(self._hints)

    def _refuse(self, message: str) -> None:
        self._typed_ahead.clear()
        self._screen.refusal(re.sub(r"seat ([0-3])\b", lambda seat: player(self._reply.state, int(seat[1])), message))

    def _ask_cards(self, question: Question) -> Step | None:
        name, rules = player(self._reply.state, question.seat), self._screen.rules
        typed = self._line(_PROMPTS[question.sight].format(count=question.count, name=name) + " > ")
        if question.sight == "meld" and typed in ("", "none", "nothing", "no", "0"):
            return Step(sight="meld")
        if question.sight == "meld" and re.search("marriage|run|pinochle|binokel|dix|aces|kings|queens|jacks", typed):
            raise NotationError("type the cards themselves, each once, as in KD QD 9S")
        cards = read_cards(typed, suits_matter=self._screen.game.SUITS_MATTER)
        return Step(sight=question.sight, cards=_with_suits(cards, question, rules)) if cards else None

    def _ask_move(self) -> Step | None:
        reply, rules = self._reply, self._screen.rules
        position, moves = reply.state.position, reply.state.legal_moves or reply.possible_moves
        prompt, usual = self._prompt(moves)
        if not (typed := self._line(f"{prompt} > ")):
            return Step(move=usual) if usual else None
        if _is_parting(reply) and typed != "throw in":  # several cards may be typed at once
            typed, *more = split_cards(re.sub(r"^(?:give|bury)\b[\s:]*", "", typed)) or [typed]
            self._typed_ahead += more
        found = readings(typed, moves, position, rules)
        if len(found) == 1 and isinstance(move := parse_move(found[0]), Play) and not move.capture:
            if usual == "draw":
                raise NotationError("a meld may come before the draw, so first type one, or press Enter for none")
            # A capture that is left out would spoil all that follows.
            found = distinct([each.notation for each in moves if card_in(each) == move.card], rules) or found
        return Step(move=chosen) if (chosen := found[0] if len(found) == 1 else self._ask_which(found)) else None

    def _prompt(self, moves: Sequence[Move]) -> tuple[str, str]:
        """With the move that Enter makes, if any."""
        name, possible = player(self._reply.state, self._reply.state.position.to_move), {m.notation for m in moves}
        if self._hints:
            advised = self._hints[0].move.notation
            return f"Your move (Enter for {self._screen.move(advised)})", advised
        if "draw" in possible:
            return f"{name} {'shows the nine' if possible == {'draw', 'nine'} else 'declares'} (Enter for no)", "draw"
        if "bury" in possible:
            return f"{name} (Enter to bury, or throw-in)", "bury"
        return name, ""

    def _ask_which(self, notations: list[str]) -> str:
        """Anything but a number is taken as the move typed afresh."""
        screen = self._screen
        listed = (Text.assemble((f"{n:>2} ", "dim"), screen.move(each)) for n, each in enumerate(notations, 1))
        screen.console.print(Columns(listed, padding=(0, 2)))
        try:
            typed = self._line("Which number? (Enter for 1, or type all the cards) > ") or "1"
        except _Undo:
            return ""
        if typed in map(str, range(1, len(notations) + 1)):
            return notations[int(typed) - 1]
        self._typed_ahead.append(typed)
        return ""

    def _line(self, prompt: str) -> str:
        while True:
            match typed := self._typed_ahead.pop(0) if self._typed_ahead else typed_line(prompt):
                case "quit" | "exit":
                    raise _Quit
                case "undo":
                    raise _Undo
                case "help" | "?":
                    self._screen.help(_COMMANDS)
                case "table" | "hint":
                    self._show()
                case _:
                    return typed

    def _take(self, step: Step) -> None:
        try:
            with self._screen.waiting():
                self._keep(self._client.follow(self._reply.record, step))
        except CallError as error:
            if error.reason not in _REFUSALS:
                raise
            self._refuse(str(error))
        else:
            self._screen.events(self._reply.state, self._reply.events)
            if not _is_parting(self._reply):
                self._typed_ahead.clear()

    def _undo(self) -> None:
        """Back to the last step that was asked for."""
        record, reply = SeatRecord(), None
        record.CopyFrom(self._reply.record)
        while record.steps and (reply is None or _goes_without_saying(reply)):
            taken = record.steps.pop()
            with self._screen.waiting():
                reply = self._client.follow(record)
        if reply is None:
            self._screen.refusal("there is nothing to undo")
            return
        self._keep(reply)
        what = self._screen.move(taken.move or " ".join(taken.cards) or "no meld")
        self._screen.console.print(Text.assemble("Taken back: ", what))

    def _keep(self, reply: FollowMatchResponse) -> None:
        """The file is whole at every moment, and on disk before the next question."""
        target = self._path.resolve()
        draft = target.with_name(f".{target.name}.{os.getpid()}")
        try:
            with draft.open("w", encoding="utf-8") as file:
                file.write(MessageToJson(reply.record) + "\n")
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        except OSError as error:
            raise CommandError(printable(f"cannot write {self._path}: {error.strerror}")) from None
        self._reply, self._hints = _with_names(reply), ()


def _with_names(reply: FollowMatchResponse) -> FollowMatchResponse:
    own, seats = reply.record.seat, reply.state.seats
    for seat in seats:
        number = (seat.seat - own) % len(seats) + 1
        seat.name = "Opponent" if len(seats) == 2 else "Partner" if seat.side == seats[own].side else f"Player {number}"
    return reply


def _is_parting(reply: FollowMatchResponse) -> bool:
    return any(move.give.card or move.bury.card for move in reply.state.legal_moves or reply.possible_moves)


def _goes_without_saying(reply: FollowMatchResponse) -> str:
    """The move, if it is the only one and shows no card."""
    moves = [move.notation for move in reply.state.legal_moves or reply.possible_moves]
    return moves[0] if moves in (["draw"], ["give"], ["bury"]) else ""


def _with_suits(cards: list[str], question: Question, rules: Rules) -> list[str]:
    """A rank alone gets the one suit that it can have, or where suits do not matter, one that scores no extra."""
    game, free, whole_cards = GAME_CLIS[rules.game], Counter(question.candidates) - Counter(cards), []
    for card in cards:
        if card in RANK_NAMES:
            fitting = sorted((each for each in +free if each[0] == card), key=lambda each: game.likeness(each, rules))
            if not fitting:
                raise NotationError(f"no {RANK_NAMES[card]} is left that it could be")
            if game.SUITS_MATTER and len(fitting) > 1:
                raise NotationError(f"the {RANK_NAMES[card]} needs its suit, as in {fitting[0]}")
            free[fitting[0]] -= 1
        whole_cards.append(fitting[0] if card in RANK_NAMES else card)
    return whole_cards
