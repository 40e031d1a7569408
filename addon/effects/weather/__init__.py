"""Weather: rain or snow on a whole scene."""

from ...blender.kinds import Kind
from . import directing, effect, look, operators, panel, roles, settings

KINDS = (
    Kind(
        effect.SceneWeather,
        look.WeatherLook,
        panel.draw,
        [settings.PetrichorWeather, *operators.CLASSES, *directing.CLASSES],
        {"weather_role": roles.ROLE},
    ),
)
