"""Where a body's surface meets the water's."""

from dataclasses import dataclass

import numpy as np

from ....arrays import Array, area_vectors, transform, unit
from ....surface.sweep import Motion
from .plane import Plane

LEAST_BREAKING_SPEED = 0.6  # m/s


def cut(corners: Array, level: float = 0.0) -> tuple[Array, Array]:
    """Which (T, 3, N) triangles cross a level, and the ends of each cut. Height is the third value."""
    is_over = corners[..., 2] > level
    which = np.flatnonzero(is_over.any(1) & ~is_over.all(1))
    is_over = is_over[which]
    alone = (is_over == (is_over.sum(1) == 1)[:, None]).argmax(1)
    tip, *others = (corners[which, (alone + turn) % 3] for turn in range(3))
    shares = [(level - tip[:, 2:3]) / (each - tip)[:, 2:3] for each in others]
    return which, np.stack(
        [tip + (each - tip) * share for each, share in zip(others, shares, strict=True)], 1
    )


def near_level(points: Array, triangles: Array, low: float, high: float) -> Array:
    """The triangles that reach between two heights."""
    heights = points[:, 2][triangles.T]
    return triangles[(heights.min(0) <= high) & (heights.max(0) > low)]


@dataclass(frozen=True)
class Waterline:
    """A moving body's, at the end of a frame, in the plane's space. Each array has a row for each piece."""

    ends: Array
    normals: Array  # out of the body
    velocities: Array

    @classmethod
    def of(cls, body: Motion, plane: Plane, seconds: float) -> "Waterline":
        points = transform(plane.from_surface @ body.end, body.later.points)
        triangles = near_level(points, body.later.triangles, 0, 0)
        earlier = transform(plane.from_surface @ body.start, body.earlier.points[triangles])
        corners = points[triangles]
        which, ends = cut(np.concatenate([corners, (corners - earlier) / seconds], 2))
        normals = unit(area_vectors(corners[which]))
        middles, sizes = ends.mean(1), np.linalg.norm(ends[:, 0, :2] - ends[:, 1, :2], axis=1)
        # Round a closed outline, normals that point out lead away from any point, on the whole.
        outwards = np.sum((middles - middles[:1])[:, :2] * unit(normals[:, :2]), 1) @ sizes
        return cls(ends[..., :3], normals * (1 if outwards >= 0 else -1), middles[:, 3:])

    def only(self, chosen: Array) -> "Waterline":
        return Waterline(self.ends[chosen], self.normals[chosen], self.velocities[chosen])

    @property
    def lengths(self) -> Array:
        return np.linalg.norm(self.ends[:, 0] - self.ends[:, 1], axis=1)

    @property
    def speeds(self) -> Array:
        """At which each piece pushes into the water. It is negative where one draws away."""
        return np.sum(self.normals * self.velocities, 1)

    @property
    def breaking_speed(self) -> float:
        """Over which it breaks the water. By the Froude number, a thin thing does that sooner."""
        return float(np.clip(0.62 * np.sqrt(9.81 * self.lengths.sum() / np.pi), LEAST_BREAKING_SPEED, 1.2))

    def scatter(self, random: np.random.Generator, expected: Array) -> tuple[Array, Array]:
        """Random points, so many on each piece on average, and the piece of each."""
        which = np.repeat(np.arange(len(expected)), random.poisson(expected))
        share = random.random((len(which), 1))
        return self.ends[which, 0] * share + self.ends[which, 1] * (1 - share), which
