"""What stands still, ready to be drawn. A mesh is on the GPU once, however many instances it has."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np

from ....arrays import Array, bounds, box_corners, lengths
from ....gpu.field import Depth, Field, Table
from ....gpu.program import Draw, Geometry, Input, draw_to_depth
from ....surface.contact import HEIGHTS
from .windows import Seen

SCENERY = Draw("weather/scenery.glsl")

_FEW = 3000  # triangles. A batch with no more is joined to its neighbours, which saves draws
_NEIGHBOURHOOD = 64.0  # m
_MANY = 20_000  # triangles, over all of a mesh's instances, from which it is drawn coarser where it can be
_VIEW = 32, 18  # pixels


@dataclass(frozen=True, eq=False)
class Batch:
    """One mesh, and a matrix for each of its instances."""

    points: Array
    triangles: Array
    matrices: Array
    is_seen: bool = True  # If not, it only keeps the weather off.
    _levels: dict[float, Geometry | None] = field(default_factory=dict, init=False)

    @functools.cached_property
    def boxes(self) -> Array:
        """Returns the least and the greatest corner of each instance, (2, N, 3)."""
        return bounds(self.placed(box_corners(*bounds(self.points))), 1)

    def placed(self, points: Array) -> Array:
        return points @ self.matrices[:, :3, :3].transpose(0, 2, 1) + self.matrices[:, None, :3, 3]

    def cells(self, texels: Array) -> Array:
        """Returns the size in the mesh's own space under which each instance needs no detail, or else 0."""
        if len(self.matrices) < 4 or len(self.matrices) * len(self.triangles) < _MANY:
            return np.zeros(len(texels))
        scales = lengths(self.matrices[:, :3, :3].transpose(0, 2, 1)).max(1).clip(1e-12)
        return 2 ** np.floor(np.log2(texels / scales))

    def geometry(self, cell: float) -> Geometry | None:
        if cell not in self._levels:
            points, triangles = clustered(self.points, self.triangles, cell)
            self._levels[cell] = Geometry(triangles, point=points) if len(triangles) else None
        return self._levels[cell]


def clustered(points: Array, triangles: Array, cell: float) -> tuple[Array, Array]:
    """Merges the vertices in each cell. Most small leaves go and a few grow, so a crown stays as dense."""
    if not cell:
        return points, triangles
    cells = np.floor((points - points.min(0)) / cell).astype(np.int64).clip(0, 2**21 - 1)
    _, first, merged = np.unique(cells @ (1, 2**21, 2**42), return_index=True, return_inverse=True)
    corners = np.sort(merged[triangles]).astype(np.int64)
    corners = corners[(corners[:, 0] < corners[:, 1]) & (corners[:, 1] < corners[:, 2])]
    return points[first], corners[np.unique(corners @ (1, 2**21, 2**42), return_index=True)[1]]


def scattered(counts: Array) -> tuple[Array, Array]:
    """Scatters about so many points on each triangle. Returns each one's, and its shares of the corners."""
    sums = np.cumsum(counts, dtype=float)
    chosen = np.searchsorted(sums, np.arange(0.5, sums[-1] if len(sums) else 0))
    # These steps fill a square more evenly than chance does. Its far half is folded back.
    u, v = (np.arange(len(chosen)) * np.array([[0.7548776662], [0.5698402910]]) + 0.5) % 1
    u, v = np.where(u + v > 1, (1 - u, 1 - v), (u, v))
    return chosen, np.column_stack([1 - u - v, u, v])[:, None]


def joined(parts: Iterable[tuple[Array, Array]]) -> tuple[Array, Array]:
    """Makes one mesh of several. Each has its points for one or more instances, and its triangles."""
    points, triangles, count = [np.zeros((0, 3), np.float32)], [np.zeros((0, 3), np.int32)], 0
    for placed, corners in parts:
        firsts = count + placed.shape[1] * np.arange(len(placed), dtype=np.int32)
        points.append(placed.reshape(-1, 3).astype(np.float32))
        triangles.append((corners + firsts[:, None, None]).reshape(-1, 3))
        count += len(points[-1])
    return np.concatenate(points), np.concatenate(triangles)


@dataclass(frozen=True)
class Drawing:
    """The instances that one map needs."""

    draws: list[tuple[Geometry, Table, bool]]

    def draw(self, program: Draw, to_clip: Array, with_unseen: bool = False, /, **inputs: Input) -> None:
        matrix = to_clip.T.ravel()
        for geometry, table, is_seen in self.draws:
            if is_seen or with_unseen:
                program.instanced(geometry, table.count, placements=table, to_clip=matrix, **inputs)


class Scenery:
    def __init__(self, batches: Iterable[Batch]) -> None:
        self._batches, near = list[Batch](), defaultdict[tuple[int, ...], list[Batch]](list)
        for batch in [each for each in batches if len(each.triangles)]:
            if len(batch.matrices) * len(batch.triangles) > _FEW:
                self._batches.append(batch)
            else:
                near[batch.is_seen, *(batch.matrices[0, :2, 3] // _NEIGHBOURHOOD).tolist()].append(batch)
        for group in near.values():
            mesh = joined((each.placed(each.points), each.triangles) for each in group)
            self._batches.append(Batch(*mesh, np.eye(4)[None], group[0].is_seen))

    def drawing(self, texel_at: Callable[[Array, Array], Array]) -> Drawing:
        """`texel_at` gives the detail that each box needs. One that is smaller than that is left out."""
        draws = []
        for batch in self._batches:
            low, high = batch.boxes
            texels = texel_at(low, high)
            cells = np.where((high - low).max(1) > 0.7 * texels, batch.cells(texels.clip(0, 1e9)), -1)
            for cell in set(cells.tolist()) - {-1}:
                if geometry := batch.geometry(cell):
                    rows = batch.matrices[cells == cell, :3].reshape(-1, 12)
                    draws.append((geometry, Table.from_array(rows), batch.is_seen))
        return Drawing(draws)

    def seen_from(self, camera: Array, projection: Array) -> Seen:
        """Returns where a grid of the picture's pixels meet the scenery."""
        to_clip = projection @ np.linalg.inv(camera)
        across = 2 / float(np.linalg.norm(to_clip[0, :3]))

        def texel_at(low: Array, high: Array) -> Array:
            farthest = np.maximum(low * to_clip[3, :3], high * to_clip[3, :3]).sum(1) + to_clip[3, 3]
            nearest = np.minimum(low * to_clip[3, :3], high * to_clip[3, :3]).sum(1) + to_clip[3, 3]
            return np.where(farthest > 0, (nearest * across / _VIEW[0]).clip(0.05), np.inf)

        drawing, depth, depths = self.drawing(texel_at), Depth(_VIEW), Field(_VIEW)
        with draw_to_depth(depth):
            drawing.draw(SCENERY, to_clip)
        HEIGHTS(depths, drawn=depth, heights=(-1.0, 2.0), empty=2.0)
        z = depths.read().ravel()
        y, x = (np.indices(_VIEW[::-1]).reshape(2, -1) + 0.5) * 2 / np.array(_VIEW[::-1])[:, None] - 1
        places = np.column_stack([x, y, z, np.ones(len(z))])[z < 1] @ np.linalg.inv(to_clip).T
        return Seen(places[:, :3] / places[:, 3:], across / places[:, 3], np.full(len(places), 1 / len(z)))
