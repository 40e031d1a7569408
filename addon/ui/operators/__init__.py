"""The operators under `bpy.ops.petrichor`. Their names and arguments are public."""

from . import (
    adding,
    baking,
    cleaning,
    export,
    footprints,
    lens,
    node_menu,
    rain,
    ripples,
    touch_tool,
    touches,
)

CLASSES = (
    *adding.CLASSES,
    *rain.CLASSES,
    *footprints.CLASSES,
    *ripples.CLASSES,
    *lens.CLASSES,
    *node_menu.CLASSES,
    *touches.CLASSES,
    *touch_tool.CLASSES,
    *baking.CLASSES,
    *cleaning.CLASSES,
    *export.CLASSES,
)
