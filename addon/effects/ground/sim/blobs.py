"""Keeps many small arrays compressed, in a few blocks that a checkpoint can write without a copy."""

import zlib

import numpy as np
from numpy.typing import DTypeLike

from ....arrays import Array
from ....surface.state import State

_BLOCK = 2**22  # bytes


class Blobs:
    def __init__(self) -> None:
        self._full: list[bytes] = []
        self._last = bytearray()
        self._places: list[tuple[int, int, int]] = []  # each one's block, start and end

    def add(self, values: Array) -> None:
        """They are numbered from 0, in the order that they come."""
        start = len(self._last)
        self._last += zlib.compress(values.tobytes(), 1)
        self._places.append((len(self._full), start, len(self._last)))
        if len(self._last) > _BLOCK:
            self._full.append(bytes(self._last))
            self._last = bytearray()

    def get(self, number: int, dtype: DTypeLike) -> Array:
        """Returns the values in a flat array, which cannot be written to."""
        block, start, end = self._places[number]
        held = self._full[block] if block < len(self._full) else self._last
        return np.frombuffer(zlib.decompress(held[start:end]), dtype)

    def state(self) -> dict[str, Array]:
        blocks = enumerate([*self._full, bytes(self._last)])
        places = np.array(self._places, np.int64).reshape(-1, 3)
        return {"places": places} | {str(number): np.frombuffer(each, np.uint8) for number, each in blocks}

    def restore(self, state: State) -> None:
        *self._full, last = (state[str(number)].tobytes() for number in range(len(state) - 1))
        self._last, self._places = bytearray(last), list(map(tuple, state["places"].tolist()))
