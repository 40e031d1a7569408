"""A drop on glass as a spherical cap: its size, its grip, and what pushes it. All in SI units."""

import math
from dataclasses import dataclass

import numpy as np

from ....arrays import Array, unit
from .settings import RainSettings

DENSITY = 998.0
TENSION = 0.0728
MICROLITRE = 1e-9
MAX_VOLUME = 250 * MICROLITRE  # A drop spills what it holds beyond this.
DRIP = 70 * MICROLITRE  # that gathers at a lower edge before it falls

_AIR_DRAG = 0.5 * 1.2 * 0.35  # half the air's density, times a drag coefficient inside the boundary layer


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
    def unit_volume(self) -> float:
        cosine = math.cos(self.angle)
        return math.pi / 3 * (2 - 3 * cosine + cosine**3) / math.sin(self.angle) ** 3

    def volume(self, radius: Array) -> Array:
        return self.unit_volume * radius * radius * radius

    def grip(self, radius: Array) -> Array:
        """Furmidge's force: the most that the contact line can hold."""
        return 2 * radius * TENSION * self.hysteresis

    def holding_radius(self, acceleration: float, air: float = 0.0) -> float:
        """The radius of the largest drop that holds against this acceleration and wind along the glass."""
        weight, drag = DENSITY * self.unit_volume * acceleration, self.drag * air * air
        grip = 2 * TENSION * self.hysteresis
        return 2 * grip / (drag + math.sqrt(drag * drag + 4 * weight * grip) + 1e-9)

    @property
    def drag(self) -> float:
        """The air's force on a drop, divided by the squares of its radius and of the wind speed."""
        return _AIR_DRAG * 4 / 3 * math.tan(self.angle / 2)


def dirt(seed: int) -> Array:
    """Sine waves in space, so that every drop meets the same dirt at the same place: vector and phase."""
    random, spans = np.random.default_rng([seed, 1]), np.geomspace(0.012, 0.14, 9)
    waves = unit(random.normal(size=(9, 3))) * (2 * np.pi / spans)[:, None]
    return np.column_stack([waves, random.uniform(0, 2 * np.pi, 9)])
