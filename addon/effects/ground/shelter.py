"""How much of the weather's snow a ground lacks. On small ground, modifiers read it from a map."""

from dataclasses import replace

import numpy as np

from ...arrays import Array, transform
from ...blender.effect import Findings
from ...surface.chart import GUTTER, Chart, Grid
from .surface import GroundSurface

SPACING = 0.2  # m between the vertices that show it

_SIDE = 512  # texels


def findings(surface: GroundSurface) -> Findings:
    """`bare` is the share of the depth that is missing, and `to_bare` takes the object's space to its UVs."""
    whole, axes = surface.whole, np.delete(np.eye(3), surface.lift_axis, 0)
    flat = transform(np.linalg.inv(surface.from_object), whole.points.reshape(-1, 3)) @ axes.T
    size = np.ptp(flat, axis=0) * _SIDE / (_SIDE - 2 * GUTTER)
    low = (flat.min(0) + flat.max(0) - size) / 2
    texels = size / _SIDE * np.linalg.norm(axes @ surface.from_object[:3, :3].T, axis=1)
    grid = Grid((_SIDE, _SIDE), float(texels.max()), np.array([(0, 0, _SIDE, _SIDE)]))
    places = Chart(grid, replace(whole, uv=((flat - low) / size).reshape(-1, 3, 2))).places.read()
    bare = 1 - shares(surface, places[..., :3], places[..., 3] > 0)
    return {
        "bare": bare[..., None].astype(np.float16),
        "to_bare": np.column_stack([axes, -low]) / size[:, None],
    }


def shares(surface: GroundSurface, places: Array, on_ground: Array) -> Array:
    """Returns the share of the weather's depth on a map of places."""
    assert surface.snow_shares
    lying = np.ones(on_ground.shape, np.float32)
    lying[on_ground] = surface.snow_shares(places[on_ground])
    return lying
