"""The bridge between plain Python values and arrays of small ids."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from survsim.engine.core.arrays import Array, distinct, uniform

T = TypeVar("T")

_UNKNOWN = np.iinfo(np.int32).min
_DENSE_BITS = 20
_FEW = 100  # so few ids are quicker one by one
_NOTHING = np.empty(0, np.int32)
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


class Numbered(Generic[T]):
    """Gives each distinct value the next id."""

    def __init__(self, *first: T) -> None:
        self.values: list[T] = list(first)
        self.ids: dict[T, int] = {value: index for index, value in enumerate(first)}

    def __call__(self, value: T) -> int:
        index = self.ids.setdefault(value, len(self.values))
        if index == len(self.values):
            self.values.append(value)
        return index

    def __getitem__(self, index: int) -> T:
        return self.values[index]

    def __len__(self) -> int:
        return len(self.values)


class Growing(list[Any]):
    """A list that is only appended to, and can be read as an array."""

    def __init__(self, dtype: DTypeLike = np.int32) -> None:
        super().__init__()
        self._room = np.empty(64, dtype)
        self._view = self._room[:0]

    @property
    def array(self) -> Array:
        copied = len(self._view)
        if copied < len(self):
            if len(self._room) < len(self):
                self._room = np.resize(self._room, 2 * len(self))
            self._room[copied : len(self)] = self[copied:]
            self._view = self._room[: len(self)]
        return self._view

    def at(self, indices: Array) -> Array:
        return self.array.take(indices, mode="wrap")


class Packing:
    """Several columns of ids as one key, with `spare` bits left free at the low end."""

    def __init__(self, bits: list[int], spare: int = 0) -> None:
        self.bits, self.total = bits, sum(bits) + spare
        # A column of zeros takes no room, and a shift past the top of the key would overflow.
        self.shifts = [spare + sum(bits[index + 1 :]) * bool(own) for index, own in enumerate(bits)]
        self._spare = spare

    def holding(self, columns: Sequence[Array]) -> "Packing":
        """This packing, or a wider one if the columns need it."""
        needed = [int(column.max() if column.size > 1 else column.item()).bit_length() for column in columns]
        if any(map(int.__gt__, needed, self.bits)):
            return Packing(list(map(max, needed, self.bits)), self._spare)
        return self

    def pack(self, columns: Sequence[Array]) -> Array:
        """The keys. With spare bits they are a new array, which the caller may add to in place."""
        dtype = np.int64 if self.total > 31 else np.uint16 if self._spare and self.total <= 16 else np.int32
        constant = 0
        parts: list[Array] = []
        for column, shift in zip(columns, self.shifts, strict=True):
            if column.size == 1:
                constant += int(column.item()) << shift
            elif shift and column.dtype == dtype:
                parts.append(column * dtype(1 << shift))
            elif shift:
                part: Array = column.astype(dtype)
                part *= 1 << shift
                parts.append(part)
            else:
                parts.append(column.astype(dtype, copy=False))
        parts.sort(key=len)
        if not parts:
            return uniform(constant, dtype)
        key = parts[0] + constant if constant else parts[0]
        for part in parts[1:]:
            key = np.add(key, part, out=part if self._spare and key.shape[1] <= part.shape[1] else None)
        return key

    def unpack(self, keys: Array) -> list[list[int]]:
        return [(keys >> shift & (1 << bits) - 1).tolist() for shift, bits in zip(self.shifts, self.bits, strict=True)]


class Lookup:
    """Applies a Python function to columns of ids, calling it once for each distinct combination.

    Small keys index an array of the answers; large ones go through a direct-mapped cache.
    """

    def __init__(self, function: Callable[..., int]) -> None:
        self._function = function
        self._known: dict[tuple[int, ...], int] = {}
        self._packing: Packing | None = None
        self._keys = self._values = _NOTHING

    def one(self, *ids: int) -> int:
        value = self._known.get(ids)
        if value is None:
            value = self._known[ids] = self._function(*ids)
        return value

    def __call__(self, *columns: Array) -> Array:
        sizes = [column.size for column in columns]
        most = max(sizes)
        if most == 1:
            return uniform(self.one(*[int(column.item()) for column in columns]))
        if most <= _FEW:
            shape = columns[sizes.index(most)].shape
            if all(column.size == 1 or column.shape == shape for column in columns):
                lists = [column.ravel().tolist() * (most // column.size) for column in columns]
                return np.array(list(map(self.one, *lists)), np.int32).reshape(shape)
        packing = (self._packing or Packing([0] * len(columns))).holding(columns)
        if packing.total > 63:
            stacked = np.stack(np.broadcast_arrays(*columns), axis=-1)
            unique, inverse = np.unique(stacked.reshape(-1, len(columns)), axis=0, return_inverse=True)
            return np.array([self.one(*ids) for ids in unique.tolist()], np.int32)[inverse].reshape(stacked.shape[:-1])
        if packing is not self._packing or 0 < len(self._keys) < 4 * len(self._known):
            self._lay_out(packing)
        key = packing.pack(columns)
        slots = self._slots(key)
        values = self._values.take(slots, mode="wrap")
        if self._keys.size:
            self._learn(packing, key, values, np.flatnonzero(self._keys.take(slots) != key))
        elif values.min() == _UNKNOWN:
            self._learn(packing, key, values, np.flatnonzero(values == _UNKNOWN))
        return values

    def _slots(self, key: Array) -> Array:
        if not self._keys.size:
            return key
        scrambled: Array = key.astype(np.int64, copy=False).view(np.uint64) * _SCRAMBLE
        scrambled >>= np.uint64(65 - len(self._keys).bit_length())
        return scrambled.view(np.int64)

    def _lay_out(self, packing: Packing) -> None:
        self._packing = packing
        dense = packing.total <= _DENSE_BITS
        slots = 1 << (packing.total if dense else max(12, (16 * len(self._known)).bit_length()))
        self._values = np.full(slots, _UNKNOWN, np.int32)
        self._keys = _NOTHING if dense else np.full(slots, -1, np.int64)
        if self._known:
            ids = np.array(list(self._known), np.int64)
            fits = (ids >> packing.bits == 0).all(axis=1)
            self._remember((ids[fits] << packing.shifts).sum(axis=1), np.array(list(self._known.values()))[fits])

    def _remember(self, keys: Array, values: Array) -> None:
        slots = self._slots(keys)
        if self._keys.size:
            self._keys[slots] = keys
            kept = self._keys[slots] == keys  # of two keys that want one slot, one has it
            slots, values = slots[kept], values[kept]
        self._values[slots] = values

    def _learn(self, packing: Packing, key: Array, values: Array, missing: Array) -> None:
        if missing.size:
            wanted = key.take(missing)
            new = distinct(wanted)
            learned = np.array(list(map(self.one, *packing.unpack(new))), np.int32)
            self._remember(new, learned)
            found = learned.take(new.searchsorted(wanted)) if self._keys.size else self._values.take(wanted)
            values.reshape(-1)[missing] = found
