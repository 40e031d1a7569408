"""Drops as particles on a surface, and the painter that turns them into a map.

A drop has a place in three dimensions and knows nothing of the chart, so whatever moves drops only
has to change `place`. The painter draws each drop on every island that it overlaps.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, unit
from ..gpu.chart import Chart
from ..gpu.field import Field
from ..gpu.program import Draw, Geometry, Pass, onto

_SPLAT = Draw("rain/splat.glsl")
_RESOLVE = Pass("rain/resolve.glsl")

_REACH = 2.1  # radii from its centre at which a drop no longer pulls on its neighbours
_QUAD = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])

DROP = np.dtype(
    [
        ("place", "f4", 3),  # on the surface at rest
        ("normal", "f4", 3),
        ("radius", "f4"),  # m
        ("age", "f4"),  # s
        ("life", "f4"),  # s
        ("lobes", "f4", 4),  # how the outline strays from a circle: second and third harmonics
    ]
)


@dataclass(frozen=True)
class _Island:
    rect: Array  # in texels
    to_texels: Array  # (4, 2): from a place, with a 1 after it
    slack: float  # texels by which that can miss, on a surface bent since it was laid out
    low: Array
    high: Array


def _islands(chart: Chart) -> list[_Island]:
    texels = chart.patch.uv * chart.size
    middles = texels.mean(1)
    found = []
    for rect in chart.grid.islands:
        inside = ((middles > rect[:2]) & (middles < rect[2:])).all(1)
        if inside.any():
            points, targets = chart.patch.points[inside].reshape(-1, 3), texels[inside].reshape(-1, 2)
            middle, target = points.mean(0), targets.mean(0)
            linear = np.linalg.lstsq(points - middle, targets - target, rcond=1e-4)[0]
            slack = float(np.abs((points - middle) @ linear + target - targets).max())
            to_texels = np.vstack([linear, target - middle @ linear])
            found.append(_Island(rect, to_texels, slack, points.min(0), points.max(0)))
    return found


class Painter:
    """Paints all drops in one draw. Where they overlap, they join."""

    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        self._rest = chart.places
        self._islands = _islands(chart)
        self._offsets, self._sums, self._map = (Field(chart.size, 4) for _ in range(3))

    def paint(self, drops: Array, radius: Array, dryness: Array, down: Array, contact_angle: float) -> Field:
        """The map of drops with these radii in metres, each from 0 to 1 dry.

        RGB is the water's slope, pointing uphill in object space. Alpha is its thickness in
        millimetres; just outside a drop it is negative, so that the outline stays smooth up close.
        """
        chart = self._chart
        self._offsets.fill(0.0)
        self._sums.fill(0.0)
        which, corners = self._quads(drops["place"], radius * _REACH)
        if len(which):
            normal = drops["normal"]
            downhill = down - normal * (normal @ down)[:, None]
            steepness = np.linalg.norm(downhill, axis=1)
            along = unit(np.where(steepness[:, None] > 1e-3, downhill, np.cross(normal, (0.48, 0.6, 0.64))))
            columns = {
                "centre_in": np.column_stack([drops["place"], radius]),
                "along_in": np.column_stack([along, steepness]),
                "across_in": np.column_stack([np.cross(normal, along), dryness]),
                "lobes_in": drops["lobes"],
            }
            triangles = np.arange(len(which))[:, None] * 4 + (0, 1, 2, 0, 2, 3)
            quads = Geometry(
                triangles.reshape(-1, 3),
                corner=corners.reshape(-1, 2) / chart.size,
                **{name: np.repeat(values[which], 4, 0) for name, values in columns.items()},
            )
            with onto(self._offsets, self._sums, add=True):
                _SPLAT(quads, rest=self._rest)
        _RESOLVE(
            self._map,
            offsets=self._offsets,
            sums=self._sums,
            rest=self._rest,
            places=chart.places,
            **{f"object_{axis}": row for axis, row in zip("xyz", chart.patch.to_object, strict=True)},
            contact_angle=contact_angle,
        )
        return self._map

    def _quads(self, places: Array, reach: Array) -> tuple[Array, Array]:
        """For each overlap of a drop with an island: the drop's index, and a quad's corners in texels."""
        indices, quads = [], []
        least, most = places - reach[:, None], places + reach[:, None]
        for island in self._islands:
            near = np.flatnonzero(((most > island.low) & (least < island.high)).all(1))
            middles = places[near] @ island.to_texels[:3] + island.to_texels[3]
            half = reach[near] / self._chart.texel + island.slack + 1
            corners = middles[:, None] + half[:, None, None] * _QUAD
            indices.append(near)
            quads.append(np.clip(corners, island.rect[:2], island.rect[2:]))
        return np.concatenate(indices), np.concatenate(quads)
