"""The twin in PyTorch of the network in nn/network.pxd, and the rounding of its weights for that one."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from cardtable.ai.nn.network import Fixed, Network
from cardtable.ai.training.batches import FAST_FLOAT, Bags, Batch, Sparse

_FIRST_SPREAD = 0.02  # of random weights


def _multiply(bags: Bags, dense: Tensor) -> Tensor:
    return functional.embedding_bag(bags.rows, dense, bags.offsets, mode="sum", per_sample_weights=bags.amounts)


class _SparseProduct(torch.autograd.Function):  # type: ignore[misc]
    """Its gradient is a product with the transpose, which is several times quicker than `embedding_bag`'s own."""

    @staticmethod
    def forward(context: Any, sparse: Sparse, dense: Tensor) -> Tensor:
        context.transposed = sparse.transposed
        return _multiply(sparse.matrix, dense.detach())

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, _multiply(context.transposed, gradient.contiguous())


class _Hidden(torch.autograd.Function):  # type: ignore[misc]
    """Half of each hidden value. A sum that is over the limit keeps its gradient, so that it can come back."""

    @staticmethod
    def forward(context: Any, sums: Tensor) -> Tensor:
        context.cut = cut = sums.detach().clamp_(0, Fixed.SUM_LIMIT)
        return torch.addcmul(cut.new_zeros(()), cut, cut, value=0.5)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        return gradient.mul_(context.cut)


class Twin(nn.Module):  # type: ignore[misc]
    """It starts from random weights."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network
        self.first = nn.Parameter(torch.randn(network.inputs, network.width) * _FIRST_SPREAD)
        self.second = nn.Linear(network.width, Fixed.DEEP_UNITS)
        self.last = nn.Linear(Fixed.DEEP_UNITS, network.outputs, bias=False)

    def forward(self, batch: Batch) -> Tensor:
        sums = _SparseProduct.apply(batch.inputs, self.first.to(FAST_FLOAT))
        if batch.joins:
            sums = _SparseProduct.apply(batch.joins, sums)
        deep = functional.linear(_Hidden.apply(sums), 2 * self.second.weight.to(FAST_FLOAT)).float() + self.second.bias
        outputs: Tensor = deep[:, : self.network.outputs] + self.last(deep.relu())
        return outputs[: len(batch.targets)]

    def _fixed_points(self) -> list[tuple[Tensor, int, torch.dtype]]:
        """In the order that the network saves them."""
        later = (self.second.weight, self.second.bias, self.last.weight)
        return [
            (self.first.data, Fixed.FIRST_WEIGHT, torch.int8),
            *((each.data, Fixed.LATER_WEIGHT, torch.int16) for each in later),
        ]

    def publish(self) -> None:
        """Cuts its own weights to what the network can hold, and gives them to it, rounded."""
        parts = []
        for weights, whole, kind in self._fixed_points():
            largest = torch.iinfo(kind).max / whole
            parts.append(weights.clamp_(-largest, largest).mul(whole).round_().to(kind).cpu().numpy())
        self.network.load(b"".join(parts))

    def adopt(self) -> None:
        """Takes the network's weights."""
        saved, start = bytearray(self.network.save()), 0
        for weights, whole, kind in self._fixed_points():
            weights.copy_(torch.frombuffer(saved, dtype=kind, count=weights.numel(), offset=start).view_as(weights))
            weights /= whole
            start += weights.numel() * kind.itemsize
