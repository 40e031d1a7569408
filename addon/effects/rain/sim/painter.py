"""Turns drops into a map.

A blob has a place in three dimensions and knows nothing of the chart. The painter draws it on every
island that it overlaps, so it crosses seams whole.
"""

import math

import numpy as np

from ....arrays import Array, lengths
from ....gpu import driver
from ....gpu.bins import Bins
from ....gpu.field import Field, Table
from ....gpu.passes import Pass
from ....gpu.tile_lists import TileList
from ....surface.chart import Chart
from ....surface.decals import Decals

_BOXES = Pass("rain/blob_boxes.glsl")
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

    def __init__(self, chart: Chart, first_patch: int | None = None) -> None:
        """From the column `first_patch` on, the map is of the form that `wide.py` describes."""
        self._chart, self._first_patch = chart, chart.size[0] if first_patch is None else first_patch
        self._rest = chart.places
        self._decals = Decals(chart)
        self._islands = Table.from_array(
            np.array(
                [
                    [*each.to_texels.T.ravel(), *each.rect, each.fit_error, 0, 0, 0]
                    for each in self._decals.islands
                ]
            )
        )
        self._map = Field(chart.size, 4)
        self._painted: tuple[Field, float, Array] | None = None  # the last pose, angle and tiles' digests

    def _binned(self, blobs: Table) -> tuple[Table, Bins]:
        """A blob comes once for each island that it overlaps."""
        owners, has_owners = self._islands, self._islands.count > 1
        if has_owners:
            each = from_table(blobs)
            extent = each["radius"] * _BLOB_EXTENT + lengths(each["tail"]) / 2
            by_island = self._decals.near(each["place"] + each["tail"] / 2, extent)
            blobs = to_table(each[np.concatenate(by_island)])
            owners = Table.from_array(
                np.repeat(np.indices((len(by_island), 4))[0], list(map(len, by_island)), 0)
            )
        boxes, sizes = Table(blobs.count, 4), (self._chart.texel, _BLOB_EXTENT)
        _BOXES(boxes, blobs=blobs, owners=owners, islands=self._islands, sizes=sizes, HAS_OWNERS=has_owners)
        return blobs, Bins(boxes, self._chart.size)

    def _changed(self, bins: Bins, contact_angle: float) -> TileList | None:
        """The tiles to paint again. A dispatch paints them all sooner than NumPy finds these."""
        if not driver.is_software():
            return None
        before, self._painted = self._painted, (self._chart.places, contact_angle, bins.digests())
        is_alike = before and before[:2] == self._painted[:2]
        return (
            TileList.of_mask(before[2] != self._painted[2], 1 << bins.bits) if before and is_alike else None
        )

    def paint(self, blobs: Table, contact_angle: float) -> Field:
        """RGB is the water's slope, pointing uphill in object space. Alpha is its thickness in
        millimetres; just outside a drop it is negative, so that the outline stays smooth up close.
        """
        chart, (blobs, bins) = self._chart, self._binned(blobs)
        _DROP_MAP(
            self._map,
            self._changed(bins, contact_angle),
            rest=self._rest,
            blobs=blobs,
            **bins.inputs,
            first_patch=self._first_patch,
            places=chart.places,
            **{f"object_{axis}": row for axis, row in zip("xyz", chart.triangles.to_object, strict=True)},
            contact_angle=min(contact_angle, _STEEPEST),
        )
        return self._map
