"""Where snowy weather leaves a ground bare. On small ground it is a map that the modifiers read by place."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Array, transform
from ...blender.effect import Findings
from ...surface.chart import GUTTER, Chart, Grid
from ...surface.rainfall import Exposure
from .surface import GroundSurface

SPACING = 0.2  # m between the vertices that show it

_SIDE = 512  # texels
_SOFTNESS = 0.15  # m


def findings(surface: GroundSurface, exposure: Exposure, depth: float) -> Findings:
    """`bare` is the share of the depth that is missing, and `to_bare` takes the object's space to its UVs.

    There are none if nothing shelters the ground. `depth` is in metres.
    """
    whole, axes = surface.whole, np.delete(np.eye(3), surface.lift_axis, 0)
    flat = transform(np.linalg.inv(surface.from_object), whole.points.reshape(-1, 3)) @ axes.T
    size = np.ptp(flat, axis=0) * _SIDE / (_SIDE - 2 * GUTTER)
    low = (flat.min(0) + flat.max(0) - size) / 2
    texels = size / _SIDE * np.linalg.norm(axes @ surface.from_object[:3, :3].T, axis=1)
    grid = Grid((_SIDE, _SIDE), float(texels.max()), np.array([(0, 0, _SIDE, _SIDE)]))
    places = Chart(grid, replace(whole, uv=((flat - low) / size).reshape(-1, 3, 2))).places.read()
    bare = bare_share(surface, exposure, places[..., :3], places[..., 3] > 0, depth, texels.tolist())
    if not bare.any():
        return {}
    return {
        "bare": bare[..., None].astype(np.float16),
        "to_bare": np.column_stack([axes, -low]) / size[:, None],
    }


def bare_share(
    surface: GroundSurface,
    exposure: Exposure,
    places: Array,
    on_ground: Array,
    depth: float,
    texel_sides: Sequence[float],
) -> Array:
    """For a map of places. It is 0 all over if there is no shelter to speak of."""
    bare, tops = np.zeros(on_ground.shape), places[on_ground] + surface.whole.lift * depth
    # Eddies carry snow into the lee of things, so half the sky gives nearly all the depth.
    bare[on_ground] = (1 - exposure(tops, np.broadcast_to(surface.up, tops.shape))) ** 2
    if bare.max() < 0.1:
        return 0 * bare
    across, up = map(_blur, texel_sides, bare.shape[::-1])
    return (up @ bare @ across) / np.maximum(up @ on_ground @ across, 1e-9)


def _blur(texel: float, side: int) -> Array:
    apart = np.abs(np.subtract.outer(*[np.arange(side)] * 2))
    # The far weights are cut off, as numbers near the least float are very slow to multiply.
    return (np.exp(-0.5 * (np.arange(side) * texel / _SOFTNESS) ** 2) - 1e-12).clip(0)[apart]
