"""95% intervals for shares, with the party as the sampling unit."""

import numpy as np
from numpy.typing import ArrayLike

from survsim.engine.core.arrays import Array

Z = 1.959963984540054


def share_interval(mean: ArrayLike, mean_square: ArrayLike, parties: int) -> tuple[Array, Array]:
    """For the mean of a value from 0 to 1 in each party, given its mean and the mean of its square.

    Agresti and Coull's method, extended to fractions: about two parties that all died and two that all lived are
    added before the usual interval is taken, so it never collapses at 0 or 1.
    """
    added = Z**2 / 2
    total = parties + 2 * added
    centre = (np.asarray(mean) * parties + added) / total
    variance = (np.asarray(mean_square) * parties + added) / total - centre**2
    half = Z * np.sqrt(np.maximum(variance, 0) / total)
    return np.clip(centre - half, 0, 1), np.clip(centre + half, 0, 1)


def gap_interval(mean: ArrayLike, mean_square: ArrayLike, parties: int) -> tuple[Array, Array]:
    """For the mean of a paired difference from -1 to 1 in each party, given its mean and the mean of its square.

    Bonett and Price's method, extended to fractions: one party that went each way is added, so the interval does not
    collapse where no party differed. Those two differ wholly, unless the parties seen show that gaps are smaller.
    """
    summed, squares = np.asarray(mean) * parties, np.asarray(mean_square) * parties
    usual_gap = np.minimum(1, (squares + 1) / (np.abs(summed) + 1))
    total = parties + 2
    centre = summed / total
    variance = (squares + 2 * usual_gap**2) / total - centre**2
    half = Z * np.sqrt(np.maximum(variance, 0) / total)
    return np.clip(centre - half, -1, 1), np.clip(centre + half, -1, 1)
