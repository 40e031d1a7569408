"""How snow in the open gathers, slumps and melts, and how water freezes. Temperatures are in °C."""

import math
from dataclasses import dataclass

import numpy as np

from ....arrays import Array
from ....surface.filters import smoothstep
from ....surface.winter import OPEN_WATER, SOLID_ICE

# The columns of a pack: its millimetres of water, how far it has slumped and how wet it is, from 0 to 1,
# the metres that have melted, and those that would have since it ran out.
WATER, RIPE, WET, GONE, OVER = range(5)

LEAST_DEPTH = 0.05  # m, that snow is shaped for
LADEN = 0.7  # the share of the deepest snow from which a crown holds all that it can
MELTING = 4 / 86_400  # mm of water in a second, for each degree

_FLUFF = 10.0  # how many times deeper fresh snow is than its water
_SLUMP = 0.45  # the share of its depth that wet snow loses, with none of its water
_WETTING, _SLUMPING = 60.0, 120.0  # s
_HEALING = 0.05  # m of fresh snow that hide most of a thaw


def snow_share(temperature: float) -> float:
    """Returns how much of the fall is snow. In between, it is sleet."""
    return float(smoothstep(temperature, 2.5, 0.0))


def _settled(temperature: float) -> tuple[Array, Array]:
    return smoothstep(temperature, 0.5, 5.0), smoothstep(temperature, -1.2, 1.2)


def _metres_a_millimetre(ripe: Array) -> Array:
    return _FLUFF / 1000 * (1 - _SLUMP * ripe)


def start(depths: Array, temperature: float) -> Array:
    """Returns packs of these depths that have had this temperature for some time."""
    packs = np.zeros((len(depths), 5))
    packs[:, RIPE], packs[:, WET] = _settled(temperature)
    packs[:, WATER] = depths / _metres_a_millimetre(packs[:, RIPE])
    return packs


def advanced(packs: Array, snow: Array, temperature: float, seconds: float) -> tuple[Array, Array]:
    """Returns the packs, and the millimetres that have run out of each. `snow` holds their rates in mm/h."""
    water, ripe, wet, gone, over = packs.T
    fallen, (ripest, wettest) = snow / 3600 * seconds, _settled(temperature)
    meltable = MELTING * max(temperature, 0) * seconds
    melted = np.minimum(water + fallen, meltable)
    ripe = ripe * (water + 1e-9) / (water + fallen + 1e-9)
    ripe = np.maximum(ripe, ripest + (ripe - ripest) * math.exp(-seconds / _SLUMPING))
    wet = wettest + (wet - wettest) * math.exp(-seconds / _WETTING)
    depth, kept = _metres_a_millimetre(ripe), np.exp(-fallen * _FLUFF / 1000 / _HEALING)
    gone, over = gone * kept + melted * depth, over * kept + (meltable - melted) * depth
    return np.column_stack([water + fallen - melted, ripe, wet, gone, over]), melted


def shown(packs: Array) -> Array:
    """Returns for each pack a whole depth, a loss, its wetness, and its depth in the open.

    A place has its share of the whole depth, less the loss. So what is thin goes first.
    """
    depth = packs[:, WATER] * _metres_a_millimetre(packs[:, RIPE])
    lost = packs[:, GONE] + packs[:, WATER] * _FLUFF / 1000 - depth
    return np.column_stack([depth + lost, lost + packs[:, OVER], packs[:, WET], depth]).clip(0, 6e4)


def history(depth: float, conditions: Array, seconds: Array | float) -> Array:
    """Returns `shown` in each frame. A row of `conditions` is a rate, a temperature and a pace."""
    packs = [start(np.array([depth]), conditions[0, 1])]
    for (rate, temperature, pace), step in zip(
        conditions[1:], np.broadcast_to(seconds, len(conditions) - 1), strict=True
    ):
        packs.append(
            advanced(packs[-1], np.array([rate * snow_share(temperature)]), temperature, step * pace)[0]
        )
    return shown(np.concatenate(packs))


def burying_seconds(depth: float, snow: float) -> float:
    """Returns how long snow of this rate takes to lie so deep."""
    return depth / (snow / 3.6e6 * _FLUFF)


@dataclass(frozen=True)
class Ice:
    """Each is from 0 to 1."""

    puddles: float = 0.0
    ponds: float = 0.0
    icicles: float = 0.0

    def advanced(self, temperature: float, dripping: float, seconds: float) -> "Ice":
        """Icicles grow only while water is `dripping` in a frost."""
        puddles, ponds = (
            float(smoothstep(temperature, 0.0, -1.5)),
            float(smoothstep(temperature, OPEN_WATER, SOLID_ICE)),
        )
        grown = 1 - (1 - self.icicles) * math.exp(-seconds * puddles * dripping / 200)
        return Ice(
            puddles + (self.puddles - puddles) * math.exp(-seconds / 45),
            ponds + (self.ponds - ponds) * math.exp(-seconds / 90),
            grown * math.exp(-seconds * max(temperature, 0) / 3000),
        )
