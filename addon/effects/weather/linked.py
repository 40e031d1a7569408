"""Local stand-ins for instanced linked objects, whose material slots cannot be changed.

The copies share the linked meshes, and go on following their linked parents, rigs and actions.
"""

from collections.abc import Iterable, Iterator

import bpy
from bpy.types import Collection, Object, ParticleSettings

from ...blender import records
from ...blender.write import proxies
from ...nodes import edits
from ...props import has_custom

_STANDS_FOR = "petrichor_weather_for"
# On particle settings. They do not count as a user of their object, which would then not be saved.
_HOLDS = "petrichor_weather_holds"


def _instancers(obj: Object) -> Iterator[tuple[Object | ParticleSettings, str]]:
    """Each owner of a pointer to what the object instances, with that pointer's name."""
    if obj.instance_type == "COLLECTION" and obj.is_editable:
        yield obj, "instance_collection"
    for settings in (each.settings for each in obj.particle_systems if each.settings.is_editable):
        if settings.render_type == "OBJECT":
            yield settings, "instance_object"
        # Blender forgets the counts when it is given another collection.
        elif settings.render_type == "COLLECTION" and not settings.use_collection_count:
            yield settings, "instance_collection"


def _is_stand_in(found: Collection | Object | None) -> bool:
    return bool(found) and found.is_editable and has_custom(found, _STANDS_FOR)


def _rendered(collection: Collection) -> Iterator[Object]:
    yield from collection.objects
    for child in collection.children:
        yield from () if child.hide_render else _rendered(child)


class _Swap:
    def __init__(self, left_out: set[Object]) -> None:
        self._left_out = left_out
        self._collections = {each[_STANDS_FOR]: each for each in bpy.data.collections if _is_stand_in(each)}

    def _object(self, theirs: Object) -> Object:
        ours = theirs if theirs.is_editable or theirs in self._left_out else theirs.copy()
        if ours != theirs:
            ours[_STANDS_FOR] = theirs
            ours.name, ours.use_fake_user = f"{theirs.name} Weathered", False  # An override wants its name.
            proxies.remove(ours)
        self.within(ours)
        return ours

    def _collection(self, theirs: Collection) -> Collection:
        if theirs not in self._collections:
            ours = self._collections[theirs] = bpy.data.collections.new(f"{theirs.name} Weathered")
            ours[_STANDS_FOR] = theirs
            ours.instance_offset, ours.hide_render = theirs.instance_offset, theirs.hide_render
            edits.name(ours)
            # A rainy library has proxies, and the copy of each empty instances for itself again.
            for obj in [obj for obj in dict.fromkeys(_rendered(theirs)) if not proxies.is_proxy(obj)]:
                ours.objects.link(self._object(obj))
        return self._collections[theirs]

    def within(self, obj: Object) -> None:
        for owner, name in _instancers(obj):
            theirs = getattr(owner, name)
            if _is_stand_in(theirs):
                continue
            members = theirs.all_objects if isinstance(theirs, Collection) else filter(None, [theirs])
            if all(not each.library or each in self._left_out for each in members):
                continue
            if owner == obj and theirs.library and records.is_editable(obj) and not _is_stand_in(obj):
                proxies.add(obj, self._collection(theirs))
            elif isinstance(theirs, Collection):
                setattr(owner, name, self._collection(theirs))
            else:
                owner[_HOLDS] = self._object(theirs)
                setattr(owner, name, owner[_HOLDS])


def swap_in(objects: Iterable[Object], left_out: set[Object]) -> None:
    wanted, swap = [obj for obj in objects if obj not in left_out], _Swap(left_out)
    for obj in wanted:
        swap.within(obj)
    proxies.remove(*(obj for obj in left_out if obj.is_editable))
    _discard_unused()


def swap_out(objects: Iterable[Object]) -> None:
    for obj in [obj for obj in objects if not proxies.is_proxy(obj)]:
        settings = (each.settings for each in obj.particle_systems)
        for owner in [each for each in (obj, *settings) if each.is_editable]:
            for name in ("instance_collection", "instance_object"):
                if _is_stand_in(ours := getattr(owner, name, None)) and ours[_STANDS_FOR]:
                    setattr(owner, name, ours[_STANDS_FOR])
            owner.pop(_HOLDS, None)
    _discard_unused()


def _discard_unused() -> None:
    """A stand-in may instance others. Blender's count of users is too high after Make Instances Real."""
    _disown_real()
    while collections := list(filter(_is_stand_in, bpy.data.collections)):
        users = bpy.data.user_map(subset=collections)
        unused = [each for each in collections if not users[each]]
        if not unused:
            break
        members = {obj for each in unused for obj in each.objects if _is_stand_in(obj) and obj.users == 1}
        bpy.data.batch_remove([*unused, *members])
    if unused_objects := [obj for obj in bpy.data.objects if not obj.users and _is_stand_in(obj)]:
        bpy.data.batch_remove(unused_objects)


def _disown_real() -> None:
    """Make Instances Real copies our stand-ins into the scene, where they are the artist's."""
    for obj in {obj for scene in bpy.data.scenes for obj in scene.objects if _is_stand_in(obj)}:
        obj.name, obj[_STANDS_FOR] = getattr(obj[_STANDS_FOR], "name", obj.name), None
        del obj[_STANDS_FOR]
