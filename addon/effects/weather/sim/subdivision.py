"""Cuts a mesh of triangles as finely as each place needs, however it was meshed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ....arrays import Array, area_vectors, lengths, unit

_MAX_ROUNDS = 40


@dataclass(frozen=True)
class Mesh:
    points: Array
    triangles: Array
    tags: Array  # for each triangle. Its pieces keep it


def edges(triangles: Array) -> tuple[Array, Array]:
    """Returns the ends of each edge, and for each triangle the edge that follows each corner."""
    first, second = triangles.ravel().astype(np.int64), np.roll(triangles, -1, 1).ravel()
    keys, edge_of = np.unique(
        np.minimum(first, second) << 32 | np.maximum(first, second), return_inverse=True
    )
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF]), edge_of.reshape(-1, 3)


def rim_of(triangles: Array, edge_of: Array) -> tuple[Array, Array]:
    """Returns the ends of each edge that has one triangle, and that triangle."""
    faces, corners = np.nonzero(np.bincount(edge_of.ravel(), minlength=1)[edge_of] == 1)
    return np.column_stack([triangles[faces, corners], triangles[faces, (corners + 1) % 3]]), faces


def cotangents(corners: Array) -> Array:
    """Returns, for the edge that follows each corner, that of the angle which faces it."""
    sides = np.roll(corners, -1, 1) - corners
    products = -np.einsum("tci,tci->tc", np.roll(sides, 1, 1), np.roll(sides, -1, 1))
    return products / (2 * lengths(area_vectors(corners)).clip(1e-14))[:, None]


def _flipped(points: Array, triangles: Array, tags: Array) -> Array:
    """Turns the edge between slivers that lie in one plane. Each round would else make more of them."""
    corners = points[triangles]
    cots = cotangents(corners)
    if cots.min(initial=0) > -1:
        return triangles
    edge_of = edges(triangles)[1]
    sums = np.bincount(edge_of.ravel(), cots.ravel())[edge_of]
    worst = sums.argmin(1)
    chosen = np.flatnonzero(sums.min(1) < -0.5)
    chosen = chosen[np.argsort(edge_of[chosen, worst[chosen]], kind="stable")]
    pairs = np.flatnonzero(np.diff(edge_of[chosen, worst[chosen]]) == 0)
    pairs = pairs[np.bincount(edge_of.ravel())[edge_of[chosen, worst[chosen]][pairs]] == 2]
    one, other = chosen[pairs], chosen[pairs + 1]
    is_flat = (unit(area_vectors(corners[one])) * unit(area_vectors(corners[other]))).sum(1) > 0.9999
    is_flat &= triangles[one, worst[one]] != triangles[other, worst[other]]
    one, other = (each[is_flat & (tags[one] == tags[other])] for each in (one, other))
    a, b, c = (triangles[one, (worst[one] + turn) % 3] for turn in range(3))
    d, triangles = triangles[other, (worst[other] + 2) % 3], triangles.copy()
    triangles[one], triangles[other] = np.column_stack([a, d, c]), np.column_stack([d, b, c])
    return triangles


def halved(triangles: Array, tags: Array, halves: Array) -> tuple[Array, Array]:
    """`halves` holds the new vertex of the edge that follows each corner, or -1."""
    count = (halves >= 0).sum(1)
    # Each is turned so that its first edge is halved, and its last is not unless all are.
    turn = np.argmax((halves >= 0) & ((np.roll(halves, 1, 1) < 0) | (count == 3)[:, None]), 1)
    order = np.arange(len(triangles))[:, None], (turn[:, None] + np.arange(3)) % 3
    known = np.hstack([triangles[order], halves[order]])
    a, b, c, ab, bc, ca = range(6)
    patterns = (
        [(a, b, c)],
        [(a, ab, c), (ab, b, c)],
        [(a, ab, c), (ab, bc, c), (ab, b, bc)],
        [(a, ab, ca), (ab, b, bc), (ca, bc, c), (ab, bc, ca)],
    )
    return (
        np.concatenate([known[count == n][:, each].reshape(-1, 3) for n, each in enumerate(patterns)]),
        np.concatenate([np.repeat(tags[count == n], n + 1) for n in range(4)]),
    )


def clipped(mesh: Mesh, values: Array) -> Mesh:
    """Returns the part of a mesh where the values at its points are above 0."""
    ends, edge_of = edges(mesh.triangles)
    cut, halves = np.flatnonzero((values[ends] > 0).sum(1) == 1), np.full(len(ends), -1)
    halves[cut], (first, second) = len(values) + np.arange(len(cut)), ends[cut].T
    shares = (values[first] / (values[first] - values[second])).clip(0.05, 0.95)[:, None]
    points = np.concatenate([mesh.points, mesh.points[first] * (1 - shares) + mesh.points[second] * shares])
    triangles, tags = halved(mesh.triangles, mesh.tags, halves[edge_of])
    is_kept = np.append(values > 0, np.ones(len(cut), bool))[triangles].all(1)
    return Mesh(points, triangles[is_kept], tags[is_kept])


def refined(
    mesh: Mesh, values_at: Callable[[Array], Array], spacing_at: Callable[[Array], Array], tolerance: float
) -> tuple[Mesh, Array]:
    """Returns a mesh that follows the values to a tolerance, and those at its points.

    Edges at its rim get the spacing, and others up to nine times that. Where the values are 0, they stay
    longer. Whether an edge is halved depends on it alone, so no crack opens.
    """
    points, triangles, tags, done = mesh.points, mesh.triangles, mesh.tags, []
    values, on_rim = values_at(points), np.zeros(len(points), bool)
    for number in range(_MAX_ROUNDS):
        ends, edge_of = edges(triangles)
        is_border = np.bincount(edge_of.ravel()) == 1
        on_rim[ends[is_border & (number == 0)]] = True
        first, second = points[ends[:, 0]], points[ends[:, 1]]
        middles = (first + second) / 2
        sizes, at_rim = lengths(first - second) / spacing_at(middles), on_rim[ends].sum(1)
        spans = (at_rim == 2) & ~is_border
        asked = np.flatnonzero((sizes > np.where(at_rim, 1, 2.5)) | (spans & (sizes > 0.1)))
        between, at_ends = values_at(middles[asked]), values[ends[asked]]
        is_long = (at_rim[asked] > 0) | (sizes[asked] > 9) | (np.abs(between - at_ends.mean(1)) > tolerance)
        is_long &= (between + at_ends.sum(1) > 0.02) | (sizes[asked] > 30)
        long, halves = asked[is_long], np.full(len(ends), -1)
        halves[long] = len(points) + np.arange(len(long))
        points, values = np.concatenate([points, middles[long]]), np.append(values, between[is_long])
        on_rim, halves = np.append(on_rim, is_border[long]), halves[edge_of]
        is_done = (halves.max(1) < 0) | (number == _MAX_ROUNDS - 1)
        done.append((triangles[is_done], tags[is_done]))
        if is_done.all():
            break
        triangles, tags = halved(triangles[~is_done], tags[~is_done], halves[~is_done])
        triangles = _flipped(points, _flipped(points, triangles, tags), tags)
    return Mesh(points, *map(np.concatenate, zip(*done, strict=True))), values
