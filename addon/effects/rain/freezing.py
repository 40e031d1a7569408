"""How much frost glass has, by its own setting and by the weather's temperature."""

import numpy as np

from ...blender.effect import Sky
from ...blender.read import digest
from .settings import PetrichorRain

_COLD = (-18.0, -10.0, -2.0), (1.0, 0.6, 0.0)  # °C, and the frost that each brings
_THAW = 0.0, 2.0  # °C between which any frost melts
_FROZEN = 0.1  # the frost from which there is no water


def amount(props: PetrichorRain, sky: Sky | None) -> float:
    if not sky:
        return props.frost
    return float(
        max(props.frost, np.interp(sky.temperature, *_COLD)) * np.interp(sky.temperature, _THAW, (1, 0))
    )


def liquid_share(frost: float) -> float:
    return max(1 - frost / _FROZEN, 0.0)


def is_possible(props: PetrichorRain, sky: Sky | None, coldest: float) -> bool:
    """Tells whether the glass has frost in any frame."""
    if digest.span(props, "frost", props.frost)[1] > 0:
        return not sky or coldest < _THAW[1]
    return coldest < _COLD[0][-1]
