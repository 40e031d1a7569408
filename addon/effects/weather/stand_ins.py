"""Local materials that stand in a slot for one that is linked or missing, and so cannot take the weather.

A stand-in sits just where the artist's material did, on the mesh or on the object. So it goes along as slots
are moved, copied and joined, and to take it out needs no record. Only a linked mesh cannot hold one, and
there the slot is linked to the object.
"""

from collections.abc import Collection, Iterable
from typing import Any

import bpy
from bpy.types import Material, Object

from ... import compat
from ...blender import records
from ...blender.read.mesh import read
from ...blender.write import material_edits
from ...blender.write import materials as effect_materials
from ...props import has_custom
from . import copies, materials

# Each costs a render the time to compile it. Further bare meshes share one, until the artist edits it.
MAX_BARE = 64

_STANDS_FOR = "petrichor_weather_for"  # on a stand-in: the artist's material, or None
_ADDED = "petrichor_weather_slot"  # on a mesh whose first slot is ours
_RELINKED = "petrichor_weather_relinked"  # on an object: the slots that we have linked to it
_OLD_SLOTS = "petrichor_weather_slots"  # what release 0.2.0 noted, which relinked every slot


def _every() -> list[Material]:
    """Returns the file's stand-ins, less the copies of them that other effects have made."""
    marked = (each for each in bpy.data.materials if has_custom(each, _STANDS_FOR) and each.is_editable)
    found = [each for each in marked if not has_custom(each, material_edits.ORIGINAL)]
    for made in [each for each in found if not copies.has_stamp(each)]:
        copies.restamp(made, made[_STANDS_FOR])
    return found


def _new(theirs: Material | None) -> Material:
    made = copies.new(theirs, "Weathered")
    made[_STANDS_FOR] = theirs
    copies.stamp(made, theirs)
    return made


def _is_own(material: Material | None) -> bool:
    return bool(
        material and material.is_editable and not material.override_library and compat.uses_nodes(material)
    )


def _can_hold(data: Any) -> bool:  # noqa: ANN401 (The stubs have no type for data with materials.)
    return bool(data.is_editable and not data.override_library)


def _data_of(obj: Object) -> Any:  # noqa: ANN401
    return obj.data


def fill(objects: Iterable[Object]) -> None:
    """Gives each slot that needs one a stand-in. It is safe to repeat."""
    _catch_up()
    known = _every()
    of_material = {each[_STANDS_FOR]: each for each in reversed(known) if each[_STANDS_FOR]}
    bare = {each for each in known if not each[_STANDS_FOR] and not each.get(records.IS_SHARED)}
    shared = next((each for each in known if each.get(records.IS_SHARED)), None)
    mesh_with, of_mesh, empty = dict[Material, bpy.types.ID](), dict[bpy.types.ID, Material](), []
    for obj in sorted(objects, key=lambda obj: obj.session_uid):
        if not obj.material_slots and _can_hold(obj.data) and not records.get_records(obj):
            _data_of(obj).materials.append(None)
            obj.data[_ADDED] = True
        for index, theirs in enumerate(slot.material for slot in obj.material_slots):
            if theirs in bare and mesh_with.setdefault(theirs, obj.data) == obj.data:
                of_mesh[obj.data] = theirs
            elif not theirs or (theirs in bare and not copies.is_edited(theirs)):  # That is a duplicate's.
                empty.append((obj, index))
            elif theirs in of_material or (not _is_own(theirs) and materials.can_be_wet(theirs)):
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
    if obj.material_slots[index].link == "DATA" and not _can_hold(obj.data):
        _relink(obj, index)
    obj.material_slots[index].material = stand_in


def _relink(obj: Object, index: int) -> None:
    obj[_RELINKED] = {**obj.get(_RELINKED, {}), str(index): True}
    obj.material_slots[index].link = "OBJECT"


def _is_relinked_override(obj: Object, index: int) -> bool:
    """An override does not save the custom property that would tell."""
    slots = obj.override_library.reference.material_slots if obj.override_library else ()  # type: ignore[attr-defined]
    return index < len(slots) and slots[index].link == "DATA"


def _link_to_data(obj: Object, index: int) -> None:
    slot = obj.material_slots[index]
    slot.material, slot.link = None, "DATA"
    # Blender would go on applying what it has recorded of an override's slot.
    recorded = obj.override_library.properties if obj.override_library else ()
    for each in [
        each for each in recorded if each.rna_path.startswith((f"material_slots[{index}]", "active_material"))
    ]:
        obj.override_library.properties.remove(each)


def reach_generated(obj: Object, evaluated: bpy.types.ID) -> None:
    """What Geometry Nodes make from nothing takes no material from the mesh, but does from the object."""
    slots, made = obj.material_slots, getattr(evaluated, "materials", None)
    if made is None or not slots or not has_custom(obj.data, _ADDED) or not _is_stand_in(slots[0].material):
        return
    is_needed, stand_in = not (made and made[0]), slots[0].material
    if is_needed and slots[0].link == "DATA":
        _relink(obj, 0)
        slots[0].material = stand_in
    elif not is_needed and "0" in obj.get(_RELINKED, {}) and _can_hold(obj.data):
        _link_to_data(obj, 0)
        del obj[_RELINKED]


def _is_stand_in(material: Material | None) -> bool:
    return bool(material) and has_custom(material, _STANDS_FOR)


def _catch_up() -> None:
    """Follows what the artist has done since the stand-ins were put in."""
    for obj in [obj for obj in bpy.data.objects if obj.is_editable and obj.data]:
        if has_custom(obj, _OLD_SLOTS):
            _upgrade(obj)
        if has_custom(obj.data, _ADDED) and _can_hold(obj.data):
            _give_up_slot(_data_of(obj))
    known, active = _every(), records.subject(bpy.context.view_layer.objects.active)
    for made in [each for each in known if each.get(records.IS_SHARED) and copies.is_edited(each)]:
        # The edit was made through the active object, which alone keeps it.
        _take_out([obj for obj in bpy.data.objects if not active or obj.data != active.data], {made})
        copies.hand_over(made, _STANDS_FOR, records.IS_SHARED)
        known.remove(made)
    if made_local := {each for each in known if _is_own(each[_STANDS_FOR]) and not copies.is_edited(each)}:
        _take_out(list(bpy.data.objects), made_local)
        records.discard(*made_local)


def _upgrade(obj: Object) -> None:
    links = dict(obj[_OLD_SLOTS])
    del obj[_OLD_SLOTS]
    for index, slot in enumerate(obj.material_slots):
        link, stand_in = links.get(str(index), "OBJECT"), slot.material
        if link != "OBJECT" and _is_stand_in(stand_in) and _can_hold(obj.data):
            _link_to_data(obj, index)
            slot.material = stand_in
        elif link != "OBJECT":
            _relink(obj, index)
        if link == "ADDED":
            obj.data[_ADDED] = True


def _give_up_slot(data: Any) -> None:  # noqa: ANN401
    """The first material that the artist gives a bare mesh colours all of it, as it would with no weather."""
    first = data.materials[0] if data.materials else None
    if _is_stand_in(first) and not first[_STANDS_FOR] and len(data.materials) == 1:
        return
    is_spare = len(data.materials) > 1 and (
        not first or (_is_stand_in(first) and not copies.is_edited(first))
    )
    if is_spare and not (isinstance(data, bpy.types.Mesh) and read(data.polygons, "material_index").any()):
        data.materials.pop(index=0)
    if first or len(data.materials) != 1:
        del data[_ADDED]


def _take_out(objects: Collection[Object], unwanted: Collection[Material]) -> None:
    """Puts back what each of these stand-ins stands for."""
    own = [obj for obj in objects if obj.is_editable and obj.data] if unwanted else []
    for obj in own:
        relinked, under = dict(obj.get(_RELINKED, {})), list(getattr(obj.data, "materials", ()))
        for index, slot in enumerate(obj.material_slots):
            if slot.link == "OBJECT" and slot.material in unwanted:
                theirs = slot.material[_STANDS_FOR]
                is_alike = index < len(under) and under[index] in (theirs, slot.material)
                if (relinked.pop(str(index), False) or _is_relinked_override(obj, index)) and is_alike:
                    _link_to_data(obj, index)
                else:
                    slot.material = theirs
        if relinked:
            obj[_RELINKED] = relinked
        else:
            obj.pop(_RELINKED, None)
        if records.get_records(obj):
            _from_under_effects(obj, unwanted)
    # Join and Convert leave the old data in the file until it is saved.
    idle = (each for each in (*bpy.data.meshes, *bpy.data.curves) if each.users <= each.use_fake_user)
    held: set[Any] = {*(obj.data for obj in own), *(idle if unwanted else ())}
    for data in [each for each in held if hasattr(each, "materials") and _can_hold(each)]:
        for index, material in enumerate(data.materials):
            if material in unwanted:
                data.materials[index] = material[_STANDS_FOR]


def _from_under_effects(obj: Object, unwanted: Collection[Material]) -> None:
    """An effect that was added in the weather has noted the stand-in as the material to give back."""
    for entry in (entry for noted in effect_materials.slot_lists(obj) for entry in noted):
        for name in [name for name in ("theirs", "original") if getattr(entry, name) in unwanted]:
            setattr(entry, name, getattr(entry, name)[_STANDS_FOR])
        if entry.ours and entry.ours.get(material_edits.ORIGINAL) in unwanted:
            entry.ours[material_edits.ORIGINAL] = entry.ours[material_edits.ORIGINAL][_STANDS_FOR]


def _drop_added_slots(objects: Collection[Object]) -> None:
    added = {
        _data_of(obj) for obj in objects if obj.data and obj.data.is_editable and has_custom(obj.data, _ADDED)
    }
    in_use = set[bpy.types.ID]()
    for obj in [obj for obj in bpy.data.objects if obj.data in added] if added else ():
        in_use.update([obj.data] * any(slot.material for slot in obj.material_slots))
        lists = effect_materials.slot_lists(obj) if records.get_records(obj) else ()
        for entry in (entry for noted in lists for entry in noted):
            entry.link = entry.link if entry.original else ""  # The effect takes the slot away in its turn.
    for data in added:
        del data[_ADDED]
        if data not in in_use and len(slots := data.materials) == 1:
            slots.clear()


def renew() -> None:
    """Drops the stand-ins whose library has changed, so that `fill` makes them again."""
    _catch_up()
    stale = {each for each in _every() if copies.is_stale(each, each[_STANDS_FOR])}
    _take_out(list(bpy.data.objects), stale)
    records.discard(*stale)


def remove(covered: Collection[Object]) -> None:
    """Takes them off all other objects. One that the artist has edited stays, as an ordinary material."""
    _catch_up()
    meshes = {obj.data for obj in covered} - {None}
    objects = [obj for obj in bpy.data.objects if obj not in covered and obj.data not in meshes]
    needed = {slot.material for obj in covered for slot in obj.material_slots}
    on_objects = {slot.material for obj in objects for slot in obj.material_slots}
    idle = [each for each in _every() if each in on_objects or each not in needed]
    edited = set(filter(copies.is_edited, idle))
    _take_out(objects, set(idle) - edited)
    _drop_added_slots(objects)
    for obj in [obj for obj in objects if obj.is_editable]:
        obj.pop(_RELINKED, None)
    for made in edited - needed:
        copies.hand_over(made, _STANDS_FOR)
    records.discard(*(each for each in idle if each not in edited))
