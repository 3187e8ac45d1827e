"""Draws the table, and tells what has happened, from the public API alone."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rich.columns import Columns
from rich.console import Group
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from cardtable.engine import Rules
from cardtable.tools.cli.games import GAME_CLIS
from cardtable.tools.cli.terminal.text import (
    because,
    cards,
    match_length,
    plain_console,
    player,
    printable,
    row,
    side,
    with_cards,
)
from cardtable.v1 import event_pb2
from cardtable.v1.analysis_service_pb2 import Suggestion
from cardtable.v1.effect_pb2 import Effect
from cardtable.v1.event_pb2 import Event
from cardtable.v1.match_pb2 import State
from cardtable.v1.move_pb2 import Move

_ENDINGS = {
    event_pb2.ENDING_CLAIMED: "by reaching the target",
    event_pb2.ENDING_HIGHEST_SCORE: "with the highest score",
    event_pb2.ENDING_EXACT_TARGET: "with exactly the target",
    event_pb2.ENDING_LAST_SIDE_LEFT: "as the last side left",
    event_pb2.ENDING_BID_OUT: "by making the bid that reached the target",
}
_MOVES_SHOWN = 24
_PATIENCE_SECONDS = 2


def offered(state: State) -> list[Move]:
    """The moves that get a number. On a crowded table, the largest captures are kept."""
    moves = list(state.legal_moves)
    kept = sorted(moves, key=lambda move: -(len(move.play.capture) or 99))[:_MOVES_SHOWN]
    return [move for move in moves if move in kept]


class Screen:
    def __init__(self, rules: Rules) -> None:
        self.console = plain_console()
        self.rules = rules
        self.game = GAME_CLIS[rules.game]

    def help(self, commands: str) -> None:
        for line in self.game.summary(self.rules):
            self.console.print(with_cards(line))
        if self.rules.deals:
            self.console.print(f"The match is {match_length(self.rules)}, and the best score wins.")
        self.console.print(commands)

    def move(self, notation: str) -> Text:
        return with_cards(self.rules.in_own_words(notation))

    def table(self, state: State) -> None:
        position = state.position
        totals = (
            f"{side(state, number)}: {total}" + (" (out)" if number in position.out else f" (+{due} due)" * bool(due))
            for number, (total, due) in enumerate(zip(position.totals, state.points_due, strict=True))
        )
        lines = [row("Totals", " · ".join(totals)), *self.game.table(state), row("Hand", cards(position.hand))]
        game = f"{self.game.title(self.rules)} {match_length(self.rules)}"
        title = f"{game} · deal {position.deal_number}" + f" · stock {position.stock_size}" * self.game.HAS_STOCK
        self.console.print(Panel(Group(*lines), title=Text(title), title_align="left", border_style="green"))

    def choices(self, state: State) -> None:
        moves = offered(state)
        effects = {move.notation: effect for move, effect in zip(state.legal_moves, state.effects, strict=True)}
        choices = [
            Text.assemble((f"{number:>2} ", "dim"), self.move(move.notation), _label(move, effects[move.notation]))
            for number, move in enumerate(moves, 1)
        ]
        self.console.print(Columns(choices, padding=(0, 2)))
        if len(moves) < len(state.legal_moves):
            self.console.print("There are more moves than these. Type any legal one.", style="dim")

    def hints(self, suggestions: Iterable[Suggestion]) -> None:
        lines = Table.grid(padding=(0, 1))
        for place, hint in enumerate(suggestions):
            outlook = f"  about {hint.win_probability:.0%} to win" + " (as good)" * hint.tied_with_best
            lines.add_row("Next:" if place else "Hint:", Text.assemble(self.move(hint.move.notation), (outlook, "dim")))
            if hint.reasons and not hint.tied_with_best:
                lines.add_row("", because(hint.reasons))
        self.console.print(lines)

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """Says so if the server is slow to answer, as when the client is reconnecting."""
        notice = threading.Timer(_PATIENCE_SECONDS, self.console.print, ["Waiting for the server..."], {"style": "dim"})
        notice.start()
        try:
            yield
        finally:
            notice.cancel()

    def warning(self, message: str) -> None:
        self.console.print(Text(printable(message), "bold red"))

    def refusal(self, message: str) -> None:
        self.console.print(Text.assemble(("No: ", "bold red"), with_cards(self.rules.in_own_words(message))))

    def events(self, state: State, events: Iterable[Event]) -> None:
        for event in events:
            if event.HasField("deal_started"):
                started = event.deal_started
                self.console.rule(Text(f"Deal {started.deal_number}: {player(state, started.dealer)} dealt"))
            elif told := self.game.tell(state, event) or _tell(state, event, self.rules):
                self.console.print(told)


def _label(move: Move, effect: Effect) -> Text:
    if effect.HasField("burn"):
        return Text(" (burns later)" if effect.burn.later else " (burns)", "red")
    if move.HasField("name_trump"):
        return Text(f" (meld {effect.meld})", "yellow")
    return Text(f" ({effect.points})" * move.HasField("declare"), "yellow")


def _tell(state: State, event: Event, rules: Rules) -> Text | None:
    match event.WhichOneof("kind"):
        case "moved" if not event.moved.move.HasField("draw"):
            deed = with_cards(rules.in_own_words(_deed(event.moved.move)))
            return Text.assemble(f"{player(state, event.moved.seat)} ", deed)
        case "conceded":
            return Text(f"{side(state, event.conceded.side)} conceded.")
        case "deal_scored":
            lines = [f"Deal {event.deal_scored.deal_number} scored:"]
            for number, score in enumerate(event.deal_scored.sides):
                items = ", ".join(f"{printable(item.kind).replace('_', ' ')} {item.points}" for item in score.items)
                lines.append(f"  {side(state, number)}: {items or 'nothing'} → {score.total}")
            return Text("\n".join(lines), "bold")
        case "match_ended":
            result = event.match_ended.result
            winners = " and ".join(player(state, seat) for seat in result.winners)
            words = f"{winners} won {_ENDINGS.get(result.reason, '')}" if winners else "It is a draw"
            return Text(f"Match over. {words}.", "bold green" if state.position.seat in result.winners else "bold red")
    return None


def _deed(move: Move) -> str:
    match move.WhichOneof("action"):
        case "play" if move.play.capture:
            return f"took {' '.join(move.play.capture)} with {move.play.card}"
        case "declare":
            return f"declared {move.notation}"
        case "refuse":
            return "refused the table"
        case "claim":
            return "claimed the match"
    return f"played {move.notation}"
