"""The waves of one sheet of water: a cascade over the whole, and windows near what disturbs it."""

import math
from collections.abc import Sequence

import numpy as np

from ....arrays import Array
from ....gpu.field import Field
from ....gpu.passes import Pass
from ....surface.chart import GUTTER
from ....surface.state import State, nested, part_of
from ....surface.sweep import Motion
from ...waves.sim import wading
from . import spots
from .basin import Basin
from .cascade import Cascade
from .level import grown
from .plane import Plane
from .windows import Focus, Windows

_HEIGHT = Pass("water/height.glsl")

_ACROSS_A_BODY, _ACROSS_A_DENT = 56, 5  # nodes that its width wants, and its radius
_FOCUSED_DENTS = 32  # in a frame


class Waves:
    def __init__(self, plane: Plane, is_open: bool, is_wide: bool, loops: bool, shoals: bool) -> None:
        self._whole = Cascade.whole(plane, is_open, is_wide, shoals)
        # The waves left from a loop's last lap. They fade out as the loop runs, so that its ends meet.
        self._last_lap = Cascade.whole(plane, is_open, is_wide, shoals) if loops else None
        self.windows = Windows(plane) if is_wide else None
        self.visited: set[tuple[int, int, int]] = (
            set()
        )  # cells that had a focus: its levels, and the cell's place
        self._rim = 0 if is_open else GUTTER
        self._height, self._is_stale = Field(tuple(plane.size.tolist())), False

    @property
    def _cascades(self) -> list[Cascade]:
        return [self._whole, *(self.windows or ()), *filter(None, [self._last_lap])]

    def fit(self, basin: Basin) -> None:
        self._basin = basin
        for cascade in self._cascades:
            cascade.fit(basin)

    def focus(self, bodies: Sequence[Motion], dents: Array, seconds: float) -> dict[Cascade, list[Motion]]:
        """Brings windows to these bodies and dents. Gives the bodies that each cascade has."""
        if not self.windows:
            return {self._whole: list(bodies)}
        plane = self._basin.plane
        foci = [Focus(plane.box(body)[:, :2], wading.width(body) / _ACROSS_A_BODY) for body in bodies]
        foci += [
            Focus(grown(np.tile(each["place"], (2, 1)), 2 * each["radius"]), each["radius"] / _ACROSS_A_DENT)
            for each in dents[np.argsort(-dents["radius"], kind="stable")[:_FOCUSED_DENTS]]
        ]
        holders, found = self.windows.follow(foci, self._basin, seconds), dict[Cascade, list[Motion]]()
        for body, holder in zip(bodies, holders, strict=False):
            found.setdefault(holder or self._whole, []).append(body)
        for each, holder in zip(foci, holders, strict=True):
            count = len(holder.levels) if holder else 0
            low, high = (
                np.floor(each.box.clip(0, plane.extent) / visited_side(plane.texel, count))
                .astype(int)
                .tolist()
            )
            self.visited |= {
                (count, x, y) for x in range(low[0], high[0] + 1) for y in range(low[1], high[1] + 1)
            }
        return found

    def run(
        self,
        bodies: dict[Cascade, list[Motion]],
        dents: Array,
        seconds: float,
        steps: int,
        decay: float,
        push: float,
    ) -> None:
        """The times of the `dents` count from now."""
        plane, when = self._basin.plane, (dents["time"] / seconds * steps).astype(int).clip(0, steps - 1)
        poses = {each: wading.schedule(its, steps, each.levels[0].spacing) for each, its in bodies.items()}
        for index in range(steps):
            for cascade in self._cascades:
                cascade.draught.next_step()
            for cascade, its in bodies.items():
                cascade.draught.add(its, poses[cascade][index], plane)
            self._advance(dents[when == index], seconds / steps, decay, push)
            if self._last_lap:
                self._last_lap.advance(self._basin.liquid, seconds / steps, decay, 0)
        for cascade, its in bodies.items():
            cascade.draught.add(its, poses[cascade][-1], plane, is_late=True)

    def dent(self, dents: Array, decay: float) -> None:
        """At once."""
        if len(dents):
            self._advance(dents, 0.0, decay, 0.0)

    def _advance(self, dents: Array, seconds: float, decay: float, push: float) -> None:
        finest, liquid = self._whole.levels[0], self._basin.liquid
        spots.dent(finest, self.windows.dent(dents) if self.windows else dents)
        if self.windows:
            self.windows.advance(liquid, seconds, decay, push, finest)
        self._is_stale |= not self._whole.is_calm
        self._whole.advance(liquid, seconds, decay, push)

    def start_lap(self) -> None:
        if self._last_lap:
            self._whole, self._last_lap = self._last_lap, self._whole
            for level in self._whole.levels:
                level.calm()

    def height(self, lap_left: float) -> Field:
        """Over the whole chart. What is in windows is not part of it."""
        if self._is_stale or self._last_lap or not self._whole.is_calm:
            self._is_stale, plane, finest = False, self._basin.plane, self._whole.levels[0]
            for cascade in filter(None, (self._whole, self._last_lap)):
                cascade.sum_up()
            _HEIGHT(
                self._height,
                total=finest.total,
                last_lap=(self._last_lap or self._whole).levels[0].total,
                inside=(self._rim, self._rim, *(plane.size - self._rim - 1).tolist()),
                shift=-GUTTER - finest.low,
                fade=lap_left,
                finest=2.0 ** (math.floor(math.log2(plane.texel)) - 15),
                HAS_LAP=bool(self._last_lap),
            )
        return self._height

    def state(self) -> dict[str, Array]:
        parts = {"whole": self._whole, "last_lap": self._last_lap, "windows": self.windows}
        states = {name: part.state() for name, part in parts.items() if part}
        return {"visited": np.array(sorted(self.visited), int).reshape(-1, 3)} | nested(**states)

    def restore(self, state: State) -> None:
        """Call `fit` afterwards."""
        self.visited = set(map(tuple, state["visited"].tolist()))
        for name, part in {"whole": self._whole, "last_lap": self._last_lap, "windows": self.windows}.items():
            if part:
                part.restore(part_of(state, name))


def visited_side(texel: float, levels: Array | int) -> Array | float:
    """In metres, of the cells in which `Waves.visited` notes a focus."""
    return 32 * texel / 2**levels
