"""The triangles that drops land on and move across."""

import functools
from collections.abc import Callable

import numpy as np

from ....arrays import Array, area_vectors, unit, welded
from ....gpu.field import Field, Table
from ....gpu.passes import Pass
from ....surface.chart import Chart, SurfaceTriangles
from .settings import Mask

_MASK = Pass("rain/mask.glsl")

_MAX_CROSSINGS = 12  # of edges, in one short step


def _dot(a: Array, b: Array) -> Array:
    return np.einsum("ij,ij->i", a, b)


def _frames(points: Array, normals: Array) -> Array:
    along = unit(points[:, 1] - points[:, 0])
    return np.stack([along, np.cross(normals, along), normals], 1)


def neighbours(points: Array) -> Array:
    """For each triangle, the one across the edge opposite each corner, or -1."""
    vertices = welded(points.reshape(-1, 3)).reshape(-1, 3)
    a, b = np.roll(vertices, -1, 1).ravel(), np.roll(vertices, -2, 1).ravel()
    edges = np.minimum(a, b) * (vertices.max() + 1) + np.maximum(a, b)
    order = np.argsort(edges)
    twins = np.flatnonzero(edges[order][1:] == edges[order][:-1])
    across = np.full(len(edges), -1)
    across[order[twins]], across[order[twins + 1]] = order[twins + 1] // 3, order[twins] // 3
    return across.reshape(-1, 3)


def exposure_of(chart: Chart, masks: Callable[[], Mask] | None) -> Field | None:
    if not masks:
        return None
    mask, exposure = masks(), Field(chart.size)
    corners = chart.interpolate(np.dstack([mask.uv, mask.weights]))
    _MASK(exposure, corners=corners, shades=Field.from_array(mask.image[..., None]))
    return exposure


class Glass:
    """A place is on the surface at rest, and comes with its triangle. Lengths are divided by `scale`."""

    def __init__(self, chart: Chart, scale: float, exposure: Field | None) -> None:
        """`exposure`, over the chart, is the share of the rain that lands."""
        self.scale, self.exposure = scale, exposure.read()[..., 0] if exposure else None
        self.sides = [side * chart.texel / scale for side in chart.size]
        self._chart, self._rest = chart, chart.triangles
        self.points = chart.triangles.points / scale
        vectors = area_vectors(self.points)
        self.areas = np.linalg.norm(vectors, axis=1)
        self._outwards = np.where(_dot(vectors, chart.triangles.normals.sum(1)) < 0, -1, 1)[:, None]
        self.normals = unit(vectors) * self._outwards
        # Each corner's barycentric weight rises along its gradient, from 0 at the opposite edge.
        opposite = np.roll(self.points, -2, 1) - np.roll(self.points, -1, 1)
        self._gradients = np.cross(unit(vectors)[:, None], opposite) / (2 * self.areas + 1e-30)[:, None, None]
        self._across = neighbours(self.points)

    @functools.cached_property
    def table(self) -> Table:
        """For glass.glsl: each corner with the triangle opposite, two gradients, us, the normal and vs."""
        rows, uv = np.zeros((len(self.points), 8, 4), np.float32), self._rest.uv
        rows[:, :3, :3], rows[:, :3, 3], rows[:, 3:5, :3] = self.points, self._across, self._gradients[:, 1:]
        rows[:, 5, :3], rows[:, 6, :3], rows[:, 7, :3] = uv[..., 0], self.normals, uv[..., 1]
        return Table.from_array(rows.reshape(len(rows), -1))

    def scatter(self, weights: Array, count: int, random: np.random.Generator) -> tuple[Array, Array]:
        """Triangles and places, as likely as `weights` says for each triangle. The mask thins them out."""
        cumulative = np.cumsum(weights)
        triangle = np.searchsorted(cumulative, random.uniform(0, cumulative[-1], count))
        place = np.einsum("ij,ijk->ik", random.dirichlet((1, 1, 1), count), self.points[triangle])
        if self.exposure is None:
            return triangle, place
        lands = random.random(count) < self.look_up(self.exposure, triangle, place)
        return triangle[lands], place[lands]

    def _weights(self, triangle: Array, place: Array) -> Array:
        weights = np.einsum("ijk,ik->ij", self._gradients.take(triangle, 0), place - self.points[triangle, 0])
        weights[:, 0] += 1
        return weights

    def uv(self, triangle: Array, place: Array) -> Array:
        return np.einsum("ij,ijk->ik", self._weights(triangle, place), self._rest.uv[triangle])

    def look_up(self, values: Array, triangle: Array, place: Array) -> Array:
        """Reads a (height, width) map of the chart."""
        uv = self.uv(triangle, place)
        column, row = np.clip(uv * self._chart.size, 0, np.array(self._chart.size) - 1).astype(int).T
        return values[row, column]

    def walk(self, triangle: Array, target: Array) -> tuple[Array, Array, Array]:
        """Goes towards places a short way off. Gives triangles, places, and which fell off an edge."""
        triangle, fell, weights = (
            triangle.copy(),
            np.zeros(len(triangle), bool),
            self._weights(triangle, target),
        )
        walking, found = np.arange(len(triangle)), weights
        for _ in range(_MAX_CROSSINGS):
            outside = functools.reduce(np.minimum, found.T) < -1e-6
            walking = walking[outside]
            if not len(walking):
                break
            across = self._across[triangle[walking], found[outside].argmin(1)]
            fell[walking[across < 0]] = True
            walking, across = walking[across >= 0], across[across >= 0]
            triangle[walking] = across
            weights[walking] = found = self._weights(across, target[walking])
        weights = np.maximum(weights, 0)
        weights /= (weights @ np.ones(3))[:, None]
        return triangle, np.einsum("ij,ijk->ik", weights, self.points.take(triangle, 0)), fell

    @property
    def pose(self) -> SurfaceTriangles | None:
        """The surface as it is now, if it has bent."""
        return None if self._chart.triangles is self._rest else self._chart.triangles

    def posed(self, triangle: Array, place: Array) -> Array:
        """Where places are now, in surface space."""
        if not self.pose:
            return place * self.scale
        return np.einsum("ij,ijk->ik", self._weights(triangle, place), self.pose.points[triangle])

    def to_rest_pose(self, triangle: Array, vectors: Array) -> Array:
        """Turns vectors in surface space along with their triangles, back to the surface at rest."""
        if not self.pose:
            return vectors
        points = self.pose.points[triangle]
        now = _frames(points, unit(area_vectors(points)) * self._outwards[triangle])
        rest = _frames(self.points[triangle], self.normals[triangle])
        return np.einsum("ijk,ij->ik", rest, np.einsum("ijk,ik->ij", now, vectors))
