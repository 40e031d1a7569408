"""The effects, by the value of `object.petrichor.effect`."""

from typing import Any

from .base import Effect
from .footprints import Footprints
from .rain_glass import RainGlass, WetSurface
from .ripples import MembraneRipples, WaterRipples
from .screen_ripple import ScreenRipple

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
