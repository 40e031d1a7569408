"""Cuts a surface's triangles down to a rectangle of its chart."""

from dataclasses import replace

import numpy as np

from ..arrays import Array
from .chart import SurfaceTriangles


def crop(uv: Array, low: Array, high: Array) -> tuple[Array, Array]:
    """The triangle that each piece is from; and at each of its corners, the UV and shares of that one's."""
    parents = np.flatnonzero((uv.max(1) > low).all(1) & (uv.min(1) < high).all(1))
    corners = np.concatenate([uv[parents], np.broadcast_to(np.eye(3), (len(parents), 3, 3))], 2)
    for axis, way, limit in ((0, 1, low[0]), (1, 1, low[1]), (0, -1, high[0]), (1, -1, high[1])):
        corners, of = _clipped(corners, way * (corners[..., axis] - limit))
        parents = parents[of]
    return parents, corners


def pieces(triangles: SurfaceTriangles, parents: Array, corners: Array) -> SurfaceTriangles:
    """What `crop` found, in any pose."""
    blend, weights = corners[..., 2:], triangles.weights
    return replace(
        triangles,
        points=blend @ triangles.points[parents],
        normals=blend @ triangles.normals[parents],
        uv=corners[..., :2],
        weights=None if weights is None else (blend @ weights[parents, :, None])[..., 0],
    )


def _clipped(corners: Array, inside: Array) -> tuple[Array, Array]:
    """The parts of triangles, (T, 3, N), where `inside` is positive; and the triangle that each is from."""
    count = (inside > 0).sum(1)
    cut = np.flatnonzero((count == 1) | (count == 2))
    # Put first the corner that is alone on its side of the line.
    alone = np.argmax((inside[cut] > 0) == (count[cut] == 1)[:, None], 1)
    order = cut[:, None], (alone[:, None] + np.arange(3)) % 3
    (a, b, c), (at_a, at_b, at_c) = corners[order].transpose(1, 0, 2), inside[order].T[..., None]
    ab, ac = a + (b - a) * at_a / (at_a - at_b), a + (c - a) * at_a / (at_a - at_c)
    tip = count[cut] == 1
    parts = np.stack([a, ab, ac], 1)[tip], np.stack([ab, b, c], 1)[~tip], np.stack([ab, c, ac], 1)[~tip]
    parents = np.flatnonzero(count == 3), cut[tip], cut[~tip], cut[~tip]
    return np.concatenate([corners[count == 3], *parts]), np.concatenate(parents)
