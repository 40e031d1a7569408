"""Lets slopes that are too steep slide until they hold.

Each round moves material between pairs of columns that lie one jump apart, and the jump's direction and
length change every round. Every direction is tried, so the angle of repose is the same in all of them, and
long jumps make the pace independent of resolution.
"""

import functools
import math

import numpy as np

from ....arrays import Array, unit
from ....gpu.field import Size
from ....gpu.passes import Pass, clearing_after
from ....gpu.program import Input
from ....gpu.regions import Region
from ....gpu.tile_lists import TileList
from ....surface.selection import Selection
from ....surface.simulation import StepInput
from ....surface.state import State
from ....surface.tiles import COPY
from .columns import Columns
from .projection import Projection

_UP_VECTOR = Pass("ground/up_vector.glsl")
_SLUMP = Pass("ground/slump.glsl")
_PACK = Pass("ground/slump_pack.glsl")
_SLUMP_PACKED = Pass("ground/slump_packed.glsl")
_UNPACK = Pass("ground/slump_unpack.glsl")

_ROUNDS = 36  # in one slump time
_RATE = 0.22  # of the excess, moved in a round. With four partners, a quarter is the most that is stable
_TOPPLE_TIME = 0.25  # s
_MAX_ROUNDS = 256
_STEEPEST = 0.88  # of the angle of repose: steeper ground counts as this steep
_ANGLE_STEP, _LENGTH_STEP = 0.7548776662, 0.5698402910  # the R2 sequence, which fills a square evenly


class Slump:
    """The tiles that it is given must reach `max_jump` beyond what is to move."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._rest = columns.chart.triangles
        self._rounds = [0, 0]  # so far, of sliding and of toppling

    @functools.cached_property
    def _projection(self) -> Projection | None:
        return Projection.fit(self._columns.chart.grid, self._rest)

    @property
    def max_jump(self) -> float:
        """The longest jump, in texels."""
        return min(max(0.6 * self._columns.settings.depth / self._columns.chart.texel, 3.0), 96.0)

    def state(self) -> dict[str, Array]:
        return {"rounds": np.array(self._rounds)}

    def restore(self, state: State) -> None:
        self._rounds = state["rounds"].tolist()

    def slide(self, unsettled: Selection, frame: StepInput) -> Region:
        """Works towards the angle of repose. Gives where the layer may have changed."""
        return self._run(unsettled, frame, self._columns.settings.slump_time, topples=False)

    def topple(self, tall: Selection, frame: StepInput) -> Region:
        """Brings down heaps that are pushed higher than the layer is deep, whatever they are made of."""
        return self._run(tall, frame, _TOPPLE_TIME, topples=True)

    def _run(self, around: Selection, frame: StepInput, time: float, topples: bool) -> Region:
        columns, settings, chart = self._columns, self._columns.settings, self._columns.chart
        gravity_in_g = 1.0 if settings.own_gravity else np.linalg.norm(frame.gravity) / 9.81
        wanted = _ROUNDS * frame.seconds * math.sqrt(gravity_in_g) / time
        rounds, first = min(math.ceil(wanted - 1e-6) or 1, _MAX_ROUNDS), self._rounds[topples]
        # Rounds count even with nothing to move, which only a software driver knows of.
        self._rounds[topples] += rounds * bool(wanted)
        if not wanted or not around:
            return columns.tiles.none
        # A long jump leaves a faint copy of each sharp edge, which the shorter ones after it smooth away.
        jumps = sorted(
            map(self._jump, range(first + 1, first + rounds + 1)), key=lambda jump: -math.hypot(*jump)
        )
        up, steepest = -unit(frame.gravity) * (not settings.own_gravity), _STEEPEST * settings.repose
        flux_inputs = {
            "limits": (
                math.tan(settings.repose),
                settings.cohesion,
                chart.texel,
                columns.max_texel_span or 1e9,
            ),
            "rate": _RATE * min(wanted / rounds, 1),
            "TOPPLES": topples,
            **columns.tiles.paging(),
            **columns.inputs,
        }
        projection = self._projection if chart.triangles is self._rest else None
        if projection and (topples or projection.steepest(up) <= steepest):
            self._slump_packed(around.tile_list, jumps, projection, up, flux_inputs)
        else:
            self._slump_general(around.tile_list, jumps, steepest, up, flux_inputs)
        return around.bound

    def _slump_packed(
        self,
        within: TileList,
        jumps: list[Size],
        projection: Projection,
        up: Array,
        flux_inputs: dict[str, Input],
    ) -> None:
        """The fast path, for ground with a Projection, on which up is the same at every texel."""
        columns, scratch = self._columns, self._columns.scratch
        vectors = {
            "texel_sides": projection.texel_sides,
            "lift": projection.axes @ projection.lift,
            "upward": projection.axes @ up,
        }
        places, axis = columns.chart.places, projection.axes[2]
        _PACK(scratch.now, within, layer=columns.layer, places=places, axis=axis, **columns.inputs)
        _SLUMP_PACKED.repeat(scratch, within, [{"jump": jump} for jump in jumps], **vectors, **flux_inputs)
        _UNPACK(columns.layer, within, slumped=scratch.now, spare=scratch.spare)

    def _slump_general(
        self, within: TileList, jumps: list[Size], steepest: float, up: Array, flux_inputs: dict[str, Input]
    ) -> None:
        columns, chart, up_vector = self._columns, self._columns.chart, self._columns.scratch.now
        shape, lift = {"places": chart.places, "normals": chart.normals}, chart.triangles.lift
        flux_inputs = flux_inputs | {
            "lift": (0, 0, 0) if lift is None else lift,
            "HAS_LIFT": lift is not None,
        }
        # Nothing flows to a texel that has no up vector, so the spare need not hold the layer there.
        now, spare = columns.layer, columns.scratch.spare
        with clearing_after(within, up_vector, spare):
            _UP_VECTOR(up_vector, within, up=up, steepest=steepest, **shape, **columns.inputs)
            for jump in jumps:
                _SLUMP(spare, within, previous=now, up_vector=up_vector, jump=jump, **shape, **flux_inputs)
                now, spare = spare, now
            if now is not columns.layer:
                COPY(columns.layer, within, previous=now)

    def _jump(self, number: int) -> Size:
        """Returns a round's offset in texels. Long jumps, which move the bulk, alternate with short ones."""
        (pair, is_long), longest = divmod(number, 2), self.max_jump
        share, angle = pair * _LENGTH_STEP % 1, number * _ANGLE_STEP % 1 * math.pi / 2
        length = longest * (0.3 + 0.7 * share) if is_long else max(0.3 * longest, 2.5) ** share
        return round(length * math.cos(angle)), round(length * math.sin(angle))
