"""What keeps the weather off each place, as maps of upright columns.

A column has four heights, and two layers that each hold their exposure to three winds.

| Height | Is |
|---|---|
| top | The highest surface. The layer `over` holds from there up |
| floor | The lowest surface that is outdoors, as under a bridge. All below it is dry |
| reach | How far above the floor the layer `under` holds. From there to the top is dry |
| clear | Where the lee of other things ends. All above it is open |

`Shelter.exposure` reads them in NumPy, and `maps.Column` in nodes.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....arrays import Array
from ....gpu.field import Depth, Field, PingPong, Table
from ....gpu.passes import Pass
from ....gpu.program import Draw, Input, draw_to_depth, draw_within
from ....surface.contact import HEIGHTS
from .scenery import SCENERY, Drawing, Scenery
from .ways import SIDES, WINDS, Ways
from .windows import Pages, Window

_FLOORS = Draw("weather/floors.glsl")
_SURFACES = Pass("weather/surfaces.glsl")
_EXPOSURE = Pass("weather/exposure.glsl")
_SOFTEN = Pass("weather/soften.glsl")
_HEIGHTS = Pass("weather/heights.glsl")

EMPTY = -2100.0  # the height where there is nothing
LIMIT = 2000.0  # m above or below the middle, beyond which nothing shelters
CLEARANCE = np.array([2.6, 2.6, 1.5])  # texels by which a place is moved off its surface to be looked up
FADE = 1.5  # The layer `under` fades out over the upper 1 / FADE of its reach.

SUNK = 0.5, 1.5  # texels by which the top and the floor are stored too low, as a tolerance
_SOFTNESS = 0.4  # m that splashes and eddies carry the weather into shelter


@dataclass(frozen=True)
class Columns:
    """The maps of one window, each (side, side, 4). The last channel of a layer is for puddles."""

    window: Window
    heights: Array
    under: Array
    over: Array

    @property
    def texel(self) -> float:
        return self.window.width / len(self.heights)

    @functools.cached_property
    def top(self) -> Array:
        return self.heights[..., 0] + SUNK[0] * self.texel

    @functools.cached_property
    def floor(self) -> Array:
        return self.heights[..., 1] + SUNK[1] * self.texel

    def texels_at(self, points: Array) -> tuple[Array, Array]:
        x, y = np.floor((points[:, :2] - self.window.low) / self.texel).clip(0, len(self.heights) - 1).T
        return y.astype(int), x.astype(int)

    def exposure(self, points: Array, normals: Array, shares: Array) -> Array:
        points = points + normals * (CLEARANCE * self.texel)
        at, z = self.texels_at(points), points[:, 2]
        top, floor, reach, clear = self.heights[at].T
        fade = (FADE * (reach - z) / (reach - floor).clip(1e-6)).clip(0, 1)
        under = self.under[at][:, :WINDS] @ shares * (z > floor) * fade
        return np.maximum(np.where(z > top, self.over[at][:, :WINDS] @ shares, under), z > clear)

    def ground_under(self, points: Array) -> Array:
        at = self.texels_at(points)
        return np.where(points[:, 2] > self.top[at], self.top[at], self.floor[at])


@dataclass(frozen=True)
class Shelter:
    pages: Pages
    columns: Sequence[Columns]  # for each window

    @classmethod
    def find(cls, scenery: Scenery, pages: Pages, ways: Ways, side: int) -> "Shelter":
        surveyor = _Surveyor(ways, side)
        return cls(pages, [surveyor.columns(scenery, window) for window in pages.windows])

    def by_window(self, points: Array) -> list[tuple[int, Array | slice]]:
        """Returns the number of each window that serves any of the points, and which those are."""
        if len(self.columns) == 1:
            return [(0, slice(None))]
        numbers = self.pages.window_at(points)
        return [(int(each), np.flatnonzero(numbers == each)) for each in np.flatnonzero(np.bincount(numbers))]

    def floor_at(self, points: Array) -> Array:
        heights = np.empty(len(points))
        for number, inside in self.by_window(points):
            heights[inside] = self.columns[number].floor[self.columns[number].texels_at(points[inside])]
        return heights

    def exposure(self, points: Array, normals: Array, shares: Array | None = None) -> Array:
        """Returns the share of the weather that reaches each point of a surface, in a mix of the winds."""
        exposures, shares = np.ones(len(points)), np.full(WINDS, 1 / WINDS) if shares is None else shares
        for number, inside in self.by_window(points):
            exposures[inside] = self.columns[number].exposure(points[inside], normals[inside], shares)
        return exposures

    def ground_under(self, points: Array) -> Array:
        """Returns the height at which a drop from each point lands."""
        heights = np.empty(len(points))
        for number, inside in self.by_window(points):
            heights[inside] = self.columns[number].ground_under(points[inside])
        return heights


def _to_clip(middle: Array, half: Array, shear: Array, side: float = 1.0) -> Array:
    """Returns the matrix that keeps the highest surface along a shear, or with a `side` of -1 the lowest."""
    flat = np.column_stack([np.eye(2), -shear, -middle]) / half[:, None]
    return np.vstack([flat, (0, 0, -side / LIMIT, 0), (0, 0, 0, 1)])


def tops_of(scenery: Scenery, window: Window, side: int) -> Array:
    """Returns a map of its highest surface."""
    depth, tops, half = Depth((side, side)), Field((side, side)), np.full(2, window.width / 2)
    with draw_to_depth(depth):
        drawing = scenery.drawing(lambda low, _: np.full(len(low), window.width / side))
        drawing.draw(SCENERY, _to_clip(window.low + half, half, np.zeros(2)))
    HEIGHTS(tops, drawn=depth, heights=(LIMIT, -2 * LIMIT), empty=EMPTY)
    return tops.read()[..., 0]


class _Surveyor:
    """Works out the columns of windows of one size."""

    def __init__(self, ways: Ways, side: int) -> None:
        self._ways, self._side, size = ways, side, (side, side)
        self._tops, self._floors, self._slants = Depth(size), Depth(size), Depth((4 * side, 4 * side))
        self._top, self._surfaces, self._under = Field(size), Field(size, 2), PingPong(size, 4)
        self._over, self._heights = Field(size, 4), Field(size, 4)

    def columns(self, scenery: Scenery, window: Window) -> Columns:
        texel, half = window.width / self._side, np.full(2, window.width / 2)
        middle, slant = window.low + half, float(np.abs(SIDES).max())

        def texel_at(low: Array, high: Array) -> Array:
            apart = np.maximum(low[:, :2] - middle, middle - high[:, :2]).max(1) - half[0]
            reach = slant * (high[:, 2] - window.base).clip(0, window.width + 100) + 0.2 * window.width
            return np.where(apart < reach, texel, np.inf)

        drawing = scenery.drawing(texel_at)
        with draw_to_depth(self._tops):
            drawing.draw(SCENERY, _to_clip(middle, half, np.zeros(2)))
        ways = self._draw_slants(drawing, window)
        with draw_to_depth(self._floors):
            drawing.draw(_FLOORS, _to_clip(middle, half, np.zeros(2), -1), **ways)
        _SURFACES(self._surfaces, tops=self._tops, floors=self._floors, limit=LIMIT, empty=EMPTY, texel=texel)
        column: dict[str, Input] = ways | {
            "surfaces": self._surfaces,
            "window": (*window.low.tolist(), texel),
        }
        under, gain = self._under, self._ways.gain
        _EXPOSURE(under.now, IS_FLOOR=1, of_floor=self._over, gain=gain, **column)
        stride = max(min(_SOFTNESS, 0.04 * window.width) / texel / 4, 0.3)
        for along in ((stride, 0.0), (0.0, stride)):
            _SOFTEN(under, surfaces=self._surfaces, stride=along, rise=0.5 * stride * texel)
        _EXPOSURE(self._over, IS_FLOOR=0, of_floor=under.now, gain=gain, **column)
        _HEIGHTS(self._heights, of_floor=under.now, of_top=self._over, sunk=SUNK, **column)
        return Columns(window, self._heights.read(), under.now.read(), self._over.read())

    def _draw_slants(self, drawing: Drawing, window: Window) -> dict[str, Input]:
        """Returns the inputs of ways.glsl. Each tile holds the window's columns, as far up as they matter."""
        HEIGHTS(self._top, drawn=self._tops, heights=(LIMIT, -2 * LIMIT), empty=window.base)
        rises = (self._top.read() - window.base).clip(-window.width, 1.5 * window.width)
        falling, ground = self._ways.shears, window.width / 16
        spans = [(min(rises.min(), -ground), max(rises.max(), 2 * ground))] * len(falling)
        lowest, highest = window.base + np.array([*spans, *[(-ground, ground)] * len(SIDES)]).T[..., None]
        shears = np.concatenate([falling, SIDES])
        middles = window.low + window.width / 2 - shears * (lowest + highest) / 2
        halves = 0.51 * window.width + np.abs(shears) * (highest - lowest) / 2
        with draw_to_depth(self._slants):
            for way, (middle, half, shear) in enumerate(zip(middles, halves, shears, strict=True)):
                draw_within((way % 4 * self._side, way // 4 * self._side, self._side, self._side))
                drawing.draw(SCENERY, _to_clip(middle, half, shear), True)
        rows = np.zeros((len(shears), 12))
        rows[:, :7] = np.column_stack([shears, middles, halves, 2 * halves.max(1) / self._side])
        rows[: len(falling), 8 : 8 + WINDS] = self._ways.weights
        counts = len(falling), len(shears)
        return {"slants": self._slants, "ways": Table.from_array(rows), "way_counts": counts, "limit": LIMIT}
