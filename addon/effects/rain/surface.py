"""A surface for rain, and the look through the camera that tells where a wide one needs detail."""

from collections.abc import Collection, Sequence

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from ...arrays import Array, area_vectors, transform, unit, welded
from ...blender.read.mesh import mesh_of, points_of, read, triangles_of
from ...blender.read.scene import Bodies, SceneReader
from ...blender.read.surface import Surface
from ...surface.faces import components
from ...surface.islands import Island, Unwrap
from ...surface.layout import Layout, lay_out
from ...surface.sweep import Motion
from .sim import plan
from .sim.plan import Plan

_RAYS = 24  # along each side of the picture


class RainSurface(Surface):
    plan: Plan | None = None

    def __init__(
        self,
        obj: bpy.types.Object,
        depsgraph: bpy.types.Depsgraph,
        resolution: int,
        slots: Collection[int] | None,
        front: Array | None,
        scale: float | None,
    ) -> None:
        """Without the drops' `scale`, it gets one map however wide it is."""
        self._scale, self.is_wide = scale, False
        super().__init__(obj, depsgraph, Unwrap.ONE_SIDE, resolution, slots, front)
        self._slots = read(mesh_of(obj.evaluated_get(depsgraph)).loop_triangles, "material_index")[
            self._on_map
        ]
        self.aim(np.zeros((0, 3)))

    def _lay_out(self, islands: list[Island], resolution: int) -> Layout:
        self._islands, layout = islands, super()._lay_out(islands, resolution)
        self.is_wide = self._scale is not None and plan.is_wide(layout.grid, self._scale)
        return lay_out(self.faces, islands, resolution, self.up) if self.is_wide else layout

    def aim(self, seen: Array) -> None:
        if self.is_wide:
            self.plan = plan.make(self.layout.grid, self.triangles, self.up, self._scale, seen)

    def in_slots(self, slots: Collection[int]) -> Array:
        """Tells whether each of `triangles` has one of these material slots."""
        return np.isin(self._slots, list(slots))

    def solid_thickness(self) -> float:
        """Metres through it on average, if it is mostly closed and no pane. Otherwise 0."""
        faces = [island.faces for island in self._islands if not island.thickness]
        chosen = self.faces.triangles[np.isin(self.faces.face_of, np.concatenate([[], *faces]))]
        if not len(chosen):
            return 0.0
        vertices, corners = welded(self.faces.points)[chosen], self.faces.points[chosen]
        ends = np.sort(np.stack([vertices, np.roll(vertices, 1, 1)], 2), 2)
        _, edge, uses = np.unique(ends @ (1, vertices.max() + 1), return_inverse=True, return_counts=True)
        piece, vectors = components(vertices), area_vectors(corners)
        is_closed = (np.bincount(piece, (uses[edge].reshape(-1, 3) == 1).any(1)) == 0)[piece]
        area = np.linalg.norm(vectors[is_closed], axis=1).sum()
        volume = abs(np.sum(corners[is_closed, 0] * vectors[is_closed])) / 3
        return float(2 * volume / area) if area > 0.5 * self.triangles.areas.sum() else 0.0


def share_an_edge(
    obj: bpy.types.Object, depsgraph: bpy.types.Depsgraph, first: Collection[int], second: Collection[int]
) -> bool:
    """Whether the faces of two sets of material slots do."""
    mesh = mesh_of(obj.evaluated_get(depsgraph))
    points = points_of(mesh)
    if not len(points) or not np.isfinite(points).all():
        return False
    vertices, slot = welded(points)[triangles_of(mesh)], read(mesh.loop_triangles, "material_index")
    return (
        len(np.intersect1d(vertices[np.isin(slot, list(first))], vertices[np.isin(slot, list(second))])) > 1
    )


class CameraPrepass:
    """Casts rays through the picture in some of the frames."""

    max_frames = 12

    def __init__(self, surface: RainSurface) -> None:
        self._surface, self._views = surface, list[Array]()

    def note(self, bodies: Sequence[Motion], every: Bodies, settings: object) -> None:
        surface, scene = self._surface, self._surface.scene
        if not scene.camera or not isinstance(scene.camera.data, bpy.types.Camera):
            return
        camera = scene.camera.evaluated_get(surface.depsgraph)
        top_right, bottom_right, bottom_left, _ = np.array(camera.data.view_frame(scene=scene))  # type: ignore[union-attr]
        across, up = (np.indices((_RAYS, _RAYS)).reshape(2, -1, 1) + 0.5) / _RAYS
        ends = bottom_left + across * (bottom_right - bottom_left) + up * (top_right - bottom_right)
        pixel = (bottom_right - bottom_left) / scene.render.resolution_x
        rays = np.stack([ends, ends + pixel])
        starts = rays * (1, 1, 0) if scene.camera.data.type == "ORTHO" else 0 * rays
        matrix = surface.from_world @ np.array(camera.matrix_world.normalized())
        self._views.append(np.stack([transform(matrix, starts), unit((rays - starts) @ matrix[:3, :3].T)]))

    def apply(self, reader: SceneReader) -> None:
        triangles, grid, seen = self._surface.triangles, self._surface.layout.grid, []
        corners = triangles.points.reshape(-1, 3)
        tree = BVHTree.FromPolygons(corners.tolist(), np.arange(len(corners)).reshape(-1, 3).tolist())
        for starts, ways in self._views:
            for start, way, apart, spread in zip(
                starts[0], ways[0], *np.diff([starts, ways], axis=1)[:, 0], strict=True
            ):
                place, _, index, distance = tree.ray_cast(start, way)
                if place is not None:
                    first, *others = triangles.points[index]
                    shares = np.linalg.lstsq((others - first).T, place[:] - first, rcond=None)[0]
                    uv = triangles.uv[index, 0] + shares @ (triangles.uv[index, 1:] - triangles.uv[index, 0])
                    seen.append([*uv * grid.size * grid.texel, np.linalg.norm(apart + spread * distance)])
        self._surface.aim(np.reshape(seen, (-1, 3)))
