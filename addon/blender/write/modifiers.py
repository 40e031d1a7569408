"""Adds and removes an effect's modifiers, and keeps them in order."""

from collections.abc import Callable

import bpy

from ... import compat
from ...props import owner
from .. import records
from ..records import PetrichorRecord

CHART = "Chart"  # the role of the modifier that gives the UVs

New = Callable[[str, str], bpy.types.Modifier]


def ensure_modifier(
    record: PetrichorRecord, role: str, kind: str, new: New | None = None
) -> bpy.types.Modifier:
    """The effect's modifier in that role. A missing one is made by `new`, and put in its place among ours."""
    obj, entries = owner(record), record.modifiers
    if found := records.get_modifier(record, role):
        return found
    if role not in entries:
        entries.add().name = role
    name = f"Petrichor {role}" + (record.uv_suffix.replace("_", " ").title() if role == CHART else "")
    found = new(name, kind) if new else obj.modifiers.new(name, kind)  # type: ignore[arg-type]
    found.show_expanded = found.show_in_editmode = False
    entries[role].uid = found.persistent_uid
    later = [records.get_modifier(record, entry.name) for entry in entries[entries.find(role) + 1 :]]
    if role == CHART:  # It matches faces by index, so it comes before any effect subdivides them.
        charts = [records.get_modifier(each, CHART) for each in records.get_records(obj).values()]
        later = [modifier for modifier in records.all_modifiers(obj) if modifier not in charts]
    if places := [obj.modifiers.find(each.name) for each in later if each]:
        obj.modifiers.move(obj.modifiers.find(found.name), min(places))
    return found


def ensure_nodes(record: PetrichorRecord, role: str, tree: bpy.types.NodeTree) -> bpy.types.NodesModifier:
    modifier = ensure_modifier(record, role, "NODES")
    assert isinstance(modifier, bpy.types.NodesModifier)
    if modifier.node_group != tree:
        modifier.node_group = tree
    return modifier


def drop_modifier(record: PetrichorRecord, role: str) -> None:
    """The role keeps its place among the others."""
    if found := records.get_modifier(record, role):
        texture = getattr(found, "texture", None)
        _set_guide(found, None)  # Or Blender would go on counting it as a user.
        owner(record).modifiers.remove(found)
        record.modifiers[role].uid = 0
        records.discard(texture)


def drop_all(record: PetrichorRecord) -> None:
    for entry in record.modifiers:
        drop_modifier(record, entry.name)


def point_at_guide(record: PetrichorRecord, guide: bpy.types.Object) -> None:
    for modifier in records.get_modifiers(record):
        _set_guide(modifier, guide)


def _set_guide(modifier: bpy.types.Modifier, guide: bpy.types.Object | None) -> None:
    tree = modifier.node_group if isinstance(modifier, bpy.types.NodesModifier) else None
    if tree and "Guide" in tree.interface.items_tree:
        compat.set_modifier_input(modifier, "Guide", guide)
