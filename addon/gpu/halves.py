"""Reads maps back as the half floats that files hold, which halves the bytes that cross the bus."""

import numpy as np

from ..arrays import Array
from .field import Box, Bytes, Field
from .passes import Part, Pass

_PACK = Pass("tiles/halves.glsl")

_BAND = 2048  # rows at a time
_SIDE = 16


class Reader:
    """For maps of one size, with one channel or four."""

    def __init__(self, like: Field) -> None:
        self.shape = like.size[1], like.size[0], like.channels
        self._packed = Bytes(self._packed_size(like.size[0], min(like.size[1], _BAND)))

    def _packed_size(self, width: int, height: int) -> tuple[int, int]:
        return ((width + 1) // 2, height) if self.shape[2] == 1 else (width, 2 * height)

    def read(self, field: Field, box: Box, into: Array) -> None:
        """Fills a box of a float16 array of `shape`, whose top row comes first."""
        x, y, width, height = box
        for bottom in range(y, y + height, _BAND):
            top = min(bottom + _BAND, y + height)
            across, up = self._packed_size(width, top - bottom)
            tiles = np.ones((-(-up // _SIDE), -(-across // _SIDE)), bool)
            within = Part(tiles, _SIDE)
            _PACK(self._packed, within, map=field, part=(x, top - 1, width), CHANNELS=field.channels)
            window = into[len(into) - top : len(into) - bottom, x : x + width]
            if window.flags.c_contiguous and window.size == 2 * across * up:
                self._packed.read_into(window.reshape(-1).view(np.uint8), (0, 0, across, up))
            else:
                packed = np.empty((top - bottom, 2 * across * up // (top - bottom)), np.float16)
                self._packed.read_into(packed.view(np.uint8), (0, 0, across, up))
                window[:] = packed[:, : window[0].size].reshape(window.shape)


def read(field: Field) -> Array:
    """The whole of a map, as `Reader.read` gives it."""
    reader = Reader(field)
    values = np.empty(reader.shape, np.float16)
    reader.read(field, field.box, values)
    return values
