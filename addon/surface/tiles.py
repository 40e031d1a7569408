"""Cuts a chart into tiles, so that passes can run only where something happens."""

import functools
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..gpu.field import Box, Field, PingPong
from ..gpu.passes import Pass
from ..gpu.program import Input
from ..gpu.regions import Region, Tiling
from .chart import Chart

_BOUNDS = Pass("core/tiles/bounds.glsl")
_BLOCK_MAX = Pass("core/tiles/field_value.glsl", "core/tiles/block_max.glsl")
_BLOCK_SUM = Pass("core/tiles/field_value.glsl", "core/tiles/block_sum.glsl")
COPY = Pass("core/tiles/copy.glsl")

SIDE = 16
_BLOCK = 4  # one invocation searches a block of at most this many texels a side


@dataclass(frozen=True)
class TileMaxima:
    """Each channel's greatest value in each tile of a region, or its sum."""

    region: Region
    values: Array  # over the region's extent

    def over(self, limit: float, channel: int = 0) -> Region:
        """The tiles whose maximum is over a limit, which must not be negative."""
        region = self.region
        return region and region.tiles.where(self.values[..., channel] > limit, *region.extent[:2]) & region


class Tiles(Tiling):
    """Each tile knows the box that its part of the surface lies in."""

    def __init__(self, chart: Chart, side: int = SIDE) -> None:
        super().__init__((-(-chart.size[0] // side), -(-chart.size[1] // side)), side)
        self.chart = chart
        self._summary = Field(self.size, 4)
        self.measure()

    @functools.cached_property
    def _blocks(self) -> Field:
        return Field((self.size[0] * self.side // _BLOCK, self.size[1] * self.side // _BLOCK), 4)

    def measure(self, region: Region | None = None) -> None:
        """Finds the tiles' bounding boxes. Call it again after the chart's pose has changed."""
        bounds, within = [], region.tile_list.coarser(self.side) if region else None
        for sense in (-1.0, 1.0):
            _BOUNDS(self._summary, within, places=self.chart.places, side=self.side, sense=sense)
            bounds.append(-self._summary.read()[..., :3].transpose(2, 0, 1) - np.float32(self.chart.texel))
        found = np.concatenate(bounds)
        self.bounds = np.ascontiguousarray(np.where(region.mask, found, self.bounds) if region else found)
        self._row_bounds = self.bounds.min(2)

    def paging(self, cell: int = 1) -> dict[str, Input]:
        """For a pass that includes lib/pages.glsl, and whose texels are `cell` times the chart's."""
        return {"neighbours": self._summary, "PAGE": 0}

    def parts(self, region: Region) -> list[Region]:
        """Each is compact enough for one capture of the bodies."""
        return [region]

    def overlapping(self, low: Array, high: Array, height: float) -> Region:
        """The tiles whose surface, or the space up to `height` above it, meets a box."""
        lift = self.chart.triangles.lift
        down, up = (-1.0, 1.0) if lift is None else (np.minimum(lift, 0), np.maximum(lift, 0))
        limits = np.concatenate([high - down * height, up * height - low], dtype=np.float32)[:, None]
        (rows,) = np.logical_and.reduce(self._row_bounds <= limits).nonzero()
        if not len(rows):
            return self.none
        bounds = self.bounds[:, rows[0] : rows[-1] + 1]
        return self.where(np.logical_and.reduce(bounds <= limits[..., None]), bottom=int(rows[0]))

    def maxima(self, field: Field, region: Region, cell: int = 1) -> TileMaxima:
        """Each tile's maximum of a field whose texels are `cell` times as wide as the chart's."""
        return self._reduced(_BLOCK_MAX, field, region, cell)

    def sums(self, field: Field, region: Region, cell: int = 1) -> TileMaxima:
        return self._reduced(_BLOCK_SUM, field, region, cell)

    def _reduced(self, reduce: Pass, field: Field, region: Region, cell: int) -> TileMaxima:
        if not region:
            return TileMaxima(region, np.zeros((0, 0, 4)))
        if self.side // cell > _BLOCK:
            reduce(self._blocks, region.tile_list.coarser(_BLOCK), SIDE=_BLOCK // cell, map=field)
            field, cell = self._blocks, _BLOCK
        left, bottom, right, top = region.extent
        reduce(self._summary, region.tile_list.coarser(self.side), map=field, SIDE=self.side // cell)
        return TileMaxima(region, self._summary.read_part(left, bottom, right - left, top - bottom))

    def maxima_of(self, measure: Pass, region: Region, cell: int = 1, /, **inputs: Input) -> TileMaxima:
        """As `maxima`, for values worked out by a pass that ends with core/tiles/block_max.glsl."""
        measure(self._blocks, region.tile_list.coarser(_BLOCK), SIDE=_BLOCK // cell, **inputs)
        return self.maxima(self._blocks, region, _BLOCK)


class TiledPingPong(PingPong):
    """A PingPong that is stepped a region at a time. Only the stale part of the spare is copied first."""

    def __init__(self, tiles: Tiles, channels: int) -> None:
        super().__init__(tiles.chart.size, channels)
        self._spare_is_stale = tiles.none  # where it differs from `now`

    def step(self, step: Pass, region: Region, /, **inputs: Input) -> None:
        """Runs a pass in a region. Afterwards, the spare holds the values from before it, everywhere."""
        if rest := self._spare_is_stale & ~region:
            COPY(self.spare, rest.tile_list, previous=self.now)
        step(self, region.tile_list, **inputs)
        self._spare_is_stale = region

    def touch(self, region: Region) -> None:
        """Call after writing straight to `now`."""
        self._spare_is_stale |= region

    def upload(self, values: Array) -> None:
        self.now.upload(values)
        self._spare_is_stale = self._spare_is_stale.tiles.all


class DirtyTrackedField(Field):
    """A map that tracks its changed tiles, so that only those are read back. Writers add them to `stale`."""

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
