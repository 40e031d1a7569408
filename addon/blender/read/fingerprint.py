"""Digests of all that a bake depends on, found without a walk through the frames."""

from collections.abc import Iterator
from dataclasses import replace

import bpy
import numpy as np

from ...arrays import Array, box_corners, transform
from ...slices import Sliced
from .. import kinds, records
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
    effect: Simulated, scene: bpy.types.Scene, visited: Array | None, version: int
) -> Sliced[dict[str, int]]:
    """Digests named `settings`, `geometry` and `motion`.

    `visited` holds two corners of the part of the world in which bodies that stand still matter.
    """
    obj, reader = effect.object, digest.Reader(scene, version)
    rate, units = scene.render, scene.unit_settings
    settings = (
        rate.fps,
        rate.fps_base,
        units.system == "NONE",
        units.scale_length,
        reader.settings(effect, effect.outside_settings(scene)),
        *effect.dependencies(scene).choices,
    )
    bodies, has_physics = [], False
    for body in _candidates(effect, scene, version) if effect.spec.has_bodies else ():
        if body and may_reach(body, visited):
            bodies.append(body)
            has_physics |= bool(body.rigid_body or body.particle_systems)
        yield
    if has_physics:
        bodies += filter(_is_physics, scene.objects)
    others = filter(None, effect.dependencies(scene).objects)
    geometry, motion = yield from reader.blocks([scene, obj, *bodies, *others])
    return {"settings": digest.crc(settings), "geometry": geometry, "motion": motion}


def _is_physics(obj: bpy.types.Object) -> bool:
    return bool(obj.rigid_body or obj.rigid_body_constraint or (obj.field and obj.field.type != "NONE"))


def _candidates(effect: Simulated, scene: bpy.types.Scene, version: int) -> Iterator[bpy.types.Object | None]:
    found, chosen = rendered.objects(scene) - {effect.object}, effect.object_props.bodies
    spec = replace(effect.spec, is_liquid=False) if version == 1 else effect.spec  # Ground was no shore then.
    for body in found & set(chosen.all_objects) if chosen else found:
        is_shown = not body.hide_render or body.animation_data
        yield (
            body
            if is_shown and (body.instance_type != "NONE" or spec.on_scene or kinds.can_mark(body, spec))
            else None
        )


def may_reach(body: bpy.types.Object, box: Array | None) -> bool:
    """Whether it may come into that part of the world. With None, whether it may move."""
    if records.is_ours(body) or (body.instance_type == "NONE" and body.type not in _WITH_FACES):
        return False
    if _may_move(body):
        return True
    if box is None:
        return False
    corners = _corners(body)
    return bool((corners.min(0) <= box[1]).all() and (corners.max(0) >= box[0]).all())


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
