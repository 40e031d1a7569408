"""`object.petrichor`: what an object's effects share, and a record of what each has added to the file.

Remove takes what the record lists, and nothing else. Names here are stored in users' files.
"""

import uuid
from collections.abc import Callable, Collection
from typing import Any, cast

import bpy

from ..nodes import edits
from ..props import (
    BoolProperty,
    BoolVectorProperty,
    CollectionProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    IntVectorProperty,
    Options,
    PointerProperty,
    PropertyGroup,
    StringProperty,
    changed,
    has_custom,
    owner,
)
from .touch_settings import ACTIVE, PetrichorTouch

VERSION = 2  # of everything under `object.petrichor`
SOURCE = "petrichor_source"  # the custom property of a layer
BUILT = "petrichor_built"  # another: its viewport mesh. See `write.viewport_mesh`
BUILT_FOR = "petrichor_built_for"  # that of a viewport mesh: its layer
REUSE = "Reuse"  # the role of the modifier that reads it
IS_OUTPUT = "petrichor_output"  # that of an object which holds a bake's points or mesh
PROXY_OF = "petrichor_proxy_of"  # that of a proxy: the collection that it stands in for. See `write.proxies`
IS_SHARED = "petrichor_shared"  # that of a material of ours that must be parted from most users if edited
FOLLOWS_BAKE = (
    "Petrichor Float"  # starts the name of a constraint that comes from a bake, and so cannot go into one
)
DEFAULT_CACHE_FOLDER = "//petrichor_cache"

RESOLUTION: Options = {
    "name": "Resolution",
    "description": "Texels along the longer side of the map",
    "default": 1024,
    "min": 32,
    "soft_max": 4096,
    "max": 8192,
    "subtype": "PIXEL",
}


class PetrichorModifier(PropertyGroup):
    """Its name is the modifier's role. The artist is free to rename the modifier itself."""

    uid = IntProperty()


class PetrichorMap(PropertyGroup):
    image = PointerProperty(type=bpy.types.Image)
    following = PointerProperty(type=bpy.types.Image)  # shows the next frame, for blending

    @property
    def images(self) -> list[bpy.types.Image]:
        return list(filter(None, (self.image, self.following)))


class PetrichorOutput(PropertyGroup):
    object = PointerProperty(type=bpy.types.Object)


class PetrichorSlot(PropertyGroup):
    ours = PointerProperty(type=bpy.types.Material)
    theirs = PointerProperty(type=bpy.types.Material)  # what the object, not its mesh, had in the slot
    original = PointerProperty(type=bpy.types.Material)  # what the slot showed
    index = IntProperty()
    link = StringProperty()  # empty where we added the slot, and NODES where a modifier makes it


def _resolution_changed(record: "PetrichorRecord", _: bpy.types.Context) -> None:
    show_newest(owner(record))
    changed(record)


class PetrichorRecord(PropertyGroup):
    """Its name is the effect's id."""

    uid = StringProperty()
    resolution = IntProperty(**RESOLUTION, options=set(), update=_resolution_changed)
    uv_suffix = StringProperty()  # after the names of its UV map, unless it was the mesh's first
    modifiers = CollectionProperty(type=PetrichorModifier)
    maps = CollectionProperty(type=PetrichorMap)
    static_maps = CollectionProperty(type=PetrichorMap)  # that are the same in every frame, and are packed
    outputs = CollectionProperty(type=PetrichorOutput)
    slots = CollectionProperty(type=PetrichorSlot)
    takes_any_slot = BoolProperty()  # whether the artist left the choice of slots to the effect
    replaces_material = BoolProperty()
    shared_look = PointerProperty(type=bpy.types.NodeTree)
    reader = PointerProperty(type=bpy.types.NodeTree)  # through which its materials read its maps, if they do
    lifter = PointerProperty(type=bpy.types.NodeTree)  # and through which a modifier does
    layer = PointerProperty(type=bpy.types.Object)  # see `write.layer`
    hidden_by = StringProperty()  # JSON: the object's settings that hide it behind the layer, as they were
    texel = FloatProperty(name="Texel", description="The width of one texel on the surface", unit="LENGTH")
    folder = PointerProperty(type=bpy.types.Image)  # see `images.name_folder`
    guide = PointerProperty(type=bpy.types.Object)  # see `uv_source`
    # Version 1 had a hidden collider. These three are read only to migrate it.
    collider = PointerProperty(type=bpy.types.Object)
    collision_collections = BoolVectorProperty(size=20)
    mesh_source = StringProperty()
    began_compositor = BoolProperty()
    began_compositing = BoolProperty()
    scale = FloatVectorProperty()  # of the object, when it was laid out
    baked = BoolProperty()
    is_unmarked = BoolProperty()
    unmarked_reason = StringProperty()
    stretch = FloatProperty(default=1.0)  # `units.stretch`, as it was for the bake
    cache_folder = StringProperty()  # the setting, as it was for the bake
    last_folder = StringProperty()  # the bake's whole path, by which a file that has moved alone finds it
    size = IntVectorProperty(size=2)
    cost = FloatVectorProperty(size=2)  # of its last bake, for each texel of a frame: seconds, and bytes
    frame_start = IntProperty()
    frame_end = IntProperty()

    @property
    def frames(self) -> range:
        return range(self.frame_start, self.frame_end + 1)


_showing: list[None] = []  # not empty while `show_newest` is writing


def _set_every_resolution(props: "PetrichorSettings", _: bpy.types.Context) -> None:
    if not _showing:
        resolution = props.resolution
        for record in [record for record in props.effects if record.maps]:
            record.resolution = resolution


retime_listeners: list[Callable[[bpy.types.Object], None]] = []


def _retimed(props: "PetrichorSettings", _: bpy.types.Context) -> None:
    for listener in retime_listeners:
        listener(owner(props))


class PetrichorSettings(PropertyGroup):
    """`kinds.register` adds `effect`, and each effect's own settings."""

    effect: str

    # Blender does not save a default, so the stored version is never this one.
    version = IntProperty(default=0, options={"HIDDEN"})
    resolution = IntProperty(**RESOLUTION, options=set(), update=_set_every_resolution)
    bodies = PointerProperty(
        name="Bodies",
        description="Only objects in this collection leave marks. With none, everything rendered does",
        type=bpy.types.Collection,
        update=changed,
    )
    cache_folder = StringProperty(
        name="Cache Folder",
        description="Where the next bake is written. // is the folder of the .blend file",
        default=DEFAULT_CACHE_FOLDER,
        subtype="DIR_PATH",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
    )
    run_up = IntProperty(
        name="Run-up",
        description="Frames to simulate before the first, so that the shot opens with marks already made",
        min=0,
        soft_max=250,
        max=100_000,
        options=set(),
        update=changed,
    )
    frame_offset = FloatProperty(
        name="Offset (frames)",
        description="Shows the bake this much later, without baking again",
        min=-1e6,
        max=1e6,
        step=100,
        precision=1,
        options=set(),
        update=_retimed,
    )
    time_scale = FloatProperty(
        name="Speed",
        description="Plays the bake faster or slower from its first frame, without baking again",
        default=1,
        min=0,
        soft_max=4,
        max=1000,
        options=set(),
        update=_retimed,
    )
    repeat = BoolProperty(
        name="Repeat", description="Play the bake again and again", options=set(), update=_retimed
    )
    touches = CollectionProperty(type=PetrichorTouch)
    active_touch = IntProperty(**ACTIVE)
    effects = CollectionProperty(type=PetrichorRecord, options={"HIDDEN"})  # in the order they were added
    record = PointerProperty(type=PetrichorRecord, options={"HIDDEN"})  # version 1's only effect


CLASSES = (
    PetrichorModifier,
    PetrichorMap,
    PetrichorOutput,
    PetrichorSlot,
    PetrichorRecord,
    PetrichorSettings,
)


def object_props(obj: bpy.types.Object) -> PetrichorSettings:
    return cast(PetrichorSettings, obj.petrichor)  # type: ignore[attr-defined]


def get_records(obj: bpy.types.Object) -> dict[str, PetrichorRecord]:
    """By the effect's id. Unlike a look at the settings, this stores nothing on an object that has none."""
    if not obj.is_property_set("petrichor"):
        return {}
    props = object_props(obj)
    if props.version == 1:  # It is linked, so it cannot be migrated.
        return {} if props.effect == "NONE" else {props.effect: props.record}
    return {record.name: record for record in props.effects}


def is_editable(obj: bpy.types.Object) -> bool:
    return obj.is_editable and not obj.override_library


def get_layer(obj: bpy.types.Object) -> bpy.types.Object | None:
    """The child that shows the object displaced. A new duplicate has none yet."""
    layers = (record.layer for record in get_records(obj).values())
    return next((layer for layer in layers if layer and source_of(layer) == obj), None)


def source_of(layer: bpy.types.Object) -> bpy.types.Object | None:
    """The object that a layer shows. None for any other."""
    return layer.get(SOURCE)


def new_uid() -> str:
    return uuid.uuid4().hex[:8]


def add_record(obj: bpy.types.Object, effect_id: str) -> PetrichorRecord:
    props = object_props(obj)
    props.version, record = VERSION, props.effects.add()
    record.name, record.uid = effect_id, new_uid()
    return record


def show_newest(obj: bpy.types.Object) -> None:
    """Makes `effect` and `resolution`, which scripts read, those of the newest effect that has maps."""
    props = object_props(obj)
    newest = next((record for record in reversed(list(props.effects)) if record.maps), None)
    _showing.append(None)
    try:
        props.effect = newest.name if newest else "NONE"
        props.resolution = newest.resolution if newest else props.resolution
    finally:
        _showing.pop()


def remove_record(obj: bpy.types.Object, effect_id: str, settings_in_use: Collection[str]) -> None:
    """Also drops the settings that the object's other effects do not use."""
    props = object_props(obj)
    let_go(props.effects[effect_id])
    props.effects.remove(props.effects.find(effect_id))
    show_newest(obj)
    spared = {*settings_in_use, "version", "effects"}
    if props.effect != "NONE":
        spared |= {"effect", "resolution", "bodies", "cache_folder", "touches", "active_touch"}
        spared |= {"run_up", "frame_offset", "time_scale", "repeat"}
    let_go(props, spared)
    for prop in props.bl_rna.properties:
        if prop.is_runtime and prop.identifier not in spared:
            props.property_unset(prop.identifier)
    if not props.effects and not settings_in_use:
        obj.property_unset("petrichor")


def let_go(group: bpy.types.PropertyGroup, spared: Collection[str] = ()) -> None:
    """Clears pointers before they are dropped, or Blender would go on counting them as users."""
    for prop in group.bl_rna.properties:
        if prop.is_runtime and prop.identifier not in spared and prop.type in {"POINTER", "COLLECTION"}:
            value: Any = getattr(group, prop.identifier)
            if isinstance(value, bpy.types.ID):
                group[prop.identifier] = None
            elif value is not None:
                for each in value if prop.type == "COLLECTION" else [value]:
                    let_go(each)


def discard(*blocks: bpy.types.ID | None) -> None:
    """Deletes data-blocks that we made, in order, unless the artist has used, edited or renamed them."""
    found = list(dict.fromkeys(filter(None, blocks)))
    # With each save, Blender 5.2 counts one more user of whatever a modifier has as an input.
    counted = [block for block in found if block.users and not block.use_fake_user]
    users = bpy.data.user_map(subset=counted) if counted else {}
    unused, gone = [], set[bpy.types.ID]()
    for block in found:
        if not block.users or (block in users and users[block] <= gone):
            unused.append(block)
            gone.update(() if edits.is_theirs(block) else [block])
    edits.discard(*unused)


def host(record: PetrichorRecord, role: str = "") -> bpy.types.Object:
    """The object that carries the effect's modifier in that role."""
    return record.layer if record.layer and not role.startswith("Material") else owner(record)


def get_modifier(record: PetrichorRecord, role: str) -> bpy.types.Modifier | None:
    """The effect's modifier in that role, or None if there is none or the artist has deleted it."""
    entry = record.modifiers.get(role)
    if not entry or (record.hidden_by and not record.layer and not role.startswith("Material")):
        return None
    return next((each for each in host(record, role).modifiers if each.persistent_uid == entry.uid), None)


def get_modifiers(record: PetrichorRecord) -> list[bpy.types.Modifier]:
    return list(filter(None, (get_modifier(record, entry.name) for entry in record.modifiers)))


def all_modifiers(obj: bpy.types.Object) -> list[bpy.types.Modifier]:
    """Ours that are on the object itself."""
    return [
        each for record in get_records(obj).values() for each in get_modifiers(record) if each.id_data == obj
    ]


def get_viewport_mesh(layer: bpy.types.Object) -> bpy.types.Object | None:
    """A duplicate starts out naming its original's, and has none."""
    built = layer.get(BUILT)
    return built if built and built.get(BUILT_FOR) == layer else None


def layer_modifiers(obj: bpy.types.Object) -> list[bpy.types.Modifier]:
    """Those of its layer and its viewport mesh, less those that only read a mesh."""
    layer = get_layer(obj)
    hosts = filter(None, (layer, layer and get_viewport_mesh(layer)))
    reading = [get_modifier(record, REUSE) for record in get_records(obj).values()]
    return [each for host in hosts for each in host.modifiers[1:] if each not in reading]


def subject(obj: bpy.types.Object | None) -> bpy.types.Object | None:
    """The object itself, or the one that it shows if it is a layer."""
    return obj and (source_of(obj) or obj)


def active(context: bpy.types.Context) -> bpy.types.Object | None:
    return subject(context.object)


def is_layer(obj: bpy.types.Object) -> bool:
    """Even if its source has gone."""
    return has_custom(obj, SOURCE)


def is_ours(obj: bpy.types.Object) -> bool:
    """Whether it only shows an effect, and so is no body."""
    return bool(obj.get(SOURCE) or obj.get(IS_OUTPUT) or obj.get(BUILT_FOR))


def follows_bake(struct: bpy.types.bpy_struct) -> bool:
    return isinstance(struct, bpy.types.Constraint) and struct.name.startswith(FOLLOWS_BAKE)
