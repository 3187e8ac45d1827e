"""Samples from self-play, as tensors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch import Tensor

from cardtable.ai.nn.network import Fixed
from cardtable.ai.training.samples import Samples

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_HAS_BFLOAT16 = torch.cpu.get_capabilities().get("avx512_bf16") or (
    DEVICE.type == "cuda" and torch.cuda.is_bf16_supported()
)
FAST_FLOAT = torch.bfloat16 if _HAS_BFLOAT16 else torch.float32
"""For the wide layers' arithmetic. The weights themselves are kept in 32 bits."""
_BAGS_ROUNDED_TO = 512  # with empty ones, since PyTorch compiles a kernel for each size of product that it meets


class Bags(NamedTuple):
    """A sparse matrix, as `embedding_bag` takes it."""

    rows: Tensor
    offsets: Tensor
    amounts: Tensor


class Sparse(NamedTuple):
    matrix: Bags
    transposed: Bags


class Batch(NamedTuple):
    size: int
    inputs: Sparse
    """A bag for each position, and then one for each of their options."""
    joins: Sparse | None
    """Adds each option's bag to its position's, if there are options."""
    positions: Tensor
    """By option."""
    targets: Tensor
    """By option, or by position if there are none."""


def take_batch(parts: Sequence[Samples], rows: int) -> Batch:
    """Empties the samples. `rows` is the network's number of inputs."""
    shared, shared_counts, own, own_counts, options, targets = (
        np.frombuffer(bytearray().join(arrays), np.int32) for arrays in zip(*map(Samples.take, parts), strict=True)
    )
    size = len(options)
    numbers, amounts = np.concatenate([shared, own]).reshape(-1, 2).T
    inputs = _sparse(numbers, amounts / np.float32(Fixed.AMOUNT), np.concatenate([shared_counts, own_counts]), rows)
    positions = np.repeat(np.arange(size, dtype=np.int32), options)
    joins, count = None, len(positions)
    if count:
        pairs = np.stack([positions, np.arange(size, size + count, dtype=np.int32)], axis=1).ravel()
        joins = _sparse(pairs, np.ones(2 * count), np.full(count, 2), len(inputs.matrix.offsets))
    by_row = targets.view(np.float32).reshape(count or size, -1)
    return Batch(size, inputs, joins, torch.from_numpy(positions).to(DEVICE), torch.from_numpy(by_row).to(DEVICE))


def _sparse(columns: NDArray[np.int32], amounts: NDArray[np.floating], counts: NDArray[np.int32], width: int) -> Sparse:
    counts = np.pad(counts, (0, -len(counts) % _BAGS_ROUNDED_TO))
    ends = np.cumulative_sum(counts, dtype=np.int32, include_initial=True)
    matrix = sparse.csr_array((amounts.astype(np.float32), np.ascontiguousarray(columns), ends), (len(counts), width))
    return Sparse(_bags(matrix), _bags(matrix.tocsc()))


def _bags(matrix: sparse.csr_array | sparse.csc_array) -> Bags:
    rows, offsets, amounts = (
        torch.from_numpy(each).to(DEVICE) for each in (matrix.indices, matrix.indptr, matrix.data)
    )
    return Bags(rows, offsets[:-1], amounts.to(FAST_FLOAT))
