"""Brings what an earlier release stored on an object up to date. Linked objects are read as they are."""

from collections.abc import Iterable
from typing import Any

import bpy

from ... import compat
from ...nodes import overlay
from .. import kinds, records
from ..look import MaterialLook


def migrate(objects: Iterable[bpy.types.Object]) -> None:
    for obj in objects:
        if obj.is_property_set("petrichor") and records.is_editable(obj):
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
