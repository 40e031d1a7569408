"""Fog, and droplets too fine to be drops. Both are a coverage from 0 to 1, outside the water budget."""

import math

from ....arrays import Array
from ....gpu.field import Field, PingPong
from ....gpu.passes import Pass
from ....surface.chart import Chart
from ....surface.state import State
from .settings import RainSettings

_MIST = Pass("rain/mist.glsl")
_BLEND = Pass("rain/blend.glsl")

NAMES = ("fog", "droplets")


class Mist:
    def __init__(self, chart: Chart, exposure: Array | None) -> None:
        self._chart, self._exposure = chart, exposure
        self._mask = Field((1, 1)) if exposure is None else Field.from_array(exposure[..., None])
        if exposure is None:
            self._mask.fill(1.0)
        self._nothing = Field((1, 1))
        self._layers = {name: PingPong(chart.size) for name in NAMES}
        self._empty = set(NAMES)

    def copy(self) -> "Mist":
        twin = Mist(self._chart, self._exposure)
        twin.blend(self, self, 0.0)
        return twin

    def state(self) -> dict[str, Array]:
        """A layer that has always been empty is left out."""
        return {name: field.read() for name, field in self.maps().items() if name not in self._empty}

    def restore(self, state: State) -> None:
        self._empty = set(NAMES) - state.keys()
        for name, values in state.items():
            self._layers[name].now.upload(values)

    def step(self, seconds: float, settings: RainSettings, runs: Field | None, gap: Field | None) -> None:
        """Lets both grow back, and clears them under `runs` and wherever a body closed the `gap`."""
        targets = (settings.fog, settings.fog_time), (settings.droplets, settings.droplet_time)
        for (name, layer), (amount, time) in zip(self._layers.items(), targets, strict=True):
            if not amount and name in self._empty:
                continue
            self._empty.discard(name)
            _MIST(
                layer,
                mask=self._mask,
                runs=runs or self._nothing,
                gap=gap or self._nothing,
                touch_distance=settings.touch_distance if gap else -1.0,
                amount=amount,
                growth=1 - math.exp(-2 * seconds / time),
            )

    def blend(self, first: "Mist", second: "Mist", share: float) -> None:
        self._empty = first._empty & second._empty
        for name, layer in self._layers.items():
            _BLEND(layer.now, first=first.maps()[name], second=second.maps()[name], share=share)

    def maps(self) -> dict[str, Field]:
        return {name: layer.now for name, layer in self._layers.items()}
