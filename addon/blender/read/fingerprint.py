"""Digests of all that a bake depends on, found without a walk through the frames."""

import bpy
import numpy as np

from ...arrays import Array, box_corners, transform
from .. import records
from ..kinds import Simulated
from . import digest, rendered

_WITH_FACES = {"MESH", "CURVE", "SURFACE", "FONT", "META", "CURVES", "POINTCLOUD"}
_TIMED = {
    "BUILD",
    "CLOTH",
    "EXPLODE",
    "FLUID",
    "MESH_CACHE",
    "MESH_SEQUENCE_CACHE",
    "OCEAN",
    "PARTICLE_SYSTEM",
    "SOFT_BODY",
    "WAVE",
}


def read(
    effect: Simulated, scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer, visited: Array | None
) -> dict[str, int]:
    """Digests named `settings`, `geometry` and `motion`.

    `visited` holds two corners of the part of the world in which bodies that stand still matter.
    """
    obj, reader = effect.object, digest.Reader()
    rate, units = scene.render, scene.unit_settings
    settings = rate.fps, rate.fps_base, units.system == "NONE", units.scale_length, reader.settings(effect)
    bodies = _bodies(obj, view_layer, visited) if obj.type == "MESH" else []
    if any(body.rigid_body or body.particle_systems for body in bodies):
        colliders = {
            record.collider for each in scene.objects for record in records.get_records(each).values()
        }
        bodies += [each for each in scene.objects if _is_physics(each) and each not in colliders]
    geometry, motion = reader.blocks([scene, obj, *bodies, *filter(None, effect.dependencies(scene).objects)])
    return {"settings": digest.crc(settings), "geometry": geometry, "motion": motion}


def _is_physics(obj: bpy.types.Object) -> bool:
    return bool(obj.rigid_body or obj.rigid_body_constraint or (obj.field and obj.field.type != "NONE"))


def _bodies(
    obj: bpy.types.Object, view_layer: bpy.types.ViewLayer, visited: Array | None
) -> list[bpy.types.Object]:
    candidates, chosen = rendered.objects(view_layer) - {obj}, records.object_props(obj).bodies
    if chosen:
        candidates &= set(chosen.all_objects)
    found = []
    for body in candidates:
        if body.instance_type == "NONE" and (body.type not in _WITH_FACES or records.is_layer(body)):
            continue
        if body.hide_render and not body.animation_data:
            continue
        if _may_move(body):
            found.append(body)
        elif visited is not None:
            corners = _corners(body)
            if (corners.min(0) <= visited[1]).all() and (corners.max(0) >= visited[0]).all():
                found.append(body)
    return found


def _members(obj: bpy.types.Object) -> list[bpy.types.Object]:
    is_instancer = obj.instance_type == "COLLECTION" and obj.instance_collection
    return list(obj.instance_collection.all_objects) if is_instancer else []


def _may_move(obj: bpy.types.Object) -> bool:
    """Or may reach beyond its box."""
    if digest.motion_curves(obj) or digest.motion_curves(getattr(obj.data, "shape_keys", None)):
        return True
    if obj.constraints or obj.rigid_body or obj.instance_type in {"VERTS", "FACES"}:
        return True
    for modifier in set(obj.modifiers) - set(records.all_modifiers(obj)):
        tree = getattr(modifier, "node_group", None)
        if (
            modifier.type in _TIMED
            or getattr(modifier, "object", None)
            or (tree and "Smooth" not in tree.name)
        ):
            return True
    return any(map(_may_move, filter(None, (obj.parent, *_members(obj)))))


def _placed(obj: bpy.types.Object) -> Array:
    """The world matrix of an object that cannot move. Blender does not work it out for a hidden one."""
    own = np.array(obj.matrix_basis)
    return _placed(obj.parent) @ np.array(obj.matrix_parent_inverse) @ own if obj.parent else own


def _corners(obj: bpy.types.Object) -> Array:
    members = [_corners(each) - np.array(obj.instance_collection.instance_offset) for each in _members(obj)]
    points = np.concatenate([np.array(obj.bound_box), *members])
    return transform(_placed(obj), box_corners(points.min(0), points.max(0)))
