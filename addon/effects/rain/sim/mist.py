"""Fog, droplets too fine to be drops, and a film. Each covers from 0 to 1, outside the water budget."""

import math

import numpy as np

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
    def __init__(self, chart: Chart, exposure: Field | None, has_film: bool = False) -> None:
        self._chart, self._exposure = chart, exposure
        self._mask = exposure or Field((1, 1), 1, np.ones(1))
        self._nothing, self._unused = Field((1, 1)), Field((1, 1))
        self._layers = {name: PingPong(chart.size) for name in ("fog", "droplets", *["film"] * has_film)}
        self._empty = set(self._layers)
        self._droplets = Field(chart.size)  # as they are shown
        self._level = 0.0  # that of droplets on open glass that nothing has cleared

    def copy(self) -> "Mist":
        twin = Mist(self._chart, self._exposure, "film" in self._layers)
        twin.blend(self, self, 0.0)
        return twin

    def state(self) -> dict[str, Array]:
        """A layer that has always been empty is left out."""
        layers = {name: layer.now.read() for name, layer in self._layers.items() if name not in self._empty}
        return layers | {"level": np.array(self._level)}

    def restore(self, state: State) -> None:
        self._empty, self._level = self._layers.keys() - state.keys(), float(state["level"])
        for name in self._layers.keys() & state.keys():
            self._layers[name].now.upload(state[name])
        self._round_droplets()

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
        for name, (amount, time) in zip(self._layers, targets, strict=False):
            if amount or name not in self._empty:
                self._empty.discard(name)
                growth, clears = 1 - math.exp(-2 * seconds / time), runs if name != "film" else None
                self._grow(name, amount, growth, clears, gap, settings.touch_distance if gap else -1.0)

    def _grow(
        self, name: str, amount: float, growth: float, runs: Field | None, gap: Field | None, reach: float
    ) -> None:
        if is_droplets := name == "droplets":
            self._level += (amount - self._level) * growth
        _MIST(
            self._layers[name],
            mask=self._mask,
            runs=runs or self._nothing,
            gap=gap or self._nothing,
            touch_distance=reach,
            amount=amount,
            growth=growth,
            level=self._level,
            rounded=self._droplets if is_droplets else self._unused,
            HAS_ROUNDED=is_droplets,
        )

    def _round_droplets(self) -> None:
        if "droplets" not in self._empty:
            self._grow("droplets", 0.0, 0.0, None, None, -1.0)

    def blend(self, first: "Mist", second: "Mist", share: float) -> None:
        self._empty = first._empty & second._empty
        self._level = first._level + (second._level - first._level) * share
        for name, layer in self._layers.items():
            _BLEND(layer.now, first=first._layers[name].now, second=second._layers[name].now, share=share)
        self._round_droplets()

    def maps(self) -> dict[str, Field]:
        return {name: layer.now for name, layer in self._layers.items()} | {"droplets": self._droplets}
