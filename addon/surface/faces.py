"""A mesh's faces as triangles, and the connected pieces that they form."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, area_vectors, in_parts


@dataclass(frozen=True)
class Faces:
    """A mesh's faces, cut into triangles."""

    points: Array  # (V, 3)
    triangles: Array  # (T, 3) indices of points
    face_of: Array  # (T,) the face that each triangle is part of
    count: int

    def area_vectors(self) -> Array:
        """For each triangle."""
        return in_parts(lambda part: area_vectors(self.points[self.triangles[part]]), len(self.triangles))

    def total(self, values: Array) -> Array:
        """Sums a vector over each face's triangles."""
        return np.column_stack([np.bincount(self.face_of, column, self.count) for column in values.T])


def components(triangles: Array) -> Array:
    """Numbers the triangles from 0, alike where they are joined through shared vertices."""
    nodes, triangles = np.unique(triangles, return_inverse=True)
    triangles = triangles.reshape(-1, 3)
    root = np.arange(len(nodes))
    while True:
        corners = root[triangles]
        least = corners.min(1, keepdims=True)
        if (corners == least).all():
            return np.unique(least, return_inverse=True)[1].reshape(-1)
        np.minimum.at(root, corners.ravel(), np.repeat(least.ravel(), 3))
        while (root != root[root]).any():
            root = root[root]


def regions(mask: Array) -> Array:
    """Numbers a map's True texels from 0, alike where they are joined side to side. The others get -1."""
    starts = np.diff(mask.astype(np.int8), prepend=0) > 0
    run_of, every = np.cumsum(starts).reshape(mask.shape) - 1, np.arange(max(starts.sum(), 1))
    meets = mask[1:] & mask[:-1] & (starts[1:] | starts[:-1])
    first, second = np.append(every, run_of[1:][meets]), np.append(every, run_of[:-1][meets])
    return np.where(mask, components(np.column_stack([first, second, second]))[: len(every)][run_of], -1)
