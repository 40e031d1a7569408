"""What shelters each place: the highest surface along four directions that the rain comes from.

Each is drawn on square maps about one middle, every level four times as wide as the last.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ....arrays import Array, unit
from ....gpu.field import Depth, Field
from ....gpu.program import Draw, Geometry, draw_to_depth
from ....surface.contact import HEIGHTS

_PROJECT = Draw("weather/project.glsl")

LEVELS, RATIO = 4, 4
EMPTY = -4096.0  # the height where there is nothing
LIMIT = 2000.0  # m above or below the middle, beyond which nothing shelters
USED = 0.49  # of a map's width, either side of its middle
FARTHEST = USED * RATIO ** (LEVELS - 1)  # in widths of the finest level
CLEARANCE = 1.5  # texels by which a place is moved off its surface before it is looked up


def _fall_speed(is_snow: bool) -> float:
    """Flakes lean further than drops, but eddies bring them into the lee, so not by their whole drift."""
    return 5.0 if is_snow else 6.5


def lean(wind: Array, is_snow: bool) -> Array:
    """Where it falls from, for each metre up. `wind` has x and y on its last axis."""
    slope = -wind / _fall_speed(is_snow)
    return slope / np.maximum(np.linalg.norm(slope, axis=-1, keepdims=True) / 1.2, 1)


def spread(gusts: float, is_snow: bool) -> float:
    return min(0.08 + gusts / _fall_speed(is_snow) * 0.7, 0.6)


def shears_for(winds: Array, rates: Array, gusts: float, is_snow: bool) -> Array:
    """For a whole shot. If the wind changes, they lie along its way, and `shares` chooses among them."""
    falling = rates > 1e-3 * rates.max()
    leans, rates = lean(winds[falling], is_snow), rates[falling]
    middle = np.average(leans, 0, rates)
    axes = np.linalg.svd(leans - middle)[2]
    along, across = axes @ (leans - middle).T
    width = spread(gusts, is_snow)
    width = float(width * max(1 - np.ptp(along) / (4 * width), 0.3) + np.average(np.abs(across), 0, rates))
    return shears(middle + np.outer(np.linspace(along.min(), along.max(), 4), axes[0]), min(width, 0.6))


def shares(shears: Array, wind: Array, gusts: float, is_snow: bool) -> Array:
    """Of what falls in this wind, along each direction."""
    misses = ((shears - lean(wind, is_snow)) ** 2).sum(1)
    weights = np.exp((misses.min() - misses) / (2 * spread(gusts, is_snow) ** 2))
    return weights / weights.sum()


def shears(lean: Array, spread: float) -> Array:
    """(4, 2): where each direction comes from, for each metre up. None runs along a usual wall."""
    angles = 0.65 + np.arange(4) * math.pi / 2
    return lean + spread * np.column_stack([np.cos(angles), np.sin(angles)])


def draw(
    depth: Depth, bodies: Iterable[tuple[Geometry, Array]], shear: Array, width: float, side: float = 1.0
) -> None:
    window = 0.0, 0.0, width / 2, LIMIT
    with draw_to_depth(depth):
        for geometry, matrix in bodies:
            _PROJECT(geometry, matrix=matrix.T.ravel(), shear=tuple(shear.tolist()), window=window, side=side)


class Drawer:
    """Draws the heights of one mesh."""

    def __init__(self, points: Array, triangles: Array, resolution: int) -> None:
        later = np.column_stack([points, np.ones(len(points))])
        self._bodies = [(Geometry(triangles, later=later), np.eye(4))] if len(triangles) else []
        self._depth, self._field = Depth((resolution,) * 2), Field((resolution,) * 2)

    def heights(self, width: float, shear: Array | None = None) -> Array:
        draw(self._depth, self._bodies, np.zeros(2) if shear is None else shear, width)
        HEIGHTS(self._field, drawn=self._depth, heights=(LIMIT, -2 * LIMIT), empty=EMPTY)
        return self._field.read()[..., 0]


def levels_for(points: Array, width: float) -> int:
    """How many it takes to hold the points, however their columns lean."""
    farthest = float((np.abs(points[:, :2]).max(1) + np.abs(points[:, 2])).max(initial=1e-9))
    return int(np.clip(math.ceil(math.log(farthest / (USED * width), RATIO)), 0, LEVELS - 1)) + 1


def look_up(maps: Array, width: float, places: Array) -> Array:
    """The nearest texel to each (x, y), in the finest level that holds it."""
    level, side = np.minimum(level_of(places, width), len(maps) - 1), maps.shape[1]
    scale = (side / (width * RATIO ** np.arange(LEVELS))).take(level)
    x, y = ((places[:, axis] * scale + side / 2).astype(int).clip(0, side - 1) for axis in (0, 1))
    return maps[level, y, x]


def level_of(places: Array, width: float) -> Array:
    farthest = np.maximum(np.abs(places[:, 0]), np.abs(places[:, 1]))
    return np.searchsorted(USED * width * RATIO ** np.arange(LEVELS - 1), farthest)


def atlas(maps: Array, blank: float | tuple[float, ...]) -> Array:
    """The levels as one picture, two by two, with the finest at the bottom left."""
    every = np.empty((LEVELS, *maps.shape[1:]), np.float16)
    every[:], every[: len(maps)] = blank, maps
    return np.concatenate([np.concatenate(every[:2], 1), np.concatenate(every[2:], 1)])


@dataclass(frozen=True)
class Shelter:
    tops: Array  # (levels, side, side, 4)
    shears: Array
    width: float  # of the finest level

    @classmethod
    def of_mesh(
        cls, points: Array, triangles: Array, shears: Array, width: float, resolution: int, levels: int
    ) -> "Shelter":
        drawer = Drawer(points, triangles, resolution)
        widths = width * RATIO ** np.arange(levels)
        return cls(
            np.array([np.dstack([drawer.heights(each, shear) for shear in shears]) for each in widths]),
            shears,
            width,
        )

    def is_open(self, points: Array) -> Array:
        """(N, 4): whether each direction reaches each point."""
        columns = (
            look_up(self.tops[..., index], self.width, points[:, :2] - points[:, 2:] * shear)
            for index, shear in enumerate(self.shears)
        )
        return np.column_stack([points[:, 2] >= top for top in columns])

    def exposure(self, points: Array, normals: Array) -> Array:
        """The share that reaches each point, of the rain that its surface faces."""
        texels = self.width * RATIO ** level_of(points, self.width) / self.tops.shape[1]
        facing = (normals @ unit(np.column_stack([self.shears, np.ones(4)])).T).clip(0)
        reached = self.is_open(points + normals * CLEARANCE * texels[:, None])
        return np.einsum("ij,ij->i", facing, reached) / np.maximum(facing @ np.ones(4), 0.02)
