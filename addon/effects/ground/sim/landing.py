"""Adds the clods that come down to the layer."""

from dataclasses import dataclass

import numpy as np

from ....arrays import Array, counted
from ....gpu.field import Field, Table
from ....gpu.program import Draw, draw_to
from ....gpu.regions import Region, Tiling
from ....surface.tiles import SIDE

_LAND = Draw("ground/land.glsl")

_PIECE = 2 * SIDE  # texels. So a piece lies in one page, and its corners are in all of its tiles.
_SPREAD = 1.7  # A clod that lands is so many times as wide.


@dataclass(frozen=True)
class Landings:
    """Clods, cut into rectangular pieces along a grid."""

    low: Array  # (N, 2): the first texel of each piece
    size: Array
    domes: Array  # (N, 4): its clod's middle from that texel, its radius, and its volume over a texel's area

    @classmethod
    def of(cls, spots: Array, volumes: Array, texel: float) -> "Landings":
        """Takes the clods' middles in metres across the chart."""
        middles, radii = spots / texel, np.maximum(_SPREAD * np.cbrt(volumes / 4.19) / texel, 1.5)
        low, high = (np.floor(middles + way * radii[:, None]).astype(int) for way in (-1, 1))
        first, counts = low // _PIECE, high // _PIECE - low // _PIECE + 1
        which, number = counted(counts[:, 0] * counts[:, 1])
        corners = _PIECE * (first[which] + np.stack(np.divmod(number, counts[which, 1]), 1))
        start, end = np.maximum(corners, low[which]), np.minimum(corners + _PIECE, high[which] + 1)
        domes = np.column_stack([middles[which] - start, radii[which], volumes[which] / texel**2])
        return cls(start, end - start, domes)

    @property
    def corners(self) -> Array:
        """Returns the texels at the pieces' corners, (4 N, 2)."""
        last = self.size - 1
        return np.concatenate([self.low + last * way for way in ((0, 0), (0, 1), (1, 0), (1, 1))])

    def moved(self, low: Array, is_kept: Array) -> "Landings":
        return Landings(low[is_kept], self.size[is_kept], self.domes[is_kept])

    def add_to(self, layer: Field, tiles: Tiling) -> Region:
        """Returns the tiles that they fall on."""
        if not len(self.low):
            return tiles.none
        pieces = np.column_stack([self.low, self.low + self.size, self.domes])
        pieces[:, 4:6] += self.low
        with draw_to(layer, add=True):
            _LAND.numbered(2 * len(pieces), pieces=Table.from_array(pieces), size=layer.size)
        columns, rows = np.minimum(self.corners // SIDE, np.array(tiles.size) - 1).T
        return tiles.from_indices(rows * tiles.size[0] + columns)
