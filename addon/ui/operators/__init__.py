"""The operators under `bpy.ops.petrichor`. Their names and arguments are public."""

from . import adding, baking, export, footprints, rain, ripples

CLASSES = (
    *adding.CLASSES,
    *rain.CLASSES,
    *footprints.CLASSES,
    *ripples.CLASSES,
    *baking.CLASSES,
    *export.CLASSES,
)
