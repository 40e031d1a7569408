"""Lenses, from a prescription or from their own curve. They have no maps and no bake."""

from ...blender.kinds import Kind
from . import effect, look, operators, panel, settings

KINDS = (Kind(effect.Lens, look.LensLook, panel.draw, [*settings.CLASSES, *operators.CLASSES]),)
