"""The operators that all effects share, under `bpy.ops.petrichor`. Their names and arguments are public."""

from . import baking, cleaning, export, node_menu, removing, touch_tool, touches

CLASSES = (
    *removing.CLASSES,
    *node_menu.CLASSES,
    *touches.CLASSES,
    *touch_tool.CLASSES,
    *baking.CLASSES,
    *cleaning.CLASSES,
    *export.CLASSES,
)
