"""Vector helpers on NumPy arrays whose last axis holds the components."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]

_PART = 32_768  # rows
_FEW = 16
_IS_HIGH = np.indices((2, 2, 2)).reshape(3, 8).T > 0


def lengths(vectors: Array) -> Array:
    """Several times faster than `np.linalg.norm`."""
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def bounds(values: Array, axis: int = 0) -> Array:
    """Returns the least and the greatest along an axis. NumPy alone is slow where the last axis is short."""
    others = [each for each in range(values.ndim) if each != axis]
    order, along = ([*others, axis], -1) if values.shape[axis] > _FEW else ([axis, *others], 0)
    ordered = np.ascontiguousarray(values.transpose(order))
    return np.array([np.minimum.reduce(ordered, along), np.maximum.reduce(ordered, along)])


def cross(a: Array, b: Array) -> Array:
    """Takes vectors or (N, 3) arrays, and has less overhead than `np.cross`."""
    (ax, ay, az), (bx, by, bz) = a.T, b.T
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx]).T


def unit(vectors: Array) -> Array:
    """Scales vectors to length one. A zero vector stays zero."""
    return vectors / np.maximum(lengths(vectors), 1e-30)[..., None]


def transform(matrix: Array, points: Array) -> Array:
    """Applies an affine matrix, whose last column is the translation, to 3D points."""
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def area_vectors(triangles: Array) -> Array:
    """The normal of each (3, 3) triangle, as long as its area."""
    return cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2


def in_parts(work: Callable[[slice], Array], count: int, dtype: DTypeLike = float) -> Array:
    """The rows that `work` gives for each slice of so many. A large mesh then needs no large temporaries."""
    first = work(slice(0, _PART))
    rows = np.empty((count, *first.shape[1:]), dtype)
    rows[:_PART] = first
    for start in range(_PART, count, _PART):
        rows[start : start + _PART] = work(slice(start, start + _PART))
    return rows


def basis(normal: Array) -> Array:
    """Rows u, v and `normal` of a right-handed frame, with u as near a coordinate axis as can be."""
    guess = np.eye(3)[1 if abs(normal[0]) > 0.9 else 0]
    u = unit(guess - normal * (guess @ normal))
    return np.array([u, cross(normal, u), normal])


def rotation_of(linear: Array) -> Array:
    """The proper rotation nearest a 3 by 3 matrix. Scale, shear and mirroring are what remains."""
    left, _, right = np.linalg.svd(linear)
    rotation = left @ right
    return rotation if np.linalg.det(rotation) > 0 else rotation * (-1, 1, 1)


def box_corners(low: Array, high: Array) -> Array:
    """The eight corners of a box."""
    return np.where(_IS_HIGH, high, low)


def counted(counts: Array) -> tuple[Array, Array]:
    """Each index as many times as its count, and a number from 0 for each time."""
    index = np.repeat(np.arange(len(counts)), counts)
    return index, np.arange(len(index)) - (np.cumsum(counts) - counts)[index]


def distinct(numbers: Array) -> Array:
    """Returns them in order, each once. On whole numbers, `np.unique` takes several times as long."""
    ordered = np.sort(numbers, None)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


def welded(points: Array) -> Array:
    """An index for each point, shared by points in one place. Imported meshes are split at sharp edges."""
    cells = np.round((points - points.min(0)) / (np.ptp(points, axis=0).max() + 1e-30) * 2**20)
    return np.unique(cells.astype(np.int64) @ (1, 2**21, 2**42), return_inverse=True)[1].reshape(-1)
