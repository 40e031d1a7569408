"""Rain Glass and Wet Surface: drops that land, join and run."""

from ...blender.kinds import Kind
from . import effect, look, operators, panel, settings

KINDS = (
    Kind(
        effect.RainGlass,
        look.GlassLook,
        panel.draw,
        [settings.PetrichorRain, operators.PETRICHOR_OT_add_rain_glass],
    ),
    Kind(
        effect.WetSurface,
        look.WetLook,
        panel.draw,
        [settings.PetrichorRain, operators.PETRICHOR_OT_add_wet_surface],
    ),
)
