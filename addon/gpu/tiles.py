"""Cuts a map into tiles, so that passes can run only where something happens."""

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Array
from .chart import Chart
from .field import Box, Field, State
from .passes import Part, Pass

_BOUNDS = Pass("tiles/bounds.glsl")
_GREATEST = Pass("tiles/value.glsl", "tiles/greatest.glsl")
COPY = Pass("tiles/copy.glsl")

SIDE = 16
_BLOCK = 4  # texels along a side of the most that one invocation looks through


class Tiles:
    """Each tile is `side` texels wide, and knows the box that its part of the surface lies in."""

    def __init__(self, chart: Chart, side: int = SIDE) -> None:
        self.chart, self.side = chart, side
        self.size = -(-chart.size[0] // side), -(-chart.size[1] // side)
        self._summary = Field(self.size, 4)
        self.measure()

    # Kept as attributes, these would make a cycle, and textures would outlive their bake.
    @property
    def none(self) -> "Region":
        return Region(self, np.zeros(self.size[::-1], bool))

    @property
    def all(self) -> "Region":
        return Region(self, np.ones(self.size[::-1], bool))

    @functools.cached_property
    def _blocks(self) -> Field:
        return Field((self.size[0] * self.side // _BLOCK, self.size[1] * self.side // _BLOCK), 4)

    def measure(self) -> None:
        """Catches up with the chart's pose."""
        ends = []
        for way in (-1.0, 1.0):
            _BOUNDS(self._summary, places=self.chart.places, side=self.side, way=way)
            ends.append(-self._summary.read()[..., :3].transpose(2, 0, 1) - np.float32(self.chart.texel))
        self.ends = np.ascontiguousarray(np.concatenate(ends))  # the lowest corner; the highest, negated

    def reached(self, low: Array, high: Array, height: float) -> "Region":
        """The tiles whose surface, or the space up to `height` above it, meets a box."""
        lift = self.chart.patch.lift
        down, up = (-1.0, 1.0) if lift is None else (np.minimum(lift, 0), np.maximum(lift, 0))
        limits = np.concatenate([high - down * height, up * height - low], dtype=np.float32)
        return Region(self, np.logical_and.reduce(self.ends <= limits[:, None, None]))

    def greatest(self, field: Field, region: "Region", cell: int = 1) -> Array:
        """Each channel's greatest value in each tile. It is never under 0, and is 0 outside the region.

        The field's texels are `cell` times as wide as the chart's.
        """
        if self.side // cell > _BLOCK:
            return self.greatest_of(_GREATEST, region, cell, map=field)
        found, within = np.zeros((*self.size[::-1], 4), np.float32), region.cover.coarser(self.side)
        if region:
            left, bottom, right, top = within.box(self.size)
            _GREATEST(self._summary, within, map=field, SIDE=self.side // cell)
            values = self._summary.read_part(left, bottom, right - left, top - bottom)
            np.copyto(found[bottom:top, left:right], values, where=region.mask[bottom:top, left:right, None])
        return found

    def greatest_of(self, measure: Pass, region: "Region", cell: int = 1, **inputs: Any) -> Array:
        """Likewise, for values that are worked out by a pass which ends with tiles/greatest.glsl."""
        measure(self._blocks, region.cover.coarser(_BLOCK), SIDE=_BLOCK // cell, **inputs)
        return self.greatest(self._blocks, region, _BLOCK)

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
            tall = mask.copy()
            tall[1:] |= mask[:-1]
            tall[:-1] |= mask[1:]
            mask = tall.copy()
            mask[:, 1:] |= tall[:, :-1]
            mask[:, :-1] |= tall[:, 1:]
        return Region(self.tiles, mask)

    @functools.cached_property
    def box(self) -> tuple[Array, Array]:
        """The lowest and the highest corner of this part of the surface."""
        ends = self.tiles.ends.reshape(6, -1).take(np.flatnonzero(self.mask), 1).min(1)
        return ends[:3], -ends[3:]

    @functools.cached_property
    def corners(self) -> Array:
        """The lowest texel of each tile, as (x, y)."""
        return np.argwhere(self.mask)[:, ::-1] * self.tiles.side

    @functools.cached_property
    def cover(self) -> Part:
        return Part(self.mask, self.tiles.side)


class Tiled(State):
    """A state that is stepped a region at a time. The spare is brought up to date only where it must be."""

    def __init__(self, tiles: Tiles, channels: int) -> None:
        super().__init__(tiles.chart.size, channels)
        self._behind = tiles.none  # where the spare is

    def step(self, step: Pass, region: Region, **inputs: Any) -> None:
        """Afterwards, the spare holds the values from before it, everywhere."""
        if rest := self._behind & ~region:
            COPY(self.spare, rest.cover, previous=self.now)
        step(self, region.cover, **inputs)
        self._behind = region


class Mirrored(Field):
    """A map whose copies in memory need catch up only with the region added to `stale`."""

    def __init__(self, tiles: Tiles) -> None:
        super().__init__(tiles.chart.size)
        self.stale = tiles.none

    def take_changes(self, last: Field | None) -> list[Box]:
        mask, side, boxes = self.stale.mask, self.stale.tiles.side, []
        self.stale = self.stale.tiles.none
        if last is not self:
            return [self.box]
        for first, end in np.flatnonzero(np.diff(mask.any(1), prepend=False, append=False)).reshape(-1, 2):
            columns = np.flatnonzero(mask[first:end].any(0))
            x, y = int(columns[0]) * side, int(first) * side
            right, top = min(int(columns[-1] + 1) * side, self.size[0]), min(int(end) * side, self.size[1])
            boxes.append((x, y, right - x, top - y))
        return boxes
