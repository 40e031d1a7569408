"""Keeps the pages that have come to rest, and makes the tables by which nodes find any page.

docs/maps.md describes the files.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ....arrays import Array
from ....errors import PetrichorError
from ....strips import Strips
from ....surface.state import State, nested, part_of
from .atlas import PAGE, TILES
from .blobs import Blobs
from .footfall import keys_of, squares_of

CELL = PAGE + 4  # a page with its gutter
BLOCK = 32  # pages along the side of a block, which is one row of the index
INDEX_WIDTH, TABLE_WIDTH = BLOCK**2, 256
SETTLED, LIVE = 1, 2  # A page's state. At 0 it is untouched.
HIGH = 256  # A number is stored as two half floats: this times the first, plus the second.
FINAL_NAMES = ("settled_final", "index_final")
COARSE = "settled_coarse_final"  # Very many cells have this too, for the viewport's mesh.

_MAX_CELLS = (16384 // CELL) ** 2
_MANY_CELLS = 2048  # Blender holds so many in 150 MB.
COARSER = 4  # times. The gutter is then half a texel, which is enough for a linear filter.


@dataclass(frozen=True)
class Clock:
    seconds: float = 0.0
    filled: float = 0.0  # how many times a fresh track could have filled so far


@dataclass(frozen=True)
class _Stored:
    number: int  # of its last cell, and of its columns
    marked: Array
    stamp: tuple[float, float, float]  # the clock, and the fill time


def halves(numbers: Array) -> Array:
    """Two numbers to a texel, (..., 2), each good to 22 bits."""
    high = np.where(np.abs(numbers) < 0.03, 0, numbers / HIGH).astype(np.float16).astype(float)
    return np.stack([high, numbers - high * HIGH], -1).reshape(*numbers.shape[:-1], 4).astype(np.float16)


def numbers_of(texels: Array) -> Array:
    return texels[..., ::2].astype(float) * HIGH + texels[..., 1::2]


def blocks_across(size: Array) -> Array:
    """Of a ground of so many texels."""
    return (size // (PAGE * BLOCK)).astype(int) + 1


def grid_for(count: int) -> tuple[int, int]:
    """The columns and rows of an image of so many cells. It changes seldom."""
    columns = min(4 << max(math.ceil(math.log(max(count, 1) / 16, 4)), 0), 16384 // CELL)
    return columns, max(-(-count // columns), 1)


class Archive:
    def __init__(self, size: Array) -> None:
        self._blocks = blocks_across(size)
        self._numbers: dict[int, int] = {}  # by key, in the order that pages were first changed
        self._cells_of = np.zeros((0, 2), int)  # by number: its first cell, and the one that shows, or -1
        self._cells, self._columns = Blobs(np.float16), Blobs(np.float32)
        self._stamps: list[tuple[float, float]] = []
        self._stored: dict[int, _Stored] = {}
        self._index: Strips | None = None
        self._settled: dict[str, Strips] = {}

    def holds(self, keys: Array) -> Array:
        return np.array([key in self._stored for key in keys.tolist()], bool)

    def numbers(self, keys: Array) -> Array:
        found = np.array([self._numbers.setdefault(key, len(self._numbers)) for key in keys.tolist()], int)
        if new := len(self._numbers) - len(self._cells_of):
            self._cells_of, self._index = np.concatenate([self._cells_of, np.full((new, 2), -1)]), None
        return found

    def put(
        self, key: int, columns: Array, cell: Array, marked: Array, clock: Clock, fill_time: float
    ) -> None:
        entry = self._cells_of[self._numbers[key]]
        if not cell[..., :2].any() and not columns[..., :2].any():
            entry[1] = -1
            self._stored.pop(key, None)
            return
        number = len(self._stamps)
        if number == _MAX_CELLS:
            raise PetrichorError(
                "The tracks are too many for one image. Lower the resolution, or bake fewer frames"
            )
        entry[:] = entry[0] if entry[0] >= 0 else number, number
        self._cells.add(cell)
        self._columns.add(columns)
        self._stamps.append((clock.seconds, clock.filled))
        stamp = clock.seconds, clock.filled, fill_time
        self._stored[key] = _Stored(number, marked, stamp)
        self._index, self._settled = None, {}

    def get(self, key: int, clock: Clock) -> tuple[Array, Array]:
        """A page's columns, aged and filled as if they had been stepped until now, and its marked tiles."""
        stored = self._stored[key]
        seconds, filled, fill_time = stored.stamp
        columns = self._columns.get(stored.number).reshape(PAGE, PAGE, 4)
        age = columns[..., 2]
        pace = 1 / np.maximum(1 - age / fill_time, 0.02) if fill_time else 1.0
        columns[..., :2] *= np.maximum(1 - (clock.filled - filled) * pace * (age > 0), 0)[..., None]
        columns[..., 2] = (age + clock.seconds - seconds) * (age > 0) * columns[..., :2].any(2)
        return columns, stored.marked

    def table(self, live: Array, clock: Clock, depth: float) -> Array:
        """One frame's, in which the pages with these keys are in the map `live`."""
        numbers = self.numbers(live)
        rows = (len(self._numbers) + 1) // TABLE_WIDTH + 1
        table, (first, shown) = np.zeros((rows * TABLE_WIDTH, 4), np.float32), self._cells_of.T
        entries = table[2 : 2 + len(first)]
        entries[:, 0] = shown >= 0
        entries[:, 2:] = np.stack(np.divmod((shown - first) * (shown >= 0), HIGH), 1)
        entries[numbers, 0], entries[numbers, 2:] = LIVE, np.stack(np.divmod(np.arange(len(live)), HIGH), 1)
        table[0], table[1] = (
            halves(np.array([clock.seconds, clock.filled])),
            (depth, rows, *grid_for(len(live))),
        )
        return table.reshape(rows, TABLE_WIDTH, 4)

    def final_maps(self) -> dict[str, Strips]:
        """A map that has not changed is the same object again."""
        count = len(self._stamps)
        if not self._settled:
            self._settled = {FINAL_NAMES[0]: self._picture(count, 1)}
            self._settled |= {COARSE: self._picture(count, COARSER)} if count > _MANY_CELLS else {}
        if self._index is None:
            height, width, _ = self._settled[FINAL_NAMES[0]].shape
            self._index = Strips.of(self._make_index(width // CELL, height // CELL))
        return self._settled | {FINAL_NAMES[1]: self._index}

    def _picture(self, count: int, coarser: int) -> Strips:
        """Returns the first `count` cells as one picture, `coarser` times smaller along each side."""
        (columns, rows), side = grid_for(count) if count else (1, 1), CELL // coarser
        blobs = self._cells  # With `self` in the function, a cycle would keep all this in memory.

        def from_top() -> Iterator[Array]:
            for row in reversed(range(rows)):
                cells = np.zeros((CELL, columns, CELL, 4), np.float16)
                for number in range(row * columns, min((row + 1) * columns, count)):
                    cells[:, number % columns] = blobs.get(number).reshape(CELL, CELL, 4)
                if coarser > 1:
                    rows_summed = cells.reshape(side, coarser, -1).sum(1, np.float32)
                    cells = (rows_summed.reshape(-1, coarser, 4).sum(1) / coarser**2).astype(np.float16)
                yield cells.reshape(side, columns * side, 4)[::-1]

        return Strips((rows * side, columns * side, 4), from_top)

    def _make_index(self, columns: int, rows: int) -> Array:
        pages = squares_of(np.array(list(self._numbers), np.int64))
        used, block_of = np.unique(pages // BLOCK @ (1, self._blocks[0]), return_inverse=True)
        first_block = int(self._blocks.prod()) // INDEX_WIDTH + 1
        # Counts of rows are multiples of 8, which a half float holds exactly.
        first_stamp = (first_block + len(used) + 7) // 8 * 8
        height = (first_stamp + len(self._stamps) // INDEX_WIDTH + 8) // 8 * 8
        index = np.zeros((height * INDEX_WIDTH, 4), np.float16)
        index[0] = height, first_stamp, columns, rows
        index[1 + used] = halves(np.stack([first_block + np.arange(len(used)), 0 * used], 1))
        entries = np.stack([np.arange(len(pages)) + 2, self._cells_of[:, 0].clip(0)], 1)
        index[(first_block + block_of) * INDEX_WIDTH + pages % BLOCK @ (1, BLOCK)] = halves(entries)
        index[first_stamp * INDEX_WIDTH :][: len(self._stamps)] = halves(np.reshape(self._stamps, (-1, 2)))
        return index.reshape(height, INDEX_WIDTH, 4)

    def marked(self) -> Array:
        """The keys of the stored tiles that have had a track."""
        pages = squares_of(np.array(list(self._stored), np.int64))
        masks = np.reshape([each.marked for each in self._stored.values()], (-1, TILES, TILES))
        which, row, column = np.nonzero(masks)
        return keys_of(pages[which] * TILES + np.stack([column, row], 1))

    def state(self) -> dict[str, Array]:
        stored = list(self._stored.values())
        return {
            "keys": np.array(list(self._numbers), np.int64),
            "cells_of": self._cells_of.copy(),
            "stamps": np.reshape(self._stamps, (-1, 2)),
            "stored": np.array(list(self._stored), np.int64),
            "stored_stamps": np.array([each.stamp for each in stored]),
            "marked": np.array([each.marked for each in stored]),
            "stored_numbers": np.array([each.number for each in stored], np.int64),
        } | nested(cells=self._cells.state(), columns=self._columns.state())

    def restore(self, state: State) -> None:
        self._numbers = {key: number for number, key in enumerate(state["keys"].tolist())}
        self._cells_of, self._stamps = state["cells_of"].copy(), list(map(tuple, state["stamps"].tolist()))
        self._cells.restore(part_of(state, "cells"))
        self._columns.restore(part_of(state, "columns"))
        self._index, self._settled = None, {}
        rest = state["stored_numbers"].tolist(), state["marked"], map(tuple, state["stored_stamps"].tolist())
        self._stored = dict(zip(state["stored"].tolist(), map(_Stored, *rest), strict=True))
