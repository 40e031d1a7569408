"""The water's dispersion, as polynomials in a grid's Laplacian.

A wave is a complex field: its height, and the height that it will have a quarter of a period on. A step turns
each of the Laplacian's own modes through its angle. Walls are part of that Laplacian, so nothing passes them.
A polynomial of low degree is true for only an octave or two, so each level of grid carries one band of waves.
"""

import functools
import math
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import chebyshev

from ....arrays import Array

DENSITY = 998.0  # kg/m³
CROSSOVER = 0.45  # radians a node, under which a level usually leaves waves to the next

_STIFFEST = 16 / 3  # the Laplacian's greatest eigenvalue
_DEGREES = (16, 18, 20, 24, 28, 34, 40, 48, 60, 76, 96)
_SAMPLES = np.cos(np.pi * (np.arange(384) + 0.5) / 384)


@dataclass(frozen=True)
class Liquid:
    gravity: float
    tension: float  # N/m
    viscosity: float  # m²/s
    depth: float  # m

    def frequency(self, k: Array | float, depth: Array | None = None) -> Array:
        """In radians a second, of waves of k radians a metre."""
        restoring = self.gravity * k + self.tension / DENSITY * k**3
        return np.sqrt(restoring * np.tanh(k * (self.depth if depth is None else depth)))

    def group_speed(self, k: Array | float) -> Array:
        return (self.frequency(1.01 * k) - self.frequency(0.99 * k)) / (0.02 * k)

    def shortening(self, k: float) -> Array:
        """Returns 64 rising depths, each with such a wave's length there as a share of its length here."""
        shares = np.geomspace(0.05, 1, 64)
        ratios = np.square(self.frequency(k) / self.frequency(k / shares, np.array(1e9))).clip(0, 1 - 1e-9)
        return np.column_stack([np.minimum(np.arctanh(ratios) * shares / k, self.depth), shares])


@dataclass(frozen=True)
class Band:
    spacing: float  # m between nodes
    finer: int  # how many levels its sources have come down through, and its waves will go up through
    least: float = CROSSOVER  # radians a node, of the waves that it takes
    most: float = 2 * CROSSOVER  # If no level is finer, it takes those over this too.

    @property
    def middle(self) -> float:
        return 0.94 * math.sqrt(self.least * self.most)


def _wavenumbers() -> Array:
    """In radians a node, for each of the samples."""
    k = np.linspace(0, 3.4, 2000)
    x, y = np.cos(k * math.cos(math.pi / 8)), np.cos(k * math.sin(math.pi / 8))
    eigenvalues = (10 - 4 * x - 4 * y - 2 * x * y) / 3
    return np.interp((_SAMPLES + 1) / 2 * _STIFFEST, [*eigenvalues, _STIFFEST], [*k, 4.4])


def _fit(values: Array, weights: Array, degree: int) -> Array:
    return np.linalg.lstsq(chebyshev.chebvander(_SAMPLES, degree) * weights[:, None], values * weights, None)[
        0
    ]


def _turning(wanted: Array, matters: Array, degree: int) -> Array:
    """A fit that nowhere exceeds 1. Waves outside the band may do as they like, so long as they fade."""
    weights, basis = np.maximum(matters, 0.01), chebyshev.chebvander(_SAMPLES, degree)
    solve, target = np.linalg.pinv(basis * weights[:, None]), wanted
    for _ in range(30):
        found = basis @ (solve @ (target * weights))
        free = found * np.minimum(0.99 / np.abs(found).clip(1e-9), 1)
        target = np.where(matters > 0.01, wanted, free)
    series = solve @ (target * weights)
    everywhere = np.cos(np.linspace(0, np.pi, 4000))
    return series / max(np.abs(chebyshev.chebval(everywhere, series)).max(), 1)


@functools.lru_cache(256)
def series(liquid: Liquid, band: Band, seconds: float) -> Array:
    """Returns one step, as a row for each term: the `factors` and `more` of term.glsl."""
    per_node = _wavenumbers()
    k = per_node / band.spacing
    angle = liquid.frequency(k) * seconds
    # Waves under four nodes long would show the grid.
    wanted = np.exp(-1j * angle - 2 * liquid.viscosity * k**2 * seconds - angle * (per_node / 2.8) ** 8)
    share = -np.expm1(-((per_node / band.least) ** 4))
    if band.finer:
        share *= np.exp(-((per_node / band.most) ** 4) + per_node**2 * (1 - 0.25**band.finer) / 3)
    # The rate of the steps and the jagged outline of a body would both make waves.
    smooth = np.exp(-((angle / 3) ** 4) - 0.65 * per_node**2 * (not band.finer))
    matters = np.where(share > 0.015, share.clip(0, 1) * np.exp(-((per_node / 2) ** 4)), 0)
    tolerance, evenly = 2e-3 * np.clip(np.interp(-band.middle, -per_node, angle), 0.15, 2), np.ones(len(k))
    for degree in [each for each in _DEGREES if each * band.least > (7 if seconds else 10)]:
        waves = _turning(wanted, matters, degree)
        if (np.abs(chebyshev.chebval(_SAMPLES, waves) - wanted) * matters).max() < tolerance:
            break
    terms = np.column_stack([waves, *(_fit(wanted * share * each, evenly, degree) for each in (1, smooth))])
    recurrence = [(0, 0), *[(2, 1)] * (degree - 1), (1, 1)]
    return np.hstack([terms[::-1].copy().view(float), recurrence], dtype=np.float32)
