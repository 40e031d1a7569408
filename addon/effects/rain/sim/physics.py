"""A drop on glass as a spherical cap: its size, its grip, and what pushes it. All in SI units."""

import math
from dataclasses import dataclass

import numpy as np

from ....arrays import Array, lengths
from .settings import RainSettings

DENSITY = 998.0
TENSION = 0.0728
MICROLITRE = 1e-9

_AIR_DRAG = 0.5 * 1.2 * 0.35  # half the air's density, times a drag coefficient inside the boundary layer
_FRICTION = 0.11  # N for a metre of width and a metre a second: about 100 times water's viscosity
_MAX_SPEED = 0.9  # m/s


@dataclass(frozen=True)
class Cap:
    angle: float  # at which drops meet the glass
    hysteresis: float  # cos(receding) - cos(advancing)

    @classmethod
    def from_settings(cls, settings: RainSettings) -> "Cap":
        receding = min(settings.receding, settings.advancing)
        hysteresis = max(math.cos(receding) - math.cos(settings.advancing), 0.02)
        return cls((settings.advancing + receding) / 2, hysteresis)

    @property
    def _unit_volume(self) -> float:
        cosine = math.cos(self.angle)
        return math.pi / 3 * (2 - 3 * cosine + cosine**3) / math.sin(self.angle) ** 3

    def radius(self, volume: Array) -> Array:
        """The radius of the circle that a drop wets."""
        return _cube_root(volume / self._unit_volume)

    def volume(self, radius: Array) -> Array:
        return self._unit_volume * radius * radius * radius

    def grip(self, radius: Array) -> Array:
        """Furmidge's force: the most that the contact line can hold."""
        return 2 * radius * TENSION * self.hysteresis

    def holding_radius(self, acceleration: float, air: float = 0.0) -> float:
        """The radius of the largest drop that holds against this acceleration and wind along the glass."""
        weight, drag = DENSITY * self._unit_volume * acceleration, self._drag * air * air
        grip = 2 * TENSION * self.hysteresis
        return 2 * grip / (drag + math.sqrt(drag * drag + 4 * weight * grip) + 1e-9)

    @property
    def _drag(self) -> float:
        """The air's force on a drop, divided by the squares of its radius and of the wind speed."""
        return _AIR_DRAG * 4 / 3 * math.tan(self.angle / 2)

    def push(self, radius: Array, acceleration: Array, air: Array) -> Array:
        """The force of an acceleration and of a wind, both along the glass."""
        drag = self._drag * radius * radius * lengths(air)
        return DENSITY * self.volume(radius)[:, None] * acceleration + drag[:, None] * air


def speed(excess: Array, radius: Array) -> Array:
    """How fast a drop runs under a force beyond its grip."""
    return _MAX_SPEED * np.tanh(np.maximum(excess, 0) / (_FRICTION * 2 * radius * _MAX_SPEED))


def dried(volume: Array, seconds: float, drying_time: float) -> Array:
    """The volume that is left. A drop evaporates in proportion to its radius."""
    side = _cube_root(volume / MICROLITRE)
    area = np.maximum(1 - seconds / drying_time / (side * side), 0)  # as a share
    return volume * area * np.sqrt(area)


def _cube_root(values: Array) -> Array:
    """Good to a part in a million, and several times faster than `np.cbrt`. It is never quite 0."""
    return np.exp(np.log(np.maximum(values, 1e-36).astype(np.float32)) / 3).astype(float)
