"""Lets slopes that are too steep slide until they hold.

Each round trades between columns a different way and distance apart. Every direction is tried, so the
angle of repose is the same in all of them, and long jumps make the pace independent of resolution.
"""

import functools
import math

import numpy as np

from ....arrays import Array, unit
from ....gpu.field import Size
from ....gpu.passes import Pass
from ....gpu.program import Input
from ....gpu.regions import Region
from ....surface.simulation import StepInput
from ....surface.state import State
from .columns import Columns
from .plan import Plan

_LIE = Pass("ground/up_vector.glsl")
_SLUMP = Pass("ground/slump.glsl")
_PACK = Pass("ground/slump_pack.glsl")
_SLUMP_PACKED = Pass("ground/slump_packed.glsl")
_UNPACK = Pass("ground/slump_unpack.glsl")

_ROUNDS = 36  # in one slump time
_SHARE = 0.22  # of the excess, moved in a round. With four partners, a quarter is the most that is stable
_TOPPLE_TIME = 0.25  # s
_MOST_ROUNDS = 256
_STEEPEST = 0.88  # of the angle of repose: steeper ground counts as this steep
_TURN, _STRIDE = 0.7548776662, 0.5698402910  # steps that fill the unit square evenly


class Slump:
    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._rest = columns.chart.triangles
        self._round = 0

    @functools.cached_property
    def _plan(self) -> Plan | None:
        return Plan.of(self._columns.chart.grid, self._rest)

    @property
    def _longest(self) -> float:
        """The longest jump, in texels."""
        return min(max(0.6 * self._columns.settings.depth / self._columns.chart.texel, 3.0), 96.0)

    def state(self) -> dict[str, Array]:
        return {"round": np.array(self._round)}

    def restore(self, state: State) -> None:
        self._round = int(state["round"])

    def slide(self, unsettled: Region, frame: StepInput) -> Region:
        """Works towards the angle of repose. Gives where the layer may have changed."""
        return self._run(unsettled, frame, self._columns.settings.slump_time, topples=False)

    def topple(self, tall: Region, frame: StepInput) -> Region:
        """Brings down heaps that are pushed higher than the layer is deep, whatever they are made of."""
        return self._run(tall, frame, _TOPPLE_TIME, topples=True)

    def _run(self, start: Region, frame: StepInput, time: float, topples: bool) -> Region:
        columns, settings, chart = self._columns, self._columns.settings, self._columns.chart
        pull = 1.0 if settings.own_gravity else np.linalg.norm(frame.gravity) / 9.81
        wanted = _ROUNDS * frame.seconds * math.sqrt(pull) / time
        if not wanted or not start:
            return start
        region, rounds = start.grown(self._longest), min(math.ceil(wanted - 1e-6) or 1, _MOST_ROUNDS)
        # A long jump leaves an echo of each sharp edge, which the shorter ones after it smooth away.
        jumps = sorted((self._next_jump() for _ in range(rounds)), key=lambda jump: -math.hypot(*jump))
        up, steepest = -unit(frame.gravity) * (not settings.own_gravity), _STEEPEST * settings.repose
        trade = {
            "limits": (math.tan(settings.repose), settings.cohesion, chart.texel, columns.stretch or 1e9),
            "rate": _SHARE * min(wanted / rounds, 1),
            "TOPPLES": topples,
            **columns.inputs,
        }
        plan = self._plan if chart.triangles is self._rest else None
        if plan and (topples or plan.steepest(up) <= steepest):
            self._packed(region, jumps, plan, up, trade)
        else:
            self._in_full(region, jumps, steepest, up, trade)
        return region

    def _packed(
        self, region: Region, jumps: list[Size], plan: Plan, up: Array, trade: dict[str, Input]
    ) -> None:
        """The quicker way, for where every column leans alike."""
        columns, scratch = self._columns, self._columns.scratch
        ways = {"spans": plan.spans, "lift": plan.axes @ plan.lift, "upward": plan.axes @ up}
        with region.tile_mask.clearing_after(scratch.now, scratch.spare) as within:
            places, axis = columns.chart.places, plan.axes[2]
            _PACK(scratch.now, within, layer=columns.layer.now, places=places, axis=axis, **columns.inputs)
            for jump in jumps:
                _SLUMP_PACKED(scratch, within, jump=jump, **ways, **trade)
            columns.layer.step(_UNPACK, region, slumped=scratch.now)

    def _in_full(
        self, region: Region, jumps: list[Size], steepest: float, up: Array, trade: dict[str, Input]
    ) -> None:
        columns, chart, lie = self._columns, self._columns.chart, self._columns.scratch.now
        shape, lift = {"places": chart.places, "normals": chart.normals}, chart.triangles.lift
        trade = trade | {"lift": (0, 0, 0) if lift is None else lift, "HAS_LIFT": lift is not None}
        with region.tile_mask.clearing_after(lie) as within:
            _LIE(lie, within, up=up, steepest=steepest, **shape, **columns.inputs)
            for jump in jumps:
                columns.layer.step(_SLUMP, region, lie=lie, jump=jump, **shape, **trade)

    def _next_jump(self) -> Size:
        """Long ones, which move the bulk, take turns with short ones."""
        self._round += 1
        pair, is_long = divmod(self._round, 2)
        share, angle = pair * _STRIDE % 1, self._round * _TURN % 1 * math.pi / 2
        length = self._longest * (0.3 + 0.7 * share) if is_long else max(0.3 * self._longest, 2.5) ** share
        return round(length * math.cos(angle)), round(length * math.sin(angle))
