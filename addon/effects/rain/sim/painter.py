"""Turns drops into a map.

A blob has a place in three dimensions and knows nothing of the chart. The painter draws it on every
island that it overlaps, so it crosses seams whole.
"""

import math

import numpy as np

from ....arrays import Array
from ....gpu import driver
from ....gpu.bins import Bins
from ....gpu.field import Field, Table
from ....gpu.passes import Pass
from ....gpu.rows import RowKernel
from ....gpu.tile_lists import TileList
from ....surface.chart import Chart
from ....surface.decals import Decals

_BOXES = RowKernel("rain/blob_boxes.glsl")
_DROP_MAP = Pass("rain/drop_map.glsl")

_BLOB_EXTENT = 1.9  # radii from its centre at which a blob no longer joins its neighbours
_STEEPEST = math.radians(72)  # A map of heights cannot overhang.

# shaders/rain/metaballs.glsl reads these in fours.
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


def to_table(blobs: Array) -> Table:
    return Table.from_array(np.ascontiguousarray(blobs).view(np.float32).reshape(-1, BLOB.itemsize // 4))


def from_table(table: Table) -> Array:
    return table.rows().view(BLOB)[:, 0]


class Painter:
    """Paints all blobs in one pass. Where they overlap, they join."""

    def __init__(self, chart: Chart, first_patch: int | None = None, shown: Field | None = None) -> None:
        """From the column `first_patch` on, the map is of the form that `wide.py` describes.

        `shown` holds the chart's places, with an alpha of 0 where nothing is to be painted.
        """
        self._chart, self._first_patch = chart, chart.size[0] if first_patch is None else first_patch
        self._rest = shown or chart.places
        self._islands = Table.from_array(
            np.array(
                [
                    [*each.to_texels.T.ravel(), *each.rect, *each.low, each.fit_error, *each.high, 0]
                    for each in Decals(chart).islands
                ]
            )
        )
        self._bins = Bins(chart.size)
        self._map = Field(chart.size, 4)
        self._painted: tuple[tuple[Field, float, int], Array] | None = (
            None  # what all tiles share, and digests
        )

    def _changed(self, contact_angle: float) -> TileList | None:
        """The tiles to paint again. A card paints them all sooner than it reads back which have changed."""
        if not driver.is_software():
            return None
        shared, digests = (self._chart.places, contact_angle, self._bins.bits), self._bins.digests()
        before, self._painted = self._painted, (shared, digests)
        if not before or before[0] != shared:
            return None
        return TileList.of_mask(before[1] != digests, 1 << self._bins.bits)

    def paint(self, blobs: Table, contact_angle: float) -> Field:
        """RGB is the water's slope, pointing uphill in object space. Alpha is its thickness in
        millimetres; just outside a drop it is negative, so that the outline stays smooth up close.
        """
        chart, islands = self._chart, self._islands
        sizes = (chart.texel, _BLOB_EXTENT, islands.count)
        self._bins.fill(_BOXES, blobs.count, blobs=blobs, islands=islands, sizes=sizes)
        angle = min(contact_angle, _STEEPEST)
        _DROP_MAP(
            self._map,
            self._changed(contact_angle),
            rest=self._rest,
            blobs=blobs,
            **self._bins.inputs,
            first_patch=self._first_patch,
            places=chart.places,
            **{f"object_{axis}": row for axis, row in zip("xyz", chart.triangles.to_object, strict=True)},
            texel=chart.texel,
            contact=(math.cos(angle), math.sin(angle)),
        )
        return self._map
