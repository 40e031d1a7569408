"""Registers the effects, and the operators and panels that they share. The work itself is in bake/."""

import atexit
from collections.abc import Iterable

import bpy

from .. import compat, props
from ..bake import workers
from ..blender import kinds, records, touch_settings
from ..gpu import program
from . import (
    catching_up,
    cli,
    exporters,
    handlers,
    language,
    live,
    menus,
    operators,
    presets,
    refresh,
    scene_settings,
    status_cache,
    timer,
)
from .panels import cache, effects, main, touches

_registered: list[type] = []


def registered_classes() -> list[type]:
    return list(_registered)


def register(wanted: Iterable[kinds.Kind]) -> None:
    kinds.KINDS.update((kind.effect.spec.id, kind) for kind in wanted)
    classes = (
        *touch_settings.CLASSES,
        *records.CLASSES,
        scene_settings.PetrichorScene,
        *(cls for kind in kinds.KINDS.values() for cls in kind.classes),
        *operators.CLASSES,
        *presets.make_classes(),
        *menus.CLASSES,
        *exporters.make_classes(),
        main.PETRICHOR_PT_main,
        *effects.make_classes(),
        *touches.CLASSES,
        cache.PETRICHOR_PT_timing,
        cache.PETRICHOR_PT_cache,
    )
    for cls in dict.fromkeys(classes):
        bpy.utils.register_class(cls)
        _registered.append(cls)
    kinds.attach_settings(scene_settings.PetrichorScene)
    scene_settings.attach()
    props.listeners.append(refresh.changed)
    records.retime_listeners.append(refresh.retime)
    catching_up.forget()
    handlers.add()
    operators.node_menu.add()
    menus.add()
    language.register()
    cli.register()
    bpy.utils.register_tool(operators.touch_tool.Tool, separator=True)
    timer.start()
    if compat.IS_WHEEL:
        atexit.register(unregister)  # The 4.5 wheel hangs on exit if classes and shaders are left.


def unregister() -> None:
    atexit.unregister(unregister)
    if not _registered:
        return  # On exit, the 5.2 wheel asks again after atexit has.
    operators.modal.stop()
    timer.stop()
    live.end()
    refresh.cancel()
    operators.node_menu.remove()
    status_cache.release()
    bpy.utils.unregister_tool(operators.touch_tool.Tool)
    cli.unregister()
    language.unregister()
    menus.remove()
    handlers.remove()
    props.listeners.clear()
    records.retime_listeners.clear()
    scene_settings.detach()
    kinds.detach_settings(scene_settings.PetrichorScene)
    while _registered:
        bpy.utils.unregister_class(_registered.pop())
    kinds.KINDS.clear()
    workers.release()
    program.release()
    compat.release_classes()
