"""Gives each scene a weather of its own, in a collection of its own."""

import bpy
from bpy.types import Collection, NodeTree, Object, Scene

from ...blender import records
from ...blender.read.scene import IS_COPY
from ...blender.write import outputs
from ...nodes import edits
from ...props import declarations, has_custom
from . import nodes
from .effect import SCENE, SceneWeather

_IS_OURS = "petrichor_weather"  # on the collection, and on an empty that has been given one
_IS_AIR = "petrichor_air"  # on the collection of what is in the air, and on its objects


def holds(scene: Scene | None, obj: Object) -> bool:
    return bool(scene) and scene.objects.get(obj.name) == obj


def empties() -> list[Object]:
    """Returns those that carry a weather, in a scene or not."""
    return [
        obj
        for obj in bpy.data.objects
        if has_custom(obj, SCENE) and SceneWeather.spec.id in records.get_records(obj)
    ]


def weathers() -> list[SceneWeather]:
    """Returns those that a scene has."""
    return [SceneWeather(obj) for obj in empties() if holds(obj[SCENE], obj)]


def shader_of(effect: SceneWeather) -> NodeTree | None:
    """Returns the group that it lays on materials. Release 0.2.0 did not record it."""
    record = effect.record
    if not record.reader and effect.object.is_editable:
        record.reader = nodes.recipe(record.uid, nodes.Needs(), {}, {}, "").find()
    return record.reader


def gather(scene: Scene, holder: Object) -> None:
    """Puts the empty and its children in a new collection of the scene, and in no other."""
    collection = bpy.data.collections.new("Weather")
    collection[_IS_OURS] = holder[_IS_OURS] = True
    edits.name(collection)
    scene.collection.children.link(collection)
    family = _family(holder)
    for obj in family:
        _move(obj, collection)
    gather_air(holder, [obj for obj in family if obj.get(_IS_AIR)])


def _move(obj: Object, collection: Collection) -> None:
    before = obj.users_collection
    collection.objects.link(obj)
    for other in before:
        other.objects.unlink(obj)


def is_ours(collection: Collection) -> bool:
    return bool(collection.get(_IS_OURS))


def is_air(collection: Collection) -> bool:
    return bool(collection.get(_IS_AIR))


def air_of(holder: Object) -> Collection | None:
    """Returns the collection of what is in the air."""
    homes = (each for obj in _family(holder) if obj.get(_IS_AIR) for each in obj.users_collection)
    return next(filter(is_air, homes), None)


def gather_air(holder: Object, objects: list[Object]) -> None:
    """Puts them in the air's collection. One that the artist has taken out of it stays where it is."""
    collection = air_of(holder)
    if not collection and objects and holder.users_collection:
        collection = bpy.data.collections.new("Weather Air")
        collection[_IS_OURS] = collection[_IS_AIR] = True
        edits.name(collection)
        holder.users_collection[0].children.link(collection)
    for obj in [obj for obj in objects if collection and obj.users_collection == holder.users_collection]:
        obj[_IS_AIR] = True
        _move(obj, collection)


def gather_if_loose(effect: SceneWeather) -> None:
    """Release 0.2.0 gave the weather no collection. One that the artist has moved since stays where it is."""
    if not has_custom(effect.object, _IS_OURS) and effect.object.users_collection == (
        effect.scene.collection,
    ):
        gather(effect.scene, effect.object)


def _family(holder: Object) -> list[Object]:
    own = records.get_records(holder).values()
    return [holder, *filter(None, (outputs.own(record, entry) for record in own for entry in record.outputs))]


def discard_collections() -> None:
    def is_unused(each: Collection) -> bool:
        is_free = is_ours(each) and each.is_editable and not edits.is_renamed(each)
        return is_free and not each.objects and all(map(is_unused, each.children))

    if unused := list(filter(is_unused, bpy.data.collections)):
        bpy.data.batch_remove(unused)


def separate() -> None:
    """Linked Copy, and appending an empty, put one weather in two scenes. The second then gets a duplicate.

    That shows the same maps until it is changed, when `ownership.make_own` gives it its own.
    """
    for holder in filter(records.is_editable, empties()):
        scenes = [scene for scene in bpy.data.scenes if scene.is_editable and holds(scene, holder)]
        scenes = [scene for scene in scenes if not scene.get(IS_COPY)]
        if scenes and holder[SCENE] not in scenes:
            _adopt(scenes[0], holder)
        for scene in [scene for scene in scenes if scene != holder[SCENE]]:
            _leave(scene, holder)
            if not any(each.scene == scene for each in weathers()):
                _duplicate(scene, holder)
    first: dict[Scene, SceneWeather] = {}
    for effect in sorted(weathers(), key=lambda each: each.object.session_uid):
        if first.setdefault(effect.scene, effect) is not effect and records.is_editable(effect.object):
            outputs.delete(*_family(effect.object)[1:])  # The artist has duplicated the empty.
            records.let_go(effect.object_props)
            bpy.data.objects.remove(effect.object)


def _adopt(scene: Scene, holder: Object) -> None:
    before, holder[SCENE] = holder[SCENE], scene
    if before and scene.get(nodes.NUMBER) != before.get(nodes.NUMBER):
        scene[nodes.NUMBER] = before.get(nodes.NUMBER, 0.0)
        theirs, ours = before.path_resolve("petrichor.weather"), SceneWeather(holder).props
        for name in set(declarations(type(ours))) & set(theirs.keys()):
            ours[name] = theirs[name]  # It is stored as it is, with no new still.


def _leave(scene: Scene, holder: Object) -> None:
    own: list[Collection] = [each for each in holder.users_collection if each.get(_IS_OURS)]
    for collection in [each for each in own if each in scene.collection.children.values()]:
        scene.collection.children.unlink(collection)
    if holds(scene, holder):
        gather(holder[SCENE], holder)


def _duplicate(scene: Scene, holder: Object) -> None:
    copy = holder.copy()
    for entry in SceneWeather(copy).record.outputs:
        if entry.object and entry.object.parent == holder:
            child = entry.object = entry.object.copy()
            child.parent, child.data = copy, child.data.copy()
    _adopt(scene, copy)
    gather(scene, copy)
