"""Reads the object that carries an effect, and follows it as it moves and bends."""

from collections.abc import Collection, Sequence

import bpy
import numpy as np

from ...arrays import Array, area_vectors, bounds, in_parts, transform, unit
from ...errors import PetrichorError
from ...surface.chart import SurfaceTriangles
from ...surface.faces import Faces, components
from ...surface.islands import Island, Unwrap, cut
from ...surface.layout import Layout, lay_out
from ...surface.rainfall import Exposure
from . import units
from .mesh import mesh_of, points_of, read, triangles_of
from .scene import Bodies, scene_of

_SHARP = 0.8  # the cosine between a face and its vertex's normal under which the edge stays sharp
_NO_VOLUME = 1e-24
_MANY_TRIANGLES = 200_000  # More are held in single precision.


def _volume_scale(matrix: Array) -> float:
    return abs(float(np.linalg.det(matrix[:3, :3])))


class Surface:
    """Laid out as it stands in the depsgraph. Petrichor's own modifiers must be off."""

    only: set[bpy.types.Object] | None = None  # if set, the owners of all the bodies that count
    exposure: Exposure | None = None  # to the weather, once it is known
    is_rigid = False  # Once set, the mesh is not read again, so the modifiers can come back on.
    _given: tuple[Array, Array] | None = None  # the mesh's points and the matrix that `points` came from
    _measured: tuple[Array, Array, Array] | None = None

    def __init__(
        self,
        obj: bpy.types.Object,
        depsgraph: bpy.types.Depsgraph,
        unwrap: Unwrap,
        resolution: int,
        slots: Collection[int] | None = None,
        front: Array | None = None,
    ) -> None:
        """`front`, a normal in the object's space, chooses the side of a thin solid. Otherwise, up does."""
        self.object, self.scene = obj, scene_of(depsgraph)
        self.depsgraph = depsgraph
        self._centre = np.zeros(3)
        self._read(depsgraph)
        mesh = mesh_of(obj.evaluated_get(depsgraph))
        if not mesh.polygons:
            raise PetrichorError('"{}" has no faces. Fill it, or choose another object', obj.name)
        if not np.isfinite(self.points).all():
            raise PetrichorError('"{}" has vertices at no finite place. Delete them in Edit Mode', obj.name)
        self._centre = (self.points.min(0) + self.points.max(0)) / 2
        self._read(depsgraph)
        self.at_largest = self.from_object  # in the frame, of those so far, where its scale is greatest
        if _volume_scale(self.from_object) < _NO_VOLUME:
            raise PetrichorError('"{}" is scaled to zero on an axis. Apply or clear its scale', obj.name)

        face_of = read(mesh.loop_triangle_polygons, "value")
        self.faces = Faces(self.points, triangles_of(mesh), face_of, len(mesh.polygons))
        chosen = np.ones(self.faces.count, bool)
        if slots is not None:
            chosen = np.isin(read(mesh.polygons, "material_index"), list(slots))
            if not chosen.any():
                raise PetrichorError('No face of "{}" uses that material slot. Choose another slot', obj.name)
        up = -self.gravity if self.gravity.any() else self.from_world[:3, 2]
        self.up = unit(up)
        up = up if front is None else front @ np.linalg.inv(self.from_object[:3, :3])
        self.layout = self._lay_out(cut(self.faces, chosen, unit(up), unwrap), resolution)

        # 1 where a face's winding looks out of the effect's side, -1 where it looks away, else 0.
        island_of = self.layout.island_of
        windings = self.faces.total(self.faces.area_vectors())
        self.sides = np.sign(np.sum(windings * self.layout.axes[island_of], 1)) * (island_of >= 0)
        on_map = island_of[face_of] >= 0
        self._triangles = self.faces.triangles if on_map.all() else self.faces.triangles[on_map]
        self._flips = self.sides.astype(np.int8)[face_of[on_map]]
        self._on_map, self._is_used = (
            on_map,
            np.bincount(self._triangles.ravel(), minlength=len(self.points)) > 0,
        )
        self._kind = np.float32 if len(self._triangles) > _MANY_TRIANGLES else np.float64
        self._uv = self._chart_uv(island_of[face_of[on_map]])
        self.lift_axis, self._lift = self._choose_lift()
        self.triangles = self._posed_triangles()
        if self._is_too_narrow():
            raise PetrichorError(
                '"{}" is narrower than a texel of its map. Raise the resolution, or use a shorter piece',
                obj.name,
            )

    def _chart_uv(self, islands: Array) -> Array:
        def uv(part: slice) -> Array:
            to_uv = self.layout.to_uv[islands[part]]
            return (
                self.points[self._triangles[part]] @ to_uv[..., :3].transpose(0, 2, 1) + to_uv[:, None, :, 3]
            )

        return in_parts(uv, len(islands), self._kind)

    def _lay_out(self, islands: list[Island], resolution: int) -> Layout:
        return lay_out(self.faces, islands, resolution)

    def _is_too_narrow(self) -> bool:
        """Whether every piece is, on average, under half a texel wide."""
        grid, points, areas = self.layout.grid, self.triangles.points, self.triangles.areas
        if areas.sum() > grid.texel**2 * max(grid.size):
            return False
        piece = components(self._triangles)
        low, high = np.full((piece.max() + 1, 3), np.inf), np.full((piece.max() + 1, 3), -np.inf)
        np.minimum.at(low, piece, points.min(1))
        np.maximum.at(high, piece, points.max(1))
        return bool((np.bincount(piece, areas) < 0.5 * grid.texel * np.linalg.norm(high - low, axis=1)).all())

    def _read(self, depsgraph: bpy.types.Depsgraph) -> None:
        evaluated, scene = self.object.evaluated_get(depsgraph), self.scene
        matrix, self.metres = np.array(evaluated.matrix_world), units.metres(scene)
        units.check_finite(evaluated, scene)
        self.from_world = units.world_to_surface(matrix, scene, self._centre)
        self.from_object = self.from_world @ matrix
        self.gravity = self.from_world[:3, :3] @ units.gravity(scene) / units.metres(scene)
        if not self.is_rigid:
            given = points_of(mesh_of(evaluated)), self.from_object
            if not self._given or not all(map(np.array_equal, given, self._given)):
                self._given, self.points = given, transform(self.from_object, given[0].astype(float))

    @property
    def box_and_middle(self) -> tuple[Array, Array]:
        """The lowest and the highest corner of its points, and their mean."""
        if not self._measured or self._measured[0] is not self.points:
            self._measured = self.points, bounds(self.points), self.points.mean(0)
        return self._measured[1:]

    def passes_over(self, every: Bodies) -> Array:
        """Tells for each of a frame's bodies whether it is accounted for, and needs no reading."""
        return np.zeros(len(every.items), bool)

    def follow(self, depsgraph: bpy.types.Depsgraph) -> None:
        """Catches up with a new frame. `triangles` is replaced only if the surface has changed shape.

        One that has been scaled away to nothing keeps the shape that it had last.
        """
        from_object, points, self.depsgraph = self.from_object, self.points, depsgraph
        self._read(depsgraph)
        is_new = self.points is not points
        if _volume_scale(self.from_object) < _NO_VOLUME or (
            is_new and not (len(self.points) and np.isfinite(self.points).all())
        ):
            self.from_object, self.points, self._given = from_object, points, None
        self.at_largest = max(self.at_largest, self.from_object, key=_volume_scale)
        if is_new and self.points.shape == self.faces.points.shape:
            moved = np.abs(self.points - self._posed_points).max(where=self._is_used[:, None], initial=0)
            if moved > 0.01 * self.layout.grid.texel:
                self.triangles = self._posed_triangles()

    def locate(self, location: Sequence[float]) -> Array:
        """The place in surface space of a stored touch's location."""
        return transform(self.from_object, np.array(location))

    def locate_object(self, obj: bpy.types.Object, depsgraph: bpy.types.Depsgraph) -> Array | None:
        """The same for an object's origin, if it has one."""
        return transform(self.from_world, np.array(obj.evaluated_get(depsgraph).matrix_world.translation))

    def weights(self, group: str) -> Array:
        """A vertex group's weight at each corner of `triangles`, (T, 3). Ask in the layout's frame."""
        evaluated = self.object.evaluated_get(self.depsgraph)
        index = evaluated.vertex_groups.find(group)
        if index < 0:
            raise PetrichorError(
                '"{}" has no vertex group "{}". Choose another, or clear the setting', self.object.name, group
            )
        weights = [sum(g.weight for g in v.groups if g.group == index) for v in mesh_of(evaluated).vertices]
        return np.array(weights, float)[self._triangles]

    def own_uv(self) -> Array | None:
        """The artist's UVs at each corner of `triangles`, (T, 3, 2), if any. Ask in the layout's frame."""
        mesh = mesh_of(self.object.evaluated_get(self.depsgraph))
        layer = next((layer for layer in mesh.uv_layers if layer.active_render), mesh.uv_layers.active)
        if not layer:
            return None
        return read(layer.uv, "vector", 2, np.float32)[read(mesh.loop_triangles, "loops", 3)[self._on_map]]

    def _choose_lift(self) -> tuple[int | None, Array | None]:
        """A height field rises along one of the object's axes, which cannot fold or tear it."""
        if len(self.layout.axes) > 1:
            return None, None
        directions = unit(self.from_object[:3, :3].T)
        cosines = directions @ self.layout.axes[0]
        axis = int(np.abs(cosines).argmax())
        return axis, directions[axis] / cosines[axis]

    def _posed_triangles(self) -> SurfaceTriangles:
        """Normals come from the shape alone, so that flipped and custom ones change nothing."""
        count, triangles = len(self._triangles), self._triangles
        self._posed_points = self.points
        vectors = in_parts(
            lambda part: area_vectors(self.points[triangles[part]]) * self._flips[part, None], count
        )
        at_vertex = np.zeros_like(self.points)
        for corners in triangles.T:
            for axis in range(3):
                at_vertex[:, axis] += np.bincount(corners, vectors[:, axis], len(at_vertex))
        at_vertex = unit(at_vertex)

        def normals_of(part: slice) -> Array:
            smooth, flat = at_vertex[triangles[part]], unit(vectors[part])[:, None]
            return np.where(np.sum(smooth * flat, 2, keepdims=True) > _SHARP, smooth, flat)

        points, normals = self.points.astype(self._kind)[triangles], in_parts(normals_of, count, self._kind)
        to_object = np.linalg.pinv(self.from_object[:3, :3])
        return SurfaceTriangles(points, normals, self._uv, to_object / np.abs(to_object).max(), self._lift)
