"""Turns drops into a map.

A blob has a place in three dimensions and knows nothing of the chart. The painter draws it on every
island that it overlaps, so it crosses seams whole.
"""

import math

import numpy as np

from ...arrays import Array
from ...gpu.chart import Chart
from ...gpu.field import Field, Table
from ...gpu.passes import Pass, fill
from ...gpu.program import Draw, onto
from ..decals import Decals

_SPLAT = Draw("rain/splat.glsl")
_RESOLVE = Pass("rain/resolve.glsl")

_REACH = 1.9  # radii from its centre at which a blob no longer pulls on its neighbours
_STEEPEST = math.radians(72)  # A map of heights cannot overhang.

# shaders/rain/splat.glsl reads these in fours.
BLOB = np.dtype(
    [
        ("place", "f4", 3),  # on the surface at rest
        ("radius", "f4"),  # m
        ("normal", "f4", 3),
        ("thread", "f4"),  # 1 for a length of trail, which runs into the next with no joint
        ("tail", "f4", 3),  # from the centre to the tail's end
        ("taper", "f4"),  # the radius there, as a share
        ("sag", "f4", 3),  # downhill, and up to about 1 long
        ("dryness", "f4"),  # from 0 to 1, from the inside out
        ("lobes", "f4", 4),  # how the outline strays from a circle: second and third harmonics
    ]
)


class Painter:
    """Paints blobs by the thousand. Where they overlap, they join."""

    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        self._rest = chart.places
        self._decals = Decals(chart)
        self._offsets, self._sums, self._map = (Field(chart.size, 4) for _ in range(3))

    def cover(self, blobs: Array) -> Field:
        """A field whose first channel is over 1 under the blobs. It is good until the next call."""
        fill(self._offsets, 0.0)
        fill(self._sums, 0.0)
        islands, texel = self._decals.islands, self._chart.texel
        rows = np.ascontiguousarray(blobs).view(np.float32).reshape(-1, BLOB.itemsize // 4)
        if len(islands) == 1:
            shares = [rows]
        else:
            reach = blobs["radius"] * _REACH + np.linalg.norm(blobs["tail"], axis=1) / 2
            shares = [rows[near] for near in self._decals.near(blobs["place"] + blobs["tail"] / 2, reach)]
        with onto(self._offsets, self._sums, add=True):
            for island, share in zip(islands, shares, strict=True):
                if len(share):
                    _SPLAT.numbered(
                        2 * len(share),
                        blobs=Table(share),
                        rest=self._rest,
                        rect=island.rect,
                        to_x=island.to_texels[:, 0],
                        to_y=island.to_texels[:, 1],
                        sizes=(texel, island.slack, _REACH, 0),
                    )
        return self._sums

    def paint(self, blobs: Array, contact_angle: float) -> Field:
        """RGB is the water's slope, pointing uphill in object space. Alpha is its thickness in
        millimetres; just outside a drop it is negative, so that the outline stays smooth up close.
        """
        chart = self._chart
        _RESOLVE(
            self._map,
            sums=self.cover(blobs),
            offsets=self._offsets,
            rest=self._rest,
            places=chart.places,
            **{f"object_{axis}": row for axis, row in zip("xyz", chart.patch.to_object, strict=True)},
            contact_angle=min(contact_angle, _STEEPEST),
        )
        return self._map
