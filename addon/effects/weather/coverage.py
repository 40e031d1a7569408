"""Brings the weather to every material that renders, and takes it away again.

A local material gets the weather's group itself. One that is linked, or missing, gets a local stand-in.
An object that can take no stand-in gets a film.
"""

from collections.abc import Iterable, Iterator, Mapping

import bpy
from bpy.types import Material, Object

from ...blender import records
from ...blender.read import rendered
from ...nodes import edits, group, overlay
from . import films, linked, materials, nodes
from .effect import SceneWeather

_STANDS_FOR = "petrichor_weather_for"  # on a stand-in: the linked material, or None
# On an object: each slot that has a stand-in, with its link before, or ADDED if the slot is ours.
_SLOTS = "petrichor_weather_slots"
_WITH_FACES = {"MESH", "CURVE", "SURFACE", "FONT", "META", "CURVES", "POINTCLOUD"}


def _objects(scene: bpy.types.Scene) -> Iterator[Object]:
    return _with_instances(rendered.objects(scene))


def _with_instances(objects: Iterable[Object]) -> Iterator[Object]:
    seen, waiting = set[Object](), list(objects)
    while waiting:
        if (obj := waiting.pop()) and obj not in seen and not records.is_ours(obj):
            seen.add(obj)
            yield obj
            collections = [obj.instance_collection] * (obj.instance_type == "COLLECTION")
            for system in obj.particle_systems:
                waiting.append(system.settings.instance_object)
                collections.append(system.settings.instance_collection)
            waiting += [member for each in collections if each for member in each.all_objects]


def _made_by_nodes(scene: bpy.types.Scene) -> set[Material]:
    """The materials of what Geometry Nodes make, or instance."""
    if not any(
        isinstance(each, bpy.types.NodesModifier) and not group.is_ours(each.node_group or obj)
        for obj in scene.objects
        for each in obj.modifiers
    ):
        return set()
    found, seen = set[Material](), set[int]()
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        owner, data = (instance.parent or instance.object).original, instance.object.data
        if data and data.as_pointer() not in seen and not records.is_ours(owner):
            seen.add(data.as_pointer())
            found.update(slot.material.original for slot in instance.object.material_slots if slot.material)
    return found


def cover(effect: SceneWeather, tree: bpy.types.NodeTree) -> None:
    """It is safe to repeat."""
    left_out = effect.left_out
    linked.swap_in(_objects(effect.scene) if bpy.data.libraries else (), left_out)
    shown = _made_by_nodes(effect.scene)
    stand_ins = {
        each.get(_STANDS_FOR): each for each in bpy.data.materials if _is_stand_in(each) and each.is_editable
    }
    for obj in _objects(effect.scene):
        if obj.is_editable and (obj in left_out) != (obj.get(nodes.ROW) == -1):
            _set_row(obj, -1 if obj in left_out else 0)
        if obj.type in _WITH_FACES and obj not in left_out:
            if records.is_editable(obj) or obj.override_library:
                _fill_slots(obj, stand_ins)
            shown.update(slot.material for slot in obj.material_slots if slot.material)
    for material in shown:
        if material.is_editable and not material.override_library:
            materials.wet(material, tree, effect.is_snow)
    for material in stand_ins.values():
        if not edits.is_sealed(material.node_tree):
            edits.seal(material.node_tree)
    fixed = _linked_straight_in(effect)
    theirs = {slot.material for obj in _with_instances(fixed) for slot in obj.material_slots if slot.material}
    films.cover(effect, tree, fixed, theirs | {each for each in shown if fixed and each.library})


def _linked_straight_in(effect: SceneWeather) -> set[Object]:
    """Those that the camera sees. One that has effects is seen as its layer."""
    found = rendered.objects(effect.scene) - effect.left_out if bpy.data.libraries else set()
    return {
        shown
        for obj in found
        if obj.library and not records.is_ours(obj) and (obj.type in _WITH_FACES or obj.instance_collection)
        if (shown := records.get_layer(obj) or obj).visible_camera
        if not (obj.is_holdout or obj.is_shadow_catcher)
    }


def _is_stand_in(material: Material | None) -> bool:
    return bool(material) and _STANDS_FOR in material.keys()  # noqa: SIM118


def _fill_slots(obj: Object, stand_ins: dict[Material | None, Material]) -> None:
    is_added = not obj.material_slots and obj.data.is_editable and not records.get_records(obj)
    if is_added:
        obj.data.materials.append(None)  # type: ignore[union-attr]
    for index, slot in enumerate(obj.material_slots):
        theirs = slot.material
        if theirs and theirs.is_editable and not theirs.override_library and overlay.outputs(theirs):
            continue
        if materials.is_volume(theirs):
            continue
        if theirs not in stand_ins:
            made = stand_ins[theirs] = overlay.copy_to_lay_on(theirs, "Weathered", "Weathered")
            made[_STANDS_FOR] = theirs
            edits.name(made)
        obj[_SLOTS] = {**obj.get(_SLOTS, {}), str(index): "ADDED" if is_added else slot.link}
        slot.link = "OBJECT"
        slot.material = stand_ins[theirs]


def _set_row(obj: Object, row: int) -> None:
    for each in filter(None, (obj, records.get_layer(obj))):
        if each.is_editable and each.get(nodes.ROW, 0) != row:
            each.pop(nodes.ROW, None)
            if row:
                each[nodes.ROW] = row
            each.update_tag()


def number_movers(effect: SceneWeather, rows: Mapping[str, int]) -> None:
    for obj in rendered.objects(effect.scene):
        if obj.get(nodes.ROW) != -1 and not records.is_ours(obj):
            _set_row(obj, rows.get(obj.name_full, 0))
    for name, obj in films.sources(effect).items():
        _set_row(effect.record.outputs[name].object, rows.get(records.subject(obj).name_full, 0))


def out_of_reach(effect: SceneWeather) -> list[str]:
    """Linked objects that are still instanced by particles: with Use Count, or by linked settings."""
    if not bpy.data.libraries:
        return []
    left_out = effect.left_out
    systems = (
        each.settings
        for obj in _objects(effect.scene)
        if obj not in left_out
        for each in obj.particle_systems
    )
    found = (
        [each.instance_object] if each.render_type == "OBJECT" else each.instance_collection.all_objects
        for each in systems
        if each.render_type == "OBJECT" or (each.render_type == "COLLECTION" and each.instance_collection)
    )
    return sorted(
        obj.name for objects in found for obj in objects if obj and obj.library and obj not in left_out
    )


def uncover(effect: SceneWeather) -> None:
    """What the artist has done to their materials meanwhile stays."""
    scene, uid = effect.scene, effect.record.uid
    films.uncover(effect)
    drop_stand_ins(scene)
    for material in [each for each in bpy.data.materials if each.is_editable]:
        if (node := materials.node_of(material)) and group.key_of(node.node_tree).endswith(uid):
            materials.dry(material)
            material.pop(_STANDS_FOR, None)
    for obj in _objects(scene):
        _set_row(obj, 0)
    scene.pop(nodes.NUMBER, None)


def drop_stand_ins(scene: bpy.types.Scene) -> None:
    """Less those that the artist has edited."""
    ours = {each for each in bpy.data.materials if _is_stand_in(each) and each.is_editable}
    ours = {each for each in ours if not (edits.is_renamed(each) or edits.is_edited(each.node_tree))}
    own, emptied = set(_objects(scene)), []
    for obj in [obj for obj in bpy.data.objects if obj.is_editable and (obj in own or not obj.users_scene)]:
        links = dict(obj.get(_SLOTS, {}))
        obj.pop(_SLOTS, None)
        for index, slot in enumerate(obj.material_slots):
            if slot.material in ours:
                link = links.get(str(index), "DATA")
                slot.material = (
                    slot.material[_STANDS_FOR] if link == "OBJECT" or slot.link == "DATA" else None
                )
                slot.link = "OBJECT" if link == "OBJECT" else "DATA"
                emptied += [obj] * (link == "ADDED")
    for obj in emptied:
        sharing = (other for other in bpy.data.objects if other.data == obj.data)
        if len(obj.material_slots) == 1 and not any(other.material_slots[0].material for other in sharing):
            obj.data.materials.clear()  # type: ignore[union-attr]
    linked.swap_out(own)
    records.discard(*ours)
