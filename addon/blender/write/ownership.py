"""Separates a duplicate from its original, and takes everything of ours off an object."""

import uuid
from typing import Any

import bpy

from ...nodes import group
from .. import records
from . import collider, materials, uv_source


def new_uid() -> str:
    return uuid.uuid4().hex[:8]


def make_own(obj: Any) -> None:
    """Shift-D copies the record along with the object. This gives the object its own of everything.

    The original keeps its data-blocks, as the compositor and the artist's nodes may be using them.
    Any bake on disk stays with the others.
    """
    kept = records.of(obj)
    others = (other for other in bpy.data.objects if other != obj and records.has_effect(other))
    twins = [other for other in others if records.of(other).uid == kept.uid]
    if not twins:
        return
    is_original = all(twin.is_editable and twin.session_uid > obj.session_uid for twin in twins)
    _give_copies(twins if is_original else [obj])
    shared, kept.uid = kept.uid, new_uid()
    for owner, name in _groups(obj):
        group.rekey(getattr(owner, name), shared, kept.uid)


def _groups(obj: Any) -> list[tuple[Any, str]]:
    """The settings that hold a node group of this object's own."""
    places = (obj.petrichor.footprints, "tracks_group"), (obj.petrichor.ripples, "caustics_group")
    return [(owner, name) for owner, name in places if getattr(owner, name)]


def _give_copies(objects: list[Any]) -> None:
    copies: dict[Any, Any] = {}

    def replace(owner: Any, name: str) -> Any:
        block = getattr(owner, name)
        if block not in copies:
            copies[block] = block.copy()
        setattr(owner, name, copies[block])
        return copies[block]

    users = []
    for obj in objects:
        kept, ours = records.of(obj), materials.ours(obj)
        for entry in kept.maps:
            if entry.image:
                replace(entry, "image")
        if kept.folder:
            replace(kept, "folder")
        for index in materials.our_slots(obj):
            users += replace(obj.material_slots[index], "material").node_tree.nodes
        for entry in (*kept.slots, *obj.petrichor.lens.slots):
            for name in ("ours", "theirs"):
                if getattr(entry, name) in ours:
                    users += replace(entry, name).node_tree.nodes
        for owner, name in _groups(obj):
            users += replace(owner, name).nodes
        users += [
            replace(each, "texture") for each in records.modifiers(obj) if getattr(each, "texture", None)
        ]
    for user in users:
        for name in ("image", "node_tree"):
            if getattr(user, name, None) in copies:
                replace(user, name)


def strip(obj: Any) -> None:
    """Leaves the object as it was before it had an effect."""
    kept = records.of(obj)
    made = [*materials.ours(obj)]
    made += [getattr(modifier, "texture", None) for modifier in records.modifiers(obj)]
    made += [kept.folder, *(entry.image for entry in kept.maps)]
    old_guide = kept.guide
    collider.detach(obj)
    materials.restore(obj)
    records.erase(obj)
    uv_source.discard(old_guide)
    records.discard(*made)
    group.discard_unused()
