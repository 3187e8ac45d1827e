"""The registry of what the bots know about each game."""

from dataclasses import dataclass

from cardtable.ai.binoklis import policies as binoklis
from cardtable.ai.policy import Policy
from cardtable.ai.tabinet import policies as tabinet


@dataclass(frozen=True, slots=True)
class Knowledge:
    plain: Policy
    greedy: Policy
    lead_scale: float
    """The lead, in points, that multiplies the odds of winning by e."""


KNOWLEDGE = {
    "binoklis": Knowledge(binoklis.Plain(), binoklis.Greedy(), lead_scale=150),
    "tabinet": Knowledge(tabinet.Plain(), tabinet.Greedy(), lead_scale=8),
}
