"""Separates a duplicate from its original, and takes everything of ours off an object."""

import uuid
from typing import Any

import bpy

from ..nodes import group
from . import collider, guide, materials, record


def new_uid() -> str:
    return uuid.uuid4().hex[:8]


def make_own(obj: Any) -> None:
    """Shift-D copies the record along with the object. This gives the object its own of everything."""
    kept = record.of(obj)
    others = (other for other in bpy.data.objects if other != obj and record.has_effect(other))
    if not any(record.of(other).uid == kept.uid for other in others):
        return
    kept.uid = new_uid()
    images = {entry.image: entry.image.copy() for entry in kept.maps if entry.image}
    for entry in kept.maps:
        entry.image = images.get(entry.image)
    copies = {material: material.copy() for material in materials.ours(obj)}
    for index in materials.our_slots(obj):
        obj.material_slots[index].material = copies[obj.material_slots[index].material]
    for entry in (*kept.slots, *obj.petrichor.lens.slots):
        entry.ours, entry.theirs = (copies.get(each, each) for each in (entry.ours, entry.theirs))
    users = [node for material in copies.values() for node in material.node_tree.nodes]
    for modifier in record.modifiers(obj):
        if getattr(modifier, "texture", None):
            modifier.texture = modifier.texture.copy()
            users.append(modifier.texture)
    for user in users:
        if getattr(user, "image", None) in images:
            user.image = images[user.image]


def strip(obj: Any) -> None:
    """Leaves the object as it was before it had an effect."""
    kept = record.of(obj)
    made = [*materials.ours(obj)]
    made += [getattr(modifier, "texture", None) for modifier in record.modifiers(obj)]
    made += [entry.image for entry in kept.maps]
    old_guide = kept.guide
    collider.detach(obj)
    materials.restore(obj)
    record.erase(obj)
    guide.discard(old_guide)
    record.discard(*made)
    group.discard_unused()
