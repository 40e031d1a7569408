"""What Petrichor has added to an object, kept in the file so that Remove takes that and nothing else."""

from collections.abc import Callable, Collection
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    BoolVectorProperty,
    CollectionProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    IntVectorProperty,
    PointerProperty,
    StringProperty,
)

from .. import compat
from ..text import say

VERSION = 1  # of everything under `object.petrichor`
DEFAULT_CACHE_FOLDER = "//petrichor_cache"


class PetrichorModifier(bpy.types.PropertyGroup):
    """Its name is the modifier's role. The artist is free to rename the modifier itself."""

    uid: IntProperty()


class PetrichorMap(bpy.types.PropertyGroup):
    image: PointerProperty(type=bpy.types.Image)


class PetrichorSlot(bpy.types.PropertyGroup):
    ours: PointerProperty(type=bpy.types.Material)
    theirs: PointerProperty(type=bpy.types.Material)  # what the object, not its mesh, had in the slot
    index: IntProperty()
    link: StringProperty()  # empty where we added the slot


class PetrichorRecord(bpy.types.PropertyGroup):
    uid: StringProperty()
    modifiers: CollectionProperty(type=PetrichorModifier)
    maps: CollectionProperty(type=PetrichorMap)
    slots: CollectionProperty(type=PetrichorSlot)
    is_layer: BoolProperty()
    texel: FloatProperty(name="Texel", description="The width of one texel on the surface", unit="LENGTH")
    folder: PointerProperty(type=bpy.types.Image)  # see `images.name_folder`
    guide: PointerProperty(type=bpy.types.Object)
    collider: PointerProperty(type=bpy.types.Object)
    collision_collections: BoolVectorProperty(size=20)
    mesh_source: StringProperty()
    began_compositor: BoolProperty()
    began_compositing: BoolProperty()
    scale: FloatVectorProperty()  # of the object, when it was laid out
    baked: BoolProperty()
    is_unmarked: BoolProperty()
    cache_folder: StringProperty()  # the setting, as it was for the bake
    size: IntVectorProperty(size=2)
    frame_start: IntProperty()
    frame_end: IntProperty()


CLASSES = (PetrichorModifier, PetrichorMap, PetrichorSlot, PetrichorRecord)


def settings(obj: Any) -> Any:
    return obj.petrichor


def of(obj: Any) -> Any:
    return obj.petrichor.record


def has_effect(obj: Any) -> bool:
    """Unlike a look at the settings, this stores nothing on an object that has none."""
    return obj.is_property_set("petrichor") and obj.petrichor.effect != "NONE"


def has_lens(obj: Any) -> bool:
    """A lens is no effect: it has no maps, and rain can lie on it."""
    return obj.is_property_set("petrichor") and bool(obj.petrichor.lens.slots)


def bakeable(context: Any) -> list[Any]:
    """The view layer's objects that have an effect, less those that are linked from other files."""
    objects = context.view_layer.objects
    return [obj for obj in objects if has_effect(obj) and obj.is_editable and not obj.override_library]


def is_layer(obj: Any) -> bool:
    """Whether the object is ground or water, which does not print on its neighbours."""
    return has_effect(obj) and of(obj).is_layer


def modifier(obj: Any, role: str) -> Any:
    """Our modifier in that role, or None if there is none or the artist has deleted it."""
    entry = of(obj).modifiers.get(role)
    return next((found for found in obj.modifiers if entry and found.persistent_uid == entry.uid), None)


def modifiers(obj: Any) -> list[Any]:
    found = [modifier(obj, entry.name) for entry in of(obj).modifiers] if has_effect(obj) else []
    return [each for each in found if each]


def ensure_modifier(obj: Any, role: str, kind: str, new: Callable[[str, str], Any] | None = None) -> Any:
    """Our modifier in that role. A missing one is made by `new`, and put in its place among ours."""
    found = modifier(obj, role)
    if not found:
        entries = of(obj).modifiers
        if role not in entries:
            entries.add().name = role
        found = (new or obj.modifiers.new)(say("Petrichor {}", role), kind)
        found.show_expanded = found.show_in_editmode = False
        entries[role].uid = found.persistent_uid
        later = [modifier(obj, entry.name) for entry in entries[entries.find(role) + 1 :]]
        places = [obj.modifiers.find(each.name) for each in later if each]
        if places:
            obj.modifiers.move(obj.modifiers.find(found.name), min(places))
    return found


def drop_modifier(obj: Any, role: str) -> None:
    """Removes our modifier in that role, which keeps its place among the others."""
    if found := modifier(obj, role):
        obj.modifiers.remove(found)
        of(obj).modifiers[role].uid = 0


def point_at_guide(obj: Any, guide: Any) -> None:
    for each in modifiers(obj):
        if each.type == "NODES" and each.node_group and "Guide" in each.node_group.interface.items_tree:
            compat.set_modifier_input(each, "Guide", guide)


def erase(obj: Any) -> None:
    """Drops our modifiers and settings. Blender would go on counting their pointers as users."""
    point_at_guide(obj, None)
    for each in modifiers(obj):
        obj.modifiers.remove(each)
    forget(obj, lens=False)


def forget(obj: Any, lens: bool) -> None:
    """Drops the settings of the lens, or of the effect."""
    props = obj.petrichor
    names = {prop.identifier for prop in props.bl_rna.properties if prop.is_runtime} - {"version"}
    others = names - {"lens"} if lens else {"lens"}
    _let_go(props, others)
    for name in names - others:
        props.property_unset(name)
    if not has_effect(obj) and not has_lens(obj):
        obj.property_unset("petrichor")


def _let_go(group: Any, spared: Collection[str] = ()) -> None:
    for prop in group.bl_rna.properties:
        if prop.is_runtime and prop.identifier not in spared and prop.type in {"POINTER", "COLLECTION"}:
            value = getattr(group, prop.identifier)
            if isinstance(value, bpy.types.ID):
                group[prop.identifier] = None
            elif value is not None:
                for each in value if prop.type == "COLLECTION" else [value]:
                    _let_go(each)


def discard(*blocks: Any) -> None:
    """Deletes data-blocks that we made, in order, unless the artist has put them to another use."""
    for block in blocks:
        if block and not block.users:
            bpy.data.batch_remove([block])
