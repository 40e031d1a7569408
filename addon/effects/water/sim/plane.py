"""The water's own space: metres along its map from the first texel inside the gutter, and metres above it."""

import numpy as np

from ....arrays import Array, area_vectors, transform, unit
from ....surface.chart import GUTTER, Chart
from ....surface.fingers import bvh_tree
from ....surface.sweep import Motion, Shape


class Plane:
    """Holds for the pose that the chart had when this was made."""

    def __init__(self, chart: Chart) -> None:
        triangles = self.triangles = chart.triangles
        self.texel, self.size = chart.texel, np.array(chart.size)
        self.nodes = self.size - 2 * GUTTER
        self.extent = self.nodes * self.texel
        every = 1 + len(triangles.uv) // 2000
        flat = (triangles.uv[::every].reshape(-1, 2) * self.size - 0.5 - GUTTER) * self.texel
        along = np.linalg.lstsq(np.insert(flat, 2, 1, 1), triangles.points[::every].reshape(-1, 3), None)[0]
        self.to_surface = np.eye(4)
        self.to_surface[:3] = np.insert(along, 2, unit(triangles.normals.mean((0, 1))), 0).T
        self.from_surface = np.linalg.inv(self.to_surface)
        self.has_swell = bool(
            np.ptp(self.place(triangles.points[::every].reshape(-1, 3))[:, 2]) > 0.01 * self.texel
        )

    def place(self, points: Array) -> Array:
        return transform(self.from_surface, points)

    def box(self, body: Motion) -> Array:
        """The lowest and the highest corner of all that it sweeps."""
        hull = self.place(body.hull)
        return np.array([hull.min(0), hull.max(0)])

    def lowered(self, matrix: Array, shape: Shape) -> Array:
        """A body's pose, less the height of the mesh under its middle."""
        middle = transform(self.to_surface, self.place(transform(matrix, shape.middle)) * (1, 1, 0))
        nearest, moved = np.array(bvh_tree(self.triangles).find_nearest(tuple(middle))[0]), matrix.copy()
        moved[:3, 3] -= self.to_surface[:3, 2] * self.place(nearest)[2]
        return moved

    def meets(self, box: Array) -> bool:
        """As seen from above."""
        return bool((box[0, :2] < self.extent).all() and (box[1, :2] > -self.texel).all())

    def uv(self, places: Array) -> Array:
        return (places / self.texel + 0.5 + GUTTER) / self.size

    def to_pixels(self, size: tuple[int, int]) -> Array:
        """From surface space to the pixels of a map of this size over the whole chart, and to height."""
        rows = self.from_surface[:3].copy()
        rows[:2] /= self.texel
        rows[:2, 3] += 0.5 + GUTTER
        rows[:2] *= (size / self.size)[:, None]
        return rows

    def reduced(self, longest: int) -> tuple[int, int]:
        """The size of a map over the whole chart that has no more texels than this along a side."""
        width, height = np.ceil(self.size * min(longest / self.size.max(), 1)).astype(int).tolist()
        return width, height


def unevenness(triangles: Array) -> float:
    """How far (T, 3, 3) triangles stray from a plane, as a share of their longest extent."""
    vectors, points = area_vectors(triangles), triangles.reshape(-1, 3)
    normal = np.linalg.eigh(vectors.T @ unit(vectors))[1][:, 2]
    return float(np.ptp(points @ normal) / max(np.ptp(points, axis=0).max(), 1e-30))
