"""The effects, by the value of `object.petrichor.effect`."""

from typing import Any

from ...effects.ground.effect import Footprints
from ...effects.membrane.screen_effect import ScreenRipple
from ...effects.rain.effect import RainGlass, WetSurface
from ...effects.waves.effect import MembraneRipples, WaterRipples
from .base import Effect

EFFECTS: dict[str, Effect] = {
    "RAIN": RainGlass(),
    "WET": WetSurface(),
    "FOOTPRINTS": Footprints(),
    "WATER": WaterRipples(),
    "MEMBRANE": MembraneRipples(),
    "SCREEN": ScreenRipple(),
}


def of(obj: Any) -> Effect:
    return EFFECTS[obj.petrichor.effect]
