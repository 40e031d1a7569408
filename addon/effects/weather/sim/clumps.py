"""Snow on needles, leaves and twigs, as clumps. Lengths are in metres, and Z is up.

Flakes are scattered where the crown lets them through, and heaped into voxels. A surface is then drawn round
those that are full enough. Only the voxels near a flake exist, each as a number.
"""

from dataclasses import dataclass

import numpy as np

from ....arrays import Array, area_vectors, bounds, lengths, welded
from ....surface.faces import components
from ....surface.filters import smoothstep
from . import blanket, noise, subdivision
from .scenery import scattered

_STEPS = np.array([1, 2**20, 2**40])  # from a voxel's number to its neighbours'
_TWIG, _BOUGH = 0.045, 0.15  # m. What is narrower holds clumps: if it is flat, and if it is round
_SHADE_CELLS = 150_000
_SHADING = 0.36  # how much a layer of leaves stops, as flakes flutter past them
_SIFTING = 2.2  # m of fall in which eddies have brought most of the snow back
_MAX_FLAKES = 100_000
_FULL = 0.31  # of a voxel


@dataclass(frozen=True)
class Flakes:
    triangles: Array  # the index of the one that each lies on
    shares: Array  # (N, 1, 3), of that one's corners
    exposures: Array
    cell: float  # the width of a voxel. Two flakes cover the top of one

    def only(self, kept: Array) -> "Flakes":
        return Flakes(self.triangles[kept], self.shares[kept], self.exposures[kept], self.cell)


@dataclass(frozen=True)
class Clumps:
    points: Array
    triangles: Array
    flakes: Array  # for each point, one that lies near it
    middles: Array  # and the middle of its clump's foot
    sizes: Array  # and about how wide that clump is


def is_twiggy(points: Array, triangles: Array) -> bool:
    """Tells whether the faces that hold snow are long and narrow, as those of branches and railings are."""
    if len(triangles) < 300:
        return False
    holding = blanket.facing_up(points, triangles, 0.45)
    vectors = area_vectors(points[holding])
    area = lengths(vectors).sum()
    if not len(holding) or area > 0.8 * np.ptp(bounds(points), axis=0)[:2].prod():
        return False
    _, first, merged = np.unique(welded(points), return_index=True, return_inverse=True)
    triangles = merged[holding]
    rim = points[first[subdivision.rim_of(triangles, subdivision.edges(triangles)[1])[0]]]
    outline = lengths(rim[:, 0] - rim[:, 1]).sum()
    return bool(outline > 8 and 2 * area < outline * (_TWIG if vectors[:, 2].sum() > 0.93 * area else _BOUGH))


class Shade:
    """The share of the snowfall that gets down to each place in a crown."""

    def __init__(self, corners: Array) -> None:
        self._low, high = bounds(corners.reshape(-1, 3))
        self._cell = max(float((high - self._low + 0.1).prod() / _SHADE_CELLS) ** (1 / 3), 0.06)
        self._shape = tuple(((high - self._low) / self._cell).astype(int)[::-1] + 1)
        areas = np.abs(area_vectors(corners)[:, 2]) / self._cell**2
        density = min(8, 4e5 / max(areas.sum(), 1e-9))
        chosen, shares = scattered(areas * density)
        leaves = np.bincount(self._at((shares @ corners[chosen])[:, 0]), minlength=np.prod(self._shape))
        self._light, light = np.empty(self._shape), np.ones(self._shape[1:])
        for level, layer in reversed(list(enumerate(leaves.reshape(self._shape) / density))):
            self._light[level] = light
            around = np.pad(light * np.exp(-_SHADING * layer), 1, constant_values=1)
            beside = around[:-2, 1:-1] + around[2:, 1:-1] + around[1:-1, :-2] + around[1:-1, 2:]
            light = 1 - (1 - 0.2 * (around[1:-1, 1:-1] + beside)) * np.exp(-self._cell / _SIFTING)

    def _at(self, points: Array) -> Array:
        return np.ravel_multi_index(
            ((points - self._low) / self._cell).astype(int).T[::-1], self._shape, "clip"
        )

    def at(self, points: Array) -> Array:
        return self._light.ravel()[self._at(points)]


def fall(corners: Array, catching: Array, shade: Shade, cell: float, seed: int) -> Flakes:
    """Scatters flakes on triangles, which are `catching` them over some area. Many need wider cells."""
    # However dense a crown is, its outermost fifth is laden.
    light = shade.at(corners.mean(1))
    laden = max(float(np.quantile(light, 0.8)), 0.45)
    catching = catching * (light > 0.3 * laden)
    cell = max(cell, float(np.sqrt(catching.sum() / _MAX_FLAKES)))
    chosen, shares = scattered(catching * (2 / cell**2))
    x, y, z = (points := (shares @ corners[chosen])[:, 0]).T
    # Some boughs have shed their load.
    patches = noise.relief(x + 0.8 * z, y - 0.6 * z, max(9 * cell, 0.16), seed)
    exposures = smoothstep(shade.at(points) / laden * (1 + 0.75 * patches), 0.3, 1.25)
    return Flakes(chosen, shares, exposures, cell).only(exposures > 0.12)


def _merged(voxels: Array, amounts: Array, flakes: Array) -> tuple[Array, Array, Array]:
    order = np.argsort(voxels, kind="stable")
    starts = np.flatnonzero(np.diff(voxels[order], prepend=-1))
    return voxels[order[starts]], np.add.reduceat(amounts[order], starts), flakes[order[starts]]


def _heaped(
    points: Array, flakes: Flakes, depth: float, low: Array, coarser: float
) -> tuple[Array, Array, Array]:
    """Returns the voxels in order, how full each is, and a flake near each."""
    places, cell = (points - low) / flakes.cell, flakes.cell
    _, block, counts = np.unique((places / 3).astype(int) @ _STEPS, return_inverse=True, return_counts=True)
    # Snow bridges the gaps between needles, and heaps higher where they are dense.
    dense = np.sqrt(counts[block] / 18).clip(0, 1)
    heights = min(0.55 * depth / cell, 5) * flakes.exposures * dense
    rises = (np.arange(4)[:, None] + np.random.default_rng(0).random(len(points))) / 4 * heights
    voxels = (((places + (rises[..., None] + 0.4) * (0, 0, 1)) / coarser).astype(int) @ _STEPS).ravel()
    heap = _merged(
        voxels, np.tile(heights / np.sqrt(dense) / (8 * coarser**2.5), 4), np.tile(np.arange(len(points)), 4)
    )
    for step in _STEPS:
        voxels, amounts, near = heap
        spread = np.concatenate([amounts / 2, amounts / 4, amounts / 4])
        heap = _merged(np.concatenate([voxels, voxels - step, voxels + step]), spread, np.tile(near, 3))
    return heap


def heap(points: Array, flakes: Flakes, depth: float, coarser: float = 1.0) -> Clumps | None:
    """Returns the surface round the flakes at these points, as surface nets draw it.

    Its voxels are so many times `coarser` than those that the flakes were scattered for.
    """
    if not len(points):
        return None
    cell = flakes.cell * coarser
    low = points.min(0) - 4 * cell
    voxels, amounts, near = _heaped(points, flakes, depth, low, coarser)
    full, quads, crossings, nearest = np.flatnonzero(amounts > _FULL), [], [], []
    for axis, sign in [(axis, sign) for axis in range(3) for sign in (1, -1)]:
        beside = voxels[full] + sign * _STEPS[axis]
        at = np.searchsorted(voxels, beside).clip(0, len(voxels) - 1)
        beyond = amounts[at] * (voxels[at] == beside)
        inside, beyond = full[beyond <= _FULL], beyond[beyond <= _FULL]
        crossing = (voxels[inside, None] // _STEPS % 2**20).astype(float)
        crossing[:, axis] += sign * (amounts[inside] - _FULL) / (amounts[inside] - beyond)
        u, v = _STEPS[(axis + 1) % 3], _STEPS[(axis + 2) % 3]
        quads.append(voxels[inside, None] + (sign > 0) * _STEPS[axis] + np.array([0, u, u + v, v])[::sign])
        crossings.append(crossing)
        nearest.append(near[inside])
    if not len(full):
        return None
    _, first, corners = np.unique(np.concatenate(quads).ravel(), return_index=True, return_inverse=True)
    places = _means(corners, np.repeat(np.concatenate(crossings), 4, 0))
    places = low + cell * (places + 0.5)
    triangles, clump = (
        corners.reshape(-1, 4)[:, (0, 1, 2, 0, 2, 3)].reshape(-1, 3),
        np.zeros(len(places), int),
    )
    clump[triangles] = components(triangles)[:, None]
    near, counts = np.concatenate(nearest)[first // 4], np.bincount(clump)
    sizes = cell * np.sqrt(counts / 3)
    return Clumps(places, triangles, near, _means(clump, points[near])[clump], sizes[clump])


def _means(groups: Array, vectors: Array) -> Array:
    return np.column_stack([np.bincount(groups, each) for each in vectors.T]) / np.bincount(groups)[:, None]
