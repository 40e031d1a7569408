"""Cuts a chart into tiles, so that passes can run only where something happens."""

import numpy as np

from ..arrays import Array
from ..gpu.field import Box, Field
from ..gpu.passes import Pass
from ..gpu.program import Input
from ..gpu.regions import Region, Tiling
from .chart import Chart

_BOUNDS = Pass("core/tiles/bounds.glsl")
COPY = Pass("core/tiles/copy.glsl")

SIDE = 16


class Tiles(Tiling):
    """Each tile knows the box that its part of the surface lies in."""

    def __init__(self, chart: Chart, side: int = SIDE) -> None:
        super().__init__((-(-chart.size[0] // side), -(-chart.size[1] // side)), side)
        self.chart = chart
        self._summary = Field(self.size, 4)
        self.measure()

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

    def bound(self, region: Region, texels: float) -> Region:
        """Returns tiles that hold the region when it has grown by so much. They are quick to find."""
        return region.grown(texels)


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
