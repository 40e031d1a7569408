"""Rain on the glass in front of a camera, out of focus."""

from dataclasses import dataclass

from ....arrays import Array
from ....gpu.field import Field
from ....gpu.passes import Pass
from ....surface.chart import Chart
from ....surface.simulation import StepInput
from ....surface.state import State
from .settings import RainSettings
from .simulation import Rain

_DEFOCUS = Pass("rain/defocus.glsl")


@dataclass(frozen=True)
class LensSettings:
    rain: RainSettings
    aperture: float  # m across


class RainOnLens:
    """Its map is `lens`: see defocus.glsl."""

    def __init__(self, chart: Chart, settings: LensSettings) -> None:
        self._rain, self._texel, self._map = Rain(chart, settings.rain), chart.texel, Field(chart.size, 4)
        self._aperture = settings.aperture

    def step(self, frame: StepInput, settings: LensSettings) -> None:
        self._aperture = settings.aperture
        self._rain.step(frame, settings.rain)

    def maps(self) -> dict[str, Field]:
        _DEFOCUS(self._map, drops=self._rain.maps()["drops"], radius=self._aperture / 2 / self._texel)
        return {"lens": self._map}

    def state(self) -> dict[str, Array]:
        return self._rain.state()

    def restore(self, state: State, frame: StepInput, settings: LensSettings) -> None:
        self._aperture = settings.aperture
        self._rain.restore(state, frame, settings.rain)
