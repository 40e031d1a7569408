"""Rain and snow in the air, and the splashes and drips where rain lands."""

import math

import numpy as np

from ....arrays import Array
from ....surface import rainfall
from ....surface.births import BIRTH
from . import shelter
from .site import Site

# A place is a share of its box, which wraps round in front of the camera.
FALLING = np.dtype([("place", "f4", 3), ("box", "f4"), ("size", "f4"), ("speed", "f4"), ("rank", "f4")])

BOXES = (3.0, 10.0, 32.0)  # m
_IN_A_BOX = 14_000  # at 10 mm/h
_SPLASHES = {4.0: 1200, 12.0: 3500, 32.0: 4500}  # at 10 mm/h, by the side of their square in metres
_DROPLETS = 5
_DRIP_SPACING = 0.22  # m along an edge
_MAX_DRIPS = 6000
_GRAVITY = 9.81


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
    return _crowns(random, places, periods * random.random(len(sides)), periods, random.random(len(sides)))


def _crowns(random: np.random.Generator, places: Array, times: Array, periods: Array, ranks: Array) -> Array:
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
        1.6 * table["launch"][..., 2] / _GRAVITY,
        random.uniform(0.0008, 0.002, table.shape),
    )
    return table.ravel()


def drips(site: Site, seed: int) -> Array:
    """From edges that overhang, unless the roof slopes away from them. Each ends in a splash."""
    random, tops, width = np.random.default_rng([seed % 2**32, 2]), site.tops[0], site.shelter.width
    texel, found = width / len(tops), []
    for axis, step in ((0, 1), (0, -1), (1, 1), (1, -1)):
        beyond, behind = np.roll(tops, -step, axis), np.roll(tops, 2 * step, axis)
        is_edge = (tops - beyond > 0.4) & (beyond > shelter.EMPTY) & (behind > tops - 0.1 * texel)
        is_edge[[0, -1]] = is_edge[:, [0, -1]] = False
        rows, columns = np.nonzero(is_edge & (random.random(tops.shape) < texel / _DRIP_SPACING))
        outwards = np.eye(3)[1 - axis] * step
        places = np.column_stack(
            [(np.column_stack([columns, rows]) + 0.5) * texel - width / 2, tops[rows, columns]]
        )
        overhangs = site.from_the_sides.is_open(places - outwards * texel - (0, 0, 0.3 + 2 * texel)).any(1)
        found.append(np.column_stack([places + outwards * texel * 0.7, beyond[rows, columns]])[overhangs])
    edges = random.permutation(np.concatenate(found))[:_MAX_DRIPS]
    table = np.zeros(len(edges), BIRTH)
    table["place"], table["life"] = edges[:, :3], np.sqrt(2 * (edges[:, 2] - edges[:, 3]) / _GRAVITY)
    table["period"] = table["life"] * random.uniform(1.0, 1.8, len(edges))
    table["birth"], table["rank"], table["size"] = (
        table["period"] * random.random(len(edges)),
        random.random(len(edges)) ** 2,
        0.0047,
    )
    return np.concatenate(
        [
            table,
            _crowns(
                random, edges[:, [0, 1, 3]], table["birth"] + table["life"], table["period"], table["rank"]
            ),
        ]
    )
