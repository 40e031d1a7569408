"""Puts our material in an object's slots, and takes it out again.

Slots are linked to the object, so a mesh that other objects share keeps its own materials.
"""

import re
from collections.abc import Iterable
from typing import Any

import bpy

from ...errors import PetrichorError
from .. import records

_GLASS_NAME = re.compile(r"glass|glazing|windshield|windscreen|ガラス", re.IGNORECASE)


def check_slot(obj: Any, slot: int) -> None:
    count = len(obj.material_slots)
    if slot >= max(count, 1):
        raise PetrichorError(
            '"{}" has {} material slots, numbered from 0; there is no {}', obj.name, count, slot
        )


def assign(obj: Any, material: Any, slots: Iterable[int] | None = None, kept: Any = None) -> None:
    """Fills the given slots, or all of them. `kept` notes them, if not the effect's record."""
    added = not obj.material_slots
    if added:
        if not obj.data.is_editable:
            raise PetrichorError(
                'The mesh of "{}" is linked from another file and has no material slot. Use Object > '
                "Relations > Make Local",
                obj.name,
            )
        obj.data.materials.append(None)
    for index in range(len(obj.material_slots)) if slots is None else slots:
        slot, entry = obj.material_slots[index], (kept or records.of(obj)).slots.add()
        entry.index, entry.link = index, "" if added else slot.link
        slot.link = "OBJECT"
        entry.theirs, entry.ours = slot.material, material
        slot.material = material


def ours(obj: Any, kept: Any = None) -> set[Any]:
    return {entry.ours for entry in (kept or records.of(obj)).slots if entry.ours}


def our_slots(obj: Any, kept: Any = None) -> list[int]:
    """Found by material, since the artist may have moved the slots."""
    return [index for index, slot in enumerate(obj.material_slots) if slot.material in ours(obj, kept)]


def chosen_slots(obj: Any) -> list[int] | None:
    """The slots that were given to us, even if the artist has put a material of their own there since."""
    if len(obj.material_slots) < 2:
        return None
    return our_slots(obj) or [entry.index for entry in records.of(obj).slots]


def restore(obj: Any, kept: Any = None) -> None:
    """A slot that the artist has since given another material is left alone."""
    kept = kept or records.of(obj)
    for entry, index in zip(kept.slots, our_slots(obj, kept), strict=False):
        slot = obj.material_slots[index]
        slot.material = entry.theirs
        slot.link = entry.link or "DATA"
        if not entry.link and list(obj.data.materials) == [None] and not _slot_is_shared(obj):
            obj.data.materials.clear()
    kept.slots.clear()


def _slot_is_shared(obj: Any) -> bool:
    return any(o.data == obj.data and o.material_slots[0].material for o in bpy.data.objects)


def glass_slots(obj: Any) -> list[int] | None:
    """The slots that look like glass, or else the active one. None where there is no choice to make."""
    if len(obj.material_slots) < 2:
        return None
    materials = [(index, slot.material) for index, slot in enumerate(obj.material_slots) if slot.material]
    found = [index for index, material in materials if _is_glass(material)]
    return found or [obj.active_material_index]


def _is_glass(material: Any) -> bool:
    for node in material.node_tree.nodes if material.node_tree else ():
        if node.type in {"BSDF_GLASS", "BSDF_REFRACTION"}:
            return True
        if node.type == "BSDF_PRINCIPLED" and node.inputs["Transmission Weight"].default_value > 0.5:
            return True
    return bool(_GLASS_NAME.search(material.name))
