"""How far frost has got. Ice shows wherever the map `frost` is above the freezing time in `ferns_final`."""

import numpy as np

from ....arrays import Array
from ....gpu.field import Field, PingPong
from ....gpu.passes import Pass, fill
from ....strips import Strips
from ....surface.chart import Chart
from ....surface.state import State
from .crystals import grown
from .glass import exposure_of
from .settings import FrostSettings, RainSettings

_REGROW = Pass("rain/regrow.glsl")
_FROST = Pass("rain/frost.glsl")

_FRONT = 0.9  # m of tiled glass over which ferns thin out


class Frost:
    def __init__(self, chart: Chart, settings: RainSettings) -> None:
        assert settings.frost
        glass = Chart(chart.grid, chart.triangles.chosen(settings.shown())) if settings.shown else chart
        crystals = grown(glass, settings.frost.up, settings.scale, settings.seed)
        self.final_maps, self.repeats = {"ferns_final": Strips.of(crystals.values)}, crystals.repeats
        self._inset, deepest = Field.from_array(crystals.inset[..., None]), float(crystals.inset.max())
        self._reach = deepest, min(_FRONT * settings.scale, 1.5 * deepest)
        self._mask = exposure_of(chart, settings.frost.mask) or Field((1, 1), 1, np.ones(1))
        self._left, self._map = PingPong(chart.size), Field(chart.size)  # The first is what wipers have left.
        fill(self._left.now, 1.0)
        self._amount, self._healing = -1.0, 0.0  # The second is the share of regrowth that may be to come.

    def step(self, seconds: float, settings: RainSettings, gap: Field | None) -> None:
        frost = settings.frost or FrostSettings(0.0)  # A preview may outlast the setting.
        growth, is_changing = seconds / frost.time, bool(gap) or self._healing > 0
        if is_changing:
            reach = settings.touch_distance if gap else -1.0
            _REGROW(self._left, gap=gap or self._mask, touch_distance=reach, growth=growth)
            self._healing = 1.001 if gap else self._healing - growth
        if is_changing or frost.amount != self._amount:
            self._show(frost.amount)

    def _show(self, amount: float) -> None:
        self._amount = amount
        _FROST(
            self._map, left=self._left.now, mask=self._mask, inset=self._inset, reach=(*self._reach, amount)
        )

    def maps(self) -> dict[str, Field]:
        return {"frost": self._map}

    def state(self) -> dict[str, Array]:
        return {"left": self._left.now.read(), "clock": np.array([self._amount, self._healing])}

    def restore(self, state: State) -> None:
        self._left.now.upload(state["left"])
        amount, self._healing = state["clock"].tolist()
        self._show(amount)
