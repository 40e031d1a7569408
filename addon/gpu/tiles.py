"""Cuts a map into tiles, so that passes can run only where something happens."""

import contextlib
import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from .chart import Chart
from .field import Field, State
from .program import Geometry, Pass

_BOUNDS = Pass("tiles/bounds.glsl")
_GREATEST = Pass("tiles/greatest.glsl")
_WIPE = Pass("tiles/wipe.glsl")
COPY = Pass("tiles/copy.glsl")

SIDE = 16


class Tiles:
    """Each tile is `side` texels wide, and knows the box that its part of the surface lies in."""

    def __init__(self, chart: Chart, side: int = SIDE) -> None:
        self.chart, self.side = chart, side
        self.size = -(-chart.size[0] // side), -(-chart.size[1] // side)
        self._summary = Field(self.size, 4)
        self.none = Region(self, np.zeros(self.size[::-1], bool))
        self.all = Region(self, ~self.none.mask)
        self.measure()

    def measure(self) -> None:
        """Catches up with the chart's pose."""
        ends = []
        for way in (-1.0, 1.0):
            _BOUNDS(self._summary, places=self.chart.places, side=self.side, way=way)
            ends.append(way * (self._summary.read()[..., :3] + self.chart.texel))
        self.low, self.high = ends

    def reached(self, low: Array, high: Array, height: float) -> "Region":
        """The tiles whose surface, or the space up to `height` above it, meets a box."""
        lift = self.chart.patch.lift
        down, up = (-1.0, 1.0) if lift is None else (np.minimum(lift, 0), np.maximum(lift, 0))
        meets = (self.low <= high - down * height) & (self.high >= low - up * height)
        return Region(self, meets[..., 0] & meets[..., 1] & meets[..., 2])

    def greatest(self, field: Field, region: "Region") -> Array:
        """Each channel's greatest value in each tile. It is never under 0, and is 0 outside the region."""
        self._summary.fill(0.0)
        _GREATEST(self._summary, region.geometry(1 / np.array(self.size)), map=field, side=self.side)
        return self._summary.read()

    def where(self, mask: Array) -> "Region":
        return Region(self, mask)

    def islands(self) -> list["Region"]:
        """The tiles that each of the chart's islands lies on."""
        found = []
        for left, bottom, right, top in self.chart.grid.islands / self.side:
            found.append(Region(self, np.zeros_like(self.none.mask)))
            found[-1].mask[int(bottom) : math.ceil(top), int(left) : math.ceil(right)] = True
        return found


@dataclass(frozen=True, eq=False)
class Region:
    """A set of tiles. Give its `cover` to a pass as `within`."""

    tiles: Tiles
    mask: Array  # (rows, columns)

    def __bool__(self) -> bool:
        return bool(self.mask.any())

    def __or__(self, other: "Region") -> "Region":
        return Region(self.tiles, self.mask | other.mask)

    def __and__(self, other: "Region") -> "Region":
        return Region(self.tiles, self.mask & other.mask)

    def __invert__(self) -> "Region":
        return Region(self.tiles, ~self.mask)

    def grown(self, texels: float) -> "Region":
        mask = self.mask
        for _ in range(min(math.ceil(texels / self.tiles.side), max(mask.shape))):
            wide = np.pad(mask, 1)
            wide = wide[:-2] | wide[1:-1] | wide[2:]
            mask = wide[:, :-2] | wide[:, 1:-1] | wide[:, 2:]
        return Region(self.tiles, mask)

    @property
    def box(self) -> tuple[Array, Array]:
        """The lowest and the highest corner of this part of the surface."""
        return self.tiles.low[self.mask].min(0), self.tiles.high[self.mask].max(0)

    @property
    def corners(self) -> Array:
        """The lowest texel of each tile, as (x, y)."""
        return np.argwhere(self.mask)[:, ::-1] * self.tiles.side

    @functools.cached_property
    def cover(self) -> Geometry:
        return self.geometry(self.tiles.side / np.array(self.tiles.chart.size))

    def geometry(self, tile: Array) -> Geometry:
        """A rectangle for each run of tiles, on a target of which one tile is this share."""
        rows, ends = np.nonzero(np.diff(self.mask, axis=1, prepend=False, append=False))
        x = ends.reshape(-1, 2)[:, [0, 1, 1, 0, 1, 0]]
        y = rows[::2, None] + (0, 0, 1, 0, 1, 1)
        return Geometry(corner=np.stack([x, y], 2).reshape(-1, 2) * tile * 2 - 1)

    @contextlib.contextmanager
    def stepping(self, state: State) -> Iterator[Geometry]:
        """Lets passes step a state here alone. Its two fields are left alike, as they must be elsewhere."""
        yield self.cover
        COPY(state.spare, self.cover, previous=state.now)

    @contextlib.contextmanager
    def borrowing(self, *scratch: Field) -> Iterator[Geometry]:
        """Lets passes write here in fields that are otherwise kept at zero."""
        yield self.cover
        for field in scratch:
            _WIPE(field, self.cover)


class Mirrored(Field):
    """A field that keeps a copy in memory, and reads back only the region added to `stale`."""

    def __init__(self, tiles: Tiles) -> None:
        super().__init__(tiles.chart.size)
        self._copy = np.zeros((*self.size[::-1], 1), np.float32)
        self.stale = tiles.none

    def read(self) -> Array:
        mask, side = self.stale.mask, self.stale.tiles.side
        for first, last in np.flatnonzero(np.diff(mask.any(1), prepend=False, append=False)).reshape(-1, 2):
            columns = np.flatnonzero(mask[first:last].any(0))
            x, y = int(columns[0]) * side, int(first) * side
            part = self._copy[y : last * side, x : (columns[-1] + 1) * side]
            part[:] = self.read_part(x, y, part.shape[1], part.shape[0])
        self.stale = self.stale.tiles.none
        return self._copy.copy()
