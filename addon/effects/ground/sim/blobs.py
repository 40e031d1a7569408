"""Keeps many small arrays compressed, in a few blocks that a checkpoint can write without a copy."""

import mmap
import zlib

import numpy as np
from numpy.typing import DTypeLike

from ....arrays import Array
from ....surface.state import State

_BLOCK = 2**22  # bytes


def _kept(values: Array) -> Array:
    """Returns a copy whose memory goes back to the system when it is dropped."""
    copy = np.frombuffer(mmap.mmap(-1, len(values)), np.uint8)
    copy[:] = values
    return copy


class Blobs:
    """Holds pictures of four channels, a byte of all their texels at a time, which compresses better."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype = np.dtype(dtype)
        self._full: list[Array] = []
        self._last = bytearray()
        self._places: list[tuple[int, int, int]] = []  # each one's block, start and end

    def add(self, picture: Array) -> None:
        """Stores a picture. Pictures are numbered from 0, in the order that they come."""
        texels = np.ascontiguousarray(picture, self._dtype).reshape(-1, 4).view(np.uint8)
        start = len(self._last)
        self._last += zlib.compress(texels.T.tobytes(), 1)
        self._places.append((len(self._full), start, len(self._last)))
        if len(self._last) > _BLOCK:
            self._full.append(_kept(np.frombuffer(self._last, np.uint8)))
            self._last = bytearray()

    def get(self, number: int) -> Array:
        """Returns its texels in a new array, (N, 4)."""
        block, start, end = self._places[number]
        held = self._full[block] if block < len(self._full) else self._last
        planes = np.frombuffer(zlib.decompress(bytes(held[start:end])), np.uint8)
        return planes.reshape(4 * self._dtype.itemsize, -1).T.copy().view(self._dtype)

    def state(self) -> dict[str, Array]:
        blocks = [*self._full, np.array(self._last, np.uint8)]
        places = np.array(self._places, np.int64).reshape(-1, 3)
        return {"places": places} | {str(number): block for number, block in enumerate(blocks)}

    def restore(self, state: State) -> None:
        *full, last = (state[str(number)] for number in range(len(state) - 1))
        self._full, self._last = list(map(_kept, full)), bytearray(last.tobytes())
        self._places = list(map(tuple, state["places"].tolist()))
