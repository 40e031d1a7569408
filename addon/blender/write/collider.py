"""Keeps displacement out of the rigid-body world.

Most collision shapes are measured from the displaced mesh, so a layer of snow would lift whatever
rolls on it. Even the Deform source is unsafe: Blender reads it without waiting for modifiers that change
with the frame. A hidden stand-in without our modifiers collides instead, until the effect is removed.
"""

from typing import Any

import bpy

from ...errors import PetrichorError
from ...props import owner
from .. import records
from ..records import PetrichorRecord
from . import modifiers

_COPIED = ("collision_shape", "friction", "restitution", "use_margin", "collision_margin", "kinematic")


def _is_affected(body: bpy.types.RigidBodyObject | None) -> bool:
    return bool(body) and (body.collision_shape != "MESH" or body.mesh_source != "BASE")


def check(obj: bpy.types.Object) -> None:
    body = obj.rigid_body
    if _is_affected(body) and body.type == "ACTIVE" and body.enabled and not body.kinematic:
        raise PetrichorError(
            '"{}" is an active rigid body, and displacing it would change its path. Make it passive, '
            "bake its motion to keyframes, or give it the Mesh shape with the Base source",
            obj.name,
        )


def attach(record: PetrichorRecord, scene: bpy.types.Scene) -> None:
    """Adds a stand-in where one is needed, or brings it up to date with the object's physics."""
    obj, world = owner(record), scene.rigidbody_world
    if record.collider and obj.rigid_body and record.collider.parent == obj:
        for name in _COPIED:
            if getattr(record.collider.rigid_body, name) != getattr(obj.rigid_body, name):
                setattr(record.collider.rigid_body, name, getattr(obj.rigid_body, name))
        return
    detach(record)
    if not _is_affected(obj.rigid_body) or not world or not world.collection:
        return
    stand_in = obj.copy()
    stand_in.name = f"{obj.name} Collider"
    for copied in records.get_records(stand_in).values():
        modifiers.drop_all(copied)
    records.erase(stand_in)
    for slot in stand_in.material_slots:
        if slot.link == "OBJECT":
            slot.material = None
    stand_in.animation_data_clear()
    stand_in.constraints.clear()
    stand_in.parent, stand_in.parent_type = obj, "OBJECT"
    stand_in.matrix_parent_inverse.identity()
    stand_in.matrix_basis.identity()
    stand_in.hide_render = stand_in.hide_select = True
    stand_in.display_type = "BOUNDS"
    if stand_in not in world.collection.objects.values():
        world.collection.objects.link(stand_in)

    body: Any = obj.rigid_body
    record.collider, record.mesh_source = stand_in, body.mesh_source
    record.collision_collections = body.collision_collections
    body.collision_collections, body.mesh_source = [False] * 20, "BASE"


def detach(record: PetrichorRecord) -> None:
    obj = owner(record)
    body: Any = obj.rigid_body
    if record.mesh_source and body:
        body.collision_collections, body.mesh_source = record.collision_collections, record.mesh_source
    stand_in, record.collider, record.mesh_source = record.collider, None, ""
    if stand_in and stand_in.parent == obj:  # A duplicate starts out with its original's stand-in.
        bpy.data.objects.remove(stand_in)
