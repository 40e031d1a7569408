"""Carries pressed material to the nearest free ground, and spreads it there as a rim.

A moving body presses new ground only along its leading edge, so most of the rim lands ahead of it.
"""

import functools
import math
from collections.abc import Sequence

from ....arrays import Array
from ....gpu.field import Field, Size
from ....gpu.passes import Pass, clearing_after, fill
from ....gpu.program import Draw, Input, draw_to
from ....gpu.regions import Region
from ....surface.selection import MARK_FIELD, Selection
from ....surface.tiles import COPY
from .columns import Columns

_DISPLACE = Pass("ground/displace.glsl")
_SUM_THROWN = Pass("ground/sum_thrown.glsl")
_MARK_LOAD = Pass("ground/load.glsl", "core/tiles/mark.glsl")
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
        self.thrown = Field(columns.tiles.size)  # the thickness from each tile, summed over its texels

    def throw(self, shares: Array | None) -> None:
        """This share of what is pressed in each tile is counted in `thrown`, and makes no rim."""
        self._shares = self._no_shares if shares is None else Field.from_array(shares[..., None])
        if shares is not None:
            fill(self.thrown, 0.0)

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

    def reach(self, metres: float) -> float:
        """Returns how many texels from where it lands a rim of this width is spread."""
        return sum(self._width_and_cell(metres))

    def press(self, gap: Field, region: Region) -> Region:
        """Presses the layer, and makes a rim of what it loses. Returns where that may have gone."""
        columns, width = self._columns, self._columns.settings.rim_width
        cell, scratch = self._width_and_cell(width)[1], columns.scratch
        with clearing_after(region.tile_list.coarser(cell), scratch.now, scratch.spare) as cells:
            _DISPLACE(
                scratch.now,
                cells,
                layer=columns.layer,
                gap=gap,
                places=columns.chart.places,
                compaction=columns.settings.compaction,
                thrown_shares=self._shares,
                CELL=cell,
                **columns.inputs,
            )
            if self._shares is not self._no_shares:
                side = columns.tiles.side
                _SUM_THROWN(
                    self.thrown, region.tile_list.coarser(side), displaced=scratch.now, SIDE=side // cell
                )
            covered = self._carry(region, cell)
        columns.selector.mark(MARK_FIELD, covered.grown(1), (0, 0), cell, map=self._landed)
        return self.spread(columns.selector.select(margin=self.reach(width)), width)

    def _carry(self, pressed: Region, cell: int) -> Region:
        """Moves the displaced material to the nearest free cell. Returns where it may have come from."""
        columns, scratch, paging = self._columns, self._columns.scratch, self._columns.tiles.paging(cell)
        limits = 0, 1e-5 * columns.settings.depth
        columns.selector.mark(_MARK_LOAD, pressed, limits, cell, displaced=scratch.now)
        if not (loaded := columns.selector.select(2)):
            return loaded.bound
        covered = columns.selector.select(1)
        COPY(scratch.spare, pressed.tile_list.coarser(cell), previous=scratch.now)
        jumps = _jumps(pressed, columns.tiles.side // cell)
        turns = [{"jump": jump} for jump in jumps if not paging["PAGE"] or jump * cell <= _MAX_JUMP_ON_PAGES]
        _JUMP_FLOOD.repeat(scratch, covered.tile_list.coarser(cell), turns, **paging)
        cells = loaded.tile_list.coarser(cell)
        left, bottom, right, top = cells.texels
        with draw_to(self._landed, add=True):
            _CARRY.numbered((right - left) * (top - bottom), displaced=scratch.now, **cells.inputs, **paging)
        return covered.bound

    def spread(self, around: Selection, metres: float, ceiling: float = 1e9) -> Region:
        """Spreads what was carried, and what stands over the `ceiling`. Returns where it may have gone.

        The tiles must take in the rim's `reach`.
        """
        if not around:
            return around.bound
        columns, settings, chart = self._columns, self._columns.settings, self._columns.chart
        width, cell = self._width_and_cell(metres)
        # Sampling onto cells and back blurs too, so the blurs are narrowed to keep the crest as high.
        shoulder = math.sqrt((_SHOULDER * width / cell) ** 2 - 1.3 * (cell > 1))
        blur_radius = math.sqrt((width / cell) ** 2 - 2.0 * (cell > 1))
        weights = [(1 - (cells / shoulder) ** 2) ** 2 for cells in range(1, math.ceil(shoulder))]
        within, scratch, rim_weight = around.tile_list, columns.scratch, self._rim_weight
        cells, paging = within.coarser(cell), columns.tiles.paging(cell)

        def blur(axes: Sequence[Size], width: float, dividing: int = -1) -> None:
            turns: list[dict[str, Input]] = [
                {"direction": axis, "divides": turn == dividing} for turn, axis in enumerate(axes)
            ]
            _RIM_BLUR.repeat(scratch, cells, turns, width=width, **paging)

        inputs = {"layer": columns.layer, "CELL": cell, **columns.inputs}
        with clearing_after(cells, scratch.now, scratch.spare, self._landed):
            _OCCUPANCY(
                scratch.now, cells, places=chart.places, landed=self._landed, ceiling=ceiling, **inputs
            )
            blur(_AXES, shoulder)
            _RIM_WEIGHT(
                rim_weight,
                within,
                occupancy=scratch.now,
                full_occupancy=(1 + 2 * sum(weights)) ** 2,
                places=columns.rest_places,
                clumping=settings.clumping,
                clod_width=0.7 * width * chart.texel,
                **columns.tiles.paging(),
                **inputs,
            )
            # What landed in a cell is shared among the texels round it, in proportion to their weights:
            # divide it by the blurred weights, and blur again. Reversing the axes keeps the volume exact.
            _SUM_WEIGHTS(scratch, cells, rim_weight=rim_weight, CELL=cell, **paging)
            blur((*_AXES, *_AXES[::-1]), blur_radius, dividing=1)
            sizes = settings.depth, ceiling
            _ADD_RIM(
                columns.layer,
                within,
                rim=scratch.now,
                rim_weight=rim_weight,
                CELL=cell,
                sizes=sizes,
                **columns.tiles.paging(),
            )
        return around.bound


def _jumps(pressed: Region, side: int) -> list[int]:
    """Returns the jump lengths for jump flooding, in cells, of which a tile's side has `side`.

    They halve each time, and are just enough to reach free ground from anywhere in the region.
    """
    return [1 << power for power in reversed(range((side * pressed.thickness - 1).bit_length()))]
