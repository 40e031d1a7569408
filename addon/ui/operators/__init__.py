"""The operators that all effects share, under `bpy.ops.petrichor`. Their names and arguments are public."""

from . import baking, cleaning, export, modal, node_menu, quality, removing, touch_tool, touches

__all__ = ["CLASSES", "modal"]

CLASSES = (
    *removing.CLASSES,
    *node_menu.CLASSES,
    *touches.CLASSES,
    *touch_tool.CLASSES,
    *baking.CLASSES,
    *quality.CLASSES,
    *cleaning.CLASSES,
    *export.CLASSES,
)
