"""A match summed up: what each seat's choices lost, apart from what the cards gave it."""

import math
import random
from collections.abc import Iterable
from dataclasses import dataclass, replace
from statistics import fmean

from cardtable.ai.games import learned_ai
from cardtable.ai.levels import LEVEL_NAMES
from cardtable.ai.nn.model import Model
from cardtable.ai.ratings import error_rates
from cardtable.ai.review import Verdict
from cardtable.ai.search.luck import chances, luck_of_draw
from cardtable.engine import Match, Move, Rules
from cardtable.engine.deals import shuffled
from cardtable.engine.games import game_of
from cardtable.engine.match import state_of

_OTHER_DECKS = 64
_FEWEST_DECISIONS_FOR_A_LEVEL = 10
_SMALLEST_RATE = 1e-5


@dataclass(slots=True)
class Skill:
    """One seat's decisions so far."""

    decisions: int = 0
    mistakes: int = 0
    loss: float = 0
    at_stake: float = 0
    """The decisions, each counted by how open the match was, since little can be lost once it is as good as over."""

    def add(self, verdict: Verdict) -> None:
        chance = verdict.win_probability + verdict.loss
        self.decisions += 1
        self.mistakes += verdict.mistake
        self.loss += verdict.loss
        self.at_stake += 4 * chance * (1 - chance)

    @property
    def error_rate(self) -> float:
        return self.loss / self.at_stake if self.at_stake else 0

    def level(self, rules: Rules) -> str:
        """The one whose error rate is nearest, or "" if there is too little to go on."""
        rates, own = error_rates(rules), max(self.error_rate, _SMALLEST_RATE)
        if self.at_stake < _FEWEST_DECISIONS_FOR_A_LEVEL or not rates:
            return ""
        return min(LEVEL_NAMES, key=lambda level: abs(math.log(max(rates[level], _SMALLEST_RATE) / own)))


def luck_of_match(moves: Iterable[tuple[Match, Move]], seed: int, judge: Model | None = None) -> list[float]:
    """By side, in chances of winning. Each move comes with the match as it was before it.

    A `judge` takes the place of the model that is shipped.
    """
    rng, deal_number, parts = random.Random(seed), 0, []
    for match, move in moves:
        game, learned, state = game_of(match.rules), learned_ai(match.rules.game), state_of(match)
        model = judge or learned.model(match.rules, match.players)
        if match.deal_number != deal_number:
            deal_number, start = match.deal_number, state.start
            decks = [
                start.deck,
                *(shuffled(game.pack(match.rules), rng.getrandbits(64), 1) for _ in range(_OTHER_DECKS)),
            ]
            dealt = [
                chances(game.state(match.rules, match.players, replace(start, deck=deck)), model) for deck in decks
            ]
            parts.append([real - fmean(others) for real, *others in zip(*dealt, strict=True)])
        parts.append(luck_of_draw(state, game.pack_move(move), learned.simulator, model, rng.getrandbits(64)))
    return [math.fsum(side) for side in zip(*parts, strict=True)]
