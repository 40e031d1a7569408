"""The operators under `bpy.ops.petrichor`. Their names and arguments are public."""

from ...effects.ground import operators as footprints
from ...effects.lens import operators as lens
from ...effects.rain import operators as rain
from ...effects.waves import operators as ripples
from . import adding, baking, cleaning, export, node_menu, touch_tool, touches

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
