"""Carries pressed material to the nearest free ground, and spreads it there as a rim.

A moving body presses new ground only along its leading edge, so most of the rim lands ahead of it.
"""

import functools
import math
from collections.abc import Sequence

import numpy as np

from ...gpu.field import Field, Size, Table
from ...gpu.passes import Part, Pass
from ...gpu.program import Draw, onto
from ...gpu.tiles import COPY, SIDE, Region
from .columns import Columns

_SPILL = Pass("ground/spill.glsl")
_FLOOD = Pass("ground/flood.glsl")
_CARRY = Draw("ground/carry.glsl")
_CROWD = Pass("ground/crowd.glsl")
_ROOM = Pass("ground/room.glsl")
_SPREAD = Pass("ground/spread.glsl")
_GATHER = Pass("ground/gather.glsl")
_HEAP = Pass("ground/heap.glsl")

_WAYS = (0, 1), (1, 0)
_WIDEST = 160.0  # texels
_CELLS = 4  # the fewest across a rim
_LARGEST_CELL = 8  # texels
_SHOULDER = 0.7  # of the width: how far from a body the rim comes to its full height


class Rims:
    def __init__(self, columns: Columns) -> None:
        self._columns = columns

    # Both are zero between uses, and a plain dent needs neither.
    @functools.cached_property
    def _landed(self) -> Field:
        return Field(self._columns.chart.size)

    @functools.cached_property
    def _room(self) -> Field:
        return Field(self._columns.chart.size, 2)

    def carry(self, before: Field, pressed: Region) -> Region:
        """Moves what the layer has lost since `before` off to the bodies' edges. Gives where it landed."""
        columns = self._columns
        tiles, scratch, places = columns.tiles, columns.scratch, columns.chart.places
        with pressed.cover.borrowing(scratch.now, scratch.spare) as within:
            _SPILL(
                scratch.now,
                within,
                before=before,
                after=columns.layer.now,
                places=places,
                compaction=columns.settings.compaction,
                **columns.inputs,
            )
            found = tiles.greatest(scratch.now, pressed)
            spilt = tiles.where(found[..., 2] > 1e-5 * columns.settings.depth)
            covered = tiles.where(found[..., 3] > 0) | spilt
            if not spilt:
                return spilt
            COPY(scratch.spare, within, previous=scratch.now)
            for jump in _jumps(covered, spilt):
                _FLOOD(scratch, (covered & spilt.grown(jump)).cover, jump=jump)
            with onto(self._landed, add=True):
                corners = Table(np.tile(spilt.corners, 2))
                count = len(spilt.corners) * tiles.side**2
                _CARRY.numbered(
                    count, corners=corners, side_bits=tiles.side.bit_length() - 1, spill=scratch.now
                )
        return tiles.where(tiles.greatest(self._landed, covered.grown(1))[..., 0] > 0)

    def spread(self, landed: Region, metres: float, ceiling: float = 1e9) -> Region:
        """Spreads what was carried, and what stands over the `ceiling`. Gives where it may have gone."""
        columns, settings, chart = self._columns, self._columns.settings, self._columns.chart
        width = min(max(metres / chart.texel, 1.5), _WIDEST)
        # A cell must not reach across the gutters between islands.
        cell = min(1 << int(math.log2(max(width / _CELLS, 1))), 2 if columns.stretch else _LARGEST_CELL)
        # Going through cells blurs too, so these are narrowed to keep the crest as high.
        shoulder = math.sqrt((_SHOULDER * width / cell) ** 2 - 1.3 * (cell > 1))
        reach = math.sqrt((width / cell) ** 2 - 2.0 * (cell > 1))
        weights = (1 - (np.arange(-_WIDEST, _WIDEST) / shoulder) ** 2).clip(0) ** 2
        region, scratch, room = landed.grown(width + cell), columns.scratch, self._room
        cells = Part(region.mask, SIDE // cell, chart.size)

        def blur(ways: Sequence[Size], width: float, divides: bool = False) -> None:
            _SPREAD(scratch, cells, way=ways[0], width=width, divides=False)
            _SPREAD(scratch, cells, way=ways[1], width=width, divides=divides)

        inputs = {"layer": columns.layer.now, "cell_side": cell, **columns.inputs}
        with (
            region.cover.borrowing(room, self._landed) as within,
            cells.borrowing(scratch.now, scratch.spare),
        ):
            _CROWD(scratch.now, cells, places=chart.places, **inputs)
            blur(_WAYS, shoulder)
            _ROOM(
                room,
                within,
                crowd=scratch.now,
                landed=self._landed,
                ceiling=ceiling,
                inside=weights.sum() ** 2,
                places=columns.first_places,
                clumping=settings.clumping,
                clod=0.7 * width * chart.texel,
                **inputs,
            )
            # What landed is divided by the room round it, and spread back the way that the room came.
            _GATHER(scratch, cells, room=room, cell_side=cell)
            blur(_WAYS, reach, divides=True)
            blur(_WAYS[::-1], reach)
            with region.stepping(columns.layer):
                sizes = settings.depth, ceiling
                _HEAP(columns.layer, within, rim=scratch.now, room=room, cell_side=cell, sizes=sizes)
        return region


def _jumps(covered: Region, spilt: Region) -> list[int]:
    """Halving jumps that add up to the way out from under the bodies, for all that is spilt."""
    side, out, free = covered.tiles.side, 0, ~covered
    while free and spilt & ~free:
        out, free = out + side, free.grown(side)
    furthest = out + side if free else max(covered.tiles.chart.size)
    return [1 << power for power in reversed(range((furthest - 1).bit_length()))]
