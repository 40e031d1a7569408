"""The Petrichor tab of the sidebar."""

from . import baking, effects, main, ripples

CLASSES = (*main.CLASSES, *effects.CLASSES, *ripples.CLASSES, *baking.CLASSES)
