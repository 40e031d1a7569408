"""Sorts boxes into the tiles of a map, so that a pass need test only the boxes near each texel."""

import numpy as np

from ..arrays import Array, counted
from . import driver
from .field import Field, Size, Table, flat_field
from .program import Input


class Bins:
    """Each row of `boxes` is a first column and row, then a last column and row.

    An empty box is (0, 0, -1, -1). The fractions of the first two may tell what is in the box.
    """

    def __init__(self, boxes: Table, size: Size) -> None:
        # Small tiles spare the shader work, and large ones spare NumPy.
        self.bits = bits = max((max(size) - 1).bit_length() - (8 if driver.is_software() else 6), 3)
        self._shape = rows, columns = tuple(((length - 1) >> bits) + 1 for length in size[::-1])
        self._boxes = boxes.rows()
        left, bottom, right, top = self._boxes.T.astype(np.int16, order="C") >> bits
        across, first = right - left + 1, bottom.astype(np.uint16) * columns + left.astype(np.uint16)
        # Most boxes lie in one tile, so only the extra tiles of the others are enumerated.
        non_empty, extra = (
            np.flatnonzero(across > 0),
            (across * (top - bottom + 1).astype(np.int32) - 1).clip(0),
        )
        large = np.flatnonzero(extra > 0)
        which, number = counted(extra[large])
        large = large[which]
        row, column = np.divmod(number.astype(np.int32) + 1, across[large])
        more = (first[large] + row * columns + column).astype(np.uint16)
        self._tile, self._box = np.concatenate([first[non_empty], more]), np.concatenate([non_empty, large])
        counts = np.bincount(self._tile, minlength=columns * rows)
        spans = np.stack([np.cumsum(counts) - counts, counts], 1).reshape(rows, columns, 2)
        self.inputs: dict[str, Input] = {  # of lib/bins.glsl
            "boxes": boxes,
            "box_indices": flat_field(self._box.astype(np.float32)[np.argsort(self._tile, kind="stable")]),
            "spans": Field.from_array(spans),
            "tile_bits": bits,
        }

    def digests(self) -> Array:
        """For each tile, a number that changes with what is in its boxes."""
        each = self._boxes[:, :2].astype(float) % 1 @ (2.0**10, 2.0**20) + 1
        return np.bincount(self._tile, each[self._box], self._shape[0] * self._shape[1]).reshape(self._shape)
