"""Round spots on the water: dents, and patches of foam."""

import numpy as np

from ....arrays import Array
from ....gpu.field import Field
from ....gpu.program import Draw, Geometry, draw_to
from .level import Level, union

_STAMP = Draw("water/stamp.glsl")

DENT = np.dtype([("place", "f8", 2), ("radius", "f4"), ("depth", "f4"), ("time", "f8")])  # m and s

_QUAD = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_MIN_RADIUS = 2.0  # nodes, under which a dent's rings would show the grid
_EXTENT = {True: 3.5, False: 2.5}  # radii at which a spot ends, with a rim and without


def dents(place: Array, radius: Array | float, depth: Array | float, time: Array | float) -> Array:
    made = np.zeros(len(place), DENT)
    made["place"], made["radius"], made["depth"], made["time"] = place[:, :2], radius, depth, time
    return made


def stamp(
    target: Field, centres: Array, radii: Array, amounts: Array, channel: int, rim: bool = False
) -> None:
    """Adds Gaussians. Places and radii are in texels, whose centres are at a half."""
    if not len(centres):
        return
    offsets = np.broadcast_to(_QUAD * _EXTENT[rim], (len(centres), 4, 2))
    quads = Geometry(
        (np.arange(len(centres))[:, None] * 4 + (0, 1, 2, 0, 2, 3)).reshape(-1, 3),
        corner=(centres[:, None] + offsets * radii[:, None, None]).reshape(-1, 2) / target.size,
        spot_in=np.column_stack([offsets.reshape(-1, 2), np.repeat(amounts, 4)]),
    )
    with draw_to(target, add=True):
        _STAMP(quads, channels=np.eye(4)[channel], rim=rim)


def dent(level: Level, found: Array) -> None:
    """One that has to be widened is made shallower, which keeps the RMS height of its waves."""
    if len(found):
        radius = np.maximum(found["radius"], _MIN_RADIUS * level.spacing)
        centres = found["place"] / level.spacing - level.low + 0.5
        stamp(
            level.sources,
            centres,
            radius / level.spacing,
            -found["depth"] * found["radius"] / radius,
            0,
            True,
        )
        reach = _EXTENT[True] * radius[:, None]
        box = np.array([(found["place"] - reach).min(0), (found["place"] + reach).max(0)])
        level.stirred = union(level.stirred, box)
