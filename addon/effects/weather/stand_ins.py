"""Local materials that stand in a slot for one that is linked or missing, and so cannot take the weather."""

from collections.abc import Collection, Iterable

import bpy
from bpy.types import Material, Object

from ... import compat
from ...blender import records
from ...blender.write import material_edits
from ...blender.write import materials as effect_materials
from ...props import has_custom
from . import copies, materials

# Each costs a render the time to compile it. Further bare meshes share one, until the artist edits it.
MAX_BARE = 64

_STANDS_FOR = "petrichor_weather_for"  # on a stand-in: the artist's material, or None
# On an object: each slot that has a stand-in, with its link before, or ADDED if the slot is ours.
_SLOTS = "petrichor_weather_slots"


def every() -> list[Material]:
    """Another effect's material may be a copy of one, which is none itself."""
    marked = (each for each in bpy.data.materials if has_custom(each, _STANDS_FOR) and each.is_editable)
    return [each for each in marked if not has_custom(each, material_edits.ORIGINAL)]


def _new(theirs: Material | None) -> Material:
    made = copies.new(theirs, "Weathered")
    made[_STANDS_FOR] = theirs
    copies.stamp(made, theirs)
    return made


def _needs_one(theirs: Material | None) -> bool:
    is_own = theirs and theirs.is_editable and not theirs.override_library and compat.uses_nodes(theirs)
    return not is_own and materials.can_be_wet(theirs)


def fill(objects: Iterable[Object]) -> None:
    """Gives each slot that needs one a stand-in. It is safe to repeat."""
    _part_with_shared()
    known = _stamped()
    of_material = {each[_STANDS_FOR]: each for each in reversed(known) if each[_STANDS_FOR]}
    bare = {each for each in known if not each[_STANDS_FOR] and not each.get(records.IS_SHARED)}
    shared = next((each for each in known if each.get(records.IS_SHARED)), None)
    mesh_with, of_mesh, empty = dict[Material, bpy.types.ID](), dict[bpy.types.ID, Material](), []
    for obj in sorted(objects, key=lambda obj: obj.session_uid):
        if not obj.material_slots and obj.data.is_editable and not records.get_records(obj):
            obj.data.materials.append(None)  # type: ignore[union-attr]
            obj[_SLOTS] = {"0": "ADDED"}
        for index, theirs in enumerate(slot.material for slot in obj.material_slots):
            if theirs in bare and mesh_with.setdefault(theirs, obj.data) == obj.data:
                of_mesh[obj.data] = theirs
            elif not theirs or (
                theirs in bare and not copies.is_edited(theirs)
            ):  # The second is a duplicate.
                empty.append((obj, index))
            elif theirs in of_material or _needs_one(theirs):
                of_material[theirs] = of_material.get(theirs) or _new(theirs)
                _put(obj, index, of_material[theirs])
    for obj, index in empty:
        if obj.data not in of_mesh and len(of_mesh) < MAX_BARE:
            of_mesh[obj.data] = _new(None)
        elif obj.data not in of_mesh and not shared:
            shared = _new(None)
            shared[records.IS_SHARED] = True
        _put(obj, index, of_mesh.get(obj.data, shared))


def _put(obj: Object, index: int, stand_in: Material) -> None:
    slot = obj.material_slots[index]
    obj[_SLOTS] = {str(index): slot.link, **obj.get(_SLOTS, {})}
    if slot.link != "OBJECT":
        slot.link = "OBJECT"
    slot.material = stand_in


def _part_with_shared() -> None:
    """An edit to the shared stand-in was made through the active object, which alone keeps it."""
    active = records.subject(bpy.context.view_layer.objects.active)
    for made in [each for each in every() if each.get(records.IS_SHARED) and copies.is_edited(each)]:
        others = (obj for obj in bpy.data.objects if not active or obj.data != active.data)
        _empty_slots(others, {made})
        copies.hand_over(made, _STANDS_FOR, records.IS_SHARED)


def _empty_slots(objects: Iterable[Object], unwanted: Collection[Material]) -> None:
    """Gives back what each slot had before one of these stand-ins."""
    added = set[bpy.types.ID]()
    for obj in [obj for obj in objects if obj.is_editable] if unwanted else ():
        links = dict(obj.get(_SLOTS, {}))
        for index, slot in enumerate(obj.material_slots):
            if slot.material in unwanted:
                link = links.pop(str(index), "DATA")
                is_theirs = link == "OBJECT" or slot.link == "DATA"  # Join moves ours into the mesh.
                slot.material = slot.material[_STANDS_FOR] if is_theirs else None
                slot.link = "OBJECT" if link == "OBJECT" else "DATA"
                added.update([obj.data] * (link == "ADDED"))
        if records.get_records(obj):
            _from_under_effects(obj, unwanted, links)
        if has_custom(obj, _SLOTS):
            obj[_SLOTS] = links
    sharing = (obj for obj in bpy.data.objects if obj.data in added) if added else ()
    in_use = {obj.data for obj in sharing if any(slot.material for slot in obj.material_slots)}
    for data in added - in_use:
        if len(data.materials) == 1:  # type: ignore[attr-defined]
            data.materials.clear()  # type: ignore[attr-defined]


def _from_under_effects(obj: Object, unwanted: Collection[Material], links: dict[str, str]) -> None:
    """An effect that was added in the weather has noted the stand-in as the material to give back."""
    for entry in (entry for noted in effect_materials.slot_lists(obj) for entry in noted):
        if entry.theirs in unwanted:
            link, original = links.pop(str(entry.index), "DATA"), entry.theirs[_STANDS_FOR]
            entry.theirs, entry.original = original if link == "OBJECT" else None, original
            entry.link = "" if link == "ADDED" else link
        if entry.ours and entry.ours.get(material_edits.ORIGINAL) in unwanted:
            entry.ours[material_edits.ORIGINAL] = entry.ours[material_edits.ORIGINAL][_STANDS_FOR]


def _stamped() -> list[Material]:
    found = every()
    for made in [each for each in found if not copies.has_stamp(each)]:
        copies.restamp(made, made[_STANDS_FOR])
    return found


def renew() -> None:
    """Drops the stand-ins whose library has changed, so that `fill` makes them again."""
    stale = {each for each in _stamped() if copies.is_stale(each, each[_STANDS_FOR])}
    _empty_slots(bpy.data.objects, stale)
    records.discard(*stale)


def remove(objects: Collection[Object], is_last: bool) -> None:
    """Takes them off these objects. One that the artist has edited stays, as an ordinary material."""
    _part_with_shared()
    known = _stamped()
    on_objects = {slot.material for obj in objects for slot in obj.material_slots}
    idle = [each for each in known if is_last or each in on_objects or not each.users]
    edited = set(filter(copies.is_edited, idle))
    _empty_slots(objects, set(idle) - edited)
    for obj in [obj for obj in objects if has_custom(obj, _SLOTS) and obj.is_editable]:
        del obj[_SLOTS]
    for made in edited if is_last else ():
        copies.hand_over(made, _STANDS_FOR)
    records.discard(*(each for each in idle if each not in edited))
