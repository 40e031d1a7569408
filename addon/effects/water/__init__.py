"""Water Ripples: waves of every length on a flat surface, and what floats on them."""

from ...blender.kinds import Kind
from ..waves.operators import PETRICHOR_OT_add_ripples
from ..waves.settings import PetrichorRipples
from . import effect, look, panel
from .floating.effect import Float, PetrichorFloat
from .floating.look import FloatLook
from .floating.operators import PETRICHOR_OT_add_float

KINDS = (
    Kind(effect.WaterRipples, look.WaterLook, panel.draw, [PetrichorRipples, PETRICHOR_OT_add_ripples]),
    Kind(Float, FloatLook, panel.draw_float, [PetrichorFloat, PETRICHOR_OT_add_float]),
)
