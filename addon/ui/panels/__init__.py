"""The Petrichor tab of the sidebar."""

from . import baking, footprints, main, rain, ripples

CLASSES = (*main.CLASSES, *rain.CLASSES, *footprints.CLASSES, *ripples.CLASSES, *baking.CLASSES)
