"""Sheets of heavier rain, as three crossing waves that the wind carries along. Lengths are in metres.

A place's waves are the sines of `TURN` applied to `PITCH` times the place, plus the frame's `phases`.
"""

import math

import numpy as np

from ....arrays import Array

PITCH, TURN = (0.45, 0.38, 0.1), (0.9, 0.6, 0.4)  # radians in a metre, and an XYZ Euler rotation
LEAST_RATE = 15.0  # mm/h, under which there are no sheets

_ALOFT = 4.0  # m/s by which sheets outrun the wind at the ground


def _turned(vector: Array) -> Array:
    vector = vector.copy()
    for axis, angle in enumerate(TURN):
        pair = [(axis + 1) % 3, (axis + 2) % 3]
        turned = complex(*vector[pair]) * complex(math.cos(angle), math.sin(angle))
        vector[pair] = turned.real, turned.imag
    return vector


def phases(drift: Array, mean_wind: Array, seconds: float) -> Array:
    """`drift` is how far the air has gone, less the mean wind's share."""
    speed = float(np.linalg.norm(mean_wind))
    way = mean_wind / speed if speed else np.array([1.0, 0.0])
    travelled = drift + way * (speed + _ALOFT) * seconds
    return -_turned(np.append(travelled, 0) * PITCH) % math.tau


def strength(rate: float, gusts: float) -> float:
    """Returns how much the sheets stand out, from 0 to 1."""
    return float(np.interp(rate, (LEAST_RATE, 45), (0, 1))) * gusts / (gusts + 0.5)
