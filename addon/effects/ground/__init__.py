"""Footprints: a layer of snow, sand or mud that takes tracks."""

from ...blender.kinds import Kind
from . import effect, look, operators, panel, settings

KINDS = (
    Kind(effect.Footprints, look.GroundLook, panel.draw, [settings.PetrichorFootprints, *operators.CLASSES]),
)
