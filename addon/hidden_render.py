"""Renders a scene of our own with an engine that draws nothing, for what Blender gives only to a render."""

import contextlib

import bpy

_last_slot = [0]  # of the Render Result, that the artist last rendered into


def note_render() -> None:
    """Call as any real render starts."""
    _last_slot[:] = [result.render_slots.active_index or 0 for result in _render_results()] or [0]


def _render_results() -> list[bpy.types.Image]:
    return [image for image in bpy.data.images if image.type == "RENDER_RESULT"]


def render(scene: bpy.types.Scene) -> None:
    """Leaves the artist's renders in their slots, and keeps the render from other add-ons.

    This is the one place that touches their handlers, once in a bake. Blender cannot start a render without
    calling them, and they act on it: they save files, send messages and shut the machine down.
    """
    before = _render_results()
    with contextlib.ExitStack() as undo:
        for name in dir(bpy.app.handlers):
            if name.startswith("render_") and (handlers := getattr(bpy.app.handlers, name)):
                undo.callback(handlers.extend, handlers[:])
                handlers.clear()
        for slots in (result.render_slots for result in before):
            undo.callback(setattr, slots, "active_index", slots.active_index)
            slots.active_index = _last_slot[0]
        bpy.ops.render.render(scene=scene.name)
    if not before:
        bpy.data.batch_remove(_render_results())
