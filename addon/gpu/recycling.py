"""Makes Metal reuse the buffers of transfers, which it otherwise keeps until a window is redrawn.

Blender's Metal backend takes a buffer for each read-back and upload, and then puts it on a list. Only a
*render step* closes that list, if it holds over 120 buffers, and only a later step hands them back. A bake
redraws nothing, and a render engine written in Python takes no step. Drawing a Solid view off screen does,
and unlike a render it calls no render handler and changes no frame.
"""

import contextlib
from collections.abc import Iterator

import bpy
import gpu
from mathutils import Matrix

BACKENDS = {"METAL"}
MAX_BYTES = 256e6  # that are read back or uploaded before their buffers are recycled

_FULL_LIST = 121
_SIDE = 4
_IS_OURS = "petrichor_recycler"  # on the empty scene

_held = 0


def note_upload(size: int) -> None:
    """An upload may come while a framebuffer is bound, so its buffer waits for the next read-back."""
    global _held
    _held += size


def note_read(size: int) -> None:
    """Call it after a read-back of so many bytes, with no framebuffer bound."""
    global _held
    _held += size
    if _held > MAX_BYTES:
        _held = 0
        if gpu.platform.backend_type_get() in BACKENDS:
            recycle()


def recycle() -> bool:
    """Leaves the file's depsgraphs alone. Returns False if the file has no 3D Viewport to draw with."""
    found = list(_views())
    if not found:
        return False
    view, region = max(found, key=lambda each: each[0].shading.type == "SOLID")
    scene = _empty_scene()
    with _solid(view):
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


def _empty_scenes() -> list[bpy.types.Scene]:
    return [scene for scene in bpy.data.scenes if scene.get(_IS_OURS) and scene.is_editable]


def _empty_scene() -> bpy.types.Scene:
    """It stays until `release`, since removing a scene rebuilds the depsgraphs that a bake is reading."""
    scene = next(iter(_empty_scenes()), None) or bpy.data.scenes.new(".Petrichor Empty")
    scene[_IS_OURS] = True
    scene.view_layers[0].update()
    return scene


def release() -> None:
    """Call when the work is over."""
    for scene in _empty_scenes():
        bpy.data.scenes.remove(scene)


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
