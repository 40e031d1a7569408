"""Where water ends: at its outline, and at whatever stands in it."""

from collections.abc import Sequence

import numpy as np

from ....arrays import Array
from ....gpu.field import Field, Size
from ....gpu.passes import Pass
from ....surface.chart import Chart
from ....surface.contact import Contact
from ....surface.state import State, nested, part_of
from ....surface.sweep import Motion, Shape
from .pools import StillPools

_BUILD = Pass("water/shores.glsl")

_CELLS = 64  # along a side of the coarse grid that distance from the water is measured on
_SURROUNDS = 0.98  # a body that covers this share of the water is the room it is in, and not a shore


class Shores:
    """`field` covers the chart and its margin, and says what each texel does to a wave.

    It is -1 in a wall and 1 in open water. It falls from 1 to 0 across the sponge, a band outside the outline
    that absorbs the waves that leave.
    """

    def __init__(self, chart: Chart, size: Size, sponge: float) -> None:
        """`sponge` is its thickness in texels; with none, the outline is a wall."""
        self._contact = Contact(chart, is_shore=True)
        places = chart.places.read()
        self._wet = places[..., 3] > 0.75
        self._pools: StillPools | None = StillPools(places[..., :3], self._wet)  # until all are stirred
        self._without_pools: Array | None = None  # `field`, with still pools as open water
        self._contact_depth = chart.texel / 100
        open_water = np.zeros(size[::-1], bool)
        open_water[: chart.size[1], : chart.size[0]] = self._wet
        outline = 1 - np.clip(_distance(open_water) / sponge, 0, 0.999) if sponge else open_water * 2.0 - 1
        self._outline = Field.from_array(np.where(open_water, 1.0, outline)[..., None])
        self._walled = Field(size)
        self._standing: list[tuple[Shape, Array]] = []  # each body and its matrix, when walls were built
        self._low, self._high = chart.low, chart.high
        self.field = self._outline

    def update_walls(self, standing: Sequence[Motion]) -> None:
        """Builds the walls again if the bodies that stand in the water have changed."""
        if len(standing) == len(self._standing) and all(
            body.later is shape and np.allclose(body.end, matrix, 0, self._contact_depth)
            for body, (shape, matrix) in zip(standing, self._standing, strict=True)
        ):
            return
        self._standing = [(body.later, body.end) for body in standing]
        walls = [body for body in standing if not self._surrounds_water(body)]
        gap = self._contact.gap(walls, -self._contact_depth, 0.0, start=1)
        _BUILD(self._walled, outline=self._outline, gap=gap, contact_depth=self._contact_depth)
        self.field, self._without_pools = self._walled, None
        if self._pools:
            self._pools.forget_walls()

    def stir(self, lows: Array, highs: Array) -> None:
        """Call in each frame, with the boxes of all that makes waves. Still pools are walled off."""
        pools = self._pools
        if not pools or (not len(lows) and np.array_equal(pools.mask, self._wet)):
            return
        height, width = self._wet.shape
        if self._without_pools is None:
            self._without_pools = self.field.read()
        if is_new := pools.needs_walls:
            pools.split(self._wet & (self._without_pools[:height, :width, 0] > 0))
        if pools.stir(lows, highs) or is_new:
            values = self._without_pools.copy()
            if not np.array_equal(pools.mask, self._wet):
                values[:height, :width][pools.mask] = -1
            self._walled.upload(values)
            self.field = self._walled
        if not pools.mask.any():
            self._pools = self._without_pools = None

    def state(self) -> dict[str, Array]:
        matrices = np.array([matrix for _, matrix in self._standing])
        field = self.field.read() if self._without_pools is None else self._without_pools
        still = {"still": self._pools.mask} if self._pools else {}
        return {"field": field, "matrices": matrices, **still} | nested(contact=self._contact.state())

    def restore(self, state: State, standing: Sequence[Motion]) -> None:
        """`standing` is what `update_walls` was last given."""
        self._walled.upload(state["field"])
        self.field = self._walled
        if self._pools and "still" in state:
            self._pools.mask = state["still"]
        else:
            self._pools = None
        self._standing = list(zip((body.later for body in standing), state["matrices"], strict=True))
        self._contact.restore(part_of(state, "contact"))

    def _surrounds_water(self, body: Motion) -> bool:
        slack = 0.05 * (self._high - self._low)
        if (body.low > self._low + slack).any() or (body.high < self._high - slack).any():
            return False
        gap = self._contact.gap([body], -self._contact_depth, 0.0, start=1).read()[..., 0]
        return bool((gap[self._wet] < 0).sum() > _SURROUNDS * self._wet.sum())


def _distance(wet: Array) -> Array:
    """Roughly how many texels each is from a wet one, on a map that wraps."""
    nodes = [np.linspace(0, length, _CELLS, endpoint=False) for length in wet.shape]
    is_edge = wet & ~(np.roll(wet, 1, 0) & np.roll(wet, -1, 0) & np.roll(wet, 1, 1) & np.roll(wet, -1, 1))
    edge = np.argwhere(is_edge)
    edge = edge[:: 1 + len(edge) // 2000]
    rows, columns = (
        ((node[:, None] - edge[:, axis] + length / 2) % length - length / 2) ** 2
        for axis, (node, length) in enumerate(zip(nodes, wet.shape, strict=True))
    )
    coarse = np.sqrt([(row + columns).min(1, initial=np.inf) for row in rows]).clip(0, max(wet.shape))
    coarse[wet[np.ix_(*(node.astype(int) for node in nodes))]] *= -1
    rows, columns = (
        np.array([np.interp(np.arange(length), node, one, period=length) for one in np.eye(_CELLS)], "f4")
        for node, length in zip(nodes, wet.shape, strict=True)
    )
    return rows.T @ coarse.astype("f4") @ columns
