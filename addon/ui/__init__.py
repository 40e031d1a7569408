"""Settings, operators and panels. They are thin: the work is in bake/."""

import atexit

import bpy

from .. import compat
from ..gpu import program
from ..scene import record
from . import handlers, operators, panels, refresh, settings

_CLASSES = (*record.CLASSES, *settings.CLASSES, *operators.CLASSES, *panels.CLASSES)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    settings.attach()
    handlers.add()
    operators.node_menu.add()
    if compat.IS_WHEEL:
        atexit.register(unregister)  # The 4.5 wheel hangs on exit if classes and shaders are left.


def unregister() -> None:
    atexit.unregister(unregister)
    if not hasattr(bpy.types.Object, "petrichor"):
        return  # On exit, the 5.2 wheel asks again after atexit has.
    operators.baking.stop()
    refresh.cancel()
    operators.node_menu.remove()
    handlers.remove()
    settings.detach()
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
    program.release()
