"""Puts our materials in an object's slots, and takes them out again.

Slots are linked to the object, so a mesh that other objects share keeps its own materials.
"""

import re

import bpy

from ... import compat
from ...errors import PetrichorError
from ...nodes import group, swap
from ...props import Items, owner
from .. import records
from ..read.mesh import mesh_of, read
from . import layer, modifiers

Material = bpy.types.Material
SlotList = Items[records.PetrichorSlot]

_BY_NODES = "NODES"
_GLASS_NAME = re.compile(r"glass|glazing|windshield|windscreen|ガラス", re.IGNORECASE)


def shown(obj: bpy.types.Object) -> list[Material | None]:
    """What each slot shows, with the slots that only modifiers make, as Set Material does."""
    own = [slot.material for slot in obj.material_slots]
    if all(
        each.type not in {"NODES", "BOOLEAN"} or group.is_ours(getattr(each, "node_group", None) or obj)
        for each in obj.modifiers
    ):
        return own
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    found = [slot.material and slot.material.original for slot in evaluated.material_slots]
    return found + own[len(found) :]


def by_slot(obj: bpy.types.Object) -> dict[int, Material | None]:
    """The object's own slots, and those that modifiers make and that we have filled."""
    made = {
        entry.index: entry.ours for noted in slot_lists(obj) for entry in noted if entry.link == _BY_NODES
    }
    return {index: slot.material for index, slot in enumerate(obj.material_slots)} | made


def asked_slots(obj: bpy.types.Object, slot: int) -> list[int] | None:
    """From an operator's argument, in which -1 leaves the choice to the effect."""
    if slot < 0:
        return None
    if slot >= max(count := len(shown(obj)), 1):
        raise PetrichorError(
            '"{}" has {} material slots, numbered from 0; there is no {}', obj.name, count, slot
        )
    return [slot]


def all_slots(obj: bpy.types.Object) -> list[int]:
    """With the one that `assign` adds to a mesh that has none."""
    return list(range(max(len(shown(obj)), 1)))


def in_slot(obj: bpy.types.Object, index: int) -> Material | None:
    return dict(enumerate(shown(obj))).get(index)


def has_material(obj: bpy.types.Object) -> bool:
    return any(shown(obj))


def assign(record: records.PetrichorRecord, noted: SlotList, index: int, material: Material) -> None:
    obj, original = owner(record), in_slot(owner(record), index)
    if original and index >= len(obj.material_slots):
        entry = noted.add()
        entry.index, entry.link, entry.original, entry.ours = index, _BY_NODES, original, material
        if material != original:
            modifier = modifiers.ensure_nodes(record, f"Material {index}", swap.replace_material())
            compat.set_modifier_input(modifier, "Old", original)
            compat.set_modifier_input(modifier, "New", material)
        return
    is_added = not obj.material_slots
    if is_added:
        if not obj.data.is_editable:
            records.discard(material)
            raise PetrichorError(
                'The mesh of "{}" is linked from another file and has no material slot. '
                "Use Object > Relations > Make Local",
                obj.name,
            )
        mesh_of(obj).materials.append(None)
    if index >= len(obj.material_slots):
        return  # A modifier has made an empty one, which nothing can fill.
    slot = obj.material_slots[index]
    link = "" if is_added or (not slot.material and _was_added(obj)) else slot.link
    entry = noted.add()
    entry.index, entry.link, entry.original = index, link, slot.material
    slot.link = "OBJECT"
    entry.theirs, entry.ours = slot.material, material
    slot.material = material
    layer.copy_slots(obj)


def _was_added(obj: bpy.types.Object) -> bool:
    """Whether the mesh got its slot for another object's effect. The last to be removed takes it away."""
    users = (other for other in bpy.data.objects if other.data == obj.data and records.get_records(other))
    return any(not entry.link for other in users for noted in slot_lists(other) for entry in noted)


def ours(noted: SlotList) -> set[Material]:
    return {entry.ours for entry in noted if entry.ours}


def slot_lists(obj: bpy.types.Object) -> list[SlotList]:
    """Those of all the object's effects. One may be kept with an effect's settings."""
    props = records.object_props(obj)
    groups = [getattr(props, prop.identifier) for prop in props.bl_rna.properties if prop.type == "POINTER"]
    holders = [*records.get_records(obj).values(), *groups]
    return [
        each.slots for each in holders if isinstance(each, bpy.types.PropertyGroup) and hasattr(each, "slots")
    ]


def all_ours(obj: bpy.types.Object) -> set[Material]:
    return {material for noted in slot_lists(obj) for material in ours(noted)}


def is_shared(material: Material, obj: bpy.types.Object) -> bool:
    others = (other for other in bpy.data.objects if other != obj and records.source_of(other) != obj)
    return any(slot.material == material for other in others for slot in other.material_slots)


def our_slots(obj: bpy.types.Object, noted: SlotList) -> list[int]:
    """Found by material, since the artist may have moved the slots."""
    own = [index for index, slot in enumerate(obj.material_slots) if slot.material in ours(noted)]
    return own + [entry.index for entry in noted if entry.link == _BY_NODES]


def chosen_slots(obj: bpy.types.Object, noted: SlotList) -> list[int] | None:
    """The slots that were given to an effect, even if another material has been put there since.

    None where the mesh has no choice of slots.
    """
    if len(obj.material_slots) < 2 and all(entry.link != _BY_NODES for entry in noted):
        return None
    return our_slots(obj, noted) or [entry.index for entry in noted]


def restore(record: records.PetrichorRecord, noted: SlotList) -> None:
    """A slot that the artist has since given another material is left alone."""
    obj, entries = owner(record), [entry for entry in noted if entry.link != _BY_NODES]
    for index, slot in reversed(list(enumerate(obj.material_slots))):
        fitting = [entry for entry in entries if entry.ours and entry.ours == slot.material]
        if not fitting:
            continue
        entry = next((entry for entry in fitting if entry.index == index), fitting[-1])
        entries = [each for each in entries if each != entry or len(fitting) == 1]
        if slot.link == "DATA":  # Join has moved ours into the mesh.
            slot.material = entry.original
            continue
        slot.material = entry.theirs
        slot.link = "OBJECT" if entry.link == "OBJECT" else "DATA"
        if not entry.link and list(mesh_of(obj).materials) == [None] and not _slot_is_shared(obj):
            mesh_of(obj).materials.clear()
    for entry in noted:
        modifiers.drop_modifier(record, f"Material {entry.index}")
        records.let_go(entry)
    noted.clear()
    layer.copy_slots(obj)


def _slot_is_shared(obj: bpy.types.Object) -> bool:
    return any(other.data == obj.data and other.material_slots[0].material for other in bpy.data.objects)


def glass_slots(obj: bpy.types.Object) -> list[int]:
    """The slots that look like glass, or else the active one, or else any that have faces."""
    materials = shown(obj)
    used = set(range(len(materials)))
    if len(materials) > len(obj.material_slots):
        faces = mesh_of(obj.evaluated_get(bpy.context.evaluated_depsgraph_get())).polygons
        used = set(read(faces, "material_index").tolist())
    found = [
        index
        for index, material in enumerate(materials)
        if material and index in used and _is_glass(material)
    ]
    return found or (
        [obj.active_material_index] if obj.active_material_index in used or not used else sorted(used)
    )


def _is_glass(material: Material) -> bool:
    for node in material.node_tree.nodes if material.node_tree else ():
        if node.type in {"BSDF_GLASS", "BSDF_REFRACTION"}:
            return True
        if node.type == "BSDF_PRINCIPLED" and node.inputs["Transmission Weight"].default_value > 0.5:  # type: ignore[attr-defined]
            return True
    return bool(_GLASS_NAME.search(material.name))
