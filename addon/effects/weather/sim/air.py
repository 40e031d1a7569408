"""Rain and snow in the air, how much light they stop, and the splashes where rain lands."""

import math

import numpy as np

from ....arrays import Array
from ....surface import rainfall
from ....surface.births import BIRTH
from . import gusts

# A place is a share of its box, which wraps round in front of the camera.
FALLING = np.dtype([("place", "f4", 3), ("box", "f4"), ("size", "f4"), ("speed", "f4"), ("rank", "f4")])
GRAVITY = 9.81

# How many there are at 10 mm/h, by the side of their box or their square in metres.
_DROPS = {2.5: 600, 6.0: 4500, 16.0: 13_000, 40.0: 14_000}
_FLAKES = {2.5: 900, 6.0: 6000, 16.0: 20_000, 40.0: 24_000}
_SPLASHES = {3.0: 500, 8.0: 1800, 22.0: 3000}
# And at their most.
_VEILS = {40.0: 2000, 110.0: 3000}
_PUFFS = {18.0: 130, 45.0: 330}
_WISPS = {12.0: 420, 30.0: 700, 70.0: 700}
_DROPLETS = 3
_SCATTERED = (
    0.85  # Half of the light that a drop stops is only diffracted, and some of that stays on its ray.
)


def extinction(rate: Array, is_snow: bool) -> Array:
    """Returns the share of light that is lost in a metre, at rates in mm/h.

    Rain's law is Weber's. Snow's is by the grams in a cubic metre, of flakes that fall at 1 m/s.
    """
    return (10.36 * (rate / 3.6) ** 0.7776 if is_snow else _SCATTERED * 0.312 * rate**0.67) / 1000


def _more(rate: float) -> float:
    """Returns how many times as many are drawn as at 10 mm/h."""
    return math.sqrt(min(rate, 100) / 10)


def _boxed(random: np.random.Generator, box: float, count: int) -> Array:
    table = np.zeros(count, FALLING)
    table["place"], table["box"], table["rank"] = random.random((count, 3)), box, random.random(count)
    return table


def falling(rate: float, is_snow: bool, seed: int) -> Array:
    """Each box holds the largest of the drops that would really be in it, as many as can be drawn."""
    random, slope, tables = np.random.default_rng(seed % 2**32), rainfall.size_slope(rate), []
    for box, usual in (_FLAKES if is_snow else _DROPS).items():
        real = 8000 / slope * box**3  # Marshall and Palmer's count, of all sizes
        count = round(min(usual * _more(rate), real * math.exp(-0.5 * slope)))
        table = _boxed(random, box, count)
        millimetres = np.log(real / (np.arange(count) + random.random(count))) / slope
        if is_snow:  # A flake is two to six times as wide as the drop that it melts to.
            table["size"] = millimetres.clip(0, 4) * (0.002 + 0.004 * random.random(count) ** 2)
            table["speed"] = random.uniform(1.0, 1.6, count)
        else:
            table["size"] = millimetres.clip(0, 6) / 1000
            table["speed"] = rainfall.fall_speed(table["size"])
        tables.append(table)
    return np.concatenate(tables)


def veils(rate: float, is_snow: bool, seed: int) -> Array:
    """Each stands for a crowd of drops or flakes that are too far off to tell apart."""
    random, share = np.random.default_rng([seed % 2**32, 4]), rate > gusts.LEAST_RATE
    table = np.concatenate([_boxed(random, box, count * share) for box, count in _VEILS.items()])
    table["size"] = table["box"] * random.uniform(0.009, 0.018, len(table)) * (1 + is_snow)
    table["speed"] = random.uniform(*((1.0, 1.6) if is_snow else (5.5, 7.5)), len(table))
    return table


def _landings(random: np.random.Generator, counts: dict[float, int], share: float, period: float) -> Array:
    """A place is a share of a square that follows the camera, and its height is that square's side."""
    sides = np.repeat(list(counts), [round(count * share) for count in counts.values()])
    table = np.zeros(len(sides), BIRTH)
    table["place"] = np.column_stack([random.random((len(sides), 2)), sides])
    table["period"], table["rank"] = period * random.uniform(1, 1.6, len(sides)), random.random(len(sides))
    table["birth"] = table["period"] * random.random(len(sides))
    return table


def crowns(rate: float, seed: int) -> Array:
    random = np.random.default_rng([seed % 2**32, 1])
    table = _landings(random, _SPLASHES, _more(rate), 0.25)
    table["size"] = (0.016 + 0.028 * random.random(len(table)) ** 2) * (1 + table["place"][:, 2] / 40)
    table["life"] = random.uniform(0.07, 0.11, len(table))
    return table


def droplets(landings: Array, seed: int) -> Array:
    """Returns the births of what each splash throws."""
    random, table = np.random.default_rng([seed % 2**32, 5]), np.repeat(landings, _DROPLETS)
    angles, (out, up) = random.uniform(0, math.tau, len(table)), random.uniform(0.2, 1, (2, len(table)))
    table["launch"] = np.column_stack([out * np.cos(angles), out * np.sin(angles), 0.3 + 0.9 * up])
    table["life"] = 1.8 * table["launch"][:, 2] / GRAVITY
    table["size"] = random.uniform(0.0008, 0.0022, len(table))
    return table


def spindrift(seed: int) -> Array:
    """Returns the births of the wisps that a gale drives along the ground."""
    random = np.random.default_rng([seed % 2**32, 7])
    table = _landings(random, _WISPS, 1.0, 0.9)
    table["size"] = random.uniform(0.5, 1.4, len(table)) * (0.06 + table["place"][:, 2] / 170)
    table["life"] = table["period"]
    return table


def mist(rate: float, seed: int) -> Array:
    random = np.random.default_rng([seed % 2**32, 6])
    table = _landings(random, _PUFFS, rate > gusts.LEAST_RATE, 1.0)
    table["size"] = random.uniform(0.7, 1.3, len(table)) * (0.2 + table["place"][:, 2] / 200)
    table["life"] = table["period"]
    return table
