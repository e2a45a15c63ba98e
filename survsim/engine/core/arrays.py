"""Small operations on columns, each in the form that numpy does quickest."""

from functools import cache, reduce
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]


def uniform(value: int, dtype: DTypeLike = np.int32) -> Array:
    """A column that is the same for every member of every party."""
    return np.array(value, dtype, ndmin=2)


def narrowed(column: Array) -> Array:
    """One party's worth of a column, where all parties agree."""
    width = column.shape[1]
    if width == 1 or column.item(0) != column.item(1) or len(set(column[0, :: 1 + width // 32].tolist())) > 1:
        return column
    return column if (column != column[:, :1]).any() else column[:, :1].copy()


def fitting(low: int, high: int) -> np.dtype[Any]:
    """The narrowest type that holds this range. Past 64 bits, that is Python's own whole numbers."""
    bits = max(high, ~low, 0).bit_length()
    return _TYPES[0 if bits < 8 else 1 if bits < 16 else 2 if bits < 32 else 3 if bits < 64 else 4]


_TYPES = [np.dtype(kind) for kind in (np.int8, np.int16, np.int32, np.int64, object)]


def both(one: Array, other: Array) -> Array:
    """Logical and. numpy takes twenty times as long over it where one side is a single value."""
    masks: Array = (one.view(np.uint8) & other.view(np.uint8)).view(bool)
    return masks


def higher(one: Array, other: Array) -> Array:
    highest: Array = np.maximum(*_as_wide(one, other))
    return highest


def lower(one: Array, other: Array) -> Array:
    lowest: Array = np.minimum(*_as_wide(one, other))
    return lowest


def _as_wide(one: Array, other: Array) -> tuple[Array, Array]:
    """numpy takes fifteen times as long to find the greater where one side is a single value."""
    if one.shape[1] == other.shape[1]:
        return one, other
    narrow, wide = (one, other) if one.shape[1] == 1 else (other, one)
    return wide, widened(narrow, len(narrow), wide.shape[1])


def blended(mask: Array, one: Array, other: Array) -> Array:
    """`one` where the mask is 1. `np.where` takes thirty times as long, and any overflow on the way cancels out."""
    if mask.size > 1024 and len(mask) >= max(len(one), len(other)) and np.count_nonzero(mask) < mask.size // 12:
        flat, blend = rare(mask.view(bool)), widened(other, *mask.shape)
        blend.reshape(-1)[flat] = one.take(flat // mask.shape[1] if one.shape[1] == 1 else flat, mode="wrap")
        return blend
    dense: Array = other + ((one - other) & -mask.astype(other.dtype))
    return dense


def widened(column: Array, height: int, width: int) -> Array:
    """A copy at full size."""
    full = np.empty((height, width), column.dtype)
    full[...] = column
    return full


def rare(mask: Array) -> Array:
    """The flat indices of a mask that is seldom true. Passing over eight at a time halves what numpy takes."""
    mask = mask.reshape(-1)
    if mask.size < 16_384:
        return mask.nonzero()[0]
    if odd := mask.size % 8:
        mask = np.concatenate([mask, np.zeros(8 - odd, bool)])
    words = (mask.view(np.uint64) != 0).nonzero()[0]
    if words.size > mask.size // 11:  # not rare after all
        return mask.nonzero()[0]
    within = mask.view(np.uint64).take(words).view(bool).nonzero()[0]
    indices: Array = words.take(within >> 3) << 3 | within & 7
    return indices


def spread_out(firsts: Array, lengths: Array) -> tuple[Array, Array]:
    """Runs of numbers, end to end: which run each is in, and the number."""
    ends, runs = lengths.cumsum(), np.arange(len(lengths)).repeat(lengths)
    return runs, np.arange(ends[-1]) + (firsts - ends + lengths).take(runs)


def hashed(arrays: list[Array]) -> Array:
    terms = sorted(zip(arrays, _factors(len(arrays)), strict=True), key=lambda term: term[0].size)
    marks: Array = reduce(np.add, (array * factor for array, factor in terms))
    return marks


@cache
def _factors(count: int) -> Array:
    return np.random.SFC64(0).random_raw(count).view(np.int64) | 1


def distinct(values: Array) -> Array:
    ordered = np.sort(values)
    return np.append(ordered[:-1][ordered[1:] != ordered[:-1]], ordered[-1])
