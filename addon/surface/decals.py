"""Finds the parts of a chart that lie round points in space, on every island that they overlap."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..gpu.field import Size
from ..gpu.program import Geometry
from .chart import Chart

_QUAD = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


@dataclass(frozen=True)
class Island:
    rect: Array  # in texels
    to_texels: Array  # (4, 2): from a place, with a 1 after it
    fit_error: float  # texels by which that can miss, on a surface bent since it was laid out
    low: Array
    high: Array


def _islands(chart: Chart) -> list[Island]:
    texels = chart.triangles.uv * chart.size
    middles = texels.mean(1)
    found = []
    for rect in chart.grid.islands:
        inside = ((middles > rect[:2]) & (middles < rect[2:])).all(1)
        if inside.any():
            points, targets = chart.triangles.points[inside].reshape(-1, 3), texels[inside].reshape(-1, 2)
            middle, target = points.mean(0), targets.mean(0)
            linear = np.linalg.lstsq(points - middle, targets - target, rcond=1e-4)[0]
            fit_error = float(np.abs((points - middle) @ linear + target - targets).max())
            to_texels = np.vstack([linear, target - middle @ linear])
            found.append(Island(rect, to_texels, fit_error, points.min(0), points.max(0)))
    return found


class Decals:
    """Holds for the pose that the chart had when this was made."""

    def __init__(self, chart: Chart) -> None:
        self.triangles, self._texel = chart.triangles, chart.texel
        self.islands = _islands(chart)

    def near(self, places: Array, radius: Array) -> list[Array]:
        """For each island, the indices of the places that are within `radius` metres of its box."""
        least, most = places - radius[:, None], places + radius[:, None]
        return [np.flatnonzero(((most > each.low) & (least < each.high)).all(1)) for each in self.islands]

    def quads(self, places: Array, radius: Array, size: Size, **columns: Array) -> Geometry | None:
        """Quads that cover `radius` metres round each place, or None if none is near the surface.

        The attribute `corner` runs from 0 to 1 over a target of this size. Each keyword is a
        further attribute, with a row for each place.
        """
        indices, quads = [], []
        for island, near in zip(self.islands, self.near(places, radius), strict=True):
            middles = places[near] @ island.to_texels[:3] + island.to_texels[3]
            half = radius[near] / self._texel + island.fit_error + 1
            corners = middles[:, None] + half[:, None, None] * _QUAD
            indices.append(near)
            quads.append(np.clip(corners, island.rect[:2], island.rect[2:]))
        which = np.concatenate(indices)
        if not len(which):
            return None
        triangles = np.arange(len(which))[:, None] * 4 + (0, 1, 2, 0, 2, 3)
        return Geometry(
            triangles.reshape(-1, 3),
            corner=np.concatenate(quads).reshape(-1, 2) / size,
            **{name: np.repeat(values[which], 4, 0) for name, values in columns.items()},
        )
