"""Falling rain: how many drops of each size land, and how fast."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array

# Given points in a surface's space and their normals, the share of the weather that reaches each.
Exposure = Callable[[Array, Array], Array]

_DIAMETERS = np.linspace(0.1, 6.0, 591)  # mm; larger drops break up as they fall
_MEASURED = ((0, 0.5, 1, 2, 3, 4, 5, 6), (0, 2.06, 4.03, 6.49, 8.06, 8.83, 9.09, 9.18))  # Gunn and Kinzer


def fall_speed(diameter: Array) -> Array:
    """In m/s, for diameters in metres."""
    return np.interp(diameter * 1000, *_MEASURED)


def size_slope(rate: float) -> float:
    """Marshall and Palmer's: drops are e times rarer for each step of one over this in diameter, in mm."""
    return 4.1 * max(rate, 1e-6) ** -0.21


def crater_radius(diameter: Array) -> Array:
    """Of a half-round crater whose lifted water holds the drop's kinetic energy."""
    return (diameter**3 * fall_speed(diameter) ** 2 / (3 * 9.81)) ** 0.25


def impacts(rate: float) -> tuple[Array, Array]:
    """Diameters in metres, and how many drops of each land on a level square metre in a second.

    Sizes follow Marshall and Palmer, scaled so that the drops add up to `rate` mm/h.
    """
    diameters = _DIAMETERS / 1000
    flux = np.exp(-size_slope(rate) * _DIAMETERS) * fall_speed(diameters)
    return diameters, flux * (rate / 3.6e6) / (flux @ (np.pi / 6 * diameters**3))
