"""Settings, operators and panels. They are thin: the work is in bake/."""

import atexit

import bpy

from .. import compat
from ..bake import workers
from ..blender import records
from ..gpu import passes, program
from . import (
    cli,
    handlers,
    language,
    live,
    menus,
    operators,
    panels,
    presets,
    refresh,
    settings,
    status_cache,
    timer,
)

CLASSES = (
    *records.CLASSES,
    *settings.CLASSES,
    *operators.CLASSES,
    *presets.CLASSES,
    *menus.CLASSES,
    *panels.CLASSES,
)


def register() -> None:
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    settings.attach()
    handlers.add()
    operators.node_menu.add()
    menus.add()
    language.register(CLASSES)
    cli.register()
    bpy.utils.register_tool(operators.touch_tool.Tool, separator=True)
    timer.start()
    if compat.IS_WHEEL:
        atexit.register(unregister)  # The 4.5 wheel hangs on exit if classes and shaders are left.


def unregister() -> None:
    atexit.unregister(unregister)
    if not hasattr(bpy.types.Object, "petrichor"):
        return  # On exit, the 5.2 wheel asks again after atexit has.
    operators.baking.stop()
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
    settings.detach()
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
    workers.release()
    passes.release()
    program.release()
