"""Blender's application handlers. None runs on a frame change or in a render."""

from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..bake import saving
from ..nodes import group
from . import operators, refresh


@persistent
def _before_save(target: str, _: Any = None) -> None:
    for fault in saving.before_save(target):
        refresh.warn(fault)


@persistent
def _after_save(target: str, _: Any = None) -> None:
    saving.after_save(target)


@persistent
def _before_data_is_replaced(*_: Any) -> None:
    operators.baking.stop()
    refresh.cancel()


@persistent
def _after_load(*_: Any) -> None:
    group.upgrade_all()


_HANDLERS = {
    "save_pre": _before_save,
    "save_post": _after_save,
    "save_post_fail": _after_save,
    "load_pre": _before_data_is_replaced,
    "load_post": _after_load,
    "undo_pre": _before_data_is_replaced,
    "redo_pre": _before_data_is_replaced,
}


def add() -> None:
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).append(handler)


def remove() -> None:
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).remove(handler)
