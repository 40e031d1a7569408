"""Bodies that fall into the water. A fast one drags a cavity after it, which closes in a jet."""

import math
from dataclasses import dataclass

import numpy as np

from ....arrays import Array, transform
from ....surface.sweep import Motion
from . import spots
from .plane import Plane

GRAVITY = 9.81  # m/s², as points fall in the nodes

_PARTS = 5  # in which a cavity opens


@dataclass(frozen=True)
class Impact:
    place: Array
    velocity: Array
    radius: float  # of the part that strikes
    time: float

    @classmethod
    def of(cls, body: Motion, plane: Plane, start: float, seconds: float) -> "Impact | None":
        """If its lowest point goes under, fast, in the frame that begins at `start`."""
        box = plane.box(body)
        if not box[0, 2] <= 0 < box[1, 2]:
            return None
        every = 1 + len(body.later.points) // 2000
        before = transform(plane.from_surface @ body.start, body.earlier.points[::every])
        after = transform(plane.from_surface @ body.end, body.later.points[::every])
        over, under = float(before[:, 2].min()), float(after[:, 2].min())
        if not under <= 0 < over:
            return None
        is_low = after[:, 2] <= under + 0.5 * np.ptp(after, axis=0).min()
        radius, share = math.sqrt(np.ptp(after[is_low, :2], axis=0).prod()) / 2, over / (over - under)
        first, last = before[is_low].mean(0), after[is_low].mean(0)
        velocity = np.append((last - first)[:2], under - over) / seconds
        made = cls((first + (last - first) * share) * (1, 1, 0), velocity, radius, start + share * seconds)
        return made if radius and made.hardness else None

    @property
    def speed(self) -> float:
        return float(-self.velocity[2])

    @property
    def hardness(self) -> float:
        """From 0 to 1, by the Froude number. Under 1 the water closes behind the body as it goes."""
        return min(max(self.speed**2 / (2 * GRAVITY * self.radius) - 1, 0) / 6, 1) ** 0.5

    @property
    def crater(self) -> float:
        """The radius of a half-round one that holds the energy given to the water under the body."""
        return (4 / 3 * self.radius**3 * self.speed**2 / GRAVITY) ** 0.25

    @property
    def opening(self) -> float:
        """Seconds in which the cavity opens. It has closed again in about twice that."""
        return 0.85 * math.sqrt(self.crater / GRAVITY)

    def dents(self) -> Array:
        radius, times = 0.7 * self.crater, self.time + np.arange(_PARTS) / _PARTS * self.opening
        depth = self.crater * self.hardness * 0.9 / _PARTS
        return spots.dents(np.tile(self.place, (_PARTS, 1)), radius, depth, times)
