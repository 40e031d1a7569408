"""Brings the weather to every material that renders.

A local material gets the weather's group itself. One that is linked, or missing, gets a local stand-in.
An object that can take no stand-in gets a film.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import bpy
from bpy.types import Material, NodeTree, Object

from ...blender import records
from ...blender.read import rendered
from ...nodes import group
from . import exposure, films, labels, linked, materials, paint, roles, scenes, stand_ins
from .effect import SceneWeather
from .roles import LeftOut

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


def reach(effect: SceneWeather) -> list[Object]:
    """Returns all that renders, once what is linked and instanced has its local stand-ins."""
    linked.swap_in(_objects(effect.scene), effect.left_out.objects)
    return list(_objects(effect.scene))


def biases(objects: Iterable[Object]) -> dict[Object, list[float]]:
    """Returns the label `bias` of each object that is water or painted."""
    guesser, found = roles.Guesser(), {}
    for obj in objects:
        is_water = guesser.role(obj, (slot.material for slot in obj.material_slots)) == "WATER"
        if (painted := paint.has(obj.data)).any() or is_water:
            found[obj] = paint.bias(painted, is_water * (paint.SEA if roles.is_restless(obj) else paint.POND))
    return found


def cover(
    effect: SceneWeather, tree: NodeTree, objects: Sequence[Object], bias: Mapping[Object, list[float]]
) -> dict[Object, Object]:
    """Puts the weather on objects, and returns the linked one that each film shows. It is safe to repeat."""
    scene, left_out, row = effect.scene, effect.left_out, labels.row_name(tree)
    bias_name = labels.name_of(row, labels.BIAS)

    def label_bias(obj: Object, source: Object) -> None:
        if source in bias or obj.get(bias_name):
            labels.write(obj, bias_name, bias.get(source, 0))

    for obj in {*objects, *left_out.objects}:
        if (obj in left_out.objects) != (obj.get(row) == -1):
            labels.write(obj, row, -1 if obj in left_out.objects else 0)
        label_bias(obj, obj)
    objects = [obj for obj in objects if obj.type in _WITH_FACES and obj not in left_out.objects]
    stand_ins.fill(obj for obj in objects if records.is_editable(obj) or obj.override_library)
    by_nodes = _made_by_nodes(scene, left_out)
    shown = _in_slots(objects).union(*by_nodes.values())
    solid = _in_slots(roles.with_role("SOLID"))
    heroes = _in_slots(filter(exposure.may_move, objects))
    for material in shown:
        if material.is_editable and not material.override_library:
            materials.wet(material, tree, effect.is_snow, material in solid, material in heroes)
    others = [each for each in scenes.weathers() if each.key != effect.key]
    if left_out.objects or others:
        _dry_strangers(tree, _in_slots(left_out.objects) - shown, shown, others)
    fixed = _linked_straight_in(effect)
    filmed = films.cover(
        effect, tree, {obj: _in_slots(_with_instances([obj])) | by_nodes.get(obj, set()) for obj in fixed}
    )
    for film, obj in filmed.items():
        label_bias(film, obj)
    return filmed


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


def label_movers(
    row: str,
    objects: Iterable[Object],
    filmed: Mapping[Object, Object],
    known: Mapping[str, Mapping[str, int | list[float]]],
    is_new: bool,
) -> None:
    """Writes the labels that are `known` by name. Unless they are new, a renamed object keeps its own."""
    names = {key: labels.name_of(row, key) if key else row for key in ("", *labels.PLACING)}
    for obj in (*objects, *filmed):
        values = known.get(linked.original(records.subject(filmed.get(obj, obj))).name_full)
        if values or (is_new and labels.of(obj)):
            for key, name in names.items():
                if key or obj.get(row) != -1:
                    labels.write(obj, name, (values or {}).get(key, 0))


def out_of_reach(effect: SceneWeather) -> list[str]:
    """Returns the linked objects that particles still instance, as their emitter is linked straight in."""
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
