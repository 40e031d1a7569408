"""How a surface moves through the world, from where it stands in neighbouring frames."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Array, bounds, box_corners, transform, unit
from ...surface.sweep import Motion
from .bodies import is_cut
from .surface import Surface


@dataclass(frozen=True)
class SurfacePose:
    to_world: Array  # (3, 4): from surface space, in metres
    middle: Array  # of the surface in its own space, which bones and shape keys move
    size: float
    box: Array  # two corners, in the world and in metres
    points: Array  # a sample of its vertices

    @classmethod
    def read(cls, surface: Surface) -> "SurfacePose":
        to_world = np.linalg.inv(surface.from_world)[:3] * np.linalg.norm(surface.from_world[0, :3])
        points = surface.points
        (low, high), middle = surface.box_and_middle
        box = bounds(transform(to_world, box_corners(low, high)))
        return cls(
            to_world, middle, float(np.linalg.norm(high - low)), box, points[:: 1 + len(points) // 500]
        )

    def carried(self, last: "SurfacePose", motions: list[Motion]) -> list[Motion]:
        """The motions as the surface feels them, where bones or shape keys have moved it as a whole."""
        if not motions or last.points.shape != self.points.shape or np.array_equal(last.points, self.points):
            return motions
        before, after = last.points.mean(0), self.points.mean(0)
        left, _, right = np.linalg.svd((self.points - after).T @ (last.points - before))
        whole = np.eye(4)
        whole[:3, :3] = left * (1, 1, np.linalg.det(left @ right)) @ right
        whole[:3, 3] = after - whole[:3, :3] @ before
        unexplained = np.linalg.norm(transform(whole, last.points) - self.points)
        if unexplained > 0.5 * np.linalg.norm(last.points - self.points):
            return motions  # It only flexes, as in a swell, so a rock that stands in it stays still.
        return [each if each.is_new else replace(each, start=whole @ each.start) for each in motions]

    def _step(self, other: "SurfacePose") -> Array:
        """The way from here to the other pose, for any place, in this one's axes."""
        step = other.to_world - self.to_world
        step[:, 3] += other.to_world[:, :3] @ (other.middle - self.middle)
        return unit(self.to_world[:, :3].T) @ step

    def motion(
        self, before: "SurfacePose | None", after: "SurfacePose | None", seconds: float
    ) -> tuple[Array, Array]:
        """The velocity and acceleration of a StepInput. A jump cut, or the shot's end, gives no jolt."""
        steps = [way * self._step(other) for way, other in ((-1, before), (1, after)) if other]
        steps = steps or [np.zeros((3, 4))]
        lengths = [float(np.linalg.norm(transform(step, self.middle))) for step in steps]
        if is_cut(max(lengths), min(lengths), self.size):
            steps = [steps[int(np.argmin(lengths))]]
        return np.mean(steps, 0) / seconds, (steps[-1] - steps[0]) / seconds**2
