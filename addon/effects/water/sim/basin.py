"""What waves run in: the walls, the bed and the sponge, as the cells of each level."""

import numpy as np

from ....arrays import Array
from ....gpu.field import Field, Table
from ....gpu.passes import Pass, fill
from ....gpu.program import Kernel
from ....gpu.tile_lists import TileList
from ....surface.chart import GUTTER
from .atlas import Atlas
from .dispersion import Liquid
from .level import Level
from .plane import Plane
from .shores import Shores

_FIT = Pass("water/fit.glsl")
_BAR = Kernel("water/bar.glsl", (64, 1))

SPONGE = 36  # nodes of a border that soaks waves up

_ABSORPTION = 6.0  # a stiffer sponge reflects long waves, and a softer one lets them through
_BREAKING = 1.7  # radians a node. A wave that shallows have shortened beyond this no longer fits its grid
_SHALLOWEST = 0.004  # m


class Basin:
    def __init__(self, plane: Plane, shores: Shores, liquid: Liquid, has_bed: bool) -> None:
        """The liquid's depth is the greatest that there is."""
        self.plane, self.shores, self.liquid = plane, shores, liquid
        bed = shores.bed if has_bed else np.full((1, 1), np.nan)
        self._depths, self._has_bed = np.where(np.isnan(bed), np.float32(liquid.depth), bed), has_bed
        self._bed = Field.from_array(self._depths[..., None])
        bits = np.packbits(shores.dry, 1, bitorder="little")
        self._dry = Field.from_array(np.pad(bits, ((0, 0), (0, bits.shape[1] % 2))).view("<u2")[..., None])

    def fit(self, level: Level, atlas: Atlas, is_open: bool) -> None:
        """Fills the level's cells. If it `is_open`, it has a sponge round it."""
        liquid, k, texels = self.liquid, level.band.middle / level.spacing, level.spacing / self.plane.texel
        first = level.low * texels + GUTTER
        feels_bed = self._has_bed and self._least_depth(first, first + level.size * texels + 1) * k < 3
        fill(atlas.scratch, 0.0, TileList(level.total.box))
        if len(crossed := self.shores.crossed(level.low, level.size, level.spacing, self.plane.texel)):
            pairs = Table.from_array(np.resize(crossed, (-(-len(crossed) // 2), 4)))
            _BAR((pairs.count, 1), crossed=pairs, barred=atlas.scratch, count=pairs.count)
        stiffest = is_open * _ABSORPTION / SPONGE * liquid.group_speed(k) / level.spacing
        _FIT(
            atlas.cells,
            TileList(level.sides),
            dry=self._dry,
            barred=atlas.scratch,
            bed=self._bed,
            shortening=Field.from_array(liquid.shortening(k)[None]) if feels_bed else self._bed,
            level=level.place,
            grid=(*first, texels, _SHALLOWEST),
            losses=(SPONGE, float(stiffest), level.band.middle / _BREAKING, 0.5 * float(liquid.frequency(k))),
            chart=self.plane.size,
            HAS_BED=bool(feels_bed),
        )

    def _least_depth(self, low: Array, high: Array) -> float:
        """Takes two corners in the chart's texels."""
        size = np.array(self._depths.shape[::-1])
        (left, bottom), (right, top) = (
            (np.array([low, high]) / self.plane.size * size).astype(int).clip(0, size - 1)
        )
        return float(self._depths[bottom : top + 1, left : right + 1].min())
