"""Local stand-ins for instanced collections that hold linked objects, whose material slots cannot be changed.

The copies share the linked meshes, and go on following their linked parents, rigs and actions.
"""

from collections.abc import Iterable, Iterator

import bpy
from bpy.types import Collection, Object

from ...nodes import edits

_STANDS_FOR = "petrichor_weather_for"


def _instanced(obj: Object) -> Collection | None:
    return obj.instance_collection if obj.instance_type == "COLLECTION" else None


def _is_stand_in(collection: Collection | None) -> bool:
    return bool(collection) and collection.is_editable and _STANDS_FOR in collection.keys()  # noqa: SIM118


def _rendered(collection: Collection) -> Iterator[Object]:
    yield from collection.objects
    for child in collection.children:
        yield from () if child.hide_render else _rendered(child)


def _stand_in(theirs: Collection, made: dict[Collection, Collection]) -> Collection:
    if theirs not in made:
        ours = made[theirs] = bpy.data.collections.new(f"{theirs.name} Weathered")
        ours[_STANDS_FOR], ours.instance_offset, ours.hide_render = (
            theirs,
            theirs.instance_offset,
            theirs.hide_render,
        )
        edits.name(ours)
        for obj in dict.fromkeys(_rendered(theirs)):
            member = obj if obj.is_editable else obj.copy()
            if member != obj:
                member[_STANDS_FOR] = obj
            ours.objects.link(member)
            _swap(member, made)
    return made[theirs]


def _swap(obj: Object, made: dict[Collection, Collection]) -> None:
    theirs = _instanced(obj)
    if theirs and obj.is_editable and not all(each.is_editable for each in theirs.all_objects):
        obj.instance_collection = _stand_in(theirs, made)


def swap_in(objects: Iterable[Object]) -> None:
    made = {each[_STANDS_FOR]: each for each in bpy.data.collections if _is_stand_in(each)}
    for obj in objects:
        _swap(obj, made)


def swap_out(objects: Iterable[Object]) -> None:
    for obj in objects:
        if obj.is_editable and _is_stand_in(ours := _instanced(obj)) and ours[_STANDS_FOR]:
            obj.instance_collection = ours[_STANDS_FOR]
    for ours in [each for each in bpy.data.collections if _is_stand_in(each) and not each.users]:
        copies = [obj for obj in ours.objects if obj.get(_STANDS_FOR) and obj.users == 1]
        bpy.data.batch_remove([ours, *copies])
