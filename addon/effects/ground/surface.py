"""A surface under a layer of some depth, whose map can be cut down to where bodies go."""

from dataclasses import replace

import bpy
import numpy as np

from ...arrays import Array
from ...blender.read import units
from ...blender.read.surface import Surface
from ...surface import cropping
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
            found.append(cropping.crop(uv, low, high))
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
        self.triangles = cropping.pieces(triangles, *self._pieces) if self._pieces else triangles
