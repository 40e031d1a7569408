"""Answers a changed setting: a new still before a bake, and a note that the bake is stale after one."""

import contextlib
from collections.abc import Iterator
from typing import Any

import bpy

from ..bake import actions
from ..errors import PetrichorError
from ..scene import record

_DELAY = 0.15  # s after the last change, so that dragging a slider stays smooth

faults: dict[int, str] = {}  # why an object's still is out of date, by its session_uid
_waiting: set[int] = set()
_holds: list[None] = []


@contextlib.contextmanager
def held() -> Iterator[None]:
    """Lets an operator set many settings without a still for each."""
    _holds.append(None)
    try:
        yield
    finally:
        _holds.pop()


def changed(settings: Any, _: Any) -> None:
    """The `update` of every setting that the simulation reads."""
    obj = settings.id_data
    if _holds or not record.has_effect(obj):
        return
    if record.of(obj).baked:
        record.of(obj).stale = True
    elif bpy.app.background:
        _refresh(obj)
    else:
        _waiting.add(obj.session_uid)
        if bpy.app.timers.is_registered(_refresh_waiting):
            bpy.app.timers.unregister(_refresh_waiting)
        bpy.app.timers.register(_refresh_waiting, first_interval=_DELAY)


def _refresh_waiting() -> float | None:
    if bpy.app.is_job_running("RENDER") or bpy.context.mode != "OBJECT":
        return 1.0
    for obj in [obj for obj in bpy.data.objects if obj.session_uid in _waiting]:
        if record.has_effect(obj) and not record.of(obj).baked:
            _refresh(obj)
    _waiting.clear()
    return None


def _refresh(obj: Any) -> None:
    faults.pop(obj.session_uid, None)
    try:
        actions.show_still(bpy.context, obj)
    except PetrichorError as error:
        faults[obj.session_uid] = str(error)
        print(f"Petrichor: {error}")


def cancel() -> None:
    _waiting.clear()
    faults.clear()
    if bpy.app.timers.is_registered(_refresh_waiting):
        bpy.app.timers.unregister(_refresh_waiting)


def warn(message: str) -> None:
    """Tells the artist of a fault outside any operator."""
    print(f"Petrichor: {message}")
    if not bpy.app.background:
        manager: Any = bpy.context.window_manager
        manager.popup_menu(lambda menu, _: menu.layout.label(text=message), title="Petrichor", icon="ERROR")
