"""Effects that follow the scene's weather."""

import math

import bpy
import numpy as np

from ..arrays import Array
from ..props import Options, changed
from . import kinds
from .effect import Props, Settings, SimulatedEffect, Sky
from .read import digest
from .read.surface import Surface

_FINER = 8  # times, so that the edges of the cells of `shelter_image` do not show

FOLLOW_WEATHER: Options = {
    "name": "Follow Weather",
    "description": "Take rain, snow, wind and shelter from the scene's weather, if it has any",
    "default": True,
    "options": set(),
    "update": changed,
}


class Follower(SimulatedEffect[Props, Settings]):
    """Its settings must have `follow_weather`."""

    def _weather(self, scene: bpy.types.Scene) -> kinds.Simulated | None:
        return kinds.weather(scene) if self.props.path_resolve("follow_weather") else None

    def weather(self, scene: bpy.types.Scene) -> Sky | None:
        found = self._weather(scene)
        return found.sky() if found else None

    def coldest(self, scene: bpy.types.Scene) -> float:
        """Returns the weather's least temperature in any frame. Without weather it is infinite."""
        found, sky = self._weather(scene), self.weather(scene)
        return digest.span(found.props, "temperature", sky.temperature)[0] if found and sky else math.inf

    def outside_settings(self, scene: bpy.types.Scene) -> list[bpy.types.PropertyGroup]:
        found = self._weather(scene)
        return [found.props] if found else []


def shelter_image(surface: Surface, sky: Sky, side: int) -> Array:
    """How much weather reaches the surface, over its map. It tells `side` cells apart each way."""
    triangles, random = surface.triangles, np.random.default_rng(0)
    chosen = random.choice(len(triangles.areas), 16 * side**2, p=triangles.areas / triangles.areas.sum())
    shares = random.dirichlet((1, 1, 1), len(chosen))[:, :, None]
    points, normals, uv = (
        (each[chosen] * shares).sum(1) for each in (triangles.points, triangles.normals, triangles.uv)
    )
    texel = (uv * side).astype(int).clip(0, side - 1) @ (1, side)
    counts, sums = (
        np.bincount(texel, each, side**2) for each in (None, sky.exposure(surface)(points, normals))
    )
    between = np.interp((np.arange(side * _FINER) + 0.5) / _FINER - 0.5, np.arange(side), np.arange(side))
    tents = (1 - np.abs(between[:, None] - np.arange(side))).clip(0)
    counts, sums = (tents @ each.reshape(side, side) @ tents.T for each in (counts, sums))
    return np.where(counts > 0, sums / counts.clip(1e-9), sums.sum() / counts.sum())
