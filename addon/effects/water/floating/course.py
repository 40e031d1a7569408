"""Finds the water under a float, and what that does along the float's path."""

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from ....arrays import Array, transform
from ....blender import kinds, records
from ....blender.read import mesh, units
from ....blender.read.scene import SceneReader
from ....errors import PetrichorError
from . import buoyancy
from .effect import Float
from .heights import Heights


def _points(scene: bpy.types.Scene, obj: bpy.types.Object) -> Array:
    """Of all that it and its children show, in the world."""
    reader, family = SceneReader(scene, bpy.context.evaluated_depsgraph_get()), {obj, *obj.children_recursive}
    bodies = reader.bodies
    shapes = (
        (matrix, reader.shape(body, None))
        for body, matrix in zip(bodies.items, bodies.matrices, strict=True)
        if body.owner in family
    )
    found = [transform(matrix, shape.points) for matrix, shape in shapes if shape]
    if not found:
        raise PetrichorError('"{}" has nothing that renders. Select a mesh, or the parent of one', obj.name)
    return np.concatenate(found)


def _level(water: bpy.types.Object, place: Array) -> float | None:
    """Of its calm surface, if it lies over or under a place."""
    guide, matrix = mesh.mesh_of(records.get_records(water)["WATER"].guide), np.array(water.matrix_world)
    points = transform(matrix, mesh.points_of(guide))
    tree = BVHTree.FromPolygons(points.tolist(), mesh.triangles_of(guide).tolist())
    hit = tree.ray_cast((*place[:2], points[mesh.triangles_of(guide)][..., 2].max() + 1), (0, 0, -1))[0]
    return None if hit is None else float(hit.z)


def _water_under(
    scene: bpy.types.Scene, obj: bpy.types.Object, points: Array
) -> tuple[bpy.types.Object, float] | None:
    """The nearest, with its level."""
    middle, family = (points.min(0) + points.max(0)) / 2, {obj, *obj.children_recursive}
    waters = [
        each.object
        for each in kinds.simulated_on(*scene.objects)
        if each.spec.is_liquid and each.record.guide
    ]
    found = [
        (water, level)
        for water in waters
        if water not in family and (level := _level(water, middle)) is not None
    ]
    return min(found, key=lambda each: abs(each[1] - middle[2]), default=None)


class Course:
    """`height` is that of the float's origin in calm water."""

    def __init__(
        self, scene: bpy.types.Scene, effect: Float, water: bpy.types.Object, level: float, points: Array
    ) -> None:
        self.effect, self.water, self._level, self._metres = effect, water, level, units.metres(scene)
        matrix = np.array(effect.object.matrix_world)
        rest = buoyancy.rest((points - matrix[:3, 3]) * self._metres, effect.props.density)
        self.height, self._frequency = level - rest.level / self._metres, rest.frequency
        self._probes = transform(np.linalg.pinv(matrix), rest.probes / self._metres + matrix[:3, 3])
        self._on_water = water.matrix_world.inverted_safe() @ Vector((*matrix[:2, 3], level))
        self._noted: list[tuple[Array, Array, Array]] = []

    @classmethod
    def find(cls, scene: bpy.types.Scene, effect: Float) -> "Course | None":
        """None if no water is under it in this frame."""
        points = _points(scene, effect.object)
        under = _water_under(scene, effect.object, points)
        return under and cls(scene, effect, *under, points)

    def note(self, baked: Heights, frame: int) -> None:
        """Call in each of the scene's frames, with that of the bake."""
        matrix, sheet = np.array(self.effect.object.matrix_world), self.water.matrix_world
        points = transform(matrix, self._probes)
        heights, middle = baked(frame, transform(np.linalg.pinv(np.array(sheet)), points)), points.mean(0)
        arm = np.append((matrix[:3, 3] - middle)[:2], (sheet @ self._on_water).z - self._level)
        self._noted.append((heights, (points - middle)[:, :2] * self._metres, arm))

    def motion(self, seconds: float) -> Array:
        """For each frame, the origin's rise in scene units, and two slopes."""
        heights, places, arms = map(np.array, zip(*self._noted, strict=True))
        found = buoyancy.answer(heights, places, self._frequency, seconds) * self.effect.props.rocking
        found[:, 0] = found[:, 0] / self._metres + np.sum(arms * np.insert(found[:, 1:], 2, 1, 1), 1)
        return found
