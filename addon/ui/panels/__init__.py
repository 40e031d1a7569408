"""The Petrichor tab of the sidebar."""

from ...effects.ground import panel as footprints
from ...effects.lens import panel as lens
from ...effects.rain import panel as rain
from ...effects.waves import panel as ripples
from . import baking, export, main, touches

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
