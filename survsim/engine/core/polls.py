"""The highest, lowest or total of a value over a party."""

import numpy as np
from numpy.typing import DTypeLike

from survsim.engine.core.arrays import Array


def total(values: Array, counted: Array, size: int, dtype: DTypeLike) -> Array:
    """`counted` is 1 for the members who count, and 0 for the rest."""
    each = (values * counted).astype(dtype, copy=False)
    summed: Array = np.add.reduce(each, axis=0, dtype=dtype, keepdims=True)
    return summed if len(each) == size else summed * size


def extreme(values: Array, counted: Array, highest: bool) -> Array:
    """0 where nobody counts."""
    limits = np.iinfo(values.dtype)
    blank = values.dtype.type(limits.min if highest else limits.max)
    marked = (values ^ blank) * counted ^ blank  # a blank in place of each who does not count
    found: Array = (np.maximum if highest else np.minimum).reduce(marked, axis=0, keepdims=True)
    return found * anyone(counted)


def anyone(mask: Array) -> Array:
    found: Array = np.maximum.reduce(mask.view(np.int8), axis=0, keepdims=True)
    return found


def lowest(values: Array, axis: int = 0) -> Array:
    """Over all members."""
    found: Array = values if len(values) == 1 else np.minimum.reduce(values, axis=axis, keepdims=True)
    return found
