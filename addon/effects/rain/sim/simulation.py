"""Rain that clings, joins, runs, fogs over and is wiped."""

import math
from dataclasses import dataclass

import numpy as np

from ....arrays import Array
from ....gpu.field import Field, Table
from ....gpu.passes import fill
from ....surface.chart import Chart
from ....surface.simulation import StepInput
from ....surface.state import State, nested, part_of
from . import looping, shapes, wiping
from .environment import Environment
from .frost import Frost
from .glass import Glass, exposure_of
from .mist import Mist
from .painter import Painter, from_table, to_table
from .physics import Cap
from .settings import RainSettings
from .water import Water

_LEAD_IN = 4, 6  # seconds of rain before the first frame, and steps in each
_LOOP_BLEND = 3.0  # s over which a loop comes round to its start
_SWEPT = 1.6e-5  # m² of glass for each bead of a trail


@dataclass(frozen=True)
class Patches:
    """What `Rain` must know of a chart whose right part holds patches, which no body touches."""

    first_column: int
    touched: Chart | None  # the rest of it
    exposure: Field | None  # to drops
    masked: Field | None  # and to mist
    shown: Field | None = None  # the places to paint, if those are not all


@dataclass
class _Pane:
    water: Water
    mist: Mist

    def copy(self) -> "_Pane":
        return _Pane(self.water.copy(), self.mist.copy())

    def state(self) -> dict[str, Array]:
        return nested(water=self.water.state(), mist=self.mist.state())

    def restore(self, state: State) -> None:
        self.water.restore(part_of(state, "water"))
        self.mist.restore(part_of(state, "mist"))


class Rain:
    """Its maps are `drops` (see `Painter.paint`), and those of `Mist` and `Frost`. It starts wet.

    A loop runs through its frames twice, and the second lap is the one baked. That lap starts where the first
    ended, so its last seconds blend into a replay of the first lap's last seconds.
    """

    def __init__(self, chart: Chart, settings: RainSettings, patches: Patches | None = None) -> None:
        self._chart, self._settings = chart, settings
        masked = None if patches else exposure_of(chart, settings.mask)
        parts = patches or Patches(chart.size[0], chart, masked, masked)
        self._glass, self._painter = (
            Glass(chart, settings.scale, parts.exposure),
            Painter(chart, parts.first_column, parts.shown),
        )
        self._shapes, self._trails = shapes.DropShapes(self._glass, chart.texel), Field(chart.size)
        self._wipers, self._first_patch = (
            parts.touched and wiping.Wipers(parts.touched, settings),
            parts.first_column,
        )
        mist = Mist(chart, parts.masked, settings.film is not None)
        self._pane = _Pane(Water(self._glass, settings.seed), mist)
        self.frost = Frost(chart, settings) if settings.frost and not patches else None
        self._first_lap: _Pane | None = None
        self._blend, self._was_wet = 0.0, bool(settings.has_begun)
        self._environment: Environment | None = None
        self.drips = np.zeros((0, 4))  # the place of each drop that has fallen off, and its frame's index

    @property
    def water(self) -> Water:
        return self._pane.water

    def step(self, frame: StepInput, settings: RainSettings) -> None:
        is_new, before, self._settings = self._environment is None, self._settings, settings
        if not self._environment or not self._environment.suits(frame, settings):
            self._environment = Environment(self._glass, frame, settings)
        environment = self._environment
        if is_new:
            self._lead_in(environment)
        gap = self._wipers.gap(frame, settings) if self._wipers and frame.seconds else None
        if self.frost:
            self.frost.step(frame.seconds, settings, gap)
        if not frame.seconds:
            return
        panes = [self._pane]
        if settings.loop:
            span = max(min(round(_LOOP_BLEND / frame.seconds), frame.count // 2), 1)
            frames_into_blend = frame.index - (frame.count - span) + 1
            if frames_into_blend == 1 and frame.lap == 0:
                self._first_lap = self._pane.copy()
            if frames_into_blend > 0 and frame.lap == 1 and self._first_lap:
                panes.append(self._first_lap)
                self._blend = frames_into_blend / span

        reach = 0.9 * settings.touch_distance
        gaps = gap.read()[..., 0] if gap and self._wipers and self._wipers.is_within(gap, reach) else None
        self._was_wet |= settings.rate > 0 or settings.wetness > before.wetness
        for pane in panes:
            fill(self._trails, 0.0)
            pane.water.change_wetness(before.wetness, settings)
            pane.water.step(frame.seconds, environment, settings, self._trails)
            if self._wipers and gaps is not None:
                wiping.wipe(pane.water, gaps, reach, self._wipers.bodies, frame.seconds, self._chart.texel)
            pane.mist.step(frame.seconds, settings, self._damp(), self._trails, gap)
        if frame.lap == settings.loop and len(self.water.drips):
            self._note_drips(frame.index)

    def _damp(self) -> float:
        return max(min(self._settings.rate, 1.0), self._was_wet * min(4 * self._settings.wetness, 1.0))

    def _note_drips(self, index: int) -> None:
        place, triangle = self.water.drips[:, :3], self.water.drips[:, 3].astype(int)
        is_real = self._glass.uv(triangle, place)[:, 0] * self._chart.size[0] < self._first_patch
        places = self._glass.posed(triangle, place)[is_real]
        self.drips = np.concatenate([self.drips, np.column_stack([places, np.full(len(places), index)])])

    def state(self) -> dict[str, Array]:
        return {"clock": np.array([self._blend, self._was_wet]), "drips": self.drips} | nested(
            pane=self._pane.state(),
            first_lap=self._first_lap.state() if self._first_lap else {},
            frost=self.frost.state() if self.frost else {},
            contact=self._wipers.contact.state() if self._wipers else {},
        )

    def restore(self, state: State, frame: StepInput, settings: RainSettings) -> None:
        self._settings, self._environment = settings, Environment(self._glass, frame, settings)
        self._blend, self._was_wet, self.drips = (
            float(state["clock"][0]),
            bool(state["clock"][1]),
            state["drips"],
        )
        if first_lap := part_of(state, "first_lap"):
            self._first_lap = self._pane.copy()
            self._first_lap.restore(first_lap)
        self._pane.restore(part_of(state, "pane"))
        if self.frost:
            self.frost.restore(part_of(state, "frost"))
        if self._wipers:
            self._wipers.contact.restore(part_of(state, "contact"))

    def _lead_in(self, environment: Environment) -> None:
        settings, (seconds, steps) = self._settings, _LEAD_IN
        if not settings.wetness:
            return
        self.water.change_wetness(0.0, settings, settings.has_begun)
        self._pane.mist.step(math.inf, settings, self._damp(), None, None)
        # In a gale, drops soon sweep the whole glass, and more time would change nothing.
        unswept = 1.5 * self._glass.areas.sum() * self._was_wet
        for _ in range(seconds):
            fill(self._trails, 0.0)
            taken = 0
            while taken < steps and unswept > 0:
                self.water.step(1 / steps, environment, settings, self._trails)
                taken, unswept = taken + 1, unswept - _SWEPT * self.water.beads
            if taken:
                self._pane.mist.step(taken / steps, settings, self._damp(), self._trails, None)

    def _blobs(self) -> Table:
        """What is painted in this frame."""
        assert self._environment
        ending = self._shapes.blobs(self.water.table, self._settings, self._environment)
        if not self._blend or not self._first_lap:
            return ending
        last, first = from_table(ending), self._first_lap.water
        starting = from_table(self._shapes.blobs(first.table, self._settings, self._environment))
        return to_table(looping.join(self.water.drops, last, first.drops, starting, self._blend))

    def maps(self) -> dict[str, Field]:
        mist = self._pane.mist
        if self._blend and self._first_lap:
            mist = Mist(self._chart, None, self._settings.film is not None)
            mist.blend(self._pane.mist, self._first_lap.mist, self._blend)
        drops = self._painter.paint(self._blobs(), Cap.from_settings(self._settings).angle)
        return {"drops": drops, **mist.maps(), **(self.frost.maps() if self.frost else {})}
