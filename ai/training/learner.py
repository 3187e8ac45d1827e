"""Fitting one network to batches of samples."""

from collections.abc import Sequence
from statistics import fmean

import torch

from cardtable.ai.nn.network import Network
from cardtable.ai.training.batches import DEVICE, take_batch
from cardtable.ai.training.losses import Loss
from cardtable.ai.training.networks import Twin
from cardtable.ai.training.samples import Samples

_DENSE_RATE = 0.4  # of the first layer's: a dense layer's weights all push the same way at once
_WEIGHT_DECAY = 0.02
_SMALLEST_BATCH = 400


class Learner:
    def __init__(self, network: Network, loss: Loss, *, from_nothing: bool) -> None:
        self.twin, self._loss = Twin(network), loss
        if from_nothing:
            self.twin.publish()
        else:
            self.twin.adopt()
        self.twin.to(DEVICE)
        first, *dense = self.twin.parameters()
        groups = [{"params": [first], "share": 1}, {"params": dense, "share": _DENSE_RATE}]
        self.optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.998), weight_decay=_WEIGHT_DECAY, fused=True)
        self._errors: list[float] = []

    def fit(self, samples: Sequence[Samples], rate: float) -> None:
        """Samples that are too few for a batch are left for next time."""
        if sum(map(len, samples)) < _SMALLEST_BATCH:
            return
        batch = take_batch(samples, self.twin.network.inputs)
        for group in self.optimiser.param_groups:
            group["lr"] = rate * group["share"]
        loss, error = self._loss(self.twin(batch), batch)
        self.optimiser.zero_grad()
        torch.autograd.backward(loss)
        self.optimiser.step()
        self._errors.append(float(error.detach()))

    def take_error(self) -> float:
        """The root of the mean since this was last asked."""
        errors, self._errors = self._errors, []
        return float(fmean(errors or [0]) ** 0.5)
