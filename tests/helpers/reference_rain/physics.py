"""What pushes a drop, and how it dries."""

import numpy as np

from bl_ext.user_default.petrichor.addon.arrays import Array, lengths
from bl_ext.user_default.petrichor.addon.effects.rain.sim import physics
from bl_ext.user_default.petrichor.addon.effects.rain.sim.physics import DENSITY, MICROLITRE

_FRICTION, _MAX_SPEED = 0.11, 0.9


class Cap(physics.Cap):
    def radius(self, volume):
        return np.cbrt(np.maximum(volume, 1e-36) / self.unit_volume)

    def push(self, radius: Array, acceleration: Array, air: Array) -> Array:
        """The force of an acceleration and of a wind, both along the glass."""
        drag = self.drag * radius * radius * lengths(air)
        return DENSITY * self.volume(radius)[:, None] * acceleration + drag[:, None] * air


def speed(excess: Array, radius: Array) -> Array:
    """How fast a drop runs under a force beyond its grip."""
    return _MAX_SPEED * np.tanh(np.maximum(excess, 0) / (_FRICTION * 2 * radius * _MAX_SPEED))


def dried(volume: Array, seconds: float, drying_time: float) -> Array:
    """The volume that is left. A drop evaporates in proportion to its radius."""
    side = np.cbrt(np.maximum(volume, 1e-36) / MICROLITRE)
    area = np.maximum(1 - seconds / drying_time / (side * side), 0)  # as a share
    return volume * area * np.sqrt(area)
