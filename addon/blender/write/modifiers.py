"""Adds and removes an effect's modifiers, and keeps them in order."""

import math
from collections.abc import Collection

import bpy
import numpy as np

from ... import compat
from ...nodes import group
from ...props import owner
from .. import records
from ..records import PetrichorRecord
from . import curves

CHART = "Chart"  # the role of the modifier that gives the UVs


def ensure_modifier(record: PetrichorRecord, role: str, kind: str) -> bpy.types.Modifier:
    """The effect's modifier in that role. A missing one is made, and put in its place among ours."""
    obj, entries = records.host(record, role), record.modifiers
    if found := records.get_modifier(record, role):
        return found
    if role not in entries:
        entries.add().name = role
    name = f"Petrichor {role}" + (record.uv_suffix.replace("_", " ").title() if role == CHART else "")
    found = obj.modifiers.new(name, kind)  # type: ignore[arg-type]
    found.show_expanded = found.show_in_editmode = False
    entries[role].uid = found.persistent_uid
    later = [records.get_modifier(record, entry.name) for entry in entries[entries.find(role) + 1 :]]
    if places := [obj.modifiers.find(each.name) for each in later if each and each.id_data == obj]:
        obj.modifiers.move(obj.modifiers.find(found.name), min(places))
    return found


def ensure_nodes(record: PetrichorRecord, role: str, tree: bpy.types.NodeTree) -> bpy.types.NodesModifier:
    modifier = ensure_modifier(record, role, "NODES")
    assert isinstance(modifier, bpy.types.NodesModifier)
    if not modifier.node_group or not group.is_like(modifier.node_group, tree):
        modifier.node_group = tree
    return modifier


def drop_modifier(record: PetrichorRecord, role: str) -> None:
    """The role keeps its place among the others."""
    if found := records.get_modifier(record, role):
        texture = getattr(found, "texture", None)
        let_go(found)
        records.host(record, role).modifiers.remove(found)
        record.modifiers[role].uid = 0
        records.discard(texture)


def drop_all(record: PetrichorRecord) -> None:
    for entry in record.modifiers:
        drop_modifier(record, entry.name)


def point_at_guide(record: PetrichorRecord, guide: bpy.types.Object) -> None:
    for modifier in records.get_modifiers(record):
        if isinstance(modifier, bpy.types.NodesModifier):
            compat.set_modifier_input(modifier, "Guide", guide)


def let_go(modifier: bpy.types.Modifier) -> None:
    """Clears its inputs before it is removed, or Blender would go on counting them as users."""
    for name, value in compat.inputs_of(modifier).items():
        if isinstance(value, bpy.types.ID):
            compat.set_modifier_input(modifier, name, None)


def copy_settings(
    source: bpy.types.Modifier, target: bpy.types.Modifier, spared: Collection[str] = ()
) -> None:
    """Writes only the settings and inputs that differ."""
    skipped = {"name", "is_active", "is_override_data", *spared}
    for name in [each.identifier for each in source.bl_rna.properties if not each.is_readonly]:
        if name not in skipped and _differ(getattr(source, name), getattr(target, name)):
            setattr(target, name, getattr(source, name))
    copy_inputs(source, target, spared)


def copy_inputs(source: bpy.types.Modifier, target: bpy.types.Modifier, spared: Collection[str] = ()) -> None:
    held = compat.inputs_of(target)
    for name, value in compat.inputs_of(source).items():
        if name in held and name not in spared and _differ(value, held[name]):
            compat.set_modifier_input(target, name, value)


def _differ(first: object, second: object) -> bool:
    if isinstance(first, bpy.types.bpy_struct) or isinstance(second, bpy.types.bpy_struct):
        return first != second
    return not np.array_equal(np.array(first), np.array(second))


def move(modifier: bpy.types.Modifier, target: bpy.types.Object) -> bpy.types.Modifier:
    """To the end of another object's stack, with its keys and drivers."""
    source, path = owner(modifier), modifier.path_from_id()
    new = target.modifiers.new(modifier.name, modifier.type)
    copy_settings(modifier, new)
    curves.copy(source, path, target, new.path_from_id())
    let_go(modifier)
    source.modifiers.remove(modifier)
    return new


def set_unless_changed(record: PetrichorRecord, role: str, is_new: bool, **values: float | str) -> None:
    """A value that the artist has changed since we last set it is theirs."""
    modifier, noted = records.get_modifier(record, role), record.modifiers[role]
    for name, value in values.items():
        now, ours = getattr(modifier, name), noted.get(name, value)
        if is_new or now == ours or (isinstance(now, float) and math.isclose(now, ours, rel_tol=1e-4)):
            setattr(modifier, name, value)
        noted[name] = value
