"""How surfaces wet and dry, and how water gathers."""

import numpy as np

from ....arrays import Array

# The columns of a row of amounts.
DAMP, FILM, WATER = range(3)  # shares from 0 to 1, and millimetres gathered in hollows

_SOAKED = np.array([0.25, 0.12])  # mm of rain that darken a surface, and that give it a film
_DRYING = np.array([1500.0, 300.0])  # s. The shine goes before the darkness does
DRAINING = 600.0  # s in which most of the water runs off, once the rain has ended
EVAPORATING = 5000.0  # s in which most of what stays in puddles is gone
EARLIER_RATE = 10.0  # mm/h of the rain that has ended before a shot starts


def steady(rain: Array) -> Array:
    """The amounts after it has rained so for a long time. `rain` holds a rate in mm/h for each row."""
    return advanced(np.zeros((len(rain), 3)), rain, 1e9)


def left(dampness: float) -> Array:
    """Returns the amounts once steady rain has ended, and things have dried to this dampness."""
    soaked = steady(np.array([EARLIER_RATE]))
    return advanced(soaked, np.zeros(1), -_DRYING[0] * np.log(dampness))[0] if dampness else np.zeros(3)


def pooled_at(dampness: float, heaviest: float) -> float:
    """Returns the share of the puddles of the `heaviest` rain that the earlier rain has left by then."""
    return float(dampness ** (_DRYING[0] / EVAPORATING)) * min(EARLIER_RATE / heaviest, 1.0)


def most_water(rate: float) -> float:
    """Returns the millimetres that gather in hollows in long rain of this rate."""
    return rate / 3600 * DRAINING


def advanced(amounts: Array, rain: Array, seconds: float) -> Array:
    """Exact for any length of time."""
    landing = rain[:, None] / 3600
    gain = np.column_stack([landing / _SOAKED, landing])
    loss = np.column_stack([landing / _SOAKED + 1 / _DRYING, np.full(len(rain), 1 / DRAINING)])
    settled = gain / loss
    return settled + (amounts - settled) * np.exp(-loss * seconds)


def dried_and_wetted(rain: float, seconds: float) -> tuple[float, float]:
    """The share of its dampness that a surface loses in shelter, and that a dry one gains in the open."""
    rates = np.array([0.0, rain])
    sheltered, exposed = advanced(np.array([[1.0] * 3, [0.0] * 3]), rates, seconds)[:, DAMP]
    return 1 - sheltered, exposed
