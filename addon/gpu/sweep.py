"""Bodies in motion, as geometry that covers all the space they pass through in a frame."""

import functools
import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from mathutils import Matrix, Quaternion

from ..arrays import Array, box_corners, rotation_of, transform
from .program import Geometry

_MOST_STEPS = 64


@dataclass(eq=False)
class Shape:
    """A body's mesh in its own space. While a body keeps its Shape, it is uploaded only once."""

    points: Array  # (V, 3)
    triangles: Array  # (T, 3)
    edges: Array  # (E, 2)

    @functools.cached_property
    def box(self) -> Array:
        return box_corners(self.points.min(0), self.points.max(0)).astype(float)

    @functools.cached_property
    def still(self) -> Geometry:
        return Geometry(self.triangles, **_ends(self.points, self.points, 1))

    @functools.cached_property
    def swept(self) -> Geometry:
        return self.swept_from(self)

    def swept_from(self, earlier: "Shape") -> Geometry:
        """The mesh at the end of a step, and a ribbon from each edge back to where it started."""
        count = len(self.points)
        a, b = self.edges.T
        ribbons = np.stack([a, b, b + count, a, b + count, a + count], 1).reshape(-1, 3)
        return Geometry(np.concatenate([self.triangles, ribbons]), **_ends(earlier.points, self.points, 2))


def _ends(earlier: Array, later: Array, copies: int) -> dict[str, Array]:
    """The first copy of the vertices stands at the end of a step, and the second at its start."""
    at_end = np.repeat([1.0, 0.0][:copies], len(later))
    return {
        "earlier": np.tile(earlier, (copies, 1)),
        "later": np.column_stack([np.tile(later, (copies, 1)), at_end]),
    }


@dataclass(eq=False)
class Motion:
    """A body from the last frame (time 0) to this one (time 1). Its matrices lead to surface space."""

    earlier: Shape
    later: Shape  # has the same triangles as `earlier`
    start: Array
    end: Array
    is_new: bool = False  # whether it has only now appeared here, as after a jump cut

    @functools.cached_property
    def moves(self) -> bool:
        return self.earlier is not self.later or not np.allclose(self.start, self.end, 0, 1e-7)

    @functools.cached_property
    def geometry(self) -> Geometry:
        if self.earlier is not self.later:
            return self.later.swept_from(self.earlier)
        return self.later.swept if self.moves else self.later.still

    @functools.cached_property
    def _turn(self) -> tuple[Array, float]:
        """The axis and angle of the shortest turn from start to end."""
        turn = rotation_of(self.end[:3, :3]) @ rotation_of(self.start[:3, :3]).T
        quaternion = Matrix(turn.tolist()).to_quaternion()
        axis = np.array([quaternion.x, quaternion.y, quaternion.z]) * math.copysign(1, quaternion.w)
        return axis, 2 * math.atan2(np.linalg.norm(axis), abs(quaternion.w))

    def _turned(self, share: float) -> Array:
        axis, angle = self._turn
        return np.array(Quaternion((axis * 1e6).tolist(), angle * share).to_matrix())

    def matrix(self, time: float) -> Array:
        """The pose at a time. It turns about the body's middle, so a wheel stays round."""
        if time == 0 or not self.moves:
            return self.start
        if time == 1:
            return self.end
        linear = (1 - time) * self._turned(time) @ self.start[:3, :3]
        linear += time * self._turned(time - 1) @ self.end[:3, :3]
        middle = self.later.box.mean(0)
        place = (1 - time) * transform(self.start, middle) + time * transform(self.end, middle)
        return np.vstack([np.column_stack([linear, place - linear @ middle]), (0, 0, 0, 1)])

    def steps(self, start: float, end: float, tolerance: float) -> list[tuple[float, float]]:
        """Spans of time, each so short that a vertex strays under `tolerance` from a straight line."""
        if not self.moves or start == end:
            return [(end, end)]
        radius = np.linalg.norm(np.ptp(transform(self.end, self.later.box), axis=0)) / 2
        count = math.ceil(self._turn[1] * (end - start) * math.sqrt(radius / (8 * tolerance)))
        times = np.linspace(start, end, min(max(count, 1), _MOST_STEPS) + 1).tolist()
        return [(start, start), *pairwise(times)]

    @functools.cached_property
    def hull(self) -> Array:
        """Points whose convex hull holds the whole motion, closely enough to cull by."""
        if not self.moves:
            return transform(self.end, self.later.box)
        box = np.concatenate([self.earlier.box, self.later.box])
        times = np.linspace(0, 1, 2 + int(self._turn[1] * 4)).tolist()
        return np.concatenate([transform(self.matrix(time), box) for time in times])
