"""Turns drops into a map.

A blob has a place in three dimensions and knows nothing of the chart. The painter draws it on every
island that it overlaps, so it crosses seams whole.
"""

import math

import numpy as np

from ...arrays import Array, lengths
from ...gpu import bins
from ...gpu.chart import Chart
from ...gpu.field import Field, Table
from ...gpu.passes import Pass
from ..decals import Decals, Island

_COVER = Pass("rain/cover.glsl")
_RESOLVE = Pass("rain/resolve.glsl")

_REACH = 1.9  # radii from its centre at which a blob no longer pulls on its neighbours
_STEEPEST = math.radians(72)  # A map of heights cannot overhang.

# shaders/rain/pulls.glsl reads these in fours.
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
    """Paints all blobs in one pass. Where they overlap, they join."""

    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        self._rest = chart.places
        self._decals = Decals(chart)
        self._cover, self._map = Field(chart.size), Field(chart.size, 4)

    def cover(self, blobs: Array) -> Field:
        """A field that is over 1 under the blobs. It is good until the next call."""
        _COVER(self._cover, None, **self._pulls(blobs))
        return self._cover

    def _pulls(self, blobs: Array) -> dict[str, object]:
        """The inputs of pulls.glsl. A blob comes once for each island that it overlaps."""
        islands, texel = self._decals.islands, float(self._chart.texel)
        rows = np.ascontiguousarray(blobs).view(np.float32).reshape(-1, BLOB.itemsize // 4)
        shares = [rows]
        if len(islands) > 1:
            reach = blobs["radius"] * _REACH + lengths(blobs["tail"]) / 2
            shares = [rows[near] for near in self._decals.near(blobs["place"] + blobs["tail"] / 2, reach)]
            rows = np.concatenate(shares)
        boxes = np.concatenate([_boxes(*each, texel) for each in zip(shares, islands, strict=True)], 1)
        return {"rest": self._rest, "blobs": Table(rows), **bins.inputs(boxes, self._chart.size)}

    def paint(self, blobs: Array, contact_angle: float) -> Field:
        """RGB is the water's slope, pointing uphill in object space. Alpha is its thickness in
        millimetres; just outside a drop it is negative, so that the outline stays smooth up close.
        """
        chart = self._chart
        _RESOLVE(
            self._map,
            None,
            **self._pulls(blobs),
            places=chart.places,
            **{f"object_{axis}": row for axis, row in zip("xyz", chart.patch.to_object, strict=True)},
            contact_angle=min(contact_angle, _STEEPEST),
        )
        return self._map


def _boxes(rows: Array, island: Island, texel: float) -> Array:
    """The texels of an island that each blob can pull on. One that is too small to show gets none."""
    x, y, z, radius, *tail = (rows[:, column].copy() for column in (0, 1, 2, 3, 8, 9, 10))
    by_x, by_y, by_z, origin = island.to_texels.astype(np.float32)[..., None]
    run = (by_x * tail[0] + by_y * tail[1] + by_z * tail[2]) / 2
    middle = by_x * x + by_y * y + by_z * z + run + (origin - 0.5)
    reach = np.abs(run) + (radius * (_REACH / texel) + (island.slack + 0.5))
    least, most = island.rect.reshape(2, 2, 1).astype(np.float32)
    first, last = np.maximum(np.ceil(middle - reach), least), np.minimum(np.floor(middle + reach), most - 1)
    shows = (radius > 0.5 * texel) & (first[0] <= last[0]) & (first[1] <= last[1])
    return np.where(shows, np.concatenate([first, last]), bins.NOWHERE).astype(np.int32)
