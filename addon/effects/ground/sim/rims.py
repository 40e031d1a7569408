"""Carries pressed material to the nearest free ground, and spreads it there as a rim.

A moving body presses new ground only along its leading edge, so most of the rim lands ahead of it.
"""

import functools
import math
from collections.abc import Sequence

import numpy as np

from ....gpu.field import Field, Size, Table
from ....gpu.passes import Pass
from ....gpu.program import Draw, draw_to
from ....gpu.regions import Region
from ....surface.tiles import COPY
from .columns import Columns

_SPILL = Pass("ground/displaced.glsl")
_FLOOD = Pass("ground/jump_flood.glsl")
_CARRY = Draw("ground/carry_displaced.glsl")
_CROWD = Pass("ground/occupancy.glsl")
_ROOM = Pass("ground/rim_weight.glsl")
_SPREAD = Pass("ground/rim_blur.glsl")
_GATHER = Pass("ground/sum_rim_weights.glsl")
_HEAP = Pass("ground/add_rim.glsl")

_WAYS = (0, 1), (1, 0)
_WIDEST = 160.0  # texels
_CELLS = 4  # the fewest across a rim
_LARGEST_CELL = 8  # texels
_SHOULDER = 0.7  # of the width: how far from a body the rim comes to its full height


class Rims:
    def __init__(self, columns: Columns) -> None:
        self._columns = columns

    # A plain dent needs neither of these.
    @functools.cached_property
    def _landed(self) -> Field:
        """In cells. It is zero between uses."""
        return Field(self._columns.chart.size)

    @functools.cached_property
    def _room(self) -> Field:
        return Field(self._columns.chart.size)

    def _sized(self, metres: float) -> tuple[float, int]:
        """A rim's width, and the side of its cells, in texels."""
        width = min(max(metres / self._columns.chart.texel, 1.5), _WIDEST)
        # A cell must not reach across the gutters between islands.
        largest = 2 if self._columns.stretch else _LARGEST_CELL
        return width, min(1 << int(math.log2(max(width / _CELLS, 1))), largest)

    def raise_round(self, pressed: Region) -> Region:
        """Makes a rim of what the layer lost in its last step. Gives where it may have gone."""
        width = self._columns.settings.rim_width
        landed = self._carry(pressed, self._sized(width)[1])
        return self.spread(landed, width) if landed else landed

    def _carry(self, pressed: Region, cell: int) -> Region:
        """Moves it off to the bodies' edges. Gives where it landed."""
        columns = self._columns
        tiles, scratch, side = columns.tiles, columns.scratch, columns.tiles.side // cell
        with pressed.tile_mask.coarser(cell).clearing_after(scratch.now, scratch.spare) as cells:
            _SPILL(
                scratch.now,
                cells,
                before=columns.layer.spare,
                after=columns.layer.now,
                places=columns.chart.places,
                compaction=columns.settings.compaction,
                CELL=cell,
                **columns.inputs,
            )
            found = tiles.maxima(scratch.now, pressed, cell)
            spilt = found.over(1e-5 * columns.settings.depth, 2)
            covered = found.over(0, 3) | spilt
            if not spilt:
                return spilt
            COPY(scratch.spare, cells, previous=scratch.now)
            for jump in _jumps(covered, spilt, side):
                _FLOOD(scratch, covered.tile_mask.coarser(cell), jump=jump)
            with draw_to(self._landed, add=True):
                corners = Table.from_array(np.tile(spilt.corners // cell, 2))
                count = len(spilt.corners) * side**2
                _CARRY.numbered(count, corners=corners, side_bits=side.bit_length() - 1, spill=scratch.now)
        return tiles.maxima(self._landed, covered.grown(1), cell).over(0)

    def spread(self, landed: Region, metres: float, ceiling: float = 1e9) -> Region:
        """Spreads what was carried, and what stands over the `ceiling`. Gives where it may have gone."""
        columns, settings, chart = self._columns, self._columns.settings, self._columns.chart
        width, cell = self._sized(metres)
        # Going through cells blurs too, so these are narrowed to keep the crest as high.
        shoulder = math.sqrt((_SHOULDER * width / cell) ** 2 - 1.3 * (cell > 1))
        reach = math.sqrt((width / cell) ** 2 - 2.0 * (cell > 1))
        weights = (1 - (np.arange(-_WIDEST, _WIDEST) / shoulder) ** 2).clip(0) ** 2
        region, scratch, room = landed.grown(width + cell), columns.scratch, self._room
        cells = region.tile_mask.coarser(cell)

        def blur(ways: Sequence[Size], width: float, divides: bool = False) -> None:
            _SPREAD(scratch, cells, way=ways[0], width=width, divides=False)
            _SPREAD(scratch, cells, way=ways[1], width=width, divides=divides)

        inputs = {"layer": columns.layer.now, "CELL": cell, **columns.inputs}
        with (
            cells.clearing_after(scratch.now, scratch.spare, self._landed),
            region.tile_mask.clearing_after(room),
        ):
            _CROWD(scratch.now, cells, places=chart.places, landed=self._landed, ceiling=ceiling, **inputs)
            blur(_WAYS, shoulder)
            _ROOM(
                room,
                region.tile_mask,
                crowd=scratch.now,
                inside=weights.sum() ** 2,
                places=columns.first_places,
                clumping=settings.clumping,
                clod=0.7 * width * chart.texel,
                **inputs,
            )
            # What landed is divided by the room round it, and spread back the way that the room came.
            _GATHER(scratch, cells, room=room, CELL=cell)
            blur(_WAYS, reach, divides=True)
            blur(_WAYS[::-1], reach)
            sizes = settings.depth, ceiling
            columns.layer.step(_HEAP, region, rim=scratch.now, room=room, CELL=cell, sizes=sizes)
        return region


def _jumps(covered: Region, spilt: Region, side: int) -> list[int]:
    """Halving jumps that add up to the way out from under the bodies, in cells of which a tile is `side`."""
    out, free = 0, ~covered
    while free and spilt & ~free:
        out, free = out + 1, free.grown(1)
    furthest = side * (out + 1 if free else max(covered.tiles.size))
    return [1 << power for power in reversed(range((furthest - 1).bit_length()))]
