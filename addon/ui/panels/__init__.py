"""The Petrichor tab of the sidebar."""

from . import baking, effects, footprints, main, ripples

CLASSES = (*main.CLASSES, *effects.CLASSES, *footprints.CLASSES, *ripples.CLASSES, *baking.CLASSES)
