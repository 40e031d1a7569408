"""The Petrichor tab of the sidebar."""

from . import baking, effects, main

CLASSES = (*main.CLASSES, *effects.CLASSES, *baking.CLASSES)
