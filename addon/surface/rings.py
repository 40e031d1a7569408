"""The rings of raindrops, at true size, on one tile of shallow water that puddles and lakes repeat."""

import numpy as np

from ..arrays import Array
from ..gpu import fourier
from ..gpu.field import Field, PingPong, Table
from ..gpu.passes import Pass, clearing_after
from ..gpu.tile_lists import TileList
from . import rainfall

_CRATERS = Pass("core/rings/craters.glsl")
_DENT = Pass("core/rings/dent.glsl")
_ADVANCE = Pass("core/rings/advance.glsl")
_SLOPES = Pass("core/rings/slopes.glsl")

SIDE, TEXEL = 512, 0.0035  # m
_LIQUID = 9.81, 0.0728 / 998, 0.01, 1e-6  # as advance.glsl takes it, for a puddle 1 cm deep
_DECAY = 3.5  # a second, mostly by drag on the bottom
_MAX_DROPS = 45.0  # on a square metre in a second. The rings of the smaller ones are lost among these
_REACH, _TILE = 8, 16  # texels from a crater's middle, and along the side of a tile


class Rings:
    def __init__(self, seed: int) -> None:
        self._seed = seed
        self.waves, self._craters, self._slopes = (
            PingPong((SIDE, SIDE), 2),
            Field((SIDE, SIDE)),
            Field((SIDE, SIDE), 4),
        )

    def step(self, number: int, seconds: float, rate: float) -> None:
        """`number` chooses the step's drops."""
        new = craters(np.random.default_rng([self._seed % 2**32, number % 2**32]), seconds, rate)
        columns, rows = (new[:, :2].T.astype(int)[..., None] + (-_REACH, _REACH)) % SIDE // _TILE
        reached = np.zeros((SIDE // _TILE,) * 2, bool)
        reached[rows[:, :, None], columns[:, None]] = True
        with clearing_after(TileList.of_mask(reached, _TILE), self._craters) as tiles:
            _CRATERS(self._craters, tiles, craters=Table.from_array(new), sizes=(len(new), SIDE, _REACH))
            _DENT(self.waves, craters=self._craters)
        fourier.transform(self.waves)
        _ADVANCE(self.waves, liquid=_LIQUID, seconds=seconds, decay=_DECAY, texel=TEXEL)
        fourier.transform(self.waves, inverse=True)

    def slopes(self) -> Field:
        _SLOPES(self._slopes, waves=self.waves.now, texel=TEXEL)
        return self._slopes


def craters(random: np.random.Generator, seconds: float, rate: float) -> Array:
    """Each row is a place and a width in texels, and a depth in metres."""
    diameters, flux = rainfall.impacts(rate)
    larger = np.cumsum((flux * (diameters > 0.0007))[::-1])
    total = min(larger[-1], _MAX_DROPS * (1 + rate / 30) ** 0.5)
    count = random.poisson(total * (SIDE * TEXEL) ** 2 * seconds)
    diameter = diameters[::-1][np.searchsorted(larger, random.uniform(0, total, count))]
    radius, (row, column) = rainfall.crater_radius(diameter), random.uniform(0, SIDE, (2, count))
    return np.column_stack([column, row, np.maximum(radius / TEXEL, 1.5), 0.9 * radius])
