"""Tells how high a height field is anywhere, from blocks that are drawn when they are first needed."""

import functools
import math
from dataclasses import dataclass
from itertools import product

import numpy as np
from mathutils.bvhtree import BVHTree

from ....arrays import Array, bounds, lengths, unit
from ....gpu.field import Field
from ....surface.chart import SurfaceTriangles, rasterise

_BLOCK = 128  # samples along a side
_MAX_BLOCKS = 1024  # that are kept
_MAX_SAMPLED = 3000  # triangles

_BlockKey = tuple[int, int, int]  # its level, column and row


@dataclass(frozen=True)
class Window:
    """Samples of a part of the ground: the floor's height, and the layer's share. NaN off the mesh."""

    values: Array  # (rows, columns, 2)
    origin: Array
    spacing: float

    def at(self, spots: Array) -> Array:
        rows, columns, _ = self.values.shape
        x, y = (
            np.minimum(
                np.maximum(((spots[..., axis] - self.origin[axis]) / self.spacing).astype(int), 0), count - 1
            )
            for axis, count in enumerate((columns, rows))
        )
        return self.values.reshape(-1, 2).take(y * columns + x, 0)

    @functools.cached_property
    def floor_range(self) -> tuple[float, float]:
        """The floor's least and greatest height, allowing for what lies between samples, or NaN."""
        floor = self.values[..., 0].ravel()
        lowest, highest = float(np.fmin.reduce(floor)), float(np.fmax.reduce(floor))
        doubt = min(self.spacing, highest - lowest)
        return lowest - doubt, highest + doubt


class Terrain:
    """In one pose. A *spot* is metres across and up the chart, and a height in the layer's direction."""

    def __init__(
        self, triangles: SurfaceTriangles, extent: Array, spacing: float, cover: Array | None = None
    ) -> None:
        """`extent` is the chart's size in metres, and `spacing` that of the finest samples.

        `cover` is a map over the chart, (rows, columns), that scales the layer's share.
        """
        assert triangles.lift is not None
        self.triangles, self.extent, self._spacing = triangles, extent, spacing
        self._cover, self.up = cover, unit(triangles.lift)
        self._top_level = max(math.ceil(math.log2(extent.max() / (_BLOCK * spacing))), 0)
        self._indices: dict[_BlockKey, Array] = {}
        self._blocks: dict[_BlockKey, Array] = {}
        self._low, self._high = (
            (functools.reduce(each, triangles.uv.swapaxes(0, 1)) * extent).astype(np.float32)
            for each in (np.minimum, np.maximum)
        )
        stride = 1 + len(triangles.points) // _MAX_SAMPLED
        points, flat = (
            triangles.points[::stride].reshape(-1, 3).astype(float),
            triangles.uv[::stride].reshape(-1, 2) * extent,
        )
        middle, up = points.mean(0), self.up
        across = np.linalg.lstsq(points - middle, flat - flat.mean(0), rcond=1e-4)[0]
        if np.abs(up @ across).max() > 2:  # It has bent, and is too flat to tell which way it is seen.
            across = np.linalg.lstsq(points - middle, flat - flat.mean(0), rcond=0.1)[0]
        self._linear = np.column_stack([across, up / np.linalg.norm(triangles.lift)])
        self._offset = np.append(flat.mean(0) - middle @ across, 0)
        self._inverse = np.linalg.pinv(self._linear)
        self._error = float(np.abs(self.locate(points)[:, :2] - flat).max())
        self._lean = float(lengths(triangles.lift @ across))

    def slack(self, height: float) -> float:
        """How far the spot of a point at this height can be from that of the column which it is in."""
        return self._error + self._lean * height

    def locate(self, points: Array) -> Array:
        return points @ self._linear + self._offset

    def places(self, spots: Array) -> Array:
        return (spots - self._offset) @ self._inverse

    def window(self, low: Array, high: Array) -> Window:
        """Over a rectangle, at the finest spacing that its size allows."""
        low, high = np.minimum(np.maximum([low[:2], high[:2]], -self._spacing), self.extent + self._spacing)
        level, first, last = self._blocks_over(low, high)
        spacing = self._spacing * 2**level
        left, bottom, right, top = (math.floor(each / spacing) for each in (*low.tolist(), *high.tolist()))
        values = np.full((top + 1 - bottom, right + 1 - left, 2), np.nan, np.float32)
        for column, row in product(*map(range, first, last + 1)):
            x, y = column * _BLOCK - left, row * _BLOCK - bottom
            part = values[max(y, 0) : y + _BLOCK, max(x, 0) : x + _BLOCK]
            part[:] = self._block((level, column, row))[max(-y, 0) :, max(-x, 0) :][
                : len(part), : part.shape[1]
            ]
        return Window(values, np.array([left, bottom]) * spacing, spacing)

    def under(self, spots: Array) -> Array:
        """The floor's height and the layer's share, for spots that lie near each other."""
        return self.window(*bounds(spots.reshape(-1, spots.shape[-1]))).at(spots)

    def on_floor(self, flat: Array) -> Array:
        """Roughly the places of the floor at so many metres across the chart, however far apart."""
        if not len(flat):
            return np.zeros((0, 3))
        floor = self.under(flat)[:, 0]
        usual = np.nan_to_num(np.fmin.reduce(floor))
        return self.places(np.column_stack([flat, np.where(np.isnan(floor), usual, floor)]))

    def hit(self, start: Array, end: Array) -> tuple[Array, Array] | None:
        """The place and normal at which a short line down through the layer meets the floor."""
        spot = self.locate(start)[:2]
        corners = self.triangles.points[self.triangles_in(spot - self._error, spot + self._error)]
        tree = BVHTree.FromPolygons(
            corners.reshape(-1, 3).tolist(), np.arange(corners.size // 3).reshape(-1, 3).tolist()
        )
        place, normal, _, _ = tree.ray_cast(
            start.tolist(), unit(end - start).tolist(), float(lengths(end - start))
        )
        return None if place is None else (np.array(place), np.array(normal))

    def triangles_in(self, low: Array, high: Array) -> Array:
        """The indices of those whose rectangles meet this one."""
        level, first, last = self._blocks_over(low, high)
        found = [self._inside((level, x, y)) for x, y in product(*map(range, first, last + 1))]
        near = found[0] if len(found) == 1 else np.unique(np.concatenate([np.zeros(0, np.int32), *found]))
        return near[(self._low[near] <= high).all(1) & (self._high[near] >= low).all(1)]

    def _blocks_over(self, low: Array, high: Array) -> tuple[int, Array, Array]:
        blocks = max((high - low).max() / (2 * _BLOCK * self._spacing), 1)
        level = min(math.ceil(math.log2(blocks)), self._top_level)
        side, most = _BLOCK * self._spacing * 2**level, 2 ** (self._top_level - level) - 1
        return (
            level,
            np.floor(low / side).astype(int).clip(0),
            np.floor(high / side).astype(int).clip(max=most),
        )

    def _inside(self, key: _BlockKey) -> Array:
        if key not in self._indices:
            level, column, row = key
            if level == self._top_level:
                near = np.arange(len(self._low), dtype=np.int32)
            else:
                near, side = (
                    self._inside((level + 1, column // 2, row // 2)),
                    _BLOCK * self._spacing * 2**level,
                )
                low = np.array([column, row]) * side
                near = near[(self._low[near] <= low + side).all(1) & (self._high[near] >= low).all(1)]
            self._indices[key] = near
        return self._indices[key]

    def _block(self, key: _BlockKey) -> Array:
        if key not in self._blocks:
            if len(self._blocks) >= _MAX_BLOCKS:
                del self._blocks[next(iter(self._blocks))]
            triangles, near = self.triangles, self._inside(key)
            drawn, spare = Field((_BLOCK, _BLOCK), 4), Field((_BLOCK, _BLOCK), 4)
            for part in np.array_split(near, len(near) // 100_000 + 1):
                uv = triangles.uv[part] * self.extent / (_BLOCK * self._spacing * 2 ** key[0]) - key[1:]
                values = np.ones((len(part), 3, 3))
                values[..., 0] = triangles.points[part] @ self._linear[:, 2]
                if triangles.weights is not None:
                    values[..., 1] = triangles.weights[part]
                rasterise(drawn, spare, uv, values, values)
            found = drawn.read()
            if self._cover is not None:
                middles = (
                    (np.arange(_BLOCK)[:, None] + 0.5 + np.array(key[1:]) * _BLOCK)
                    * self._spacing
                    * 2 ** key[0]
                )
                size = np.array(self._cover.shape[::-1])
                columns, rows = (middles / self.extent * size).astype(int).clip(max=size - 1).T
                found[..., 1] *= self._cover[np.ix_(rows, columns)]
            self._blocks[key] = np.where(found[..., 3:] > 0, found[..., :2], np.float32("nan"))
        return self._blocks[key]
