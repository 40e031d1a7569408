"""The part of a field that a pass fills: a rectangle, or a list of tiles that is kept on the GPU."""

import functools
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from .field import Field
from .program import cached_on_gpu

Sides = tuple[int, int, int, int]  # left, bottom, right and top

_ROWS, _MAX_COLUMNS = 8, 4096  # of an uploaded list. Its last row is padded, so few rows waste little.


@dataclass(frozen=True)
class TileList:
    """Each entry of `entries` that lies within `sides` is a tile's column and row, or is negative.

    Without entries, it is all the tiles within `sides`. A tile is `side` texels wide, a power of two.
    """

    sides: Sides
    side: int = 1
    entries: Field | None = None

    @classmethod
    def of_mask(cls, mask: Array, side: int, left: int = 0, bottom: int = 0) -> "TileList":
        """Lists the tiles that are set in a mask of (rows, columns), which starts at this tile."""
        rows, columns = mask.nonzero()
        if len(rows) == mask.size:
            return cls((left, bottom, left + mask.shape[1], bottom + mask.shape[0]), side)
        if not len(rows):
            return NO_TILES
        height = _ROWS * (1 + len(rows) // (_ROWS * _MAX_COLUMNS))
        width = -(-len(rows) // height)
        entries = np.full((height * width, 2), -1, np.float32)
        entries[: len(rows), 0], entries[: len(rows), 1] = columns + left, rows + bottom
        return cls((0, 0, width, height), side, Field.from_array(entries.reshape(height, width, 2)))

    def __bool__(self) -> bool:
        return self.sides[2] > self.sides[0] and self.sides[3] > self.sides[1]

    def coarser(self, by: int) -> "TileList":
        """Returns the same tiles, on a target whose texels are so many times as wide."""
        return TileList(self.sides, self.side // by, self.entries)

    @functools.cached_property
    def texels(self) -> Sides:
        (left, bottom, right, top), side = self.sides, self.side
        return left * side, bottom * side, right * side, top * side

    @functools.cached_property
    def inputs(self) -> dict[str, Field | Sides | int]:
        """These are the inputs of lib/tile_list.glsl."""
        if self.entries:
            return {
                "list_entries": self.entries,
                "list_sides": self.texels,
                "list_bits": self.side.bit_length() - 1,
            }
        return {"list_entries": _origin(), "list_sides": self.texels, "list_bits": 30}


NO_TILES = TileList((0, 0, 0, 0))


@cached_on_gpu
def _origin() -> Field:
    """A rectangle is a part of one huge tile, which lies at the origin."""
    return Field((1, 1), 2)
