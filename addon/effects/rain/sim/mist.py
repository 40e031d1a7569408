"""Fog, droplets too fine to be drops, and a film. Each covers from 0 to 1, outside the water budget."""

import math

from ....arrays import Array
from ....gpu.field import Field, PingPong
from ....gpu.passes import Pass
from ....surface.chart import Chart
from ....surface.state import State
from .settings import RainSettings

_MIST = Pass("rain/mist.glsl")
_BLEND = Pass("rain/blend.glsl")

_SOAKING = 2.0  # s in which a film is mostly there


class Mist:
    def __init__(self, chart: Chart, exposure: Array | None, has_film: bool = False) -> None:
        self._chart, self._exposure = chart, exposure
        self._mask = Field((1, 1)) if exposure is None else Field.from_array(exposure[..., None])
        if exposure is None:
            self._mask.clear(1.0)
        self._nothing = Field((1, 1))
        self._layers = {name: PingPong(chart.size) for name in ("fog", "droplets", *["film"] * has_film)}
        self._empty = set(self._layers)

    def copy(self) -> "Mist":
        twin = Mist(self._chart, self._exposure, "film" in self._layers)
        twin.blend(self, self, 0.0)
        return twin

    def state(self) -> dict[str, Array]:
        """A layer that has always been empty is left out."""
        return {name: field.read() for name, field in self.maps().items() if name not in self._empty}

    def restore(self, state: State) -> None:
        self._empty = self._layers.keys() - state.keys()
        for name, values in state.items():
            self._layers[name].now.upload(values)

    def step(
        self, seconds: float, settings: RainSettings, damp: float, runs: Field | None, gap: Field | None
    ) -> None:
        """Lets each grow back, and clears it wherever a body closed the `gap`. `runs` leave only a film.

        `damp`, from 0 to 1, is whether there is any rain to give droplets and a film.
        """
        targets = (
            (settings.fog, settings.fog_time),
            (settings.droplets * damp, settings.droplet_time),
            ((settings.film or 0.0) * damp, _SOAKING),
        )
        for (name, layer), (amount, time) in zip(self._layers.items(), targets, strict=False):
            if not amount and name in self._empty:
                continue
            self._empty.discard(name)
            _MIST(
                layer,
                mask=self._mask,
                runs=runs if runs and name != "film" else self._nothing,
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
