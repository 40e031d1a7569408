"""Steers round two races in llvmpipe, Mesa's software OpenGL.

It frees a batch's fence as soon as every thread has counted itself done, though the last may still be
signalling it. If that thread has just lost its core, it later writes to freed memory, and Blender aborts or
hangs. An OpenGL sync object keeps the fence alive. The `gpu` module makes none, so they come through EGL.

A compute shader may also read a texture before a draw has filled it, if an earlier draw that reads the same
texture is still under way. So each batch is waited for, which costs no time that the benchmark can measure.
"""

import ctypes
import functools
import sys
from collections import deque
from collections.abc import Callable

import gpu

_KEPT = 256  # llvmpipe lets at most 64 batches wait, so its threads are well past one this old.
_COMMANDS_COMPLETE = 0x9117

_syncs: deque[int] = deque()


def end_draws() -> None:
    """Call it when the draws to a framebuffer are over."""
    if calls := _calls():
        make, delete, finish = calls
        _syncs.append(make(_COMMANDS_COMPLETE, 0))
        if len(_syncs) > _KEPT:
            delete(_syncs.popleft())
        finish()


@functools.cache
def _calls() -> tuple[Callable[[int, int], int], Callable[[int], None], Callable[[], None]] | None:
    is_llvmpipe = "llvmpipe" in gpu.platform.renderer_get() and gpu.platform.backend_type_get() == "OPENGL"
    if not is_llvmpipe or sys.platform != "linux":
        return None
    try:
        address_of = ctypes.CDLL("libEGL.so.1").eglGetProcAddress
    except OSError:  # A window can do with GLX alone.
        return None
    address_of.restype = ctypes.c_void_p
    return (
        ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_uint, ctypes.c_uint)(address_of(b"glFenceSync")),
        ctypes.CFUNCTYPE(None, ctypes.c_void_p)(address_of(b"glDeleteSync")),
        ctypes.CFUNCTYPE(None)(address_of(b"glFinish")),
    )
