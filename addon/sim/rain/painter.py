"""Turns drops into a map.

A blob has a place in three dimensions and knows nothing of the chart. The painter draws it on every
island that it overlaps, so it crosses seams whole.
"""

import math

import numpy as np

from ...arrays import Array, unit
from ...gpu.chart import Chart
from ...gpu.field import Field
from ...gpu.program import Draw, Pass, onto
from ..decals import Decals

_SPLAT = Draw("rain/splat.glsl")
_RESOLVE = Pass("rain/resolve.glsl")

_REACH = 1.9  # radii from its centre at which a blob no longer pulls on its neighbours
_STEEPEST = math.radians(72)  # A map of heights cannot overhang.

BLOB = np.dtype(
    [
        ("place", "f4", 3),  # on the surface at rest
        ("normal", "f4", 3),
        ("radius", "f4"),  # m
        ("tail", "f4", 3),  # from the centre to the tail's end
        ("taper", "f4"),  # the radius there, as a share
        ("sag", "f4", 3),  # downhill, and up to about 1 long
        ("lobes", "f4", 4),  # how the outline strays from a circle: second and third harmonics
        ("thread", "f4"),  # 1 for a length of trail, which runs into the next with no joint
        ("dryness", "f4"),  # from 0 to 1, from the inside out
    ]
)


class Painter:
    """Paints all blobs in one draw. Where they overlap, they join."""

    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        self._rest = chart.places
        self._decals = Decals(chart)
        self._offsets, self._sums, self._map = (Field(chart.size, 4) for _ in range(3))

    def cover(self, blobs: Array) -> Field:
        """A field whose first channel is over 1 under the blobs. It is good until the next call."""
        self._offsets.fill(0.0)
        self._sums.fill(0.0)
        blobs = blobs[blobs["radius"] > 0.5 * self._chart.texel]
        normal, sag = blobs["normal"], np.linalg.norm(blobs["sag"], axis=1)
        along = unit(np.where(sag[:, None] > 1e-3, blobs["sag"], np.cross(normal, (0.48, 0.6, 0.64))))
        quads = self._decals.quads(
            blobs["place"] + blobs["tail"] / 2,
            blobs["radius"] * _REACH + np.linalg.norm(blobs["tail"], axis=1) / 2,
            self._chart.size,
            centre_in=np.column_stack([blobs["place"], blobs["radius"]]),
            along_in=np.column_stack([along, sag]),
            across_in=np.column_stack([np.cross(normal, along), blobs["dryness"]]),
            tail_in=np.column_stack([blobs["tail"], blobs["taper"]]),
            lobes_in=blobs["lobes"],
            strand_in=blobs["thread"][:, None],
        )
        if quads:
            with onto(self._offsets, self._sums, add=True):
                _SPLAT(quads, rest=self._rest)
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
