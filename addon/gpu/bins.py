"""Sorts boxes into the tiles of a map, so that a pass need test only the boxes near each texel."""

import numpy as np

from ..arrays import counted
from . import passes
from .field import Field, Size, Table, flat_field
from .program import Input


def inputs(boxes: Table, size: Size) -> dict[str, Input]:
    """The inputs of lib/bins.glsl.

    Each row of `boxes` is a first column and row, then a last column and row. An empty box is (0, 0, -1, -1).
    """
    # Small tiles spare the shader work, and large ones spare NumPy.
    bits = max((max(size) - 1).bit_length() - (6 if passes.prefers_compute() else 8), 3)
    columns, rows = (((length - 1) >> bits) + 1 for length in size)
    left, bottom, right, top = (boxes.rows().astype(np.int16) >> bits).T
    tiles_across, first = right - left + 1, bottom.astype(np.uint16) * columns + left.astype(np.uint16)
    # Most boxes lie in one tile, so only the extra tiles of the others are enumerated.
    non_empty, extra_tiles = (
        np.flatnonzero(tiles_across),
        (tiles_across * (top - bottom + 1).astype(np.int32) - 1).clip(0),
    )
    large = np.flatnonzero(extra_tiles)
    which, number = counted(extra_tiles[large])
    large = large[which]
    row, column = np.divmod(number.astype(np.int32) + 1, tiles_across[large])
    tile = np.concatenate([first[non_empty], (first[large] + row * columns + column).astype(np.uint16)])
    box_indices = np.concatenate([non_empty, large], dtype=np.float32)[np.argsort(tile, kind="stable")]
    counts = np.bincount(tile, minlength=columns * rows)
    spans = np.stack([np.cumsum(counts) - counts, counts], 1).reshape(rows, columns, 2)
    return {
        "boxes": boxes,
        "box_indices": flat_field(box_indices),
        "spans": Field.from_array(spans),
        "tile_bits": bits,
    }
