"""Bodies in motion, as geometry that covers all the space they pass through in a frame."""

import functools
import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from mathutils import Matrix, Quaternion

from ..arrays import Array, bounds, box_corners, lengths, rotation_of, transform, unit
from ..gpu.program import Geometry

_MAX_STEPS = 64
# a direction is rounded to this many steps a component, to tell if an outline can be reused
_DIRECTION_STEPS = 256
_FEW_EDGES = 3000  # With fewer edges, drawing every ribbon is faster than finding the outline.


@dataclass(eq=False)
class Shape:
    """A body's mesh in its own space. While a body keeps its Shape, it is uploaded only once."""

    points: Array  # (V, 3)
    triangles: Array  # (T, 3)
    edges: Array  # (E, 2)

    @functools.cached_property
    def box(self) -> Array:
        return box_corners(*bounds(self.points)).astype(float)

    @functools.cached_property
    def middle(self) -> Array:
        return self.box.mean(0)

    @functools.cached_property
    def radius(self) -> float:
        return float(lengths(self.points - self.middle.astype(self.points.dtype)).max())

    @functools.cached_property
    def still(self) -> Geometry:
        return Geometry(self.triangles, **_vertex_attributes(self.points, self.points, 1))

    @functools.cached_property
    def swept(self) -> Geometry:
        return self.swept_from(self)

    def swept_from(self, earlier: "Shape") -> Geometry:
        """The mesh at the end of a step, and a ribbon from each edge back to where it started."""
        triangles = np.concatenate([self.triangles, _ribbons(self.edges, len(self.points))])
        return Geometry(triangles, **_vertex_attributes(earlier.points, self.points, 2))

    @functools.cached_property
    def _edge_normals(self) -> tuple[Array, Array]:
        """The triangles' edges, (E, 2), and the normals of the two beside each, (2, 3, E).

        Each normal is taken round from the edge, whichever way its face is wound. Both are zero
        unless exactly two triangles meet there.
        """
        a, b, third = (np.roll(self.triangles, -turn, 1).ravel() for turn in range(3))
        keys = np.minimum(a, b).astype(np.int64) * len(self.points) + np.maximum(a, b)
        order = np.argsort(keys)
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        is_pair = np.diff(starts, append=len(order)) == 2
        first, second = order[starts], order[starts + is_pair]
        origin = self.points[a[first]]
        along = self.points[b[first]] - origin
        normals = [unit(np.cross(along, self.points[third[each]] - origin)).T for each in (first, second)]
        return np.sort(np.column_stack([a[first], b[first]])), np.ascontiguousarray(
            np.array(normals) * is_pair
        )

    @functools.cached_property
    def _outlines(self) -> dict[tuple[int, ...], Geometry | None]:
        """A cache of the latest outline, which holds while the body moves in the same direction."""
        return {}

    def outline(self, direction: Array, tolerance: float) -> Geometry | None:
        """The ribbons of the silhouette edges, as seen along a unit `direction`, give or take `tolerance`.

        When a body moves that way without turning, they alone bound the space that it sweeps.
        """
        key = (
            *np.round(direction * _DIRECTION_STEPS).astype(int).tolist(),
            math.ceil(tolerance * _DIRECTION_STEPS + 0.9),
        )
        if key not in self._outlines:
            self._outlines.clear()
            self._outlines[key] = self._outline(
                np.array(key[:3]) / _DIRECTION_STEPS, key[3] / _DIRECTION_STEPS
            )
        return self._outlines[key]

    def _outline(self, direction: Array, tolerance: float) -> Geometry | None:
        """Keeps the edges whose two triangles lie on one side of them, as seen along the direction."""
        edges, normals = self._edge_normals
        first, second = direction.astype(np.float32) @ normals
        edges = edges[(np.minimum(first, second) >= -tolerance) | (np.maximum(first, second) <= tolerance)]
        if not len(edges):
            return None
        points = self.points[edges.ravel()]
        return Geometry(
            _ribbons(np.arange(len(points)).reshape(-1, 2), len(points)),
            **_vertex_attributes(points, points, 2),
        )


def _ribbons(edges: Array, count: int) -> Array:
    a, b = np.minimum(*edges.T), np.maximum(*edges.T)  # A twisted ribbon is cut alike either way round.
    return np.stack([a, b, b + count, a, b + count, a + count], 1).reshape(-1, 3)


def _vertex_attributes(earlier: Array, later: Array, copies: int) -> dict[str, Array]:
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
    owner: int = 0  # tells whose body it is, within one run
    swings: bool = False  # whether its middle follows the arc of its turn, and not a straight line
    names: tuple[str, str] = ("", "")  # of its owner, and of the object whose shape it has
    figure: tuple[int, ...] = ()  # shared by the parts of one character or machine

    @functools.cached_property
    def moves(self) -> bool:
        return self.earlier is not self.later or not np.abs(self.start - self.end).max() <= 1e-7

    def points(self, time: float, which: Array | slice = np.s_[:]) -> Array:
        """Where its vertices are at a time."""
        own = self.later.points[which]
        if self.earlier is not self.later and time != 1:
            own = (1 - time) * self.earlier.points[which] + time * own
        return transform(self.matrix(time), own)

    def geometry(self, start: float, end: float) -> list[Geometry]:
        """What to draw for one of its `steps`."""
        return [self.later.still] if start == end and self.earlier is self.later else self._swept

    @functools.cached_property
    def _swept(self) -> list[Geometry]:
        shape = self.later
        if self.earlier is not shape:
            return [shape.swept_from(self.earlier)]
        if len(shape.edges) > _FEW_EDGES and self._rotation[1] < 0.1:
            # How each corner of its box has moved, as the body sees it at either end of the frame.
            moves = transform(self.end - self.start, shape.box)
            directions = np.concatenate(
                [
                    moves @ np.array(Matrix(each[:3, :3].tolist()).inverted_safe()).T
                    for each in (self.start, self.end)
                ]
            )
            direction = directions.mean(0)
            length, tolerance = (
                np.linalg.norm(direction),
                1.5 * np.linalg.norm(directions - direction, axis=1).max(),
            )
            if tolerance < 0.3 * length:
                outline = shape.outline(direction / length, float(tolerance / length))
                return [shape.still, outline] if outline else [shape.still]
        return [shape.swept]

    @functools.cached_property
    def _rotation(self) -> tuple[Array, float]:
        """The axis and angle of the shortest turn from start to end."""
        if np.array_equal(self.start[:3, :3], self.end[:3, :3]):
            return np.zeros(3), 0.0
        turn = rotation_of(self.end[:3, :3]) @ rotation_of(self.start[:3, :3]).T
        quaternion = Matrix(turn.tolist()).to_quaternion()
        axis = np.array([quaternion.x, quaternion.y, quaternion.z]) * math.copysign(1, quaternion.w)
        return axis, 2 * math.atan2(np.linalg.norm(axis), abs(quaternion.w))

    @property
    def turn(self) -> float:
        """In radians."""
        return self._rotation[1]

    @functools.cached_property
    def _radius(self) -> float:
        """An upper bound on any vertex's distance from the body's middle."""
        stretch = math.sqrt(np.abs(self.end[:3, :3].T @ self.end[:3, :3]).sum(0).max())
        return self.later.radius * stretch

    def _rotated(self, share: float) -> Array:
        axis, angle = self._rotation
        return np.array(Quaternion((axis * 1e6).tolist(), angle * share).to_matrix())

    def matrix(self, time: float) -> Array:
        """The pose at a time. It turns about the body's middle, so a wheel stays round."""
        if time == 0 or not self.moves:
            return self.start
        if time == 1:
            return self.end
        if not self._rotation[1]:
            return (1 - time) * self.start + time * self.end
        linear = (1 - time) * self._rotated(time) @ self.start[:3, :3]
        linear += time * self._rotated(time - 1) @ self.end[:3, :3]
        pose = (1 - time) * self.start + time * self.end
        pose[:3, 3] += (pose[:3, :3] - linear) @ self.later.middle
        pose[:3, :3] = linear
        if self.swings:
            half = self._rotation[1] / 2
            arc = self._rotated((time - 1) / 2) @ self._chord * (math.sin(time * half) / math.sin(half))
            pose[:3, 3] += arc - time * self._chord
        return pose

    @functools.cached_property
    def _chord(self) -> Array:
        """The way that its middle goes, less the part along the axis of its turn."""
        way, axis = transform(self.end - self.start, self.later.middle), unit(self._rotation[0])
        return way - axis * (axis @ way)

    def steps(self, start: float, end: float, tolerance: float) -> list[tuple[float, float]]:
        """Spans of time, each so short that a vertex strays under `tolerance` from a straight line."""
        if not self.moves or start == end:
            return [(end, end)]
        if not self._rotation[1]:
            return [(start, start), (start, end)]
        arm = np.linalg.norm(self._chord) / (2 * math.sin(self._rotation[1] / 2)) if self.swings else 0.0
        count = math.ceil(
            self._rotation[1] * (end - start) * math.sqrt((self._radius + arm) / (8 * tolerance))
        )
        times = np.linspace(start, end, min(max(count, 1), _MAX_STEPS) + 1).tolist()
        return [(start, start), *pairwise(times)]

    @functools.cached_property
    def hull(self) -> Array:
        """Points whose convex hull holds the whole motion, closely enough to cull by."""
        if not self.moves:
            return transform(self.end, self.later.box)
        box = np.concatenate([self.earlier.box, self.later.box])
        times = np.linspace(0, 1, 2 + int(self._rotation[1] * 4)).tolist()
        return np.concatenate([transform(self.matrix(time), box) for time in times])

    @functools.cached_property
    def low(self) -> Array:
        return self.hull.min(0)

    @functools.cached_property
    def high(self) -> Array:
        return self.hull.max(0)
