"""Steps a table of drops on the GPU. It needs no atomics, so a seed always gives the same drops.

Drops talk to each other by drawing: a depth buffer chooses among them, and blending adds them up.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from ....arrays import Array
from ....gpu.field import Depth, Field, Table
from ....gpu.program import Draw, Input, draw_to, draw_to_depth
from ....gpu.rows import RowKernel, Rows, RunningTotals
from . import physics
from .drops import DropTable, rows_of
from .environment import Environment
from .glass import Glass
from .physics import Cap
from .settings import RainSettings

_RUN, _FIND, _MERGE, _TALLY, _SUMMARISE, _GATHER, _LAND = (
    RowKernel(f"rain/{name}.glsl")
    for name in ("run", "find_partners", "merge", "tally", "summarise", "gather", "land")
)
_MARK, _CLAIM, _GAIN, _PATHS = (
    Draw(f"rain/{name}.glsl") for name in ("mark_active", "claim", "gain", "paths")
)

_CELL = 0.002  # m, of the maps on which drops find each other and wet glass
_MAX_CELLS = 2048
_LONG_AGO = 1000.0  # s. The clock starts here, so that glass marked 0 is dry


@dataclass(frozen=True)
class Outcome:
    """What a step did to all the drops. Water is in cubic metres."""

    kept: int  # drops that have water left
    beads: int  # that they shed
    running: int  # of those kept
    dried: float
    fallen: float
    drips: Array  # the place and the triangle of each drop that fell off


class Solver:
    """A step is `advance`, and then `gather`. Its tables are used again in the next."""

    def __init__(self, glass: Glass, seed: int) -> None:
        self._triangles, self._dirt = glass.table, Table.from_array(physics.dirt(seed))
        self._cell = max(_CELL, max(glass.sides) / _MAX_CELLS)
        width, height = (math.ceil(side / self._cell) for side in glass.sides)
        self._marks, self.wetted = Depth((width, height)), Field((width, height))
        self.now, self._inputs = _LONG_AGO, dict[str, Input]()
        self.drops, self._moved, self._merged = DropTable(), DropTable(), DropTable()
        self._runs, self._partners, self._gains, self._reports, self._summary, self._movers = (
            Rows() for _ in range(6)
        )
        self._claims, self._tallies = Depth(self._partners.size), RunningTotals(8)

    def advance(self, seconds: float, environment: Environment, settings: RainSettings, seed: int) -> Outcome:
        self.now += seconds
        cap, count, drivers = Cap.from_settings(settings), self.drops.count, environment.drivers
        if not count:
            return Outcome(0, 0, 0, 0.0, 0.0, np.zeros((0, 4)))
        self._counts, self._path = (drivers.count, seed), (seconds, cap.unit_volume)
        self._inputs = {
            **self.drops.inputs,
            "triangles": self._triangles,
            "drivers": drivers,
            "dirt": self._dirt,
            "wetted": self.wetted,
            "movers": self._movers,
            "runs": self._runs,
            "clock": (seconds, self.now, settings.drying_time, settings.wander),
            "cap": (cap.unit_volume, float(cap.grip(np.ones(()))), cap.drag, physics.DRIP),
        }
        self._make_room(count)
        counts = (count, drivers.count, 0, seed)
        _RUN((count, 1), **self._inputs, **self._moved.outputs, counts=counts, first_bead=0, IS_BEAD=False)
        self._merge(count, cap)
        return self._summed_up()

    def _make_room(self, count: int) -> None:
        size = self._partners.size
        for table in (self._moved, self._merged, self._runs, self._partners, self._gains, self._reports):
            table.resize(count)
        self._summary.resize(count + 2)
        if self._partners.size != size:
            self._claims = Depth(self._partners.size)

    def _merge(self, count: int, cap: Cap) -> None:
        meeting: dict[str, Input] = {**self._moved.inputs, "runs": self._runs}
        on_glass = {"triangles": self._triangles, "starts": self.drops.fields[0]}
        with draw_to_depth(self._marks):
            _MARK.numbered(count, **meeting, **on_glass, sizes=(cap.unit_volume, 0.001 + 0.7 * self._cell))
        meeting["partners"] = self._partners
        looking: dict[str, Input] = {"marks": self._marks, "cap_volume": cap.unit_volume, "count": count}
        _FIND((count, 1), **meeting, **on_glass, **looking, gains=self._gains)
        with draw_to_depth(self._claims):
            _CLAIM.numbered(count, **meeting)
        meeting["claims"] = self._claims
        with draw_to(self._gains, add=True):
            _GAIN.numbered(count, **meeting)
        meeting |= {"gains": self._gains, "triangles": self._triangles, "reports": self._reports}
        _MERGE((count, 1), **meeting, **self._merged.outputs, count=count, max_volume=physics.MAX_VOLUME)

    def _summed_up(self) -> Outcome:
        count, reported = self._merged.count, {**self._merged.inputs, "reports": self._reports}
        _TALLY((count, 1), **reported, count=count, tallies=self._tallies.begin(count))
        self._sums = {**reported, **self._tallies.add_up()}
        _SUMMARISE((count, 1), **self._sums, summary=self._summary)
        summary = self._summary.first_rows(256)
        kept, beads, running, fell = map(int, summary[0])
        if 2 + fell > len(summary):
            summary = self._summary.first_rows(2 + fell)
        return Outcome(
            kept, beads, running, float(summary[1, 0]), float(summary[1, 1]), summary[2 : 2 + fell]
        )

    def dry_smallest(self, outcome: Outcome, count: int) -> Outcome:
        """Changes the outcome of `advance`, so that this many more drops have dried."""
        reports = self._reports.read()
        left = reports.reshape(-1, 4)[: self._reports.count, 3]
        kept = np.flatnonzero(left > 0)
        smallest = kept[np.argsort(left[kept], kind="stable")[:count]]
        dried, left[smallest] = float(left[smallest].sum(dtype=float)), 0
        self._reports.upload(reports)
        return replace(self._summed_up(), dried=outcome.dried + dried, drips=outcome.drips)

    def gather(self, outcome: Outcome, arrivals: Array, last_id: int, trails: Field) -> None:
        """Lists the kept drops in their order, then the beads, then the arrivals. Adds runs to `trails`."""
        drops, first_arrival = self._moved, outcome.kept + outcome.beads
        drops.resize(first_arrival + len(arrivals))
        self._movers.resize(outcome.running + outcome.beads)
        if first_arrival:
            _GATHER((self.drops.count, 1), **self._sums, **drops.outputs, movers=self._movers)
        if outcome.beads:
            counts = (outcome.beads, self._counts[0], last_id, self._counts[1])
            beads: dict[str, Input] = {"counts": counts, "first_bead": outcome.running, "IS_BEAD": True}
            _RUN((outcome.beads, 1), **self._inputs, **drops.outputs, **beads)
        if count := len(arrivals):
            landed = Table.from_array(rows_of(arrivals))
            _LAND((count, 1), **drops.outputs, arrivals=landed, landed=(first_arrival, count))
        self.drops, self._moved = drops, self.drops
        if self._movers.count:
            self._draw_paths(trails)

    def _draw_paths(self, trails: Field) -> None:
        inputs = {**self.drops.inputs, "triangles": self._triangles, "movers": self._movers}
        path = (*self._path, self.now, 0.6 * self._cell)
        for target, is_soft in ((trails, True), (self.wetted, False)):
            with draw_to(target, add=is_soft):
                _PATHS.numbered(self._movers.count, **inputs, path=path, IS_SOFT=is_soft)
