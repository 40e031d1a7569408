"""Rain and snow in the air, and the splashes where rain lands."""

import math

import numpy as np

from ....arrays import Array
from ....surface import rainfall
from ....surface.births import BIRTH

# A place is a share of its box, which wraps round in front of the camera.
FALLING = np.dtype([("place", "f4", 3), ("box", "f4"), ("size", "f4"), ("speed", "f4"), ("rank", "f4")])

BOXES = (3.0, 10.0, 32.0)  # m
_IN_A_BOX = 14_000  # at 10 mm/h
_SPLASHES = {4.0: 1200, 12.0: 3500, 32.0: 4500}  # at 10 mm/h, by the side of their square in metres
_DROPLETS = 5
GRAVITY = 9.81


def falling(rate: float, is_snow: bool, seed: int) -> Array:
    """Each box holds the largest of the drops that would really be in it, as many as can be drawn."""
    random, slope, tables = np.random.default_rng(seed % 2**32), rainfall.size_slope(rate), []
    for box in BOXES:
        real = 8000 / slope * box**3  # Marshall and Palmer's count, of all sizes
        count = round(
            min(
                _IN_A_BOX * math.sqrt(min(rate, 100) / 10) * min(box / 10, 1.6), real * math.exp(-0.5 * slope)
            )
        )
        table = np.zeros(count, FALLING)
        table["place"], table["box"], table["rank"] = random.random((count, 3)), box, random.random(count)
        millimetres = (math.log(real / max(count, 1)) + random.exponential(1, count)) / slope
        if is_snow:  # A flake is about three times as wide as the drop that it melts to.
            table["size"], table["speed"] = 0.003 * millimetres.clip(0, 4), random.uniform(1.0, 1.6, count)
        else:
            table["size"] = millimetres.clip(0, 6) / 1000
            table["speed"] = rainfall.fall_speed(table["size"])
        tables.append(table)
    return np.concatenate(tables)


def splashes(rate: float, seed: int) -> Array:
    """A place is a share of a square that follows the camera, and its height is that square's side."""
    random, share = np.random.default_rng([seed % 2**32, 1]), math.sqrt(min(rate, 100) / 10)
    sides = np.repeat(list(_SPLASHES), [round(count * share) for count in _SPLASHES.values()])
    places, periods = (
        np.column_stack([random.random((len(sides), 2)), sides]),
        random.uniform(0.5, 0.9, len(sides)),
    )
    return crowns(random, places, periods * random.random(len(sides)), periods, random.random(len(sides)))


def crowns(random: np.random.Generator, places: Array, times: Array, periods: Array, ranks: Array) -> Array:
    table = np.zeros((len(places), _DROPLETS), BIRTH)
    table["place"], table["birth"], table["period"], table["rank"] = (
        places[:, None],
        times[:, None],
        periods[:, None],
        ranks[:, None],
    )
    angles, speeds = random.uniform(0, math.tau, table.shape), random.uniform(0.6, 1.3, table.shape)
    table["launch"] = (
        np.dstack([0.55 * np.cos(angles), 0.55 * np.sin(angles), np.full(table.shape, 0.8)])
        * speeds[..., None]
    )
    table["life"], table["size"] = (
        1.6 * table["launch"][..., 2] / GRAVITY,
        random.uniform(0.0008, 0.002, table.shape),
    )
    return table.ravel()
