"""The mesh of snow on whatever faces up: even on what is wide, and a pillow on what is narrow.

Its height is the root of `u`, where u - L²∇²u is 1 on a level face, and u is 0 at an edge with a drop beyond
it. That depends on a thing's outline alone. The slope of u pushes the edge out, so that it overhangs.
"""

import functools
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ....arrays import Array, area_vectors, lengths, unit, welded
from ....surface.faces import components
from ....surface.filters import smoothstep
from ....surface.winter import THIN
from . import noise, subdivision
from .scenery import clustered
from .snowfield import Snowfield
from .subdivision import Mesh

_UPRIGHT = 0.1  # the cosine of a slope that is a wall
_HOLDS = 0.48, 0.72  # the cosines of the slopes from which all snow slides, and none
_FINEST = 0.001  # a rim's spacing, as a share of the narrowest window's width
_COARSENING = 0.0032  # and of its distance from the nearest such window
_TOLERANCE = 0.06  # of the depth
_ROUNDING, _OVERHANG, _LIP = 0.35, 0.26, 0.16  # of the depth. The first is L
_EXPOSED = 1.8  # how much more an edge loses in a thaw
_BRIDGING = 0.05  # of the depth, by which snow reaches over a crack
_SUNK = 0.004  # m, so that snow of no depth is hidden in the surface
_MAX_ITERATIONS = 30
_MAX_RIM = 4000  # edges that a mesh's rim is cut into. One that needs more is coarser away from the cameras
_MAX_FOR_ONE, _MAX_TRIANGLES = 500_000, 1_000_000


@dataclass(frozen=True)
class Cover:
    points: Array  # under the snow
    triangles: Array
    tags: Array  # for each triangle, that of the one which it lies on
    lifts: Array  # where a metre of depth moves each point
    shares: Array  # of the depth
    melting: Array  # how many times the loss of a thaw each suffers


def facing_up(points: Array, triangles: Array, least: float = _UPRIGHT) -> Array:
    """Returns those of one body that can hold snow, wound to face up. A sheet may face either way."""
    vectors = area_vectors(points[triangles])
    cosines, areas = unit(vectors)[:, 2], np.abs(vectors[:, 2])
    is_up, is_down = cosines > least, cosines < -least
    return (
        triangles[is_up] if areas[is_up].sum() > 0.5 * areas[is_down].sum() else triangles[is_down][:, ::-1]
    )


def _distances(points: Array, places: Iterable[Array]) -> Array:
    return functools.reduce(np.minimum, (lengths(points - each) for each in places))


def spacing(field: Snowfield, points: Array) -> Array:
    """Returns how far apart the vertices of a rim should be at each place."""
    pages = field.shelter.pages
    width = pages.widths.min()
    finest = [each for each in pages.windows if each.width < 1.2 * width]
    distances = _distances(points, [np.append(each.low + width / 2, each.base) for each in finest])
    return np.maximum(_COARSENING * distances, max(min(_FINEST * width, 0.03), 0.12 * field.fall.depth))


def thinned(points: Array, triangles: Array, field: Snowfield) -> tuple[Array, Array]:
    """Merges the vertices of faces that are much finer than snow can show."""
    if len(triangles) < 200:
        return points, triangles
    area, cell = (
        lengths(area_vectors(points[triangles])).sum(),
        spacing(field, points[:: len(points) // 100 + 1]).min(),
    )
    if len(triangles) < min(6 * area / cell**2, _MAX_FOR_ONE):
        return points, triangles
    points, triangles = clustered(*_compacted(points, triangles), max(cell, np.sqrt(3 * area / _MAX_FOR_ONE)))
    return points, np.where(area_vectors(points[triangles])[:, 2:] < 0, triangles[:, ::-1], triangles)


def _compacted(points: Array, triangles: Array) -> tuple[Array, Array]:
    is_used = np.bincount(triangles.ravel(), minlength=len(points)) > 0
    return points[is_used], (np.cumsum(is_used) - 1)[triangles]


def cover(meshes: Iterable[Mesh], field: Snowfield, eyes: Array) -> Cover:
    """Lays snow on meshes that face up. Once it has too many triangles, the rest get none."""
    covers, count = [Cover(*(np.zeros((0, *each), int) for each in ((3,), (3,), (), (3,), (), ())))], 0
    for mesh in (each for each in meshes if len(each.triangles)):
        each = _cover(mesh, field, eyes[:: 1 + len(eyes) // 6])
        covers.append(replace(each, triangles=each.triangles + count))
        count += len(each.points)
        if 2 * count > _MAX_TRIANGLES:
            break
    return Cover(*map(np.concatenate, zip(*(vars(each).values() for each in covers), strict=True)))


def _gentle(mesh: Mesh) -> Mesh:
    """Cuts away what is too steep, along a line that does not follow the facets."""
    vectors, count = area_vectors(mesh.points[mesh.triangles]), len(mesh.points)
    areas, corners, best = lengths(vectors), mesh.triangles.ravel(), np.zeros(count)
    level, whole = (np.bincount(corners, np.repeat(each, 3), count) for each in (vectors[:, 2], areas))
    least = _HOLDS[0] + 0.08 + 0.08 * noise.relief(mesh.points[:, 0], mesh.points[:, 1], 0.3, 0)
    np.maximum.at(best, corners, np.repeat(vectors[:, 2] / areas.clip(1e-30), 3))
    return subdivision.clipped(mesh, np.maximum(level / whole.clip(1e-30), best - 0.3) - least)


def _refined(mesh: Mesh, field: Snowfield, eyes: Array) -> tuple[Mesh, Array, Array]:
    """Returns what can hold snow that shows, and at each of its points the share and the spacing."""
    points, triangles = _compacted(mesh.points.astype(float), mesh.triangles)
    _, first, merged = np.unique(welded(points), return_index=True, return_inverse=True)
    is_whole = (merged[triangles] != np.roll(merged[triangles], 1, 1)).all(1)
    mesh = _gentle(Mesh(points[first], merged[triangles][is_whole], mesh.tags[is_whole]))
    rim, faces = subdivision.rim_of(mesh.triangles, subdivision.edges(mesh.triangles)[1])
    ends, piece = mesh.points[rim], components(mesh.triangles)
    sides, apart = lengths(ends[:, 0] - ends[:, 1]), spacing(field, ends.mean(1))
    # A strip's area is its width times half its outline. What is very narrow gets only a dusting.
    areas = np.bincount(piece, lengths(area_vectors(mesh.points[mesh.triangles])))
    is_wide = 2 * areas > np.bincount(piece[faces], sides * 0.35 * apart, len(areas))
    excess = max(float((sides / apart)[is_wide[piece[faces]]].sum()) / _MAX_RIM - 1, 0.0)

    def spacing_at(places: Array) -> Array:
        return spacing(field, places) * (
            1 + excess * (_distances(places, eyes) / 12).clip(0, 1.2) if excess else 1
        )

    kept = Mesh(*_compacted(mesh.points, mesh.triangles[is_wide[piece]]), mesh.tags[is_wide[piece]])
    mesh, shares = subdivision.refined(kept, field.shares, spacing_at, _TOLERANCE * (1 + excess))
    return mesh, shares, spacing_at(mesh.points)


def _cover(mesh: Mesh, field: Snowfield, eyes: Array) -> Cover:
    mesh, shares, apart = _refined(mesh, field, eyes)
    points, triangles = mesh.points, mesh.triangles
    ends, edge_of = subdivision.edges(triangles)
    rim, rim_faces = subdivision.rim_of(triangles, edge_of)
    surface = _Surface(mesh, ends, edge_of)
    length, held = _ROUNDING * field.fall.depth, surface.mean(smoothstep(surface.cosines, *_HOLDS))
    has_drop = _has_drop(points[rim], field)
    is_free = np.bincount(rim[has_drop].ravel(), minlength=len(points)) == 0
    fullness = surface.smoothed(held * is_free, length, is_free).clip(0, 1)
    slopes = surface.slopes(fullness) * length
    slopes /= np.maximum(lengths(slopes), 1)[:, None]
    # What is buried up to its very edge has no snow there either.
    near = np.flatnonzero(fullness < 0.8)
    inside = points[near] + np.pad(unit(slopes[near]), ((0, 0), (0, 1))) * (4 * apart[near, None]).clip(
        0, 0.12
    )
    cosines = surface.mean(surface.cosines)
    shares[near] *= (field.shares(inside) > 0.05) | (cosines[near] < 0.999)
    # The maps of shelter are too rough for what is steep or narrow.
    is_sloped = cosines < 0.93
    is_rough = is_sloped | (fullness < 0.9)
    held, shares = (surface.smoothed(each, 2.5 * length, is_rough) for each in (held, shares))
    # The wind builds a cornice on the lee side.
    outwards = -slopes * (_OVERHANG * (1 + 1.6 * (-slopes @ field.fall.wind).clip(0)))[:, None]
    outwards[rim[~has_drop]] += _BRIDGING * _outwards(points[rim[~has_drop]])[:, None, :2]
    heights = np.sqrt(fullness) + _LIP * lengths(slopes) * (1 - fullness) - 0.3 * (1 - held) * (1 - fullness)
    # Where the mesh is too coarse for a round edge, a wall stands for it.
    beside = np.zeros(len(points))
    np.maximum.at(beside, ends.ravel(), heights[ends[:, ::-1]].ravel())
    heights = np.maximum(heights, np.where(is_free, -1, 0.75 * beside * smoothstep(apart / length, 0.8, 3.0)))
    heights += heights.clip(0, 1) * (_SUNK / field.fall.depth)
    tops = points + np.column_stack([outwards, heights]) * field.fall.depth
    lifts = (_relaxed(tops, ends, rim, is_sloped & (apart < 2 * length)) - points) / field.fall.depth

    lifts[:, :2] /= np.maximum(shares, 1)[:, None]
    melting = 1 + _EXPOSED * (1 - fullness) + THIN * (1 - shares).clip(0)

    # A wall goes from the rim to a copy of it that stays on the surface.
    a, b, under = rim[:, 0], rim[:, 1], len(points)
    triangles = np.concatenate(
        [triangles, np.column_stack([b, a, a + under]), np.column_stack([b, a + under, b + under])]
    )
    tags = np.append(mesh.tags, np.tile(mesh.tags[rim_faces], 2))
    values = np.tile(np.column_stack([points - (0, 0, _SUNK), lifts, shares, melting]), (2, 1))
    values[under:, 3:6] = 0
    lies = (values[:, 6] * values[:, 5])[triangles].max(1, initial=0) > 0.02
    values, triangles = _compacted(values, triangles[lies])
    return Cover(values[:, :3], triangles, tags[lies], values[:, 3:6], values[:, 6], values[:, 7])


def _relaxed(points: Array, ends: Array, rim: Array, moves: Array) -> Array:
    """Smooths the facets away without shrinking the whole, by Taubin's steps. The rim keeps to itself."""
    on_rim = np.bincount(rim.ravel(), minlength=len(points)) > 0
    pairs = np.concatenate([ends, ends[:, ::-1]])
    pairs = np.concatenate([pairs[~on_rim[pairs[:, 0]]], rim, rim[:, ::-1]])
    used, pairs = _compacted(np.arange(len(points)), pairs[moves[pairs[:, 0]]])
    (own, other), columns, points = pairs.T.copy(), points[used].T.copy(), points.copy()
    counts = np.bincount(own, minlength=len(used)).clip(1)
    for share in (0.55, -0.57) * 5:
        for column in columns:
            column += np.bincount(own, column[other] - column[own], len(used)) * (share / counts)
    points[used] = columns.T
    return points


def _outwards(ends: Array) -> Array:
    return unit((ends[:, 1] - ends[:, 0])[:, [1, 0, 2]] * (1, -1, 0))


def _has_drop(ends: Array, field: Snowfield) -> Array:
    """Tells which edges of the rim have neither a wall nor more snow just beyond them, past any crack."""
    middles, outwards, has_drop = ends.mean(1), _outwards(ends), np.ones(len(ends), bool)
    for number, inside in field.shelter.by_window(middles):
        columns, height, near = field.shelter.columns[number], middles[inside, 2], 0.6 * field.fall.depth
        for texels in (1.5, 2.5):
            at = columns.texels_at(middles[inside] + outwards[inside] * (texels * columns.texel))
            has_drop[inside] &= (columns.floor[at] < height - near) & (
                np.abs(columns.top[at] - height) > near
            )
    return has_drop


class _Surface:
    """Finite elements on a mesh."""

    def __init__(self, mesh: Mesh, ends: Array, edge_of: Array) -> None:
        self._triangles, self._corners, self._ends = mesh.triangles, mesh.points[mesh.triangles], ends
        vectors, self._count = area_vectors(self._corners), len(mesh.points)
        self._areas = lengths(vectors)
        self.cosines, self._masses = (
            vectors[:, 2] / self._areas.clip(1e-30),
            self._gathered(self._areas) + 1e-12,
        )
        cots = subdivision.cotangents(self._corners).ravel()
        self._weights = np.bincount(edge_of.ravel(), cots, len(ends)).clip(0, 60) / 2

    def _gathered(self, values: Array) -> Array:
        return np.bincount(self._triangles.ravel(), np.repeat(values, 3), self._count) / 3

    def mean(self, values: Array) -> Array:
        """Takes a value from the triangles to the points."""
        return self._gathered(values * self._areas) / self._masses

    def slopes(self, values: Array) -> Array:
        """Returns the level part of the gradient at each point."""
        facing = (np.roll(self._corners, 1, 1) - np.roll(self._corners, -1, 1))[..., [1, 0]] * (-0.5, 0.5)
        rises = np.einsum("tc,tci->it", values[self._triangles], facing)
        return np.column_stack([*map(self._gathered, rises)]) / self._masses[:, None]

    def smoothed(self, given: Array, length: float, is_free: Array) -> Array:
        """Solves u - L²∇²u = given at the free points, by conjugate gradients. Long edges take no part."""
        weights, (a, b) = self._weights * length**2, self._ends.T
        matters = (weights > 0.02 * np.minimum(self._masses[a], self._masses[b])) & (is_free[a] | is_free[b])
        used, ends = _compacted(np.arange(self._count), self._ends[matters])
        (a, b), weights, masses = ends.T.copy(), weights[matters], self._masses[used]

        def diffused(values: Array) -> Array:
            flows = weights * (values[a] - values[b])
            return np.bincount(a, flows, len(used)) - np.bincount(b, flows, len(used))

        scale = is_free[used] / (masses + np.bincount(ends.ravel(), np.repeat(weights, 2), len(used)))
        result, values = given.astype(float), given[used].astype(float)
        residual = -diffused(values)
        way = residual * scale
        size = (residual * way).sum()
        for _ in range(_MAX_ITERATIONS):
            if np.abs(residual * scale).max(initial=0) < 1e-3:
                break
            pushed = masses * way + diffused(way)
            step = size / (way * pushed).sum()
            values, residual, last = values + step * way, residual - step * pushed, size
            size = (residual**2 * scale).sum()
            way = residual * scale + way * (size / last)
        result[used] = values
        return result
