"""The net of light that waves cast on a level floor."""

import numpy as np

from ....arrays import Array, unit
from ....gpu.field import Field, PingPong
from ....gpu.program import Draw, Geometry, draw_to
from ....surface.chart import Chart, blur_map
from ....surface.state import State

_REFRACT = Draw("water/caustics.glsl")

IOR = 1.333
_MAX_CELLS = 512  # along the longer side
_SUN_SPREAD = 0.003  # radians: the spread of the sun's disc under water, which blurs the net


def _axes(chart: Chart) -> Array:
    """Rows: the directions in surface space of the map's x and y, and of height."""
    triangles = chart.triangles
    largest = triangles.areas.argmax()
    uv, points = triangles.uv[largest], triangles.points[largest]
    along = unit(np.linalg.solve(uv[1:] - uv[0], points[1:] - points[0]))
    return np.vstack([along, unit(triangles.normals.mean((0, 1)))])


def _pointing_down(light: Array, up: Array) -> Array:
    """The light's direction. One from below the horizon is turned so that it just grazes the water."""
    return unit(light - up * max(light @ up + 0.05, 0))


def drift(light: Array, up: Array) -> Array:
    """How far light moves sideways in each metre that it sinks through still water."""
    light = _pointing_down(light, up)
    sideways = (light - up * (light @ up)) / IOR
    return sideways / np.sqrt(1 - sideways @ sideways)


class Caustics:
    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        self._axes = _axes(chart)
        self._smooth, self._light = PingPong(chart.size), PingPong(chart.size)
        self._cell = max(max(chart.size) / _MAX_CELLS, 1.0)
        across, up = (round(length / self._cell) + 1 for length in chart.size)
        x, y = np.meshgrid(np.linspace(0, 1, across), np.linspace(0, 1, up))
        first = np.arange(across * up).reshape(up, across)[:-1, :-1].reshape(-1, 1)
        triangles = first + np.array([0, 1, across + 1, 0, across + 1, across])
        self._grid = Geometry(triangles.reshape(-1, 3), corner=np.column_stack([x.ravel(), y.ravel()]))

    def state(self) -> dict[str, Array]:
        """The axes are those of the pose in which this was made."""
        return {"axes": self._axes}

    def restore(self, state: State) -> None:
        self._axes = state["axes"]

    def paint(self, height: Field, light: Array, depth: float) -> Field:
        """The light on a floor `depth` metres down, as a multiple of what still water lets through.

        Each texel holds the spot that light through that texel would reach if the water were still.
        """
        chart = self._chart
        direction = self._axes @ _pointing_down(light, self._axes[2])
        sigma = float(np.clip(_SUN_SPREAD * depth / chart.texel, 0.7 * self._cell, 16))
        blur_map(self._smooth, height, chart.places, sigma)
        self._light.now.clear(0.0)
        with draw_to(self._light.now, add=True):
            _REFRACT(self._grid, height=self._smooth.now, light=(*direction, IOR), scale=(chart.texel, depth))
        blur_map(self._light, self._light.now, chart.places, max(sigma / 2, 0.7))
        return self._light.now
