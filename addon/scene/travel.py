"""How a surface moves through the world, from where it stands in neighbouring frames."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, transform, unit
from .bodies import is_cut
from .surface import Surface


@dataclass(frozen=True)
class Stance:
    to_world: Array  # (3, 4): from surface space, in metres
    middle: Array  # of the surface in its own space, which bones and shape keys move
    size: float

    @classmethod
    def of(cls, surface: Surface) -> "Stance":
        to_world = np.linalg.inv(surface.from_world)[:3] * np.linalg.norm(surface.from_world[0, :3])
        points = surface.points
        return cls(to_world, points.mean(0), float(np.linalg.norm(np.ptp(points, axis=0))))

    def _step(self, other: "Stance") -> Array:
        """The way from here to the other stance, for any place, in this one's axes."""
        step = other.to_world - self.to_world
        step[:, 3] += other.to_world[:, :3] @ (other.middle - self.middle)
        return unit(self.to_world[:, :3].T) @ step

    def motion(self, before: "Stance | None", after: "Stance | None", seconds: float) -> tuple[Array, Array]:
        """The velocity and acceleration of a Frame. A jump cut, or the shot's end, gives no jolt."""
        steps = [way * self._step(other) for way, other in ((-1, before), (1, after)) if other]
        steps = steps or [np.zeros((3, 4))]
        lengths = [float(np.linalg.norm(transform(step, self.middle))) for step in steps]
        if is_cut(max(lengths), min(lengths), self.size):
            steps = [steps[int(np.argmin(lengths))]]
        return np.mean(steps, 0) / seconds, (steps[-1] - steps[0]) / seconds**2
