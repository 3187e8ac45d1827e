"""What each network is fitted to. selfplay.pyx lays out the targets.

Each function gives the loss, and an error for the learning curve.
"""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from cardtable.ai.nn.model import Outputs
from cardtable.ai.training.batches import Batch

Loss = Callable[[Tensor, Batch], tuple[Tensor, Tensor]]

_SIDES = Outputs.VALUE_OUTPUTS // 2
_POINTS_WEIGHT = 0.05
_LARGEST_MISS = 25  # in advantage: one that is larger pulls no harder
_ANCHOR = 0.005


def policy_loss(outputs: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
    """Least squares on the differences between moves. The error is the mean square, in units."""

    def by_position(values: Tensor) -> Tensor:
        return values.new_zeros(batch.size).index_add(0, batch.positions, values)

    advantages, (targets, weights) = Outputs.POLICY_GAIN * outputs[:, 0], batch.targets.T
    misses = advantages - targets
    misses = misses - (by_position(weights * misses) / by_position(weights))[batch.positions]
    costs = functional.huber_loss(misses, torch.zeros_like(misses), reduction="none", delta=_LARGEST_MISS)
    level = by_position(weights * advantages)  # which nothing else would hold in place
    loss = (weights * costs).sum() + _ANCHOR * level.square().sum()
    return loss / batch.size, (weights * (misses / 10) ** 2).sum() / batch.size


def value_loss(outputs: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
    """Cross-entropy on the match, and least squares on the deal's points, whose mean square in units is the error."""
    wins, gains, totals, is_in, is_gaining, lead_weight = batch.targets.split(_SIDES, dim=1)
    logits = (lead_weight * (outputs[:, :_SIDES] + totals)).masked_fill(is_in == 0, -1e4)
    surprise = -(wins * is_in * logits.log_softmax(1) / lead_weight).sum()
    squares = (is_gaining * (outputs[:, _SIDES:] - gains) ** 2).sum()
    return (surprise + _POINTS_WEIGHT * squares) / batch.size, squares / is_gaining.sum()


def belief_loss(outputs: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
    """Logistic regression, for each copy of each card."""
    base_logits, copies, held = batch.targets.T
    loss = functional.binary_cross_entropy_with_logits(base_logits + outputs[:, 0], held / copies, copies)
    return loss, loss
