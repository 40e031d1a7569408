"""Weather: rain or snow on a whole scene."""

from ...blender.kinds import Kind
from . import effect, look, operators, panel, settings

KINDS = (
    Kind(effect.SceneWeather, look.WeatherLook, panel.draw, [settings.PetrichorWeather, *operators.CLASSES]),
)
