"""Carries pressed material to the nearest free ground, and spreads it there as a rim.

A moving body presses new ground only along its leading edge, so most of the rim lands ahead of it.
"""

import functools
import math
from collections.abc import Sequence

import numpy as np

from ....arrays import Array
from ....gpu.field import Field, Size, Table
from ....gpu.passes import Pass, clearing_after
from ....gpu.program import Draw, draw_to
from ....gpu.regions import Region
from ....surface.tiles import COPY
from .columns import Columns

_DISPLACED = Pass("ground/displaced.glsl")
_JUMP_FLOOD = Pass("ground/jump_flood.glsl")
_CARRY = Draw("ground/carry_displaced.glsl")
_OCCUPANCY = Pass("ground/occupancy.glsl")
_RIM_WEIGHT = Pass("ground/rim_weight.glsl")
_RIM_BLUR = Pass("ground/rim_blur.glsl")
_SUM_WEIGHTS = Pass("ground/sum_rim_weights.glsl")
_ADD_RIM = Pass("ground/add_rim.glsl")

_AXES = (0, 1), (1, 0)
_MAX_WIDTH = 160.0  # texels
_MIN_CELLS = 4  # the fewest across a rim
_MAX_JUMP_ON_PAGES = 256  # texels
_MAX_CELL = 8  # texels
_SHOULDER = 0.7  # of the width: how far from a body the rim comes to its full height


class Rims:
    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._shares = self._no_shares = Field((1, 1))
        self.thrown = np.zeros(columns.tiles.size[::-1])  # m³ from each tile

    def throw(self, shares: Array | None) -> None:
        """This share of what is pressed in each tile is counted in `thrown`, and makes no rim."""
        self._shares = self._no_shares if shares is None else Field.from_array(shares[..., None])
        self.thrown[:] = 0

    # A plain dent needs neither of these.
    @functools.cached_property
    def _landed(self) -> Field:
        """The thickness that has been carried to each cell. It is zero between uses."""
        return Field(self._columns.chart.size)

    @functools.cached_property
    def _rim_weight(self) -> Field:
        return Field(self._columns.chart.size)

    def _width_and_cell(self, metres: float) -> tuple[float, int]:
        """A rim's width, and the side of its cells, in texels."""
        width = min(max(metres / self._columns.chart.texel, 1.5), _MAX_WIDTH)
        # A cell must not reach across the gutters between islands.
        largest = 2 if self._columns.max_texel_span else _MAX_CELL
        return width, min(1 << int(math.log2(max(width / _MIN_CELLS, 1))), largest)

    def raise_around(self, pressed: Region) -> Region:
        """Makes a rim of what the layer lost in its last step. Gives where it may have gone."""
        width = self._columns.settings.rim_width
        landed = self._carry(pressed, self._width_and_cell(width)[1])
        return self.spread(landed, width) if landed else landed

    def _carry(self, pressed: Region, cell: int) -> Region:
        """Moves the displaced material to the nearest cell that no body covers. Gives where it landed."""
        columns = self._columns
        tiles, scratch, side = columns.tiles, columns.scratch, columns.tiles.side // cell
        with clearing_after(pressed.tile_list.coarser(cell), scratch.now, scratch.spare) as cells:
            _DISPLACED(
                scratch.now,
                cells,
                before=columns.layer.spare,
                after=columns.layer.now,
                places=columns.chart.places,
                compaction=columns.settings.compaction,
                thrown_shares=self._shares,
                CELL=cell,
                **columns.inputs,
            )
            found, (left, bottom, right, top) = tiles.sums(scratch.now, pressed, cell), pressed.extent
            thrown = np.where(pressed.mask[bottom:top, left:right], found.values[..., 3], 0)
            self.thrown[bottom:top, left:right] += thrown * columns.chart.texel**2
            has_load = found.over(1e-5 * columns.settings.depth, 2)
            covered = found.over(0) | has_load
            if not has_load:
                return has_load
            COPY(scratch.spare, cells, previous=scratch.now)
            paging = tiles.paging(cell)
            for jump in _jumps(covered, has_load, side):
                if not paging["PAGE"] or jump * cell <= _MAX_JUMP_ON_PAGES:
                    _JUMP_FLOOD(scratch, covered.tile_list.coarser(cell), jump=jump, **paging)
            with draw_to(self._landed, add=True):
                corners = Table.from_array(np.tile(has_load.corners // cell, 2))
                count = len(has_load.corners) * side**2
                _CARRY.numbered(
                    count, corners=corners, side_bits=side.bit_length() - 1, displaced=scratch.now, **paging
                )
        return tiles.maxima(self._landed, covered.grown(1), cell).over(0)

    def spread(self, landed: Region, metres: float, ceiling: float = 1e9) -> Region:
        """Spreads what was carried, and what stands over the `ceiling`. Gives where it may have gone."""
        columns, settings, chart = self._columns, self._columns.settings, self._columns.chart
        width, cell = self._width_and_cell(metres)
        # Sampling onto cells and back blurs too, so the blurs are narrowed to keep the crest as high.
        shoulder = math.sqrt((_SHOULDER * width / cell) ** 2 - 1.3 * (cell > 1))
        blur_radius = math.sqrt((width / cell) ** 2 - 2.0 * (cell > 1))
        weights = (1 - (np.arange(-_MAX_WIDTH, _MAX_WIDTH) / shoulder) ** 2).clip(0) ** 2
        region, scratch, rim_weight = landed.grown(width + cell), columns.scratch, self._rim_weight
        cells, paging = region.tile_list.coarser(cell), columns.tiles.paging(cell)

        def blur(axes: Sequence[Size], width: float, divides: bool = False) -> None:
            _RIM_BLUR(scratch, cells, direction=axes[0], width=width, divides=False, **paging)
            _RIM_BLUR(scratch, cells, direction=axes[1], width=width, divides=divides, **paging)

        inputs = {"layer": columns.layer.now, "CELL": cell, **columns.inputs}
        with (
            clearing_after(cells, scratch.now, scratch.spare, self._landed),
            clearing_after(region.tile_list, rim_weight),
        ):
            _OCCUPANCY(
                scratch.now, cells, places=chart.places, landed=self._landed, ceiling=ceiling, **inputs
            )
            blur(_AXES, shoulder)
            _RIM_WEIGHT(
                rim_weight,
                region.tile_list,
                occupancy=scratch.now,
                full_occupancy=weights.sum() ** 2,
                places=columns.rest_places,
                clumping=settings.clumping,
                clod_width=0.7 * width * chart.texel,
                **columns.tiles.paging(),
                **inputs,
            )
            # What landed in a cell is shared among the texels round it, in proportion to their weights:
            # divide it by the blurred weights, and blur again. Reversing the axes keeps the volume exact.
            _SUM_WEIGHTS(scratch, cells, rim_weight=rim_weight, CELL=cell, **paging)
            blur(_AXES, blur_radius, divides=True)
            blur(_AXES[::-1], blur_radius)
            sizes = settings.depth, ceiling
            columns.layer.step(
                _ADD_RIM,
                region,
                rim=scratch.now,
                rim_weight=rim_weight,
                CELL=cell,
                sizes=sizes,
                **columns.tiles.paging(),
            )
        return region


def _jumps(covered: Region, has_load: Region, side: int) -> list[int]:
    """The jump lengths for jump flooding, in cells, of which a tile's side has `side`.

    They halve each time, and are just enough to reach free ground from anywhere under the bodies.
    """
    out, free = 0, ~covered
    while free and has_load & ~free and out < max(covered.tiles.size):
        out, free = out + 1, free.grown(1)
    furthest = side * (out + 1 if free else max(covered.tiles.size))
    return [1 << power for power in reversed(range((furthest - 1).bit_length()))]
