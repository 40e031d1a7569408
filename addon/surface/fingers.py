"""Touches as bodies, for the effects that know only contact: each is a ball drawn along the surface."""

import functools
from collections.abc import Sequence

import numpy as np
from mathutils.bvhtree import BVHTree

from ..arrays import Array
from .chart import SurfaceTriangles
from .simulation import Touch
from .sweep import Motion, Shape


@functools.lru_cache(4)
def bvh_tree(triangles: SurfaceTriangles) -> BVHTree:
    corners = np.arange(len(triangles.points) * 3).reshape(-1, 3)
    return BVHTree.FromPolygons(triangles.points.reshape(-1, 3).tolist(), corners.tolist())


def find_surface_point(touch: Touch, triangles: SurfaceTriangles) -> tuple[Array, int] | None:
    """The nearest point of the surface and its triangle, unless the touch is beside the surface."""
    place, normal, triangle, distance = bvh_tree(triangles).find_nearest(tuple(touch.place))
    if triangle is None or distance is None or distance > touch.reach:
        return None
    aside = np.linalg.norm(np.cross(touch.place - np.array(place), np.array(normal)))
    return (np.array(place), triangle) if aside <= max(touch.size, distance / 2) else None


def _ball(around: int = 24, rings: int = 13) -> Shape:
    """Of radius 1."""
    turn, down = np.meshgrid(np.arange(around) * 2 * np.pi / around, np.linspace(0, np.pi, rings))
    points = np.dstack([np.sin(down) * np.cos(turn), np.sin(down) * np.sin(turn), np.cos(down)]).reshape(
        -1, 3
    )
    here = np.arange(around * (rings - 1))
    beside = here - here % around + (here + 1) % around
    triangles = np.column_stack([here, beside, here + around, beside, beside + around, here + around])
    edges = np.column_stack([here, beside, here, here + around])
    return Shape(points, triangles.reshape(-1, 3), edges.reshape(-1, 2))


class Fingers:
    def __init__(self) -> None:
        self._ball = _ball()
        self._strokes: dict[int | None, Array] = {}  # where each was last

    def motions(self, touches: Sequence[Touch], triangles: SurfaceTriangles, height: float) -> list[Motion]:
        """Each ball's centre is `height` metres over the surface. A harder touch is a larger ball."""
        found, before, self._strokes = [], self._strokes, {}
        for touch in touches:
            spot, radius = (
                find_surface_point(touch, triangles),
                touch.size / 2 * max(touch.strength, 0) ** 0.5,
            )
            if spot is None or not radius:
                continue
            up = triangles.normals[spot[1]].mean(0) if triangles.lift is None else triangles.lift
            end = np.diag([radius, radius, radius, 1])
            end[:3, 3] = spot[0] + up * height
            start = self._strokes.get(touch.stroke, before.get(touch.stroke))
            if start is None or touch.jumped:
                start = end.copy()
                start[:3, 3] += up * radius
            found.append(Motion(self._ball, self._ball, start, end))
            if touch.stroke is not None:
                self._strokes[touch.stroke] = end
        return found
