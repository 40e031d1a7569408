"""The effects, by the value of `object.petrichor.effect`."""

from typing import Any

from .base import Effect
from .footprints import Footprints
from .rain_glass import RainGlass

EFFECTS: dict[str, Effect] = {"RAIN": RainGlass(), "FOOTPRINTS": Footprints()}


def of(obj: Any) -> Effect:
    return EFFECTS[obj.petrichor.effect]
