"""Reads maps back as the half floats that files hold, which halves the bytes that cross the bus."""

import functools

import numpy as np

from ..arrays import Array
from . import driver
from .field import Box, ByteField, Field
from .passes import Pass
from .tile_lists import TileList

_PACK = Pass("core/tiles/pack_half_floats.glsl")

_ROWS_PER_READ = 2048


class Reader:
    """For maps of one size, with one channel or four."""

    def __init__(self, like: Field) -> None:
        self.shape = like.size[1], like.size[0], like.channels

    @functools.cached_property
    def _packed(self) -> ByteField:
        return ByteField(self._packed_size(self.shape[1], min(self.shape[0], _ROWS_PER_READ)))

    def _packed_size(self, width: int, height: int) -> tuple[int, int]:
        return ((width + 1) // 2, height) if self.shape[2] == 1 else (width, 2 * height)

    def read(self, field: Field, box: Box, into: Array) -> None:
        """Fills a box of a float16 array of `shape`, whose top row comes first."""
        x, y, width, height = box
        for bottom in range(y, y + height, _ROWS_PER_READ):
            top = min(bottom + _ROWS_PER_READ, y + height)
            window = into[len(into) - top : len(into) - bottom, x : x + width]
            if driver.is_software():  # Nothing crosses a bus, and NumPy rounds faster than a shader.
                with np.errstate(over="ignore"):
                    window[::-1] = field.read_part(x, bottom, width, top - bottom)
            else:
                self._pack(field, x, top, window)

    def _pack(self, field: Field, left: int, top: int, window: Array) -> None:
        height, width, channels = window.shape
        across, up = self._packed_size(width, height)
        within = TileList((0, 0, across, up))
        _PACK(self._packed, within, map=field, part=(left, top - 1, width), CHANNELS=channels)
        if window.flags.c_contiguous and window.size == 2 * across * up:
            self._packed.read_into(window.reshape(-1).view(np.uint8), (0, 0, across, up))
        else:
            packed = np.empty((height, 2 * across * up // height), np.float16)
            self._packed.read_into(packed.view(np.uint8), (0, 0, across, up))
            window[:] = packed[:, : width * channels].reshape(window.shape)


def fastest_box(field: Field, box: Box) -> Box:
    """Returns the box that holds this one and is the fastest to read back.

    On a card, reading whole rows is faster than having NumPy copy a wide part of each into place.
    """
    is_wide = 4 * box[2] > field.size[0] and not driver.is_software()
    return (0, box[1], field.size[0], box[3]) if is_wide else box


def read(field: Field) -> Array:
    """The whole of a map, as `Reader.read` gives it."""
    reader = Reader(field)
    values = np.empty(reader.shape, np.float16)
    reader.read(field, field.box, values)
    return values
