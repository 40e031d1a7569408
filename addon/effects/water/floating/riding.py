"""Makes an object ride on water, by constraints, so that its own keys are never touched.

One holds it at its draught. Two more copy the rise and the tilt of a hidden empty, the record's guide, which
is keyed in every frame. Those two are off while the scene is read for a bake.
"""

import contextlib
from typing import Any

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from ....arrays import Array, transform
from ....bake.cache import links
from ....blender import kinds, records
from ....blender.read import mesh, rendered, timeline, units
from ....blender.read.scene import SceneReader
from ....blender.records import PetrichorRecord
from ....blender.write import curves
from ....errors import PetrichorError
from ....nodes import edits
from . import buoyancy
from .effect import Float
from .heights import Heights

_DRAUGHT, _RISE, _TILT = "Petrichor Draught", f"{records.FOLLOWS_BAKE} Rise", f"{records.FOLLOWS_BAKE} Tilt"


def floats(scene: bpy.types.Scene) -> list[Float]:
    return [Float(obj) for obj in scene.objects if Float.spec.id in records.get_records(obj)]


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


def _constraint(obj: bpy.types.Object, name: str, kind: str, **values: object) -> None:
    found = obj.constraints.get(name) or obj.constraints.new(kind)  # type: ignore[arg-type]
    for key, value in {"name": name, "show_expanded": False, **values}.items():
        setattr(found, key, value)


def ride(context: bpy.types.Context, effect: Float, must: bool = False) -> None:
    """Works it all out afresh. If it `must`, it is an error that no water is under it in any frame."""
    obj, scene, metres = effect.object, context.scene, units.metres(context.scene)
    frames = range(scene.frame_start, scene.frame_end + 1)
    _unbob(effect)
    with timeline.restoring_frame(scene), rendered.temporarily() as set_to:
        for modifier in [each for other in scene.objects for each in records.layer_modifiers(other)]:
            set_to(modifier, "show_viewport", False)
        for frame in [scene.frame_current, *frames[:: 1 + len(frames) // 12]]:
            scene.frame_set(frame)
            if under := _water_under(scene, obj, points := _points(scene, obj)):
                break
        else:
            if must:
                raise PetrichorError(
                    'There is no water under "{}". Move it over a mesh that has Water Ripples', obj.name
                )
            return
        (water, level), origin = under, np.array(obj.matrix_world.translation)
        rest = buoyancy.rest((points - origin) * metres, effect.props.density)
        height = level - rest.level / metres
        _constraint(
            obj, _DRAUGHT, "LIMIT_LOCATION", use_min_z=True, use_max_z=True, min_z=height, max_z=height
        )
        probes = transform(np.linalg.pinv(np.array(obj.matrix_world)), rest.probes / metres + origin)
        motion = _motion(scene, effect, records.get_records(water)["WATER"], probes, rest.frequency, frames)
    if motion is not None:
        _bob(effect, motion, frames, units.stretch(scene))


def _motion(
    scene: bpy.types.Scene,
    effect: Float,
    water: PetrichorRecord,
    probes: Array,
    frequency: float,
    frames: range,
) -> Array | None:
    """For each frame, the origin's rise in scene units, and two slopes. None if there is no bake."""
    folder, metres, obj = links.folder_in_use(water), units.metres(scene), effect.object
    sheet: Any = water.id_data
    if not folder:
        return None
    baked, heights, places, arms = Heights(water, folder, metres), [], [], []
    scene.frame_set(scene.frame_current)
    level = transform(np.array(obj.matrix_world), probes)[:, 2].mean()
    mark = sheet.matrix_world.inverted_safe() @ Vector((*obj.matrix_world.translation[:2], level))
    for frame in frames:
        scene.frame_set(frame)
        points, tide = transform(np.array(obj.matrix_world), probes), (sheet.matrix_world @ mark).z - level
        heights.append(baked(scene, transform(np.linalg.pinv(np.array(sheet.matrix_world)), points)))
        places.append((points - points.mean(0))[:, :2] * metres)
        arms.append((*(np.array(obj.matrix_world.translation) - points.mean(0))[:2], tide))
    found = (
        buoyancy.answer(np.array(heights), np.array(places), frequency, units.step_seconds(scene))
        * effect.props.rocking
    )
    found[:, 0] = found[:, 0] / metres + np.sum(np.array(arms) * np.insert(found[:, 1:], 2, 1, 1), 1)
    return found


def _bob(effect: Float, motion: Array, frames: range, stretch: float) -> None:
    obj, guide = effect.object, bpy.data.objects.new(f"{effect.object.name} Bobbing", None)
    effect.record.guide = guide
    times = np.array(frames) * stretch
    curves.key_all(guide, "location", 2, times, motion[:, 0])
    curves.key_all(guide, "rotation_euler", 0, times, np.arctan(motion[:, 2]))
    curves.key_all(guide, "rotation_euler", 1, times, -np.arctan(motion[:, 1]))
    edits.name(guide.animation_data.action)
    _constraint(obj, _RISE, "COPY_LOCATION", target=guide, use_offset=True)
    _constraint(obj, _TILT, "COPY_ROTATION", target=guide, mix_mode="BEFORE")


def _drop_constraints(obj: bpy.types.Object, *names: str) -> None:
    for constraint in [each for each in obj.constraints if each.name in names]:
        obj.constraints.remove(constraint)


def _unbob(effect: Float) -> None:
    _drop_constraints(effect.object, _RISE, _TILT)
    if guide := effect.record.guide:
        effect.record.guide = None
        records.discard(guide, getattr(guide.animation_data, "action", None))


def leave(effect: Float) -> None:
    _unbob(effect)
    _drop_constraints(effect.object, _DRAUGHT)


def renew(context: bpy.types.Context) -> None:
    """Call when any water shows other waves."""
    for effect in [each for each in floats(context.scene) if records.is_editable(each.object)]:
        # One that has been emptied or hidden stays as it is.
        with contextlib.suppress(PetrichorError):
            ride(context, effect)
