"""The one timer that does a window's work between events. Handlers only leave word for it."""

import traceback

import bpy

from . import catching_up, faults, layers, live, notices, refresh, status_cache
from .operators.base import running

_IDLE, _BUSY = 0.05, 0.002  # s between looks


def _tick() -> float:
    context = bpy.context
    windows = context.window_manager.windows
    if running or not windows:
        return _IDLE
    if faults.tick(status_cache.SLICE):
        return _BUSY
    if bpy.app.is_job_running("RENDER"):
        return _IDLE
    playing = next((window for window in windows if window.screen.is_animation_playing), None)
    try:
        with context.temp_override(window=playing or windows[0]):  # type: ignore[attr-defined]
            return _work(context, bool(playing))
    except Exception:  # Blender would drop the timer, and the panel would never answer again.
        traceback.print_exc()
        live.end()
        return 1.0


def _work(context: bpy.types.Context, is_playing: bool) -> float:
    notices.show(context)
    if context.mode not in {"OBJECT", "POSE"}:
        live.end()
        return _IDLE
    if not catching_up.is_in_use():
        return _IDLE
    layers.select_sources(context)
    if context.screen.is_scrubbing:
        return _IDLE  # A preview would start afresh at every step.
    is_live = live.tick(context, is_playing)
    is_dragging = any(each.bl_idname.startswith("TRANSFORM_OT") for each in context.window.modal_operators)
    if not is_playing and not is_dragging:
        refresh.tick(context)
        catching_up.catch_up(context.scene, only_if_new=True)
        if not is_live and status_cache.tick(context):
            for region in status_cache.sidebars(context):
                region.tag_redraw()
    return _BUSY if is_live or (status_cache.is_looking() and not is_playing) else _IDLE


def start() -> None:
    if not bpy.app.background:
        bpy.app.timers.register(_tick, first_interval=_IDLE, persistent=True)


def stop() -> None:
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)
