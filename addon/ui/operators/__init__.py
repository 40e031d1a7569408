"""The operators under `bpy.ops.petrichor`. Their names and arguments are public."""

from . import adding, baking, ripples

CLASSES = (*adding.CLASSES, *ripples.CLASSES, *baking.CLASSES)
