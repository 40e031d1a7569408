"""Makes sure that there is a GPU context, with a window or without."""

import functools
import math
import os
import sys
from pathlib import Path
from typing import Any

import bpy
import gpu

from .. import compat, hidden_render
from ..errors import PetrichorError
from ..text import say
from . import barrier, driver, field, pacing, probe, program, recycling

_TRIAL_SECONDS = 120  # Blender itself may have to load from a slow network drive.
_ALIVE = "petrichor-gpu-ok"
_PROBE = f"""
import os, runpy, bpy, gpu
runpy.run_path(os.environ["PETRICHOR_COMPAT"])["start_headless_gpu"](gpu)
print("\\n{_ALIVE}", gpu.platform.renderer_get(), flush=True)
os._exit(0)
"""


def ensure() -> None:
    """Call before work on the GPU. Raises PetrichorError on a machine that has no usable driver."""
    _start()
    # Without a window, any render that holds a Grease Pencil object takes the context away.
    if bpy.app.background and not _has_context():
        compat.take_context_from_an_engine(hidden_render.render)


@functools.cache
def _start() -> None:
    if bpy.app.background:
        _starts_in_a_child()
        compat.start_headless_gpu(gpu, hidden_render.render)
    field.read_listeners.append(recycling.note_read)
    field.read_listeners.append(pacing.note_read)
    field.upload_listeners.append(recycling.note_upload)
    field.framebuffer_listeners.extend([barrier.redraw] * driver.lacks_framebuffer_barrier())
    program.textures_spoil_integers = compat.TEXTURES_SPOIL_INTEGERS


def _has_context() -> bool:
    try:
        gpu.types.GPUTexture((1, 1))
    except RuntimeError:
        return False
    return True


def _starts_in_a_child() -> None:
    """Raises PetrichorError if it does not. Without a driver Blender crashes, so a child tries first."""
    environment = os.environ | {"PETRICHOR_COMPAT": compat.__file__}
    if compat.IS_WHEEL:
        command = [sys.executable, "-c", _PROBE]
        environment["PYTHONPATH"] = str(Path(bpy.utils.resource_path("LOCAL")).parents[1])
    else:
        command = [bpy.app.binary_path, "-b", "--factory-startup", "--disable-crash-handler"]
        command += ["--gpu-backend", _backend(), "--python-expr", _PROBE]
    if cause := probe.failure(command, environment, _ALIVE, _time_limit()):
        raise PetrichorError(
            "Petrichor needs OpenGL 4.3, Vulkan or Metal to simulate, and none could be started. {}. {}",
            cause,
            _remedy(),
        )


def _time_limit() -> float:
    try:
        seconds = float(os.environ.get("PETRICHOR_GPU_TIMEOUT") or _TRIAL_SECONDS)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise PetrichorError("Set PETRICHOR_GPU_TIMEOUT to a number of seconds above 0, or unset it")
    return seconds


def _remedy() -> str:
    if sys.platform == "win32":
        return say("Install the card's graphics driver, and run Blender in a session that can use the card")
    if sys.platform == "darwin":
        return say(
            "Update macOS, which holds the graphics driver, and run Blender as a user who is logged in"
        )
    return say(
        "Install a graphics driver; without a GPU, install Mesa "
        "(Debian and Ubuntu: apt install libegl1 libgl1-mesa-dri)"
    )


def _backend() -> str:
    if "--gpu-backend" in sys.argv:
        return sys.argv[sys.argv.index("--gpu-backend") + 1]
    preferences: Any = bpy.context.preferences
    return str(preferences.system.gpu_backend).lower()


def is_software() -> bool:
    _start()
    return driver.is_software()


def is_known_software() -> bool:
    """For a panel, which must not start the GPU."""
    return bool(_start.cache_info().currsize) and is_software()


def describe() -> str:
    """The card and the backend, for reports and benchmarks."""
    ensure()
    return f"{gpu.platform.renderer_get()}, {gpu.platform.backend_type_get()}"
