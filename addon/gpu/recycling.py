"""Makes Metal reuse the buffers of read-backs, which it otherwise keeps until a window is redrawn.

Blender's Metal backend takes a buffer for each read-back, and then puts it on a list. Only a *render step*
closes that list, if it holds more than 120 buffers, and only a later step hands them back. A script's bake
redraws nothing, and a render engine written in Python takes no step. Drawing a Solid view off screen does,
and unlike a render it calls no render handler and changes no frame.
"""

import contextlib
from collections.abc import Iterator

import bpy
import gpu
from mathutils import Matrix

from .. import compat

BACKENDS = {"METAL"}
MAX_BYTES = 256e6  # that are read back before their buffers are recycled

_FULL_LIST = 121
_SIDE = 4

_held = 0


def note_read(size: int) -> None:
    """Call it after a read-back of so many bytes, with no framebuffer bound."""
    global _held
    _held += size
    if _held > MAX_BYTES:
        _held = 0
        if gpu.platform.backend_type_get() in BACKENDS:
            recycle()


def recycle() -> bool:
    """Leaves the file and its depsgraphs alone. False if the file has no 3D Viewport to draw with."""
    found = list(_views())
    if not found:
        return False
    view, region = max(found, key=lambda each: each[0].shading.type == "SOLID")
    with _empty_scene() as scene, _solid(view):
        for reads in (_FULL_LIST, 1):  # The second read waits until the GPU has let go of the closed list.
            canvas = gpu.types.GPUOffScreen(_SIDE, _SIDE)
            try:
                canvas.texture_color.clear(format="FLOAT", value=(0, 0, 0, 0))
                for _ in range(reads):
                    canvas.texture_color.read()
                canvas.draw_view3d(scene, scene.view_layers[0], view, region, Matrix(), Matrix())
            finally:
                canvas.free()
    return True


def _views() -> Iterator[tuple[bpy.types.SpaceView3D, bpy.types.Region]]:
    for area in (area for screen in bpy.data.screens for area in screen.areas):
        view = area.spaces.active
        if isinstance(view, bpy.types.SpaceView3D) and view.region_3d:
            yield from ((view, region) for region in area.regions if region.type == "WINDOW")


@contextlib.contextmanager
def _empty_scene() -> Iterator[bpy.types.Scene]:
    """Evaluated, unknown to handlers, and outside the file, where removing it would rebuild depsgraphs."""
    events = "depsgraph_update_pre", "depsgraph_update_post"
    with compat.temp_data() as data:
        with contextlib.ExitStack() as undo:
            for listed in (getattr(bpy.app.handlers, event) for event in events):
                undo.callback(listed.extend, listed[:])
                listed.clear()
            scene: bpy.types.Scene = data.scenes.new("Petrichor")
            scene.view_layers[0].update()
        yield scene


@contextlib.contextmanager
def _solid(view: bpy.types.SpaceView3D) -> Iterator[None]:
    before = view.shading.type
    if before != "SOLID":
        view.shading.type = "SOLID"
    try:
        yield
    finally:
        if before != "SOLID":
            view.shading.type = before
