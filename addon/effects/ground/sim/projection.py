"""Recognises ground whose map is a flat projection along one axis.

On such ground, a texel's position follows from its coordinates and its distance along the axis. So slumping
need not read the chart's positions and normals, and is faster.
"""

import math
from dataclasses import dataclass

import numpy as np

from ....arrays import Array, lengths, unit
from ....surface.chart import Grid, SurfaceTriangles

_MAX_SAMPLED = 3000  # triangles


@dataclass(frozen=True)
class Projection:
    axes: Array  # rows: the map's x and y in surface space, and the axis that it is seen along
    texel_sides: Array  # m: a texel's sides
    lift: Array  # as in SurfaceTriangles
    tilt: float  # radians from the axis to the furthest normal

    @classmethod
    def fit(cls, grid: Grid, triangles: SurfaceTriangles) -> "Projection | None":
        """None for ground of several islands, or that has bent since it was laid out."""
        if triangles.lift is None or len(grid.islands) > 1:
            return None
        stride = 1 + len(triangles.points) // _MAX_SAMPLED
        points, texels = (
            triangles.points[::stride].reshape(-1, 3).astype(float),
            triangles.uv[::stride].reshape(-1, 2) * grid.size,
        )
        linear = np.linalg.lstsq(points - points.mean(0), texels - texels.mean(0), rcond=1e-7)[0].T
        x, y = unit(linear)
        fit_error = np.ptp(points @ linear.T - texels, axis=0).max()
        if fit_error > 0.05 or abs(x @ y) > 1e-3:
            return None
        axis = unit(np.cross(x, y))
        axis *= np.sign(axis @ triangles.lift)
        tilt = math.acos(np.clip((triangles.normals @ axis.astype(triangles.normals.dtype)).min(), -1, 1))
        return cls(np.array([x, y, axis]), 1 / lengths(linear), triangles.lift, tilt)

    def steepest(self, up: Array) -> float:
        """An upper bound on the ground's slope, in radians."""
        return self.tilt + math.acos(np.clip(self.axes[2] @ up, -1, 1))
