"""The Petrichor tab of the sidebar."""

from . import baking, export, footprints, main, rain, ripples

CLASSES = (
    *main.CLASSES,
    *rain.CLASSES,
    *footprints.CLASSES,
    *ripples.CLASSES,
    *baking.CLASSES,
    *export.CLASSES,
)
