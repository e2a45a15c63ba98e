"""Random streams, each known by a key, so that no draw depends on another."""

import hashlib
from functools import lru_cache

import numpy as np

from survsim.engine.core.arrays import Array

SHORT = 8000  # words; the points of a sweep read the same short streams again and again


class Bits:
    """The 64-bit words of one stream, in order."""

    def __init__(self, key: str, block: int = 0, parties: Array | None = None) -> None:
        """Where only some `parties` of a block are in play, each still gets the bytes that are its own."""
        self._key, self._read = key, 0
        self._block, self._parties = block, parties
        self._generator: np.random.SFC64 | None = None

    def again(self) -> "Bits":
        """The same stream from its start."""
        return Bits(self._key, self._block, self._parties)

    def words(self, count: int) -> Array:
        start, self._read = self._read, self._read + count
        if self._read <= SHORT:
            return _opening(self._key, 1 << self._read.bit_length())[start : self._read]
        if self._generator is None:
            self._generator = _generator(self._key)
            self._generator.random_raw(start, output=False)
        words: Array = self._generator.random_raw(count)
        return words

    def bytes(self, shape: tuple[int, int]) -> Array:
        height, width = shape if self._parties is None else (shape[0], self._block)
        drawn = self.words(-(-height * width // 8)).view(np.uint8)[: height * width].reshape(height, width)
        return drawn if self._parties is None else drawn.take(self._parties, axis=1)

    def below(self, bits: int, count: int) -> Array:
        """Whole numbers below 2**bits."""
        return (self.words(count) >> np.uint64(64 - bits)).view(np.int64)


def _generator(key: str) -> np.random.SFC64:
    entropy = hashlib.blake2s(key.encode(errors="replace"), digest_size=16).digest()
    return np.random.SFC64(np.random.SeedSequence(np.frombuffer(entropy, "<u4")))


@lru_cache(maxsize=128)
def _opening(key: str, count: int) -> Array:
    words: Array = _generator(key).random_raw(count)
    words.flags.writeable = False
    return words
