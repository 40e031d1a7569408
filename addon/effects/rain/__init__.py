"""Rain Glass, Wet Surface and Camera Rain: drops that land, join and run."""

from ...blender.kinds import Kind
from . import effect, look, operators, panel, settings
from .camera import panel as camera_panel
from .camera.effect import CameraRain
from .camera.look import CameraLook
from .camera.operators import PETRICHOR_OT_add_camera_rain
from .camera.settings import PetrichorCameraRain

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
    Kind(CameraRain, CameraLook, camera_panel.draw, [PetrichorCameraRain, PETRICHOR_OT_add_camera_rain]),
)
