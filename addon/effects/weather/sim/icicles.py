"""The mesh of icicles, which hang where eaves drip."""

import math

import numpy as np

from ....arrays import Array, unit
from . import drips, noise
from .shelter import Shelter

ROW = np.dtype([("place", "f4", 3), ("lift", "f4", 3)])  # where a vertex starts, and how far it grows

_SPACING = 0.075  # m along an eave
_MOST = 1500
_LONGEST = 0.6  # m
_RINGS, _SIDES = 7, 6


def _on_eaves(shelter: Shelter, random: np.random.Generator) -> Array:
    """Leaves out the edges of crowns and rails, which have no smooth roof behind them."""
    places = drips.eaves(shelter, random, _SPACING)
    ways = np.array([(math.cos(turn), math.sin(turn), 0) for turn in np.arange(8) * math.pi / 4])
    near, far = (
        shelter.ground_under((places[:, None] + ways * reach + (0, 0, 50)).reshape(-1, 3)).reshape(-1, 8)
        - places[:, 2:]
        for reach in (0.3, 0.6)
    )
    is_roof = (np.abs(far - 2 * near) < 0.06) & (np.abs(near) < 0.4)
    is_kept = is_roof.sum(1) >= 2
    return (places + 0.02 * unit(is_roof @ ways))[is_kept][:_MOST]


def hang(shelter: Shelter, seed: int) -> tuple[Array, Array]:
    """Returns their vertices and triangles."""
    random = np.random.default_rng([seed % 2**32, 8])
    places = _on_eaves(shelter, random)
    places[:, :2] += random.normal(0, 0.004, (len(places), 2))
    # Water gathers at some places along an eave.
    sizes = (0.65 + 0.35 * noise.relief(places[:, 0], places[:, 1], 0.7, seed)) * (
        0.2 + 0.8 * random.random(len(places)) ** 2.5
    )
    room = (places[:, 2] - shelter.ground_under(places - (0, 0, 0.05))).clip(0)
    lengths = np.minimum(0.1 + _LONGEST * sizes, np.where(room > 0, 0.6 * room, np.inf))[:, None, None]
    down, turns = np.linspace(0, 1, _RINGS)[:, None], np.arange(_SIDES) * math.tau / _SIDES
    radii = (
        (0.006 + 0.028 * lengths)
        * ((1 - down) ** 0.9 + 0.05)
        * random.uniform(0.85, 1.15, (len(places), _RINGS, 1))
    )
    table = np.zeros((len(places), _RINGS, _SIDES), ROW)
    table["place"] = places[:, None, None]
    table["lift"] = np.stack(
        np.broadcast_arrays(radii * np.cos(turns), radii * np.sin(turns), -down * lengths), -1
    )
    index = np.arange(table.size).reshape(table.shape)
    beside = np.roll(index, -1, 2)
    a, b, c, d = index[:, :-1], index[:, 1:], beside[:, 1:], beside[:, :-1]
    return table.ravel(), np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)
