"""The weather from frame to frame. What does not change is worked out once, and is no part of this.

| Map | Holds |
|---|---|
| `amounts` | A table of texels. The first `HEADER` hold the sky; then each row of `wetting` has one |
| `movers` | See movers.glsl |
| `rings` | The slope of the water in red and green |
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ....arrays import Array
from ....gpu.field import Depth, Field, PingPong
from ....gpu.passes import Pass
from ....surface.rings import Rings
from ....surface.simulation import StepInput
from ....surface.state import State
from . import shelter, wetting
from .site import MOVERS_WIDTH, Site

_MOVERS = Pass("weather/movers.glsl")

TEXELS, ACROSS = 1024, 128  # Simplify scales down an image that is any wider.
# The wind's x and y, and the rate. Then how far the air has drifted, less the mean wind's share: in whole
# metres, and the rest. Then each direction's share of what falls now, and of the wetness that there is.
HEADER = 4
MAX_ROWS = TEXELS - HEADER
_LEAD_IN = 5  # steps of rings before the first frame
_STIR_SECONDS = 1.2


@dataclass(frozen=True)
class WeatherSettings:
    site: Callable[[], Site]
    is_snow: bool = False
    rate: float = 10.0  # mm/h of water
    wind: tuple[float, float] = (0.0, 0.0)  # m/s
    gusts: float = 0.0
    mean_wind: tuple[float, float] = (0.0, 0.0)  # over the shot
    pace: float = 30.0  # how many times faster than life things wet, dry and gather
    snow_depth: float = 0.0  # m, in the first frame
    seed: int = 0
    camera: Array | None = None  # its matrix in the world


class Weather:
    def __init__(self, settings: WeatherSettings) -> None:
        self._site = site = settings.site()
        size = site.ground.shape[::-1]
        self._ground, self._movers = Field.from_array(site.ground[..., None]), PingPong(size, 4)
        self._tops, self._bottoms = Depth(size), Depth(size)
        self._amounts = Field((ACROSS, TEXELS // ACROSS), 4)
        self._rings = None if settings.is_snow else Rings(settings.seed)
        self.rows = np.zeros((len(site.is_resting), 4))  # The first is for all that stands still in the open.
        self._drift, self._time, self._steps = np.zeros(2), 0.0, 0
        self._damp_from = np.zeros(4)  # each direction's part of the open ground's
        self._settings = settings

    def step(self, frame: StepInput, settings: WeatherSettings) -> None:
        self._settings, seconds = settings, frame.seconds * settings.pace
        rates = self._exposures(frame) * settings.rate
        rain, snow = rates * (not settings.is_snow), rates * settings.is_snow
        if frame.seconds:
            self.rows = wetting.advanced(self.rows, rain, snow, seconds)
            self._drift += (self._wind() - settings.mean_wind) * frame.seconds
            self._time, self._steps = self._time + frame.seconds, self._steps + 1
        else:
            self.rows = wetting.steady(rain, snow / max(settings.rate, 1e-9) * settings.snow_depth)
        dried, wetted = wetting.dried_and_wetted(rain[0], seconds)
        damp, before = self._shares() * self.rows[0, wetting.DAMP], self._damp_from
        later = np.where(
            damp > before, before + (damp - before) * wetted, np.maximum(damp, before * (1 - dried))
        )
        self._damp_from = later if frame.seconds else damp
        self._step_movers(frame, dried, wetted)
        if self._rings and frame.seconds:
            self._rings.step(self._steps, frame.seconds, rain[0])
        elif self._rings:
            self._rings.waves.now.clear(0.0)
            for number in range(-_LEAD_IN, 0):
                self._rings.step(number, 0.08, rain[0])

    def _shares(self) -> Array:
        settings = self._settings
        return shelter.shares(
            self._site.shelter.shears, np.array(settings.wind), settings.gusts, settings.is_snow
        )

    def _wet_shares(self) -> Array:
        """They sum to over 1 while ground that the wind has put in shelter is still drying."""
        damp = min(self.rows[0, wetting.DAMP], self._damp_from.sum())
        return self._damp_from / damp if damp > 1e-6 else np.full(4, 0.25)

    def _exposures(self, frame: StepInput) -> Array:
        """For each row, the share of the sky that is open over it."""
        count, site = len(self.rows), self._site
        if not frame.bodies:
            return np.ones(count)
        rows = np.repeat([site.row_of(body.owner) for body in frame.bodies], 4)
        boxes = np.array([(body.low, body.high) for body in frame.bodies])
        shares = np.array([(0.25, 0.25, 1), (0.75, 0.25, 1), (0.25, 0.75, 1), (0.75, 0.75, 1)])
        points = (boxes[:, :1] + shares * np.diff(boxes, axis=1)).reshape(-1, 3)
        seen = np.bincount(rows, minlength=count)
        found = np.bincount(rows, site.shelter.is_open(points) @ self._shares(), count) / seen.clip(1)
        return np.where((seen > 0) & (np.arange(count) > 0), found, 1.0)

    def _step_movers(self, frame: StepInput, dried: float, wetted: float) -> None:
        site, width = self._site, self._site.shelter.width * MOVERS_WIDTH

        def run(is_resting: bool, shares: tuple[float, ...]) -> None:
            chosen = [
                body for body in frame.bodies if site.is_resting[site.row_of(body.owner)] or not is_resting
            ]
            for depth, side in ((self._tops, 1.0), (self._bottoms, -1.0)):
                shelter.draw(
                    depth, [(body.later.still, body.end) for body in chosen], np.zeros(2), width, side
                )
            _MOVERS(
                self._movers,
                ground=self._ground,
                tops=self._tops,
                bottoms=self._bottoms,
                limit=shelter.LIMIT,
                empty=shelter.EMPTY,
                shares=shares,
            )

        if not frame.seconds:  # What is parked has been there long enough for the ground to dry.
            run(True, (1.0, 1.0, 0.0, 0.0))
        run(
            False,
            (dried, wetted, min(20 * frame.seconds, 0.9), 1 - math.exp(-frame.seconds / _STIR_SECONDS)),
        )

    def _wind(self) -> Array:
        """With gusts, which come every few seconds."""
        settings = self._settings
        phases = np.random.default_rng(settings.seed % 2**32).uniform(0, math.tau, (2, 3))
        swell = np.sin(phases + self._time * np.array([0.7, 1.3, 2.9])) @ (0.5, 0.35, 0.15)
        return np.array(settings.wind) + settings.gusts * swell

    def maps(self) -> dict[str, Field]:
        values, whole = np.zeros((1, TEXELS, 4)), np.round(self._drift)
        values[0, :2] = (*self._wind(), self._settings.rate, 1.0), (*whole, *self._drift - whole)
        values[0, 2:HEADER] = self._shares(), self._wet_shares()
        values[0, HEADER : HEADER + len(self.rows)] = self.rows.clip(0, 6e4)
        self._amounts.upload(values.reshape(-1, ACROSS, 4))
        return {
            "amounts": self._amounts,
            "movers": self._movers.now,
            "rings": self._rings.slopes() if self._rings else Field((1, 1), 4),
        }

    def state(self) -> dict[str, Array]:
        clock = np.array([*self._drift, self._time, self._steps, *self._damp_from])
        rings = {"waves": self._rings.waves.now.read()} if self._rings else {}
        return {"rows": self.rows, "clock": clock, "movers": self._movers.now.read(), **rings}

    def restore(self, state: State, frame: StepInput, settings: WeatherSettings) -> None:
        self._settings, self.rows, clock = settings, state["rows"], state["clock"]
        self._drift, self._time, self._steps = clock[:2].copy(), float(clock[2]), int(clock[3])
        self._damp_from = clock[4:].copy()
        self._movers.now.upload(state["movers"])
        if self._rings:
            self._rings.waves.now.upload(state["waves"])
