"""What is wrong with a bake, in words for the panel and for the start of a render."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import bpy

from ..bake import status
from ..blender import records
from ..text import say
from . import notices

_CHANGES = {
    "settings": "Settings have changed",
    "geometry": "Geometry has changed",
    "motion": "Motion has changed",
}

_told: set[tuple[int, str]] = set()  # an object's session_uid, and what a render has said of it


def of(found: status.Status, scene: Any) -> Iterator[str]:
    if found.is_later_format:
        yield "This bake was made by a later Petrichor. Update the extension"
    if found.frames and (scene.frame_start < found.frames[0] or scene.frame_end > found.frames[1]):
        yield "The scene has frames that the bake lacks"
    if found.missing_frames:
        count, first = len(found.missing_frames), found.missing_frames[0]
        yield say("Frames missing or cut short: {}, from frame {}. Bake again", count, first)
    if found.out_of_date:
        yield ". ".join([*(_CHANGES[kind] for kind in found.out_of_date), "Bake again"])


def warn_of_render(scene: Any) -> None:
    for obj in scene.objects:
        if records.has_effect(obj) and not obj.hide_render:
            for message in _in_render(obj, scene):
                # In a window, once is enough: a still of rain may be just what is wanted.
                if bpy.app.background or (obj.session_uid, message) not in _told:
                    notices.warn(message)
                _told.add((obj.session_uid, message))


def _in_render(obj: Any, scene: Any) -> list[str]:
    if not records.of(obj).baked:
        return [say('"{}" is not baked, so it renders as a still. Bake it to see it move', obj.name)]
    # A window renders on another thread, where meshes are not safe to read.
    if bpy.app.background and obj.is_editable and not obj.override_library:
        found = status.of(SimpleNamespace(scene=scene, view_layer=scene.view_layers[0]), obj)
    else:
        found = status.of_files(obj)
    return [say('"{}" may render wrongly. {}', obj.name, fault) for fault in of(found, scene)]
