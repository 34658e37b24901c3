"""The best way to cut a sequence into parts that are each alike within."""

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]


def scatter(sums: Doubles, weights: Doubles) -> Doubles:
    """For each run i..j-1 of items, its weighted squared distance from its mean, less a constant.

    `sums` holds each item's vector times its weight. The constant is the same for any partition.
    """
    totals = np.concatenate([np.zeros((1, sums.shape[1])), np.cumsum(sums, axis=0)])
    masses = np.concatenate([[0.0], np.cumsum(weights)])
    products = totals @ totals.T
    lengths = products.diagonal()[None] + products.diagonal()[:, None] - 2 * products
    return -lengths / np.maximum(masses[None] - masses[:, None], 1e-3)


def partition(costs: Doubles, penalty: float) -> list[int]:
    """Where the parts start, for the least sum of `costs[start, end]` and a penalty for each."""
    count = len(costs) - 1
    least, start_of = np.zeros(count + 1), [0] * (count + 1)
    for end in range(1, count + 1):
        options = least[:end] + costs[:end, end] + penalty
        start_of[end] = int(options.argmin())
        least[end] = options[start_of[end]]
    starts = [count]
    while starts[-1]:
        starts.append(start_of[starts[-1]])
    return starts[:0:-1]
