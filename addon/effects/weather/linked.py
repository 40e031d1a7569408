"""Local stand-ins for instanced linked objects, whose material slots cannot be changed.

The copies share the linked meshes and actions. A collection of them mirrors the artist's.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import bpy
from bpy.types import Collection, Object, ParticleSettings

from ...blender import records
from ...blender.read import references
from ...blender.write import proxies
from ...nodes import edits
from ...props import has_custom

_STANDS_FOR = "petrichor_weather_for"
# On particle settings. They do not count as a user of their object, which would then not be saved.
_HOLDS = "petrichor_weather_holds"


def _instancers(obj: Object) -> Iterator[tuple[Object | ParticleSettings, str]]:
    """Yields each owner of a pointer to what the object instances, with that pointer's name."""
    if obj.instance_type == "COLLECTION" and obj.is_editable:
        yield obj, "instance_collection"
    for settings in (each.settings for each in obj.particle_systems if each.settings.is_editable):
        if settings.render_type == "OBJECT":
            yield settings, "instance_object"
        elif settings.render_type == "COLLECTION":
            yield settings, "instance_collection"


def _point(owner: Object | ParticleSettings, name: str, value: Collection | Object) -> None:
    """Sets the pointer, and keeps the counts of particles, which Blender would forget."""
    counts = [each.count for each in getattr(owner, "instance_weights", ())]
    setattr(owner, name, value)
    for weight, count in zip(getattr(owner, "instance_weights", ()), counts, strict=False):
        weight.count = count


def _is_stand_in(found: bpy.types.ID | None) -> bool:
    return bool(found) and found.is_editable and has_custom(found, _STANDS_FOR)


def original(obj: Object) -> Object:
    """Returns the artist's object that a stand-in or a proxy is for, or else the object itself."""
    if proxies.is_proxy(obj):
        return obj.parent or obj
    return (obj[_STANDS_FOR] or obj) if _is_stand_in(obj) else obj


def _make_members(members: Any, wanted: list[Object] | list[Collection]) -> None:  # noqa: ANN401
    had = set(members)
    for member in had.difference(wanted):
        members.unlink(member)
    for member in [member for member in wanted if member not in had]:
        members.link(member)


class _Swap:
    def __init__(self, left_out: set[Object]) -> None:
        self._left_out, self._read = left_out, references.read_by_nodes_or_particles()
        self._collections = {each[_STANDS_FOR]: each for each in bpy.data.collections if _is_stand_in(each)}
        self._objects = {each[_STANDS_FOR]: each for each in bpy.data.objects if _is_stand_in(each)}
        self._particles = {each[_STANDS_FOR]: each for each in bpy.data.particles if _is_stand_in(each)}
        self._mirrored: set[Collection] = set()
        self._is_linked: dict[Collection | Object, bool] = {}
        self._new: list[Object] = []

    def _holds_linked(self, theirs: Collection | Object | None) -> bool:
        if theirs and theirs not in self._is_linked:
            members = theirs.all_objects if isinstance(theirs, Collection) else [theirs]
            self._is_linked[theirs] = any(each.library and each not in self._left_out for each in members)
        return self._is_linked.get(theirs, False)

    def _object(self, theirs: Object) -> Object:
        if not self._holds_linked(theirs):
            return theirs
        if theirs not in self._objects:
            ours = self._objects[theirs] = theirs.copy()
            ours[_STANDS_FOR], ours.use_fake_user = theirs, False
            ours.name = f"{theirs.name} Weathered"  # An override wants the name itself.
            proxies.remove(ours)
            self._new.append(ours)
            self.within(ours)
        return self._objects[theirs]

    def _collection(self, theirs: Collection) -> Collection:
        if not self._holds_linked(theirs):
            return theirs
        if theirs not in self._collections:
            ours = self._collections[theirs] = bpy.data.collections.new(f"{theirs.name} Weathered")
            ours[_STANDS_FOR] = theirs
            edits.name(ours)
        if theirs not in self._mirrored:
            self._mirrored.add(theirs)
            self._mirror(theirs, self._collections[theirs])
        return self._collections[theirs]

    def _mirror(self, theirs: Collection, ours: Collection) -> None:
        for name in ("instance_offset", "hide_render", "hide_viewport"):
            if getattr(ours, name) != getattr(theirs, name):
                setattr(ours, name, getattr(theirs, name))
        # A rainy library has proxies, and the copy of each empty instances for itself again.
        objects = [self._object(obj) for obj in theirs.objects if not (obj.library and proxies.is_proxy(obj))]
        _make_members(ours.objects, objects)
        _make_members(ours.children, list(map(self._collection, theirs.children)))

    def _settings(self, theirs: ParticleSettings) -> ParticleSettings:
        if theirs not in self._particles:
            ours = self._particles[theirs] = theirs.copy()
            ours[_STANDS_FOR], ours.use_fake_user, ours.name = theirs, False, f"{theirs.name} Weathered"
        return self._particles[theirs]

    def within(self, obj: Object) -> None:
        for system in obj.particle_systems if records.is_editable(obj) else ():
            scattered: Any = system.settings.instance_collection, system.settings.instance_object
            if system.settings.library and any(map(self._holds_linked, scattered)):
                system.settings = self._settings(system.settings)
        for owner, name in _instancers(obj):
            now = getattr(owner, name)
            theirs = (now[_STANDS_FOR] or now) if _is_stand_in(now) else now
            ours = self._collection(theirs) if isinstance(theirs, Collection) else self._object(theirs)
            is_theirs = owner == obj and records.is_editable(obj) and not _is_stand_in(obj)
            if proxies.is_proxy(obj):
                if ours == theirs or obj.parent in self._read:
                    empty = obj.parent
                    proxies.remove(empty)
                    self.within(empty)
                return
            # Nodes that read the empty itself would find no proxy.
            if is_theirs and isinstance(ours, Collection) and ours != theirs and obj not in self._read:
                owner.instance_collection = theirs
                proxies.add(obj, ours)
            elif ours != now:
                if isinstance(ours, Object):
                    owner[_HOLDS] = ours
                _point(owner, name, ours)

    def finish(self) -> None:
        """Gives new copies the copies of their parents and rigs, so that exporters find them whole."""
        for ours in self._new:
            if ours.parent in self._objects:
                inverse, ours.parent = ours.matrix_parent_inverse.copy(), self._objects[ours.parent]
                ours.matrix_parent_inverse = inverse
            for modifier in ours.modifiers:
                if isinstance(modifier, bpy.types.ArmatureModifier) and modifier.object in self._objects:
                    modifier.object = self._objects[modifier.object]


def swap_in(objects: Iterable[Object], left_out: set[Object]) -> None:
    """Makes the objects instance local copies in place of linked things. It is safe to repeat."""
    if not bpy.data.libraries and not any(map(_is_stand_in, bpy.data.collections)):
        return
    _disown_real()
    spared = [obj for obj in left_out if obj.is_editable and not proxies.is_proxy(obj)]
    proxies.remove(*spared)
    _point_back(spared)
    wanted, swap = [obj for obj in objects if obj not in left_out], _Swap(left_out)
    for obj in wanted:
        swap.within(obj)
    swap.finish()
    _discard_unused()


def swap_out(objects: Iterable[Object]) -> None:
    _disown_real()
    _point_back(obj for obj in objects if not proxies.is_proxy(obj))
    _discard_unused()


def _point_back(objects: Iterable[Object]) -> None:
    for obj in objects:
        for system in obj.particle_systems if obj.is_editable else ():
            if _is_stand_in(system.settings) and system.settings[_STANDS_FOR]:
                system.settings = system.settings[_STANDS_FOR]
        owners: list[Object | ParticleSettings] = [obj, *(each.settings for each in obj.particle_systems)]
        for owner in [each for each in owners if each.is_editable]:
            for name in ("instance_collection", "instance_object"):
                if _is_stand_in(ours := getattr(owner, name, None)) and ours[_STANDS_FOR]:
                    _point(owner, name, ours[_STANDS_FOR])
            owner.pop(_HOLDS, None)


def _discard_unused() -> None:
    """Deletes the stand-ins that nothing instances. After Make Instances Real, `users` counts too many."""
    if settings := [each for each in bpy.data.particles if _is_stand_in(each) and not each.users]:
        bpy.data.batch_remove(settings)
    while collections := list(filter(_is_stand_in, bpy.data.collections)):
        users = bpy.data.user_map(subset=collections)
        if not (unused := [each for each in collections if not users[each]]):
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
