"""Lists the boxes that reach each tile of a map, so that a pass can gather what a draw would scatter."""

import numpy as np

from ..arrays import Array
from .field import Field, Size, Table
from .passes import prefers_compute

NOWHERE = np.array([[0], [0], [-1], [-1]], np.float32)  # the box that stands for any empty one

_LINE = 1024  # entries in a row of `listed`


def inputs(boxes: Array, size: Size) -> dict[str, object]:
    """For lib/bins.glsl. `boxes` is (4, N): the first column and row of each, and the last."""
    # Small tiles spare the shader work, and large ones spare NumPy.
    bits = max((max(size) - 1).bit_length() - (6 if prefers_compute() else 8), 3)
    columns, rows = (((length - 1) >> bits) + 1 for length in size)
    left, bottom, right, top = boxes >> bits
    owner, row = _each(top - bottom + 1)
    first = (bottom[owner] + row) * columns + left[owner]
    run, column = _each((right - left + 1)[owner])
    tile = (first[run] + column).astype(np.uint16)
    listed = np.zeros((len(tile) // _LINE + 1, _LINE, 1), np.float32)
    listed.reshape(-1)[: len(tile)] = owner[run[np.argsort(tile, kind="stable")]]
    counts = np.bincount(tile, minlength=columns * rows)
    spans = np.stack([np.cumsum(counts) - counts, counts], 1).reshape(rows, columns, 2)
    return {"boxes": Table(boxes.T), "listed": Field.of(listed), "spans": Field.of(spans), "tile_bits": bits}


def _each(counts: Array) -> tuple[Array, Array]:
    """Each index as many times as its count, and a number from 0 for each time."""
    index = np.repeat(np.arange(len(counts)), counts)
    return index, np.arange(len(index)) - (np.cumsum(counts) - counts)[index]
