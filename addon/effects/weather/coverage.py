"""Brings the weather to every material that renders.

A local material gets the weather's group itself. One that is linked, or missing, gets a local stand-in.
An object that can take no stand-in gets a film.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import bpy
from bpy.types import Material, NodeTree, Object

from ...blender import records
from ...blender.read import rendered
from ...nodes import group
from ...props import has_custom
from . import films, linked, materials, nodes, scenes, stand_ins
from .effect import SceneWeather
from .statics import LeftOut

_WITH_FACES = {"MESH", "CURVE", "SURFACE", "FONT", "META", "CURVES", "POINTCLOUD"}


def _objects(scene: bpy.types.Scene) -> Iterator[Object]:
    return _with_instances(rendered.objects(scene))


def reached_in(scene: bpy.types.Scene) -> Iterator[Object]:
    """Yields all that the scene's weather covers, or would once it is no longer hidden."""
    return _with_instances({*scene.objects, *rendered.objects(scene)})


def _with_instances(objects: Iterable[Object]) -> Iterator[Object]:
    seen, waiting = set[Object | bpy.types.Collection](), list(objects)
    while waiting:
        if (obj := waiting.pop()) and obj not in seen and not records.is_ours(obj):
            seen.add(obj)
            yield obj
            collections = [obj.instance_collection] * (obj.instance_type == "COLLECTION")
            for system in obj.particle_systems:
                waiting.append(system.settings.instance_object)
                collections.append(system.settings.instance_collection)
            waiting += [member for each in set(collections) - seen if each for member in each.all_objects]
            seen.update(filter(None, collections))


def _in_slots(objects: Iterable[Object]) -> set[Material]:
    return {slot.material for obj in objects for slot in obj.material_slots if slot.material}


def _made_by_nodes(scene: bpy.types.Scene, left_out: LeftOut) -> dict[Object, set[Material]]:
    """Returns the materials of what each object's Geometry Nodes make. Bare ones get a stand-in."""
    makers = {
        obj
        for obj in scene.objects
        for each in obj.modifiers
        if isinstance(each, bpy.types.NodesModifier) and not group.is_ours(each.node_group or obj)
    }
    if not makers:
        return {}
    view_layer = bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]
    view_layer.update()
    found, seen = defaultdict[Object, set[Material]](set), set[tuple[Object, int]]()
    generated = []
    for instance in view_layer.depsgraph.object_instances:
        obj = instance.object
        owner, data = (instance.parent or obj).original, obj.data
        if data and (owner, data.as_pointer()) not in seen and not records.is_ours(owner):
            seen.add((owner, data.as_pointer()))
            if not instance.is_instance and owner in makers and records.is_editable(owner):
                generated.append((owner, data))
            if not left_out.has(owner, obj.original, data.name_full):
                found[owner].update(slot.material.original for slot in obj.material_slots if slot.material)
    for owner, data in generated:
        stand_ins.reach_generated(owner, data)
    return found


def cover(effect: SceneWeather, tree: NodeTree) -> None:
    """It is safe to repeat."""
    scene, left_out, row = effect.scene, effect.left_out, nodes.row_name(tree)
    linked.swap_in(_objects(scene), left_out.objects)
    objects = list(_objects(scene))
    for obj in [
        obj for obj in {*objects, *left_out.objects} if (obj in left_out.objects) != (obj.get(row) == -1)
    ]:
        _set_row(obj, row, -1 if obj in left_out.objects else 0)
    objects = [obj for obj in objects if obj.type in _WITH_FACES and obj not in left_out.objects]
    stand_ins.fill(obj for obj in objects if records.is_editable(obj) or obj.override_library)
    by_nodes = _made_by_nodes(scene, left_out)
    shown = _in_slots(objects).union(*by_nodes.values())
    for material in shown:
        if material.is_editable and not material.override_library:
            materials.wet(material, tree, effect.is_snow)
    others = [each for each in scenes.weathers() if each.key != effect.key]
    if left_out.objects or others:
        _dry_strangers(tree, _in_slots(left_out.objects) - shown, shown, others)
    fixed = _linked_straight_in(effect)
    films.cover(
        effect, tree, {obj: _in_slots(_with_instances([obj])) | by_nodes.get(obj, set()) for obj in fixed}
    )


def _dry_strangers(
    tree: NodeTree, idle: set[Material], shown: set[Material], others: list[SceneWeather]
) -> None:
    """Materials that only left-out things have lose this weather. A Full Copy's lose its original's."""
    reached = defaultdict[NodeTree, set[Material]](set)
    for other in others:
        reached[scenes.shader_of(other)] |= _in_slots(reached_in(other.scene))
        reached[scenes.shader_of(other)].update(*_made_by_nodes(other.scene, other.left_out).values())
    for material in idle | (shown if others else set()):
        spared = {each for each in reached if material in reached[each]}
        materials.dry(material, spared | ({tree} if material in shown else set()))


def _linked_straight_in(effect: SceneWeather) -> set[Object]:
    """Returns those that the camera sees. One that has effects is seen as its layer."""
    found = rendered.objects(effect.scene) - effect.left_out.objects if bpy.data.libraries else set()
    return {
        shown
        for obj in found
        if obj.library and not records.is_ours(obj)
        if obj.type in _WITH_FACES or obj.instance_type == "COLLECTION"
        if (shown := records.get_layer(obj) or obj).visible_camera
        if not (obj.is_holdout or obj.is_shadow_catcher)
    }


def _set_row(obj: Object, name: str, row: int) -> None:
    for each in filter(None, (obj, records.get_layer(obj))):
        if each.is_editable and each.get(name, 0) != row:
            each.pop(name, None)
            if row:
                each[name] = row
            each.update_tag()


def number_movers(effect: SceneWeather, tree: NodeTree, rows: Mapping[str, int]) -> None:
    name = nodes.row_name(tree)
    for obj in rendered.objects(effect.scene):
        if obj.get(name) != -1 and not records.is_ours(obj):
            _set_row(obj, name, rows.get(obj.name_full, 0))
    for film, obj in films.sources(effect).items():
        _set_row(effect.record.outputs[film].object, name, rows.get(records.subject(obj).name_full, 0))


def rename_rows(effect: SceneWeather, tree: NodeTree, name: str) -> None:
    """Another scene's weather may number the same objects otherwise."""
    old = nodes.row_name(tree)
    for obj in [obj for obj in effect.scene.objects if has_custom(obj, old)]:
        _set_row(obj, name, obj[old])
    nodes.set_row_name(tree, name)


def out_of_reach(effect: SceneWeather) -> list[str]:
    """Returns the linked objects that particles still instance: with Use Count, or by linked settings."""
    if not bpy.data.libraries:
        return []
    left_out = effect.left_out.objects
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
