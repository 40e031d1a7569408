"""Water Ripples: waves of every length on a flat surface."""

from ...blender.kinds import Kind
from ..waves.operators import PETRICHOR_OT_add_ripples
from ..waves.settings import PetrichorRipples
from . import effect, look, panel

KINDS = (Kind(effect.WaterRipples, look.WaterLook, panel.draw, [PetrichorRipples, PETRICHOR_OT_add_ripples]),)
