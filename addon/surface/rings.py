"""The rings of raindrops, at true size, on one tile of shallow water that puddles and lakes repeat."""

import numpy as np

from ..arrays import Array
from ..gpu import fourier
from ..gpu.field import Field, PingPong
from ..gpu.passes import Pass
from . import rainfall

_DENT = Pass("core/rings/dent.glsl")
_ADVANCE = Pass("core/rings/advance.glsl")
_SLOPES = Pass("core/rings/slopes.glsl")

SIDE, TEXEL = 512, 0.0035  # m
_LIQUID = 9.81, 0.0728 / 998, 0.01, 1e-6  # as advance.glsl takes it, for a puddle 1 cm deep
_DECAY = 3.5  # a second, mostly by drag on the bottom
_MAX_DROPS = 45.0  # on a square metre in a second. The rings of the smaller ones are lost among these
_STAMP = np.arange(-8, 9)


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
        self._craters.upload(
            craters(np.random.default_rng([self._seed % 2**32, number % 2**32]), seconds, rate)[..., None]
        )
        _DENT(self.waves, craters=self._craters)
        fourier.transform(self.waves)
        _ADVANCE(self.waves, liquid=_LIQUID, seconds=seconds, decay=_DECAY, texel=TEXEL)
        fourier.transform(self.waves, inverse=True)

    def slopes(self) -> Field:
        _SLOPES(self._slopes, waves=self.waves.now, texel=TEXEL)
        return self._slopes


def craters(random: np.random.Generator, seconds: float, rate: float) -> Array:
    """Each has a rim that holds its volume."""
    diameters, flux = rainfall.impacts(rate)
    larger = np.cumsum((flux * (diameters > 0.0007))[::-1])
    total = min(larger[-1], _MAX_DROPS * (1 + rate / 30) ** 0.5)
    count = random.poisson(total * (SIDE * TEXEL) ** 2 * seconds)
    diameter = diameters[::-1][np.searchsorted(larger, random.uniform(0, total, count))]
    radius = rainfall.crater_radius(diameter)[:, None, None]
    place = random.uniform(0, SIDE, (2, count, 1, 1))
    rows, columns = np.broadcast_arrays(place[0].astype(int) + _STAMP[:, None], place[1].astype(int) + _STAMP)
    squared = ((rows - place[0]) ** 2 + (columns - place[1]) ** 2) * (
        TEXEL / np.maximum(radius, 1.5 * TEXEL)
    ) ** 2
    heights = -0.9 * radius * (1 - squared) * np.exp(-squared)
    return np.bincount((rows % SIDE * SIDE + columns % SIDE).ravel(), heights.ravel(), SIDE * SIDE).reshape(
        SIDE, SIDE
    )
