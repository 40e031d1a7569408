"""The operators under `bpy.ops.petrichor`. Their names and arguments are public."""

from . import adding, baking

CLASSES = (*adding.CLASSES, *baking.CLASSES)
