"""The operators under `bpy.ops.petrichor`. Their names and arguments are public."""

from . import adding, baking, footprints, ripples

CLASSES = (*adding.CLASSES, *footprints.CLASSES, *ripples.CLASSES, *baking.CLASSES)
