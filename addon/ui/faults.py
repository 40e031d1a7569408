"""What is wrong with a bake, in words for the panel and for the start of a render."""

import contextlib
from collections.abc import Iterator

import bpy

from .. import slices
from ..bake import status
from ..blender import kinds, records
from ..blender.effect import Key
from ..blender.write import playback
from ..text import say, sentences
from . import notices

_checks: list[slices.Task[None]] = []
_told: set[tuple[Key, str]] = set()  # what a render has said of each effect


def describe(found: status.Status, effect: kinds.Simulated, scene: bpy.types.Scene) -> Iterator[str]:
    if found.is_later_format:
        yield say("This bake was made by a later Petrichor. Update the extension")
    if found.frames and not playback.covers(effect.record, scene):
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
    """A window renders on another thread, where meshes are not safe to read. So `tick` does it there."""
    if bpy.app.background:
        slices.finish(_warn(scene))
    else:
        _checks[:] = [slices.Task(_warn(scene))]


def tick(seconds: float) -> bool:
    """Gives whether there is more to do."""
    with contextlib.suppress(ReferenceError):
        if _checks and not _checks[0].advance(seconds):
            return True
    _checks.clear()
    return False


def cancel() -> None:
    _checks.clear()


def _warn(scene: bpy.types.Scene) -> slices.Sliced[None]:
    for effect in kinds.simulated_on(*(obj for obj in scene.objects if not obj.hide_render)):
        title = kinds.title(effect)
        messages = [say("{} is not baked, so it renders as a still. Bake it to see it move", title)]
        if effect.record.baked:
            is_local = records.is_editable(effect.object)
            found = (yield from status.reading(scene, effect)) if is_local else status.read_files(effect)
            messages = [
                say("{} may render wrongly. {}", title, fault) for fault in describe(found, effect, scene)
            ]
        for message in messages:
            # In a window, once is enough: a still of rain may be just what is wanted.
            if bpy.app.background or (effect.key, message) not in _told:
                notices.warn(message)
            _told.add((effect.key, message))
