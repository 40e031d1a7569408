"""Membrane Ripples, which run on any mesh, and the Screen Ripple, which runs on the picture."""

from ...blender.kinds import Kind
from ..waves.operators import PETRICHOR_OT_add_ripples
from ..waves.settings import PetrichorRipples
from . import effect, look, panel
from .operators import PETRICHOR_OT_add_screen_ripple
from .screen_settings import PetrichorScreen, PetrichorScreenTouch

KINDS = (
    Kind(effect.MembraneRipples, look.MirrorLook, panel.draw, [PetrichorRipples, PETRICHOR_OT_add_ripples]),
    Kind(
        effect.ScreenRipple,
        look.ScreenLook,
        panel.draw_screen,
        [PetrichorScreenTouch, PetrichorScreen, PETRICHOR_OT_add_screen_ripple],
    ),
)
