"""What a run of pairs shows. The pair is the unit, since its two matches share their luck."""

import math
import statistics

from cardtable.ai.arena.pairs import Pair

_Z = statistics.NormalDist().inv_cdf(0.975)
_STAKES = (0.05, 0.1, 0.2, 0.4, 0.7)
_EVIDENCE = 40  # 2.5% of error on each side


def elo(rate: float) -> float:
    return 400 * math.log10(rate / (1 - rate)) if 0 < rate < 1 else math.copysign(math.inf, rate - 0.5)


class Tally:
    """With a `mark`, it also tests whether the true rate is above or below that.

    The test bets on each pair in turn, at several stakes. If the rate is at the mark the bets are fair, and
    by Ville's inequality they multiply their capital by 40 with a chance of 1 in 40, however often one looks.
    """

    def __init__(self, mark: float | None = None) -> None:
        self.pairs: list[Pair] = []
        self._mark = mark
        self._capital = {"above": [1.0] * len(_STAKES), "below": [1.0] * len(_STAKES)}
        self._sum = self._squares = 0.0

    def add(self, pair: Pair) -> None:
        self.pairs.append(pair)
        self._sum += pair.score
        self._squares += pair.score**2
        if (mark := self._mark) is not None:
            for way, gain in (("above", (pair.score - mark) / mark), ("below", (mark - pair.score) / (1 - mark))):
                self._capital[way] = [
                    c * (1 + stake * gain) for c, stake in zip(self._capital[way], _STAKES, strict=True)
                ]

    @property
    def verdict(self) -> str | None:
        return next((way for way, capital in self._capital.items() if statistics.fmean(capital) >= _EVIDENCE), None)

    @property
    def rate(self) -> float:
        return self._sum / len(self.pairs)

    @property
    def interval(self) -> tuple[float, float]:
        """95%, by Agresti and Coull's method: a won and a lost pair are added, which keeps it honest near the ends."""
        count = len(self.pairs) + 2
        mean = (self._sum + 1) / count
        margin = _Z * math.sqrt(((self._squares + 1) / count - mean**2) / (count - 1))
        return max(0.0, min(mean - margin, self.rate)), min(1.0, max(mean + margin, self.rate))

    def ms_a_move(self, entrant: int) -> float:
        moves = sum(pair.moves[entrant] for pair in self.pairs)
        return 1000 * sum(pair.seconds[entrant] for pair in self.pairs) / max(1, moves)
