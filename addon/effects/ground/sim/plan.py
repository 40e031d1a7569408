"""Ground that its map sees straight along one axis, so that one number says where a texel lies."""

import math
from dataclasses import dataclass

import numpy as np

from ....arrays import Array, lengths, unit
from ....surface.chart import Grid, SurfaceTriangles

_SAMPLED = 3000  # triangles


@dataclass(frozen=True)
class Plan:
    axes: Array  # rows: the map's x and y in surface space, and the axis that it is seen along
    spans: Array  # m: a texel's sides
    lift: Array  # as in Patch
    tilt: float  # radians from the axis to the furthest normal

    @classmethod
    def of(cls, grid: Grid, triangles: SurfaceTriangles) -> "Plan | None":
        """None for ground of several islands, or that has bent since it was laid out."""
        if triangles.lift is None or len(grid.islands) > 1:
            return None
        every = 1 + len(triangles.points) // _SAMPLED
        points, texels = (
            triangles.points[::every].reshape(-1, 3),
            triangles.uv[::every].reshape(-1, 2) * grid.size,
        )
        linear = np.linalg.lstsq(points - points.mean(0), texels - texels.mean(0), rcond=1e-7)[0].T
        x, y = unit(linear)
        misses = (np.ptp(triangles.points @ linear[i] - triangles.uv[..., i] * grid.size[i]) for i in (0, 1))
        if max(misses) > 0.05 or abs(x @ y) > 1e-3:
            return None
        axis = unit(np.cross(x, y))
        axis *= np.sign(axis @ triangles.lift)
        tilt = math.acos(np.clip((triangles.normals @ axis).min(), -1, 1))
        return cls(np.array([x, y, axis]), 1 / lengths(linear), triangles.lift, tilt)

    def steepest(self, up: Array) -> float:
        """In radians: no slope is steeper."""
        return self.tilt + math.acos(np.clip(self.axes[2] @ up, -1, 1))
