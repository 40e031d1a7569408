"""The mesh of lying snow: the faces that look up, cut finer near the camera, with shares of the depth."""

import functools
from dataclasses import dataclass

import numpy as np

from ....arrays import Array, area_vectors, lengths, unit, welded
from ....surface.faces import components
from . import noise
from .shelter import Shelter
from .windows import Pages

LEAST_DEPTH = 0.05  # m, that a cover is shaped for
_HOLDS = 0.45, 0.75  # the cosines of the slopes from which all snow slides, and none
_FINEST = 0.0086  # an edge's length, as a share of the narrowest window's width
_COARSENING = 0.028  # and of its distance from the nearest such window
_MAX_TRIANGLES = 600_000
_LIP = 0.7  # of the depth, at an edge
_UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True)
class Cover:
    points: Array
    triangles: Array
    shares: Array  # of the depth, at each point
    tags: Array  # for each triangle, that of the one which it lies on


def facing_up(points: Array, triangles: Array) -> Array:
    """Those of one body that can hold snow, wound to face up. A sheet may have been modelled either way."""
    vectors = area_vectors(points[triangles])
    cosines, areas = unit(vectors)[:, 2], np.abs(vectors[:, 2])
    is_up, is_down = cosines > _HOLDS[0], cosines < -_HOLDS[0]
    return (
        triangles[is_up] if areas[is_up].sum() > 0.5 * areas[is_down].sum() else triangles[is_down][:, ::-1]
    )


def _edges(triangles: Array) -> tuple[Array, Array]:
    """The ends of each edge, and for each triangle the edge that follows each corner."""
    ends = np.sort(np.stack([triangles, np.roll(triangles, -1, 1)], 2).reshape(-1, 2)).astype(np.int64)
    _, first, edge_of = np.unique(ends[:, 0] << 32 | ends[:, 1], return_index=True, return_inverse=True)
    return ends[first], edge_of.reshape(-1, 3)


def _refined(points: Array, triangles: Array, tags: Array, pages: Pages) -> tuple[Array, Array, Array]:
    """Whether an edge is halved depends on it alone, so no crack opens."""
    width = pages.widths.min()
    centres = (pages.lows + width / 2)[pages.widths < 1.2 * width]
    while len(triangles) < _MAX_TRIANGLES / 3:
        ends, edge_of = _edges(triangles)
        middles = points[ends].mean(1)
        distances = functools.reduce(np.minimum, (lengths(middles[:, :2] - each) for each in centres))
        wanted = np.maximum(_FINEST * width, _COARSENING * distances)
        is_long = lengths(points[ends[:, 0]] - points[ends[:, 1]]) > wanted
        if not is_long.any():
            break
        halves = np.where(is_long, len(points) + np.cumsum(is_long) - 1, -1)[edge_of]
        points, count = np.concatenate([points, middles[is_long]]), (halves >= 0).sum(1)
        # Each is turned so that its first edge is halved, and its last is not unless all are.
        turn = np.argmax((halves >= 0) & ((np.roll(halves, 1, 1) < 0) | (count == 3)[:, None]), 1)
        order = np.arange(len(triangles))[:, None], (turn[:, None] + np.arange(3)) % 3
        (a, b, c), (ab, bc, ca) = triangles[order].T, halves[order].T
        patterns = (
            [(a, b, c)],
            [(a, ab, c), (ab, b, c)],
            [(a, ab, c), (ab, bc, c), (ab, b, bc)],
            [(a, ab, ca), (ab, b, bc), (ca, bc, c), (ab, bc, ca)],
        )
        triangles = np.concatenate(
            [np.column_stack(each)[count == n] for n, pattern in enumerate(patterns) for each in pattern]
        )
        tags = np.concatenate([tags[count == n] for n, pattern in enumerate(patterns) for _ in pattern])
    return points, triangles, tags


def _compacted(points: Array, triangles: Array, shares: Array) -> tuple[Array, Array, Array]:
    used, corners = np.unique(triangles, return_inverse=True)
    return points[used], corners.reshape(-1, 3), shares[used]


def _widths(points: Array, triangles: Array, is_rim: Array) -> Array:
    """Of the surface at each point, where that is narrow. A rail holds no more snow than it is wide."""
    corners, piece = points[triangles], components(triangles)
    areas, sides = lengths(area_vectors(corners)), np.linalg.norm(corners - np.roll(corners, -1, 1), axis=2)
    # A strip's area is its width times half its outline.
    of_piece = 2 * np.bincount(piece, areas) / np.bincount(piece, (sides * is_rim).sum(1)).clip(1e-9)
    spans = np.isin(triangles, triangles[is_rim]).all(1)
    across = np.where(spans, 2 * areas / sides.max(1).clip(1e-9), np.inf)
    widths = np.zeros(len(points))
    np.maximum.at(widths, triangles.ravel(), np.repeat(np.minimum(across, 1.5 * of_piece[piece]), 3))
    return widths


def cover(
    points: Array, triangles: Array, tags: Array, shelter: Shelter, origin: Array, depth: float, seed: int
) -> Cover:
    """Lays snow on the triangles of `facing_up`. `depth` is about the snow's."""
    if not len(triangles):
        return Cover(np.zeros((0, 3)), np.zeros((0, 3), int), np.zeros(0), tags)
    points, triangles, _ = _compacted(points, triangles, points)
    first = np.unique(welded(points), return_index=True, return_inverse=True)
    points, triangles, tags = _refined(points[first[1]], first[2][triangles], tags, shelter.pages)
    vectors, (ends, edge_of) = area_vectors(points[triangles]), _edges(triangles)
    normals = unit(
        np.column_stack(
            [np.bincount(triangles.ravel(), np.repeat(each, 3), len(points)) for each in vectors.T]
        )
    )
    holding = ((normals[:, 2] - _HOLDS[0]) / (_HOLDS[1] - _HOLDS[0])).clip(0, 1)
    # Eddies carry snow into the lee of things, so half the sky gives nearly all the depth.
    shares = 1 - (1 - shelter.exposure(points, np.broadcast_to(_UP, points.shape))) ** 2
    neighbours = np.bincount(ends.ravel(), minlength=len(points)).clip(1)
    is_open = shares > 0
    for _ in range(4):
        shares = (
            shares + np.bincount(ends.ravel(), shares[ends[:, ::-1]].ravel(), len(points)) / neighbours
        ) / 2
    x, y = (points[:, :2] + origin[:2]).T
    shares *= (
        is_open
        * holding
        * (1 + 0.22 * noise.relief(x, y, 1.7, seed) + 0.1 * noise.relief(x, y, 0.55, seed + 1))
    )

    is_rim = np.bincount(edge_of.ravel())[edge_of] == 1
    rim = np.column_stack([triangles[is_rim], np.roll(triangles, -1, 1)[is_rim]])
    on_rim = np.isin(np.arange(len(points)), rim)
    shares[on_rim] *= _LIP
    shares = np.minimum(shares, _widths(points, triangles, is_rim) / max(depth, 1e-3))
    # A wall goes down from the rim to a copy of it that stays on the surface.
    a, b, under = rim[:, 0], rim[:, 1], len(points)
    triangles = np.concatenate(
        [triangles, np.column_stack([b, a, a + under]), np.column_stack([b, a + under, b + under])]
    )
    shares = np.append(shares, np.zeros(under))
    tags, lies = np.append(tags, np.tile(tags[np.nonzero(is_rim)[0]], 2)), shares[triangles].max(1) > 0.01
    return Cover(*_compacted(np.tile(points, (2, 1)), triangles[lies], shares), tags[lies])
