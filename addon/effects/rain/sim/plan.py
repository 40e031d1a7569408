"""How a surface that is too wide for one map of true drops is covered.

Its maps are an atlas. On the left is a *window* on the part of the chart that the camera sees most closely.
On the right are one or two *patches*, upright and level, which shaders repeat over all the rest.
"""

from dataclasses import dataclass

import numpy as np

from ....arrays import Array, unit
from ....surface.chart import Grid, SurfaceTriangles

LEVEL = 0.75  # the rise of a normal above which drops seldom run
MARGIN = 0.03  # m at a window's edge, in which a patch takes over

_USUAL = 1024  # texels. A smaller map gets larger texels, and a larger one covers more
_FINEST, _OF_PATCHES, _COARSEST = 0.0005, 0.0007, 0.00125  # m


@dataclass(frozen=True)
class Plan:
    whole: Grid
    side: int  # texels: the atlas's height, and the width of the window and of the patches together
    texel: float
    corner: tuple[float, float] | None  # the window's, in metres on the chart
    normals: tuple[tuple[float, ...], ...]  # of the patches, with the upright one first
    up: tuple[float, ...]

    @property
    def size(self) -> tuple[int, int]:
        return self.side * (2 if self.corner else 1), self.side


def is_wide(grid: Grid, scale: float) -> bool:
    """A low resolution is for a quick look at the same drops, so it does not count."""
    return grid.texel * max(grid.size) > _COARSEST * scale * max(*grid.size, _USUAL)


def make(grid: Grid, triangles: SurfaceTriangles, up: Array, scale: float, seen: Array) -> Plan:
    """Each row of `seen` is a place on the chart in metres, and the width of a pixel there."""
    side, normals = max(grid.size), unit(triangles.normals.sum(1))
    stretch, rise = scale * float(np.clip(_USUAL / side, 1, 3)), normals @ up
    kinds = [kind for kind in (rise <= LEVEL, rise > LEVEL) if triangles.areas[kind].sum() > 0]
    typical = tuple(tuple(_typical(normals[kind], triangles.areas[kind], up).tolist()) for kind in kinds)
    near = seen[seen[:, 2] < 2 * _COARSEST * stretch]
    if not len(near):
        return Plan(grid, side, _OF_PATCHES * stretch, None, typical, tuple(up.tolist()))
    spread = np.ptp(np.quantile(near[:, :2], (0.02, 0.98), axis=0), axis=0).max() + 4 * MARGIN * scale
    texel = float(np.clip(spread / side, _FINEST * stretch, _COARSEST * stretch))
    width, tries = texel * side, near[:: 1 + len(near) // 300, :2]
    is_inside = (np.abs(near[None, :, :2] - tries[:, None]) < width / 2).all(2)
    middle = near[is_inside[is_inside.sum(1).argmax()], :2].mean(0)
    last = np.array(grid.size) * grid.texel + MARGIN * scale - width
    corner = np.minimum(np.maximum(middle - width / 2, -MARGIN * scale), np.maximum(last, -MARGIN * scale))
    return Plan(grid, side, texel, (float(corner[0]), float(corner[1])), typical, tuple(up.tolist()))


def _typical(normals: Array, areas: Array, up: Array) -> Array:
    """The way that most of them face, leaving aside undersides."""
    tries, weights = normals[:: 1 + len(normals) // 200], areas * np.where(normals @ up < -0.5, 1e-3, 1)
    some = np.s_[:: 1 + len(normals) // 20_000]
    return tries[((tries @ normals[some].T).clip(0) ** 8 @ weights[some]).argmax()]
