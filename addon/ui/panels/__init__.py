"""The Petrichor tab of the sidebar."""

from . import baking, export, footprints, lens, main, rain, ripples, touches

CLASSES = (
    *main.CLASSES,
    *lens.CLASSES,
    *rain.CLASSES,
    *footprints.CLASSES,
    *ripples.CLASSES,
    *baking.CLASSES,
    *touches.CLASSES,
    *export.CLASSES,
)
