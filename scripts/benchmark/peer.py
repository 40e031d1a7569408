"""Bakes a scene with Blender's Dynamic Paint, at its defaults."""

import threading
import time
from pathlib import Path
from typing import Literal, cast

import bpy
from bpy.types import DynamicPaintModifier, DynamicPaintSurface, Object

import stage
from stage import context, ops

from .scenes import Scene

_FRAME_TIMEOUT = 300.0  # s for one frame
_SETTLE_TIME = 1.0  # s without a write, after which the last file counts as complete


def _add_modifier(obj: Object, role: Literal["BRUSH", "CANVAS"]) -> DynamicPaintModifier:
    modifier = cast(DynamicPaintModifier, stage.activate(obj).modifiers.new("Dynamic Paint", "DYNAMIC_PAINT"))
    modifier.ui_type = role
    ops.dpaint.type_toggle(type=role)
    return modifier


def _add_canvas(scene: Scene, kind: str, surface_format: Literal["IMAGE", "VERTEX"]) -> DynamicPaintSurface:
    for body in scene[1]:
        _add_modifier(body, "BRUSH")
    settings = _add_modifier(scene[0], "CANVAS").canvas_settings
    assert settings
    canvas = settings.canvas_surfaces[0]
    canvas.surface_format, canvas.surface_type = surface_format, kind  # type: ignore[assignment]
    canvas.frame_end = context.scene.frame_end
    return canvas


def _start_baking() -> None:
    """Holds the bake's thread until the operator returns. Blender may crash if both update the scene."""
    returned = threading.Event()
    bpy.app.handlers.frame_change_pre.append(lambda *_: returned.wait())  # type: ignore[arg-type]
    ops.dpaint.bake()
    returned.set()


def images(scene: Scene, kind: str, resolution: int, folder: Path) -> dict[str, float]:
    """Bakes an image sequence. The work runs in a thread, so it is timed by when the files were written."""
    canvas, count = _add_canvas(scene, kind, "IMAGE"), context.scene.frame_end
    canvas.image_resolution, canvas.image_fileformat = resolution, "OPENEXR"
    canvas.image_output_path, canvas.uv_layer = str(folder), stage.get_mesh(scene[0]).uv_layers[0].name
    files = [folder / f"{canvas.output_name_a}{frame:04d}.exr" for frame in range(1, count + 1)]
    began, cpu_began = time.time(), time.process_time()
    _start_baking()
    for file in files:
        deadline = time.time() + _FRAME_TIMEOUT
        while not file.exists() or (file == files[-1] and time.time() < file.stat().st_mtime + _SETTLE_TIME):
            if time.time() > deadline:
                raise TimeoutError(f"Dynamic Paint did not write {file.name}")
            time.sleep(0.05)
    if files[0].read_bytes() == files[-1].read_bytes():
        raise RuntimeError("Dynamic Paint left no mark")
    first, last = files[0].stat().st_mtime, files[-1].stat().st_mtime
    return {
        "whole_s": last - began,
        "CPU_s": time.process_time() - cpu_began,
        "set_up_s": first - began,
        "frame_ms": 1000 * (last - first) / (count - 1),
        "frame_kB": sum(file.stat().st_size for file in files) / count / 1000,
    }


def vertices(scene: Scene, kind: str, resolution: int) -> dict[str, float]:
    """Dynamic Paint's other mode, which moves the vertices of a dense grid and writes no file."""
    side = scene[0].dimensions.x
    stage.data.objects.remove(scene[0])
    ops.mesh.primitive_grid_add(size=side, x_subdivisions=resolution - 1, y_subdivisions=resolution - 1)
    _add_canvas((context.object, scene[1]), kind, "VERTEX")
    times = [time.perf_counter()]
    for frame in range(1, context.scene.frame_end + 1):
        context.scene.frame_set(frame)
        times.append(time.perf_counter())
    return {
        "whole_s": times[-1] - times[0],
        "set_up_s": times[1] - times[0],
        "frame_ms": 1000 * (times[-1] - times[1]) / (len(times) - 2),
    }
