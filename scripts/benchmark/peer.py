"""Bakes a scene with Blender's Dynamic Paint, at its defaults."""

import threading
import time
from pathlib import Path
from typing import Any

import bpy

import stage
from stage import context, ops

from .scenes import Scene

_PATIENCE = 300.0  # s for one frame
_EXR_SETTLES = 1.0  # s without growth after which the last file is taken to be whole


def _modifier(obj: Any, role: str) -> Any:
    modifier = stage.activate(obj).modifiers.new("Dynamic Paint", "DYNAMIC_PAINT")
    modifier.ui_type = role
    ops.dpaint.type_toggle(type=role)
    return modifier


def _canvas(scene: Scene, kind: str, form: str) -> Any:
    for body in scene[1]:
        _modifier(body, "BRUSH")
    canvas = _modifier(scene[0], "CANVAS").canvas_settings.canvas_surfaces[0]
    canvas.surface_format, canvas.surface_type = form, kind
    canvas.frame_end = context.scene.frame_end
    return canvas


def _start_baking() -> None:
    """Blender updates the scene as the operator returns, and may crash if its thread is already at work."""
    returned = threading.Event()
    handlers: Any = bpy.app.handlers.frame_change_pre
    handlers.append(lambda *_: returned.wait())
    ops.dpaint.bake()
    returned.set()


def images(scene: Scene, kind: str, resolution: int, folder: Path) -> dict[str, float]:
    """Its operator leaves the work to a thread, so the files' own times tell how that went."""
    canvas, count = _canvas(scene, kind, "IMAGE"), context.scene.frame_end
    canvas.image_resolution, canvas.image_fileformat = resolution, "OPENEXR"
    canvas.image_output_path, canvas.uv_layer = str(folder), scene[0].data.uv_layers[0].name
    files = [folder / f"{canvas.output_name_a}{frame:04d}.exr" for frame in range(1, count + 1)]
    began, used = time.time(), time.process_time()
    _start_baking()
    for file in files:
        due = time.time() + _PATIENCE
        while not file.exists() or (file == files[-1] and time.time() < file.stat().st_mtime + _EXR_SETTLES):
            if time.time() > due:
                raise TimeoutError(f"Dynamic Paint did not write {file.name}")
            time.sleep(0.05)
    if files[0].read_bytes() == files[-1].read_bytes():
        raise RuntimeError("Dynamic Paint left no mark")
    first, last = files[0].stat().st_mtime, files[-1].stat().st_mtime
    return {
        "whole_s": last - began,
        "CPU_s": time.process_time() - used,
        "set_up_s": first - began,
        "frame_ms": 1000 * (last - first) / (count - 1),
        "frame_kB": sum(file.stat().st_size for file in files) / count / 1000,
    }


def vertices(scene: Scene, kind: str, resolution: int) -> dict[str, float]:
    """Its other mode, which moves the vertices of a dense grid and writes no file."""
    side = scene[0].dimensions.x
    stage.data.objects.remove(scene[0])
    ops.mesh.primitive_grid_add(size=side, x_subdivisions=resolution - 1, y_subdivisions=resolution - 1)
    _canvas((context.object, scene[1]), kind, "VERTEX")
    times = [time.perf_counter()]
    for frame in range(1, context.scene.frame_end + 1):
        context.scene.frame_set(frame)
        times.append(time.perf_counter())
    return {
        "whole_s": times[-1] - times[0],
        "set_up_s": times[1] - times[0],
        "frame_ms": 1000 * (times[-1] - times[1]) / (len(times) - 2),
    }
