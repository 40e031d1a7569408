"""Answers a changed setting with a new still, on an object that has no bake."""

import contextlib
import time
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ..bake import actions
from ..blender import records
from ..errors import PetrichorError
from . import live, status_cache

_DELAY = 0.15  # s after the last change, so that dragging a slider stays smooth

_waiting: dict[int, float] = {}  # when each object was changed, by its session_uid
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
    status_cache.forget()
    if _holds or not records.has_effect(obj) or records.of(obj).baked:
        return
    live.faults.pop(obj.session_uid, None)
    if bpy.app.background:
        _refresh(bpy.context, obj)
    else:
        _waiting[obj.session_uid] = time.monotonic()


def rescaled(obj: Any) -> None:
    """Marks keep their size in metres, so a surface that has been scaled needs a new still."""
    kept = records.of(obj)
    is_same = np.allclose(obj.matrix_world.to_scale(), kept.scale, 1e-3, 0)
    if not (is_same or kept.baked or _holds or bpy.app.background) and obj.type == "MESH":
        _waiting[obj.session_uid] = time.monotonic()


def tick(context: Any) -> None:
    due = {key for key, when in _waiting.items() if time.monotonic() > when + _DELAY}
    for obj in [obj for obj in context.scene.objects if obj.session_uid in due] if due else ():
        if records.has_effect(obj) and not records.of(obj).baked:
            live.end(obj.session_uid)
            _refresh(context, obj)
    for key in due:
        del _waiting[key]


def _refresh(context: Any, obj: Any) -> None:
    try:
        actions.show_still(context, obj)
    except PetrichorError as error:
        live.faults[obj.session_uid] = str(error)
        print(f"Petrichor: {error}")
    status_cache.forget()


def cancel() -> None:
    _waiting.clear()
    live.faults.clear()
