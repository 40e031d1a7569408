"""A surface under a layer of some depth, whose map can be cut down to where bodies go."""

from dataclasses import replace

import bpy
import numpy as np

from ...arrays import Array
from ...blender.read import units
from ...blender.read.surface import Surface
from ...surface.chart import GUTTER
from ...surface.islands import Unwrap
from ...surface.layout import Layout
from .settings import ground_props


class GroundSurface(Surface):
    """Its `triangles` are the layer's floor, in the windows that are on the map."""

    def __init__(self, obj: bpy.types.Object, depsgraph: bpy.types.Depsgraph, resolution: int) -> None:
        super().__init__(obj, depsgraph, Unwrap.HEIGHT_FIELD, resolution)
        self.whole = self.triangles
        if group := ground_props(obj).depth_group:
            self.whole = replace(self.whole, weights=self.weights(group))
        self._pieces: tuple[Array, Array] | None = None
        self._sunk = self._sinking(self.scene)
        self._cut()

    def _sinking(self, scene: bpy.types.Scene) -> float:
        props = ground_props(self.object)
        return float(props.depth * units.metres(scene) * props.mesh_is_top)

    def follow(self, depsgraph: bpy.types.Depsgraph) -> None:
        cut, self.triangles = self.triangles, self.whole
        super().follow(depsgraph)
        posed, self.triangles, sunk = self.triangles, cut, self._sinking(self.scene)
        if posed is not self.whole or sunk != self._sunk:
            self.whole, self._sunk = replace(posed, weights=self.whole.weights), sunk
            self._cut()

    def crop(self, layout: Layout) -> None:
        """Moves onto a layout whose islands are windows on the present one's only island."""
        points, size = self.faces.points[self._triangles], np.array(layout.grid.size)
        found = []
        for to_uv, rect in zip(layout.to_uv, layout.grid.islands, strict=True):
            uv = points @ to_uv[:, :3].T + to_uv[:, 3]
            low, high = (rect[:2] + GUTTER) / size, (rect[2:] - GUTTER) / size
            parents = np.flatnonzero((uv.max(1) > low).all(1) & (uv.min(1) < high).all(1))
            corners = np.concatenate([uv[parents], np.broadcast_to(np.eye(3), (len(parents), 3, 3))], 2)
            for axis, way, limit in ((0, 1, low[0]), (1, 1, low[1]), (0, -1, high[0]), (1, -1, high[1])):
                corners, of = _clipped(corners, way * (corners[..., axis] - limit))
                parents = parents[of]
            found.append((parents, corners))
        parents, corners = (np.concatenate(each) for each in zip(*found, strict=True))
        if len(parents):  # Bodies may only have passed through a hole.
            self.layout, self._pieces = layout, (parents, corners)
            self._cut()

    def _cut(self) -> None:
        triangles = self.whole
        if self._sunk:
            way = triangles.normals if triangles.lift is None else triangles.lift
            shares = 1.0 if triangles.weights is None else triangles.weights[..., None]
            triangles = replace(triangles, points=triangles.points - way * shares * self._sunk)
        if self._pieces:
            parents, corners = self._pieces
            blend = corners[..., 2:]
            triangles = replace(
                triangles,
                points=blend @ triangles.points[parents],
                normals=blend @ triangles.normals[parents],
                uv=corners[..., :2],
                weights=None
                if triangles.weights is None
                else (blend @ triangles.weights[parents, :, None])[..., 0],
            )
        self.triangles = triangles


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
