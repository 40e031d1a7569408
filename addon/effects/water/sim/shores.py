"""Where water ends, at its outline and at whatever stands in it, and how deep it is."""

from collections.abc import Container, Sequence

import numpy as np

from ....arrays import Array, area_vectors, bounds, counted, transform, unit
from ....surface.chart import GUTTER, Chart
from ....surface.contact import Contact, heights_of
from ....surface.state import State, nested, part_of
from ....surface.sweep import Motion, Shape
from . import waterline
from .plane import Plane

DEEP = 200.0  # m, below which no bed is looked for
SWASH = 0.03  # m above the water to which waves can run up a bank

_NO_BED = np.full((1, 1), np.nan, "f4")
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
        self._wet = chart.on_mesh()
        self._outside = np.zeros_like(self._wet) if is_open else ~self._wet
        self._outline = _outline(self._outside, chart.texel)
        self._standing: list[
            tuple[Shape | None, Array]
        ] = []  # each body and its matrix, when walls were built
        self._low, self._high = chart.low, chart.high
        self.bed, self.dry, self.barriers = _NO_BED, self._outside, self._outline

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
        self.bed = -heights_of(beds, plane.to_pixels(size), size, SWASH, -DEEP) if beds else _NO_BED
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
        depths = self.bed[resized(self._wet, self.bed.shape) | (self.bed.size == 1)]
        found = float(np.fmax.reduce(depths, initial=without_bed * np.isnan(depths).any()))
        return found if found > 0.005 else 0.0

    @property
    def shoals(self) -> bool:
        """Whether much of the water is far shallower than the rest."""
        depths = np.nan_to_num(self.bed, nan=DEEP)[resized(self._wet & ~self.dry, self.bed.shape)]
        return bool(len(depths) and np.mean(depths < 0.5 * depths.max()) > 0.05)

    def crossed(self, low: Array, size: Array, spacing: float, texel: float) -> Array:
        """Returns the cells of a grid that barriers cross. Its node 0 is `low` spacings from the origin."""
        # Waves pass round a post that is much thinner than they are long.
        ends = self.barriers[self.barriers[:, 4] > spacing / 2, :4].reshape(-1, 2, 2) / spacing - low
        least, most = bounds(ends, 1)
        if not len(ends := ends[_all((most >= 0) & (least < size))]):
            return np.zeros((0, 2), int)
        steps = np.ceil(2 * np.maximum(*np.abs(ends[:, 1] - ends[:, 0]).T)).astype(int).clip(1)
        which, step = counted(steps)
        start, way = ends[which, 0], (ends[:, 1] - ends[:, 0])[which] / steps[which, None]
        if spacing > texel:  # Land that is wider than a cell needs no barrier, which would shrink the water.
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
        return cells[_all((cells >= 0) & (cells < size))]

    def _dry_at(self, x: Array, y: Array) -> Array:
        height, width = self.dry.shape
        return self.dry[y.astype(int).clip(0, height - 1), x.astype(int).clip(0, width - 1)]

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


def _all(pairs: Array) -> Array:
    return pairs[:, 0] & pairs[:, 1]


def _texels(shares: Array, count: int) -> Array:
    return (shares * count).astype(int).clip(0, count - 1)


def resized(values: Array, shape: tuple[int, ...]) -> Array:
    """By the nearest texel."""
    rows, columns = (
        _texels((np.arange(new) + 0.5) / new, old) for new, old in zip(shape, values.shape, strict=True)
    )
    return values.take(rows, 0).take(columns, 1)


def _outline(outside: Array, texel: float) -> Array:
    """A barrier between each texel of water and any beside it that is not."""
    found = []
    for axis, across in ((0, np.array([0.5, 0])), (1, np.array([0, 0.5]))):
        edges = np.diff(outside, axis=axis)
        middles = np.stack(np.divmod(np.flatnonzero(edges), edges.shape[1])[::-1], 1) + across[::-1] - GUTTER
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
