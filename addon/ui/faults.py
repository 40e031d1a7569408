"""What is wrong with a bake, in words for the panel and for the start of a render."""

from collections.abc import Iterator

import bpy

from ..bake import status
from ..blender import kinds, records
from ..blender.effect import Key
from ..text import say, sentences
from . import notices

_told: set[tuple[Key, str]] = set()  # what a render has said of each effect


def describe(found: status.Status, scene: bpy.types.Scene) -> Iterator[str]:
    if found.is_later_format:
        yield say("This bake was made by a later Petrichor. Update the extension")
    if found.frames and (scene.frame_start < found.frames[0] or scene.frame_end > found.frames[1]):
        yield say("The scene has frames that the bake lacks")
    if found.missing_frames:
        count, first = len(found.missing_frames), found.missing_frames[0]
        yield say("Frames missing or cut short: {}, from frame {}. Bake again", count, first)
    if found.out_of_date:
        changes = {
            "settings": say("Settings have changed"),
            "geometry": say("Geometry has changed"),
            "motion": say("Motion has changed"),
        }
        yield sentences(*(changes[kind] for kind in found.out_of_date), say("Bake again"))


def warn_of_render(scene: bpy.types.Scene) -> None:
    for effect in kinds.simulated_on(*(obj for obj in scene.objects if not obj.hide_render)):
        for message in _in_render(effect, scene):
            # In a window, once is enough: a still of rain may be just what is wanted.
            if bpy.app.background or (effect.key, message) not in _told:
                notices.warn(message)
            _told.add((effect.key, message))


def _in_render(effect: kinds.Simulated, scene: bpy.types.Scene) -> list[str]:
    if not effect.record.baked:
        return [say("{} is not baked, so it renders as a still. Bake it to see it move", kinds.title(effect))]
    # A window renders on another thread, where meshes are not safe to read.
    if bpy.app.background and records.is_editable(effect.object):
        found = status.read(scene, scene.view_layers[0], effect)
    else:
        found = status.read_files(effect)
    return [say("{} may render wrongly. {}", kinds.title(effect), fault) for fault in describe(found, scene)]
