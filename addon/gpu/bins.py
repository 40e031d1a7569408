"""Lists the boxes that reach each tile of a map, so that a pass can gather what a draw would scatter."""

import numpy as np

from ..arrays import counted
from . import passes
from .field import Field, Size, Table, listed
from .program import Input


def inputs(boxes: Table, size: Size) -> dict[str, Input]:
    """For lib/bins.glsl. A box is its first column and row, and its last. An empty one is (0, 0, -1, -1)."""
    # Small tiles spare the shader work, and large ones spare NumPy.
    bits = max((max(size) - 1).bit_length() - (6 if passes.prefers_compute() else 8), 3)
    columns, rows = (((length - 1) >> bits) + 1 for length in size)
    left, bottom, right, top = (boxes.rows().astype(np.int16) >> bits).T
    wide, first = right - left + 1, bottom.astype(np.uint16) * columns + left.astype(np.uint16)
    # Most boxes lie in one tile, so only their further tiles are counted out.
    shown, further = np.flatnonzero(wide), (wide * (top - bottom + 1).astype(np.int32) - 1).clip(0)
    large = np.flatnonzero(further)
    which, number = counted(further[large])
    large = large[which]
    row, column = np.divmod(number.astype(np.int32) + 1, wide[large])
    tile = np.concatenate([first[shown], (first[large] + row * columns + column).astype(np.uint16)])
    owners = np.concatenate([shown, large], dtype=np.float32)[np.argsort(tile, kind="stable")]
    counts = np.bincount(tile, minlength=columns * rows)
    spans = np.stack([np.cumsum(counts) - counts, counts], 1).reshape(rows, columns, 2)
    return {"boxes": boxes, "listed": listed(owners), "spans": Field.of(spans), "tile_bits": bits}
