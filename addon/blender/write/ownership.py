"""Separates a duplicate from its original."""

from typing import Any

import bpy

from ... import compat
from ...nodes import group
from .. import kinds, records
from . import layer, materials, outputs, playback


def make_own(obj: bpy.types.Object) -> None:
    """Shift-D copies the records along with the object. This gives the object its own of everything.

    The original keeps its data-blocks, as the compositor and the artist's nodes may be using them.
    Any bake on disk stays with the others.
    """
    uids = _uids(obj)
    twins = [other for other in bpy.data.objects if other != obj and uids & _uids(other)]
    if not twins:
        return
    for each in filter(records.is_editable, [obj, *twins]):
        for record in [record for record in records.get_records(each).values() if record.layer]:
            layer.ensure(record)
    # Another scene's materials hold the group of a weather, so there it is always the one that changes.
    is_original = not any(effect.spec.on_scene for effect in kinds.effects_on(obj)) and all(
        twin.is_editable and twin.session_uid > obj.session_uid for twin in twins
    )
    _give_copies(twins if is_original else [obj])
    for record in records.get_records(obj).values():
        shared, record.uid = record.uid, records.new_uid()
        for holder, name in _groups(obj):
            group.rekey(getattr(holder, name), shared, record.uid)


def _uids(obj: bpy.types.Object) -> set[str]:
    return {record.uid for record in records.get_records(obj).values()}


def _groups(obj: bpy.types.Object) -> list[tuple[bpy.types.PropertyGroup, str]]:
    """The settings that hold a node group of this object's own."""
    holders = [effect.props for effect in kinds.effects_on(obj)]
    names = [(holder, prop.identifier) for holder in holders for prop in holder.bl_rna.properties]
    names += [(record, name) for record in records.get_records(obj).values() for name in ("reader", "lifter")]
    return [(holder, name) for holder, name in names if isinstance(getattr(holder, name), bpy.types.NodeTree)]


def _give_copies(objects: list[bpy.types.Object]) -> None:
    copies: dict[Any, Any] = {}

    def replace(holder: bpy.types.bpy_struct, name: str) -> None:
        block = getattr(holder, name)
        if block and block not in copies.values():
            if block not in copies:
                copies[block] = block.copy()
            setattr(holder, name, copies[block])

    for obj in objects:
        ours = materials.all_ours(obj)
        for record in records.get_records(obj).values():
            for entry in (*record.maps, *record.static_maps):
                replace(entry, "image")
                replace(entry, "following")
            replace(record, "folder")
            for output in record.outputs:
                output.object = outputs.own(record, output)
        for slot in obj.material_slots:
            if slot.material in ours:
                replace(slot, "material")
        for noted in (entry for each in materials.slot_lists(obj) for entry in each):
            for name in ("ours", "theirs"):
                if getattr(noted, name) in ours:
                    replace(noted, name)
        for holder, name in _groups(obj):
            replace(holder, name)
        layer.copy_slots(obj)
        for modifier in records.all_modifiers(obj) + records.layer_modifiers(obj):
            if (
                isinstance(modifier, bpy.types.DisplaceModifier)
                and getattr(modifier.texture, "image", None) in copies
            ):
                replace(modifier, "texture")
            if getattr(modifier, "node_group", None) in copies:
                replace(modifier, "node_group")
            for name, value in compat.inputs_of(modifier).items():
                if isinstance(value, bpy.types.ID) and value in copies:
                    compat.set_modifier_input(modifier, name, copies[value])
    for made in list(copies.values()):
        tree = getattr(made, "node_tree", made)
        for user in [made, *getattr(tree, "nodes", ())]:
            for name in ("image", "node_tree"):
                if getattr(user, name, None) in copies:
                    replace(user, name)
            if isinstance(user, bpy.types.GeometryNodeImageTexture) and playback.image_of(user) in copies:
                replace(user.inputs[0], "default_value")
