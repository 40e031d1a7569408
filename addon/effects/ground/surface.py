"""A surface under a layer of some depth."""

from collections.abc import Callable
from dataclasses import replace

import bpy
import numpy as np

from ...arrays import Array
from ...blender.read import units
from ...blender.read.scene import Bodies
from ...blender.read.surface import Surface
from ...surface.islands import Unwrap
from . import snowfall
from .scenery import Scenery
from .settings import ground_props
from .sim.columns import Paging

BIG = 5.0  # m along its longer side, beyond which a ground is laid in pages


class GroundSurface(Surface):
    """Its `triangles` are the layer's floor."""

    # A prepass sets these.
    wants_scenery = False
    scenery: Scenery | None = None  # from the first frame that is read
    paging: Paging | None = None
    cover: Array | None = None  # as `cover.find` gives it
    visited: Array = np.zeros((0, 3))  # squares that bodies pass over: metres across the chart, and the side
    snow_shares: Callable[[Array], Array] | None = None  # of the weather's depth, at its points

    def __init__(self, obj: bpy.types.Object, depsgraph: bpy.types.Depsgraph, resolution: int) -> None:
        super().__init__(obj, depsgraph, Unwrap.HEIGHT_FIELD, resolution)
        self.whole = self.triangles
        if group := ground_props(obj).depth_group:
            self.whole = replace(self.whole, weights=self.weights(group))
        self._sunk, self.snow_log = self._sinking(self.scene), snowfall.Log()
        self._sink()

    @property
    def extent(self) -> Array:
        """The chart's width and height in metres."""
        return np.array(self.layout.grid.size) * self.layout.grid.texel

    @property
    def is_big(self) -> bool:
        longest = np.array([np.ptp(self.triangles.uv[..., axis]) for axis in (0, 1)]) * self.extent
        return self.lift_axis is not None and longest.max() > BIG * 1.001

    def passes_over(self, every: Bodies) -> Array:
        if self.wants_scenery and not self.scenery:
            self.scenery = Scenery(every, self.from_world)
        return (
            self.scenery.passed_over(every, self.from_world) if self.scenery else super().passes_over(every)
        )

    def get_cover(self) -> Array | None:
        return self.cover

    def _sinking(self, scene: bpy.types.Scene) -> float:
        props = ground_props(self.object)
        return float(props.depth * units.metres(scene) * props.mesh_is_top)

    def follow(self, depsgraph: bpy.types.Depsgraph) -> None:
        floor, self.triangles = self.triangles, self.whole
        super().follow(depsgraph)
        posed, self.triangles, sunk = self.triangles, floor, self._sinking(self.scene)
        if posed is not self.whole or sunk != self._sunk:
            self.whole, self._sunk = replace(posed, weights=self.whole.weights), sunk
            self._sink()

    def _sink(self) -> None:
        triangles = self.triangles = self.whole
        if self._sunk:
            way = triangles.normals if triangles.lift is None else triangles.lift
            shares = 1.0 if triangles.weights is None else triangles.weights[..., None]
            self.triangles = replace(triangles, points=triangles.points - way * shares * self._sunk)
