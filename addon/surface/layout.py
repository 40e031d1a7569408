"""Packs a surface's islands into one map with square texels of one size."""

from dataclasses import dataclass

import numpy as np
from mathutils import geometry

from ..arrays import Array, basis, unit
from ..errors import PetrichorError
from .chart import GUTTER, Grid
from .faces import Faces
from .islands import Island


@dataclass(frozen=True)
class Layout:
    grid: Grid
    island_of: Array  # (F,) for each face, or -1
    to_uv: Array  # (K, 2, 4): for each island, from a position with a 1 after it
    axes: Array  # (K, 3)
    thickness: float = 0.0  # of the thickest slab or pane, or 0 if there are only sheets


def lay_out(mesh: Faces, islands: list[Island], resolution: int, up: Array | None = None) -> Layout:
    """With `up`, each island stands upright on the map."""
    island_of = np.full(mesh.count, -1)
    for index, island in enumerate(islands):
        island_of[island.faces] = index
    of_triangle = island_of[mesh.face_of]
    planes, lows, extents = (np.zeros((len(islands), *shape)) for shape in ((2, 3), (2,), (2,)))
    for index, island in enumerate(islands):
        is_used = np.zeros(len(mesh.points), bool)
        is_used[mesh.triangles[of_triangle == index]] = True
        points = mesh.points[is_used]
        planes[index] = _plane(points, island.axis) if up is None else upright_plane(island.axis, up)
        flat = points @ planes[index].T
        lows[index], extents[index] = flat.min(0), np.ptp(flat, axis=0)

    texel, rects = _pack(extents, resolution)
    size = rects[:, 2:].max(0)
    size[size.argmax()] = resolution
    offsets = rects[:, :2] + GUTTER - lows / texel
    to_uv = np.concatenate([planes / texel, offsets[..., None]], 2) / size[:, None]
    grid = Grid((int(size[0]), int(size[1])), texel, rects)
    axes = np.array([island.axis for island in islands])
    return Layout(grid, island_of, to_uv, axes, max(island.thickness for island in islands))


def upright_plane(axis: Array, up: Array) -> Array:
    """Across, and uphill. Opposite sides of a thing agree on both."""
    uphill = up - axis * (up @ axis)
    uphill = unit(uphill) if np.linalg.norm(uphill) > 0.01 else basis(axis)[1]
    across = np.cross(uphill, axis)
    return np.array([across if across @ (1, 0.37, 0.11) > 0 else -across, uphill])


def _plane(points: Array, axis: Array) -> Array:
    """Two directions across the axis: the object's own, unless turning them saves a tenth of the map."""
    u, v, _ = basis(axis)
    turns = np.radians(np.arange(90))[:, None]
    planes = np.stack([u * np.cos(turns) + v * np.sin(turns), v * np.cos(turns) - u * np.sin(turns)], 1)
    areas = np.ptp(planes @ points[:: 1 + len(points) // 5000].T, axis=2).prod(1)
    return planes[areas.argmin() if areas.min() < 0.9 * areas[0] else 0]


def _pack(extents: Array, resolution: int) -> tuple[float, Array]:
    """The smallest texel at which the islands fit, and their rectangles."""
    texel = float(max(extents.max(), np.sqrt(extents.prod(1).sum())) / (resolution - 2 * GUTTER))
    for _ in range(40):
        sizes = np.ceil(extents / texel - 1e-6).astype(int).clip(1) + 2 * GUTTER
        boxes = [[0.0, 0.0, float(width), float(height)] for width, height in sizes]
        longest = max(geometry.box_pack_2d(boxes))
        if longest <= resolution:
            corners = np.round(np.array(boxes)[:, :2]).astype(int)
            return texel, np.column_stack([corners, corners + sizes])
        texel *= max((longest / resolution) ** 0.5, 1.01)
    raise PetrichorError(
        "The mesh's {:,} pieces do not fit a map of {} texels. Raise the resolution", len(extents), resolution
    )
