"""Steps a table of drops on the GPU. It needs no atomics, so a seed always gives the same drops.

Drops talk to each other by drawing: a depth buffer chooses among them, and blending adds them up.
"""

import math
from dataclasses import dataclass

import numpy as np

from ....arrays import Array, counted
from ....gpu.field import Depth, Field, Table
from ....gpu.passes import Pass
from ....gpu.program import Draw, Input, draw_to, draw_to_depth, full_screen_triangle
from . import physics
from .drops import DropTable, rows_of
from .environment import Environment
from .glass import Glass
from .physics import Cap
from .settings import RainSettings

_RUN, _MERGE, _GATHER = (Draw(f"rain/{name}.glsl") for name in ("run", "merge", "gather"))
_MARK, _CLAIM, _GAIN, _PATHS = (
    Draw(f"rain/{name}.glsl") for name in ("mark_active", "claim", "gain", "paths")
)
_FIND = Pass("rain/find_partners.glsl")

_CELL = 0.002  # m, of the maps on which drops find each other and wet glass
_MAX_CELLS = 2048
_LONG_AGO = 1000.0  # s. The clock starts here, so that glass marked 0 is dry


@dataclass(frozen=True)
class Outcome:
    """Of a step, for each row of `drops`. Water is in cubic metres."""

    drops: DropTable
    beads: Array  # how many it shed
    dried: Array
    fallen: Array
    left: Array


def _fill(draw: Draw, drops: DropTable, **inputs: Input) -> Table:
    report = Table(drops.count, 4)
    with draw_to(*drops.fields, report):
        draw(full_screen_triangle(), **inputs)
    return report


class Solver:
    """A step is `advance`, and then `gather`."""

    def __init__(self, glass: Glass, seed: int) -> None:
        self._triangles, self._dirt = glass.table, Table.from_array(physics.dirt(seed))
        self._cell = max(_CELL, max(glass.sides) / _MAX_CELLS)
        width, height = (math.ceil(side / self._cell) for side in glass.sides)
        self._marks, self.wetted = Depth((width, height)), Field((width, height))
        self.now, self._inputs = _LONG_AGO, dict[str, Input]()

    def advance(
        self, drops: DropTable, seconds: float, environment: Environment, settings: RainSettings, seed: int
    ) -> Outcome:
        self.now += seconds
        cap, count, drivers = Cap.from_settings(settings), drops.count, environment.drivers
        self._counts, self._path = (drivers.count, seed), (seconds, cap.unit_volume)
        self._inputs = {
            **drops.inputs,
            "triangles": self._triangles,
            "drivers": drivers,
            "dirt": self._dirt,
            "wetted": self.wetted,
            "clock": (seconds, self.now, settings.drying_time, settings.wander),
            "cap": (cap.unit_volume, float(cap.grip(np.ones(()))), cap.drag, physics.DRIP),
        }
        moved, merged = DropTable(count), DropTable(count)
        counts = (count, drivers.count, 0, seed)
        runs = _fill(_RUN, moved, **self._inputs, sources=self._dirt, counts=counts, BEADS=False)
        meeting: dict[str, Input] = {**moved.inputs, "runs": runs}
        if not count:
            return Outcome(merged, *np.zeros((4, 0)))

        partners, gains = Table(count, 4), Field(runs.size, 4)
        claims, on_glass = Depth(runs.size), {"triangles": self._triangles, "starts": drops.fields[0]}
        with draw_to_depth(self._marks):
            _MARK.numbered(count, **meeting, **on_glass, sizes=(cap.unit_volume, 0.001 + 0.7 * self._cell))
        _FIND(partners, **meeting, **on_glass, marks=self._marks, cap_volume=cap.unit_volume, count=count)
        meeting["partners"] = partners
        with draw_to_depth(claims):
            _CLAIM.numbered(count, **meeting)
        meeting["claims"] = claims
        with draw_to(gains, add=True):
            _GAIN.numbered(count, **meeting)
        meeting |= {"gains": gains, "triangles": self._triangles}
        report = _fill(_MERGE, merged, **meeting, count=count, max_volume=physics.MAX_VOLUME)
        return Outcome(merged, *report.rows().T.copy())

    def gather(
        self, outcome: Outcome, kept: Array, arrivals: Array, last_id: int, trails: Field
    ) -> DropTable:
        """The kept rows in their order, then the beads, then the arrivals. Adds runs to `trails`."""
        shedding = np.flatnonzero(outcome.beads > 0)
        parent, number = counted(outcome.beads[shedding].astype(int))
        first_arrival = len(kept) + len(parent)
        sources = np.zeros((first_arrival + len(arrivals), 4), np.float32)
        sources[: len(kept), 0] = kept
        sources[len(kept) : first_arrival, :2] = np.column_stack([shedding[parent], number + 1])
        drops, table = DropTable(len(sources)), Table.from_array(sources)
        landed = Table.from_array(rows_of(arrivals))
        _fill(
            _GATHER,
            drops,
            **outcome.drops.inputs,
            sources=table,
            arrivals=landed,
            first_arrival=first_arrival,
        )
        if len(parent):
            counts = (len(sources), self._counts[0], last_id - len(kept), self._counts[1])
            _fill(_RUN, drops, **self._inputs, sources=table, counts=counts, BEADS=True)
        for target, is_soft in ((trails, True), (self.wetted, False)):
            with draw_to(target, add=is_soft):
                path = (*self._path, self.now, 0.6 * self._cell)
                _PATHS.numbered(
                    first_arrival, **drops.inputs, triangles=self._triangles, path=path, IS_SOFT=is_soft
                )
        return drops
