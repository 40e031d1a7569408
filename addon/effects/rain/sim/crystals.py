"""The map of all the ice that frost can bring to a surface, and of when each texel freezes.

Ferns start on the outline of the glass. Glass that is too large for that repeats a tile of them.
"""

import math
import zlib
from dataclasses import dataclass, replace

import numpy as np

from ....arrays import Array, unit
from ....gpu import readback
from ....gpu.field import Field, Size, Table
from ....gpu.passes import Pass
from ....gpu.program import Draw, draw_to
from ....surface.chart import Chart
from . import ferns
from .glass import neighbours

_STROKES = Draw("rain/strokes.glsl")
_CRYSTALS = Pass("rain/crystals.glsl")

_CELL = 0.001  # m
_MOST_CELLS = 600_000  # A larger pane has larger ferns.
_LARGEST = 2.2  # m along the longer side of a chart that needs no tile
_TILE, _TILE_CELLS = 1.2, 760  # m and cells along its side
_FINEST, _MOST_TEXELS = 0.00022, 4096
_SEED_SPACING = 9  # cells along the outline
_SPARSE, _DENSE = 22_000, 4000  # cells for each seed in the open: on a pane, and on closed glass
_CREEP = 9.0  # steps in which a film of ice spreads one cell from a fern
_ROOMY = 200  # cells from the outline to the middle of a pane. A smaller one has narrower rime.
_FAR = 1e6
_EDGE_SIDE = 512  # cells, at the most, in which the distance to the outline of tiled glass is known


@dataclass(frozen=True)
class Outline:
    """Lengths are in metres on the chart."""

    ends: Array  # (E, 2, 2)
    inwards: Array  # (E, 2)
    heights: Array  # (E, 2): of the ends, from 0 at the lowest to 1

    @classmethod
    def of(cls, chart: Chart, up: Array) -> "Outline":
        points, flat = chart.triangles.points, chart.triangles.uv * chart.size * chart.texel
        triangle, opposite = np.nonzero(neighbours(points) < 0)
        corners = triangle[:, None], (opposite[:, None] + (1, 2)) % 3
        ends, rise = flat[corners], points @ up
        across = unit((ends[:, 1] - ends[:, 0]) @ ((0, 1), (-1, 0)))
        inwards = across * np.sign(np.sum(across * (flat[triangle, opposite] - ends[:, 0]), 1))[:, None]
        return cls(ends, inwards, (rise[corners] - rise.min()) / max(np.ptp(rise), 0.01))

    def spaced(self, step: float) -> tuple[Array, Array, Array]:
        """Returns places all along it, each with the way in and its height."""
        lengths = np.linalg.norm(self.ends[:, 1] - self.ends[:, 0], axis=1)
        totals, along = np.cumsum(lengths), np.arange(step / 2, lengths.sum(), step)
        edge = np.searchsorted(totals, along).clip(0, len(totals) - 1)
        last = (totals[edge] - along) / lengths[edge]
        shares = np.column_stack([last, 1 - last])
        places = np.einsum("ij,ijk->ik", shares, self.ends[edge])
        return places, self.inwards[edge], np.sum(shares * self.heights[edge], 1)

    def distances(self, shape: tuple[int, int], cell: float) -> Array:
        """Returns how many cells each cell of a grid is from the outline."""
        found = np.full(shape, _FAR, np.float32)
        column, row = (self.spaced(cell / 2)[0] / cell).astype(int).T
        found[row.clip(0, shape[0] - 1), column.clip(0, shape[1] - 1)] = 0
        return _spread(found, 1.0)


def _spread(values: Array, cost: float) -> Array:
    """Lowers each cell to another's value plus the `cost` of each cell between. The grid's sides join."""
    for step in 2 ** np.arange(max(values.shape).bit_length() - 1)[::-1]:
        for way in np.ndindex(3, 3):
            shift = (np.array(way) - 1) * step
            values = np.minimum(values, np.roll(values, shift, (0, 1)) + cost * math.hypot(*shift))
    return values


def _on_mesh(chart: Chart, shape: tuple[int, int]) -> Array:
    return Chart(replace(chart.grid, size=shape[::-1]), chart.triangles).on_mesh()


def _grid(metres: Array, cell: float) -> tuple[int, int]:
    width, height = np.maximum(np.round(metres / cell), 2).astype(int).tolist()
    return height, width


def _edge_seeds(outline: Outline, cell: float, random: np.random.Generator) -> Array:
    """Returns seeds along the outline. Cold air sinks, so the lowest start first."""
    places, inwards, heights = outline.spaced(_SEED_SPACING * cell)
    count, phases = len(places), random.uniform(0, math.tau, 2)
    lean = 0.55 * np.sin(places @ (0.021, 0.017) / cell + phases[0]) + random.normal(0, 0.35, count)
    late = 90 * heights + 18 * (1 + np.sin(places @ (0.013, -0.019) / cell + phases[1]))
    headings, sizes = np.arctan2(inwards[:, 1], inwards[:, 0]) + lean, 0.1 + 1.2 * random.random(count) ** 1.5
    return np.column_stack([places / cell + inwards, headings, late * random.uniform(0.5, 1, count), sizes])


def _loose_seeds(is_open: Array, start: float, cells_each: int, random: np.random.Generator) -> Array:
    """Returns seeds scattered over the open glass, where ferns start on specks of dust."""
    cells = np.argwhere(is_open)[:, ::-1]
    count = math.ceil(len(cells) / cells_each)
    places, headings = random.permutation(cells)[:count] + 0.5, random.uniform(0, math.tau, count)
    return np.column_stack([places, headings, start + random.uniform(0, 200, count), np.full(count, 1.3)])


def _wrapped(strokes: Array, shape: tuple[int, int]) -> Array:
    """Repeats those near a side of a tile on the other side."""
    for axis, side in enumerate(shape[::-1]):
        copies = strokes[np.abs(strokes["start"][:, axis] - side / 2) > side / 2 - 5]
        copies["start"][:, axis] -= side * np.sign(copies["start"][:, axis] - side / 2)
        strokes = np.concatenate([strokes, copies])
    return strokes


def _paint(
    is_glass: Array, seeds: Array, edge: Array | None, size: Size, random: np.random.Generator
) -> Array:
    """Returns `Crystals.values`. `edge` is the distance to the outline, which a tile lacks."""
    strokes, (height, width) = ferns.grow(is_glass, seeds, random), is_glass.shape
    times: Array = np.full(is_glass.shape, _FAR, np.float32)
    column, row = strokes["start"].astype(int).T
    np.minimum.at(times, (row % height, column % width), strokes["time"])
    apart, times = _spread(np.where(times < _FAR, 0, times), 1.0), _spread(times, _CREEP)
    # A time becomes the share of the glass that has frozen by then.
    shares = np.linspace(0, 1, 33)
    steps = np.quantile(times[is_glass] if is_glass.any() else times, shares) + shares
    strokes["time"], times = np.interp(strokes["time"], steps, shares), np.interp(times, steps, shares)

    strokes = np.concatenate([strokes, ferns.stars(times, random)])
    if edge is None:
        strokes, edge = _wrapped(strokes, (height, width)), np.full(times.shape, _FAR)
    drawn, result = Field(size, 4), Field(size, 4)
    with draw_to(drawn, add=True):
        table = Table.from_array(strokes.view(np.float32).reshape(-1, ferns.STROKE.itemsize // 4))
        _STROKES.numbered(2 * len(strokes), strokes=table, grid=(width, height, width / size[0]))
    cells = Field.from_array(np.dstack([times, apart, edge, 0 * edge]))
    _CRYSTALS(result, drawn=drawn, cells=cells)
    return readback.read(result)[::-1]


class Crystals:
    """In `values`, red and green are the ice's slope along the map, and blue is its thickness.

    Alpha is when it freezes, from 0 to 1.
    """

    def __init__(self, chart: Chart, outline: Outline, scale: float, seed: int) -> None:
        random, metres = np.random.default_rng([seed, 4]), np.array(chart.size) * chart.texel
        longest = min(2 * max(chart.size), _MOST_TEXELS)
        self.repeats: Array | None = None  # of the tile, across the chart and up it
        self.inset = np.zeros((1, 1))  # m from the outline to each part of tiled glass
        if metres.max() > _LARGEST * scale:
            is_glass, cell = np.ones((_TILE_CELLS,) * 2, bool), metres.max() / _EDGE_SIDE
            self.values = _paint(
                is_glass, _loose_seeds(is_glass, 0, _SPARSE, random), None, (longest,) * 2, random
            )
            self.repeats, shape = metres / (_TILE * scale), _grid(metres, cell)
            if len(outline.ends):
                self.inset = outline.distances(shape, cell) * cell * _on_mesh(chart, shape)
            return
        cell = max(_CELL * scale, math.sqrt(metres.prod() / _MOST_CELLS))
        shape = _grid(metres, cell)
        is_glass, edge = _on_mesh(chart, shape), outline.distances(shape, cell)
        seeds = _edge_seeds(outline, cell, random)
        start, cells_each = (250, _SPARSE) if len(seeds) else (0, _DENSE)
        loose = _loose_seeds(is_glass & (edge > 60), start, cells_each, random)
        edge *= max(_ROOMY / edge[is_glass].max(initial=1), 1)
        height, width = _grid(metres, max(metres.max() / longest, _FINEST * scale))
        self.values = _paint(is_glass, np.concatenate([seeds, loose]), edge, (width, height), random)


_last: dict[object, Crystals] = {}


def grown(chart: Chart, up: tuple[float, ...], scale: float, seed: int) -> Crystals:
    """Returns a chart's crystals. The last two are kept, as each change to a setting brings a new still."""
    outline = Outline.of(chart, np.array(up))
    digests = (zlib.crc32(each.tobytes()) for each in (chart.triangles.uv, outline.ends, outline.heights))
    key = chart.size, chart.texel, scale, seed, *digests
    _last[key] = _last.pop(key) if key in _last else Crystals(chart, outline, scale, seed)
    for old in list(_last)[:-2]:
        del _last[old]
    return _last[key]
