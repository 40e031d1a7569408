"""Rain that clings, joins, runs, fogs over and is wiped."""

import math
from dataclasses import dataclass

import numpy as np

from ....arrays import Array
from ....gpu.field import Field, Table
from ....surface.chart import Chart
from ....surface.contact import Contact
from ....surface.simulation import StepInput
from ....surface.state import State, nested, part_of
from . import looping, shapes, wiping
from .environment import Environment
from .glass import Glass
from .mist import Mist
from .painter import Painter, from_table, to_table
from .physics import Cap
from .running import Paths
from .settings import RainSettings
from .water import Water

_LEAD_IN = 4, 6  # seconds of rain before the first frame, and steps in each
_LOOP_BLEND = 3.0  # s over which a loop comes round to its start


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
    """Its maps are `drops` (see `Painter.paint`), `fog` and `droplets`. The first frame is already wet.

    A loop runs through its frames twice, and the second lap is the one baked. That lap starts where the first
    ended, so its last seconds blend into a replay of the first lap's last seconds.
    """

    def __init__(self, chart: Chart, settings: RainSettings) -> None:
        self._chart, self._settings = chart, settings
        self._glass = Glass(chart, settings.scale, settings.mask() if settings.mask else None)
        self._painter, self._shapes = Painter(chart), shapes.DropShapes(self._glass, chart.texel)
        self._contact = Contact(chart, pane_thickness=settings.thickness)
        self._pane = _Pane(Water(self._glass, settings.seed), Mist(chart, self._glass.exposure))
        self._first_lap: _Pane | None = None
        self._blend = 0.0
        self._environment: Environment | None = None

    @property
    def water(self) -> Water:
        return self._pane.water

    def step(self, frame: StepInput, settings: RainSettings) -> None:
        is_new, self._settings = self._environment is None, settings
        self._environment = environment = Environment(self._glass, frame, settings)
        if is_new:
            self._lead_in(environment)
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

        wipers = [body for body in frame.bodies if wiping.moves(body, 0.05 * self._chart.texel)]
        touch_distance = settings.touch_distance
        gap = self._contact.gap(wipers, 0.0, touch_distance) if wipers else None
        touched = gap.read()[..., 0] < 0.9 * touch_distance if gap else None
        for pane in panes:
            paths = pane.water.step(frame.seconds, environment, settings)
            if touched is not None:
                wiping.wipe(pane.water, touched, wipers, frame.seconds, self._chart.texel)
            pane.mist.step(frame.seconds, settings, self._cover([shapes.path_blobs(paths, self._glass)]), gap)

    def state(self) -> dict[str, Array]:
        return {"blend": np.array(self._blend)} | nested(
            pane=self._pane.state(),
            first_lap=self._first_lap.state() if self._first_lap else {},
            contact=self._contact.state(),
        )

    def restore(self, state: State, frame: StepInput, settings: RainSettings) -> None:
        self._settings, self._environment = settings, Environment(self._glass, frame, settings)
        self._blend = float(state["blend"])
        if first_lap := part_of(state, "first_lap"):
            self._first_lap = self._pane.copy()
            self._first_lap.restore(first_lap)
        self._pane.restore(part_of(state, "pane"))
        self._contact.restore(part_of(state, "contact"))

    def _lead_in(self, environment: Environment) -> None:
        settings, (seconds, steps) = self._settings, _LEAD_IN
        if not settings.wetness:
            return
        self.water.wet(settings)
        self._pane.mist.step(math.inf, settings, None, None)
        # In a gale, drops soon sweep the whole glass, and more time would change nothing.
        unswept = 1.5 * self._glass.areas.sum()
        for _ in range(seconds):
            paths: list[Paths] = []
            while len(paths) < steps and unswept > 0:
                paths.append(last := self.water.step(1 / steps, environment, settings))
                unswept -= 2 * last.radius @ np.linalg.norm(last.end - last.start, axis=1)
            if not paths:
                break
            cover = self._cover([shapes.path_blobs(each, self._glass) for each in paths])
            self._pane.mist.step(len(paths) / steps, settings, cover, None)

    def _cover(self, blobs: list[Array]) -> Field | None:
        return self._painter.cover(to_table(np.concatenate(blobs))) if any(map(len, blobs)) else None

    def _blobs(self) -> Table:
        """What is painted in this frame."""
        assert self._environment
        cap, drops = Cap.from_settings(self._settings), self.water.drops
        ending = self._shapes.blobs(drops, cap, self._environment)
        if not self._blend or not self._first_lap:
            return ending
        first = self._first_lap.water.drops
        starting = self._shapes.blobs(first, cap, self._environment)
        return to_table(looping.join(drops, from_table(ending), first, from_table(starting), self._blend))

    def maps(self) -> dict[str, Field]:
        mist = self._pane.mist
        if self._blend and self._first_lap:
            mist = Mist(self._chart, None)
            mist.blend(self._pane.mist, self._first_lap.mist, self._blend)
        return {
            "drops": self._painter.paint(self._blobs(), Cap.from_settings(self._settings).angle),
            **mist.maps(),
        }
