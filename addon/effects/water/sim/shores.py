"""Where water ends, at its outline and at whatever stands in it, and how deep it is."""

from collections.abc import Container, Sequence
from itertools import product

import numpy as np

from ....arrays import Array, area_vectors, counted, transform, unit
from ....surface.chart import GUTTER, Chart
from ....surface.contact import Contact, heights_of
from ....surface.state import State, nested, part_of
from ....surface.sweep import Motion, Shape
from . import waterline
from .plane import Plane

DEEP = 200.0  # m, below which no bed is looked for
SWASH = 0.03  # m above the water to which waves can run up a bank

_GENTLE = 0.7  # the least upward part of a bank's normal. Anything steeper is a wall
_BESIDE = np.array([0.4, 0.8, 1.2, 1.6])  # cells to either side of a barrier
_SURROUNDS = 0.98  # a body that covers this share of the water is the room it is in, and not a shore


class Shores:
    """`bed` and `dry` are maps over the chart, and `barriers` are lines in the plane's space.

    `bed` holds depths, which are negative on a bank and NaN where there is no bed. Each barrier has its two
    ends, and then the size of the thing that it belongs to.
    """

    def __init__(self, chart: Chart, is_open: bool) -> None:
        """If it `is_open`, the water goes on beyond its outline."""
        self._contact, self._contact_depth = Contact(chart, is_shore=True), chart.texel / 100
        self._wet = chart.places.read()[..., 3] > 0.75
        self._outside = np.zeros_like(self._wet) if is_open else ~self._wet
        self._outline = _outline(self._outside, chart.texel)
        self._standing: list[
            tuple[Shape | None, Array]
        ] = []  # each body and its matrix, when walls were built
        self._low, self._high = chart.low, chart.high
        self.bed, self.dry, self.barriers = np.full((1, 1), np.nan, "f4"), self._outside, self._outline

    def update(self, standing: Sequence[Motion], boats: Container[Motion], plane: Plane) -> bool:
        """Starts again if the bodies that stand in or under the water have changed, and says if so.

        Those that are `boats` are no bed.
        """
        if len(standing) == len(self._standing) and all(
            body.later is (shape or body.earlier) and np.allclose(body.end, matrix, 0, self._contact_depth)
            for body, (shape, matrix) in zip(standing, self._standing, strict=True)
        ):
            return False
        self._standing = [(body.later, body.end) for body in standing]
        size = plane.reduced(1024)
        beds = [body for body in standing if body not in boats]
        self.bed = -heights_of(beds, plane.to_pixels(size), size, SWASH, -DEEP)
        crossing = [
            body for body in standing if plane.box(body)[1, 2] > 0 and not self._surrounds_water(body)
        ]
        self.dry = self._outside
        if crossing:
            is_bank = resized(self.bed, self._wet.shape) < 0
            self.dry = self._outside | (self._covered(crossing) & ~is_bank)
        self.barriers = np.concatenate([self._outline, *(_barriers(body, plane) for body in crossing)])
        return True

    def sheet(self, size: tuple[int, int]) -> Array:
        """The texels of a smaller map that are on the water's mesh, or next to it."""
        padded = np.pad(resized(self._wet, size[::-1]), 1)
        return padded[:-2, 1:-1] | padded[2:, 1:-1] | padded[1:-1, :-2] | padded[1:-1, 2:]

    def deepest(self, without_bed: float) -> float:
        """Water that lies flat on a floor is a film that the artist has laid there, and not a dry bed."""
        depths = np.nan_to_num(self.bed, nan=without_bed)[resized(self._wet, self.bed.shape)]
        found = float(depths.max(initial=0))
        return found if found > 0.005 else 0.0

    @property
    def shoals(self) -> bool:
        """Whether much of the water is far shallower than the rest."""
        depths = np.nan_to_num(self.bed, nan=DEEP)[resized(self._wet & ~self.dry, self.bed.shape)]
        return bool(len(depths) and np.mean(depths < 0.5 * depths.max()) > 0.05)

    def closed(self, low: Array, size: Array, spacing: float, texel: float) -> Array:
        """Which cells of a grid are in a wall. Its first node is `low` spacings from the origin."""
        is_coarse, found = spacing > texel, np.ones(size[::-1], bool)
        x, y = ((low[axis] + np.arange(size[axis] + 1)) * spacing / texel + GUTTER for axis in (0, 1))
        # A coarse cell is closed if its middle is dry, and a fine one if all the texels round it are.
        for rows, columns in product(
            *([(at[:-1] + at[1:]) / 2] if is_coarse else [at[:-1], np.ceil(at[1:])] for at in (y, x))
        ):
            found &= self._dry_at(columns, rows[:, None])
        # Waves pass round a post that is much thinner than they are long.
        ends = self.barriers[self.barriers[:, 4] > spacing / 2, :4].reshape(-1, 2, 2) / spacing - low
        ends = ends[((ends.max(1) >= 0) & (ends.min(1) < size)).all(1)]
        steps = np.ceil(2 * np.abs(ends[:, 1] - ends[:, 0]).max(1)).astype(int).clip(1)
        which, step = counted(steps)
        start, way = ends[which, 0], (ends[:, 1] - ends[:, 0])[which] / steps[which, None]
        if is_coarse:  # Land that is wider than a cell needs no barrier, which would shrink the water.
            middles, across = start + way * (step[:, None] + 0.5) + low, unit(way[:, ::-1] * (1, -1))
            aside = np.outer((-1, 1), (1.0, *(_BESIDE * spacing / texel).clip(1)))
            beside = middles * spacing / texel + across * aside[..., None, None] + GUTTER + 0.5
            is_dry = self._dry_at(beside[..., 0], beside[..., 1])
            is_thin = ~(is_dry.all(1) & ~is_dry[::-1, 0]).any(0)
            start, way, step = start[is_thin], way[is_thin], step[is_thin]
        here, there = (np.floor(start + way * (step[:, None] + ahead)).astype(int) for ahead in (0, 1))
        # With both cells at each turn, the line cuts the corner off no open cell.
        cells = np.concatenate(
            [here, there, *(np.where(mask, here, there) for mask in np.eye(2, dtype=bool))]
        )
        cells = cells[((cells >= 0) & (cells < size)).all(1)]
        found[cells[:, 1], cells[:, 0]] = True
        return found

    def _dry_at(self, x: Array, y: Array) -> Array:
        height, width = self.dry.shape
        return self.dry[y.astype(int).clip(0, height - 1), x.astype(int).clip(0, width - 1)]

    def depths(self, low: Array, size: Array, spacing: float, plane: Plane) -> Array:
        """In the middle of each cell of that grid."""
        places = [
            (low[axis] + np.arange(size[axis]) + 0.5) * spacing / plane.texel + 0.5 + GUTTER
            for axis in (0, 1)
        ]
        x, y = (each / length for each, length in zip(places, plane.size, strict=True))
        return self.bed[np.ix_(_texels(y, len(self.bed)), _texels(x, self.bed.shape[1]))]

    def is_wet(self, places: Array, plane: Plane) -> Array:
        """Whether there is water at each."""
        uv = plane.uv(places[:, :2])
        at, on_bed = (
            (_texels(uv[:, 1], len(each)), _texels(uv[:, 0], each.shape[1])) for each in (self._wet, self.bed)
        )
        return self._wet[at] & ~self.dry[at] & ~(self.bed[on_bed] < -0.002)

    def state(self) -> dict[str, Array]:
        matrices = np.array([matrix for _, matrix in self._standing])
        found = {"bed": self.bed, "dry": self.dry, "barriers": self.barriers, "matrices": matrices}
        return found | nested(contact=self._contact.state())

    def restore(self, state: State) -> None:
        self.bed, self.dry, self.barriers = state["bed"], state["dry"], state["barriers"]
        self._standing = [(None, matrix) for matrix in state["matrices"]]
        self._contact.restore(part_of(state, "contact"))

    def _covered(self, bodies: Sequence[Motion]) -> Array:
        gap = self._contact.gap(bodies, -self._contact_depth, 0.0, start=1).read()[..., 0]
        return gap < -0.9 * self._contact_depth

    def _surrounds_water(self, body: Motion) -> bool:
        slack = 0.05 * (self._high - self._low)
        if (body.low > self._low + slack).any() or (body.high < self._high - slack).any():
            return False
        return bool(self._covered([body])[self._wet].sum() > _SURROUNDS * self._wet.sum())


def _texels(shares: Array, count: int) -> Array:
    return (shares * count).astype(int).clip(0, count - 1)


def resized(values: Array, shape: tuple[int, ...]) -> Array:
    """By the nearest texel."""
    rows, columns = (
        _texels((np.arange(new) + 0.5) / new, old) for new, old in zip(shape, values.shape, strict=True)
    )
    return values[rows][:, columns]


def _outline(outside: Array, texel: float) -> Array:
    """A barrier between each texel of water and any beside it that is not."""
    found = []
    for axis, across in ((0, np.array([0.5, 0])), (1, np.array([0, 0.5]))):
        middles = np.argwhere(np.diff(outside, axis=axis))[:, ::-1] + across[::-1] - GUTTER
        found.append(np.hstack([middles - across, middles + across]) * texel)
    return np.insert(np.concatenate(found), 4, np.inf, 1)


def _barriers(body: Motion, plane: Plane) -> Array:
    points = transform(plane.from_surface @ body.end, body.later.points)
    corners = points[waterline.near_level(points, body.later.triangles, -1e-4, SWASH)]
    is_gentle = np.abs(unit(area_vectors(corners))[:, 2]) > _GENTLE
    # A wall is cut a hair under the water, so that one whose top is level with it still counts.
    cuts = waterline.cut(corners[~is_gentle], -1e-4)[1], waterline.cut(corners[is_gentle], SWASH)[1]
    ends = np.concatenate(cuts)[..., :2]
    size = np.ptp(ends.reshape(-1, 2), axis=0).max() if len(ends) else 0.0
    return np.insert(ends.reshape(-1, 4), 4, size, 1)
