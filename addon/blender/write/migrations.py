"""Brings what an earlier release stored on an object up to date. Linked objects are read as they are."""

from collections.abc import Iterable
from typing import Any

import bpy

from ... import compat
from ...nodes import edits, group, overlay
from ...props import owner
from .. import kinds, records
from ..look import MaterialLook
from ..read import rendered
from ..read.mesh import mesh_of
from . import images, layer, material_edits, materials, modifiers

_REFINE = "Petrichor Refine"
# What `edits.outline` gives for the groups of release 0.1.0, which had no seals.
_OUTLINES: dict[str, list[str]] = {
    "Caustics": ["20 24"],
    "Curvature Lens": ["85 119 18.750"],
    "Lens": ["104 154 20.781"],
    "Mud": ["62 90 14.008"],
    "Petrichor Chart": ["57 91 1.500"],
    "Petrichor Finish": ["32 40 1.000"],
    "Petrichor Lenses": ["99 169 12.450"],
    "Petrichor Refine": ["182 266 20034.002"],
    "Petrichor Refraction": ["27 39 1.520"],
    "Petrichor Rest": ["4 3 0.000"],
    "Rain Drops": ["51 71 3.772"],
    "Rain Glass": ["42 63 11.530"],
    "Rippling Mirror": ["9 13 1.000"],
    "Sand": ["54 74 78.703"],
    "Screen Ripple": ["35 55 7.200", "37 57 7.200"],
    "Snow": ["46 67 4.512"],
    "Tracks": ["43 48", "45 50"],
    "Water": ["19 29 1.500"],
    "Wet Lens": ["41 62 11.560"],
    "Wet Surface": ["31 45 10.900"],
}


def seal_old_groups() -> None:
    """Call before groups are upgraded. One that is not as release 0.1.0 built it stays the artist's."""
    for tree in bpy.data.node_groups:
        if group.is_ours(tree) and tree.is_editable and not edits.is_sealed(tree):
            key, found = group.key_of(tree), edits.outline(tree)
            if key not in group.DEFINED:  # Its constants are its object's.
                key, found = key.split()[0], found.rpartition(" ")[0]
            if found in _OUTLINES.get(key, ()) and tree.name.startswith(key):
                edits.name(tree)
                edits.seal(tree)


def keep_fitted_refiners() -> None:
    """Call before groups are upgraded. Only its stored nodes can read a map that 0.1.0 fitted to the tracks.

    Under another key they are left as they are, until the next bake replaces them.
    """
    for tree in [tree for tree in bpy.data.node_groups if group.key_of(tree) == _REFINE and tree.is_editable]:
        stacks = (getattr(user, "modifiers", ()) for user in bpy.data.user_map(subset=[tree])[tree])
        users = (each for stack in stacks for each in stack if getattr(each, "node_group", None) == tree)
        if any(compat.modifier_input(each, "Fitted") for each in users) and not edits.is_theirs(tree):
            group.rekey(tree, _REFINE, f"{_REFINE} Fitted")


def upgrade_overlays() -> None:
    for material in [each for each in bpy.data.materials if each.is_editable and each.node_tree]:
        overlay.upgrade(material.node_tree)


def migrate(objects: Iterable[bpy.types.Object]) -> None:
    for obj in [obj for obj in objects if obj.is_property_set("petrichor")]:
        if records.is_editable(obj):
            compat.drop_copied_settings(obj)
            if records.object_props(obj).version == 1:
                _from_version_1(obj)


def _from_version_1(obj: bpy.types.Object) -> None:
    """There was one record, and a lens had none. Settings have not moved, so their keyframes hold."""
    props: Any = records.object_props(obj)
    effect_id, resolution = props.effect, props.resolution
    if props.lens.slots:
        records.add_record(obj, "LENS")
    if effect_id != "NONE":
        record = records.add_record(obj, effect_id)
        _copy(props.record, record)
        record["resolution"] = resolution
        record.replaces_material = bool(record.slots)
        record.takes_any_slot = len(record.slots) == len(obj.material_slots)
        _mark_overlays(kinds.KINDS[effect_id].effect(obj))
    props.version = records.VERSION
    records.let_go(props.record)
    props.property_unset("record")
    _note_originals(obj)
    for effect in kinds.simulated_on(obj):
        _name_stills(effect.record)
        if effect.spec.displaces:
            _drop_collider(effect.record)
            _move_to_layer(effect.record)


def _note_originals(obj: bpy.types.Object) -> None:
    for entry in (entry for noted in materials.slot_lists(obj) for entry in noted):
        of_mesh = dict(enumerate(mesh_of(obj).materials)).get(entry.index)
        entry.original = entry.theirs if entry.link == "OBJECT" else of_mesh
        if entry.ours and entry.ours.is_editable and entry.ours != entry.original:
            material_edits.note_original(entry.ours, entry.original)


def _name_stills(record: records.PetrichorRecord) -> None:
    """They all had one name."""
    for entry in [entry for entry in record.maps if entry.image and entry.image.packed_file]:
        images.set_path(entry.image, images.still_path(record, entry.name))
        entry.image.packed_files[0].filepath = entry.image.filepath_raw


def _drop_collider(record: records.PetrichorRecord) -> None:
    """A hidden stand-in collided in the object's place."""
    obj, stand_in = owner(record), record.collider
    body: Any = obj.rigid_body
    if record.mesh_source and body:
        body.collision_collections, body.mesh_source = record.collision_collections, record.mesh_source
    record.collider, record.mesh_source = None, ""
    if stand_in and stand_in.parent == obj:
        bpy.data.objects.remove(stand_in)


def _move_to_layer(record: records.PetrichorRecord) -> None:
    """Our modifiers were on the object. Those of the artist's that shaped the result go with them."""
    obj, ours = owner(record), {entry.uid: entry.name for entry in record.modifiers}
    first = next(
        (index for index, each in enumerate(obj.modifiers) if each.persistent_uid in ours), len(obj.modifiers)
    )
    moving = [each for each in obj.modifiers[first:] if each.type not in rendered.PHYSICS]
    made = layer.ensure(record)
    for modifier in moving:
        role = ours.get(modifier.persistent_uid)
        uid = modifiers.move(modifier, made).persistent_uid
        if role:
            record.modifiers[role].uid = uid


def _mark_overlays(effect: kinds.AnyEffect) -> None:
    look = kinds.look_of(effect)
    for node in look.group_nodes() if isinstance(look, MaterialLook) else ():
        if node.inputs[0].type == "SHADER":
            overlay.mark(node, effect.spec.id, effect.spec.order)


def _copy(source: bpy.types.PropertyGroup, target: bpy.types.PropertyGroup) -> None:
    for prop in source.bl_rna.properties:
        name = prop.identifier
        if prop.type == "COLLECTION":
            for item in getattr(source, name):
                new = getattr(target, name).add()
                new.name = item.name
                _copy(item, new)
        elif prop.is_runtime and source.is_property_set(name):
            setattr(target, name, getattr(source, name))
    # The levels of subdivision that were chosen for the artist.
    for name in {"levels", "render_levels"} & set(source.keys()):
        target[name] = source[name]
