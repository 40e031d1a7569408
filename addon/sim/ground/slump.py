"""Lets slopes that are too steep slide until they hold.

Each round trades between columns a different way and distance apart. Every direction is tried, so the
angle of repose is the same in all of them, and long jumps make the pace independent of resolution.
"""

import math

import numpy as np

from ...arrays import unit
from ...gpu.passes import Pass
from ...gpu.tiles import Region
from ..base import Frame
from .columns import Columns

_LIE = Pass("ground/lie.glsl")
_SLUMP = Pass("ground/slump.glsl")

_ROUNDS = 36  # in one slump time
_SHARE = 0.22  # of the excess, moved in a round. With four partners, a quarter is the most that is stable
_TOPPLE_TIME = 0.25  # s
_MOST_ROUNDS = 256
_STEEPEST = 0.88  # of the angle of repose: steeper ground counts as this steep
_TURN, _STRIDE = 0.7548776662, 0.5698402910  # steps that fill the unit square evenly


class Slump:
    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._round = 0

    @property
    def _longest(self) -> float:
        """The longest jump, in texels."""
        return min(max(0.6 * self._columns.settings.depth / self._columns.chart.texel, 3.0), 96.0)

    def slide(self, unsettled: Region, frame: Frame) -> Region:
        """Works towards the angle of repose. Gives where the layer may have changed."""
        settings = self._columns.settings
        return self._run(unsettled, frame, settings.slump_time, math.tan(settings.repose), (1, 0))

    def topple(self, tall: Region, frame: Frame) -> Region:
        """Brings down heaps that are pushed higher than the layer is deep, whatever they are made of."""
        return self._run(tall, frame, _TOPPLE_TIME, 0.0, (0, 1))

    def _run(self, start: Region, frame: Frame, time: float, slope: float, kinds: tuple[int, int]) -> Region:
        columns, settings, chart = self._columns, self._columns.settings, self._columns.chart
        pull = 1.0 if settings.own_gravity else np.linalg.norm(frame.gravity) / 9.81
        wanted = _ROUNDS * frame.seconds * math.sqrt(pull) / time
        if not wanted or not start:
            return start
        region, rounds = start.grown(self._longest), min(math.ceil(wanted - 1e-6) or 1, _MOST_ROUNDS)
        # A long jump leaves an echo of each sharp edge, which the shorter ones after it smooth away.
        jumps = sorted((self._next_jump() for _ in range(rounds)), key=lambda jump: -math.hypot(*jump))
        lie, lift = columns.scratch.now, chart.patch.lift
        inputs = {"places": chart.places, "normals": chart.normals, **columns.inputs}
        with region.cover.borrowing(lie), region.stepping(columns.layer) as within:
            up = np.zeros(3) if settings.own_gravity else -unit(frame.gravity)
            _LIE(lie, within, up=up, steepest=_STEEPEST * settings.repose, **inputs)
            for jump in jumps:
                _SLUMP(
                    columns.layer,
                    within,
                    lie=lie,
                    lift=np.zeros(4) if lift is None else (*lift, 1.0),
                    limits=(slope, settings.cohesion, chart.texel, columns.stretch or 1e9),
                    rates=_SHARE * min(wanted / rounds, 1) * np.array(kinds),
                    jump=jump,
                    **inputs,
                )
        return region

    def _next_jump(self) -> tuple[int, int]:
        """Long ones, which move the bulk, take turns with short ones."""
        self._round += 1
        pair, is_long = divmod(self._round, 2)
        share, angle = pair * _STRIDE % 1, self._round * _TURN % 1 * math.pi / 2
        length = self._longest * (0.3 + 0.7 * share) if is_long else max(0.3 * self._longest, 2.5) ** share
        return round(length * math.cos(angle)), round(length * math.sin(angle))
