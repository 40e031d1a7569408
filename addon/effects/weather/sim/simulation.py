"""The weather from frame to frame. What does not change is worked out once, and is no part of this.

| Map | Holds |
|---|---|
| `table` | See `table` |
| `movers` | See movers.glsl. It is laid out as a plane of the atlas |
| `ripples` | See ripples.glsl |
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ....arrays import Array
from ....gpu.field import Field
from ....gpu.passes import Pass
from ....surface import rings
from ....surface.births import BIRTH
from ....surface.simulation import StepInput
from ....surface.state import State
from . import drips, gusts, table, wetting
from .marks import Marks
from .site import Site
from .ways import WINDS

_RIPPLES = Pass("weather/ripples.glsl")

NO_PUDDLES = -1.9  # of `puddle_level`

_PATCHY = 1.7
_LEAD_IN = 5  # steps of rings before the first frame
_RUNNING, _RUN_REPEATS = 0.9, 128.0  # lengths of a run in a second, and after which they come round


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
    start_wetness: float = 0.0  # left in the first frame by earlier rain
    has_puddles: bool = True
    seed: int = 0
    now: float = 0.0  # s, on the scene's clock
    eye: Array = field(default_factory=lambda: np.eye(4)[:3])  # the active camera's rotation and place
    cameras: Sequence[tuple[str, Array, Array]] = ()  # for the survey: a name, a matrix and a projection


def puddle_level(share: float) -> float:
    """Returns what to add to the depths of `puddles.flood` when this share of their water is there."""
    return max(1.3 * (math.sqrt(min(share, 1.0)) - 1) - 0.6 * max(1 - 30 * share, 0), NO_PUDDLES)


class Weather:
    def __init__(self, settings: WeatherSettings) -> None:
        self._site = site = settings.site()
        self._marks, self._ripples = Marks(site, rings.SIDE), Field((rings.SIDE,) * 2, 4)
        self._table = table.Writer(site)
        self._rings = None if settings.is_snow else rings.Rings(settings.seed)
        self.rows = np.zeros((len(site.is_resting), 4))  # The first is for all that stands still in the open.
        self.drips = [np.zeros(0, BIRTH)]
        self.log = list[Array]()  # for each frame: its time, its rate, and the twelve numbers of its eye
        self._drift, self._time, self._steps, self._run = np.zeros(2), 0.0, 0, 0.0
        self._damp_from = np.zeros(WINDS)  # each wind's part of the open ground's
        self._pooled = 0.0  # the share of the shot's most water that lies in puddles
        self._settings = settings

    def step(self, frame: StepInput, settings: WeatherSettings) -> None:
        self._settings, seconds = settings, frame.seconds * settings.pace
        exposures = self._exposures(frame)
        rain, snow = (exposures * settings.rate * each for each in (not settings.is_snow, settings.is_snow))
        if frame.seconds:
            self.rows = wetting.advanced(self.rows, rain, snow, seconds)
            self._drift += (self._wind() - settings.mean_wind) * frame.seconds
            self._time, self._steps = self._time + frame.seconds, self._steps + 1
            self._run += _RUNNING * frame.seconds * self.rows[0, wetting.FILM]
        else:
            self.rows = wetting.steady(rain, snow / max(settings.rate, 1e-9) * settings.snow_depth)
            self.rows = np.maximum(self.rows, np.outer(exposures, wetting.left(settings.start_wetness)))
            self.drips, self.log = self.drips[:1], []
        self.log.append(np.append((settings.now, settings.rate), settings.eye))
        earlier = (
            self._pooled if frame.seconds else wetting.pooled_at(settings.start_wetness, self._site.heaviest)
        )
        self._pooled = max(self._draining(), earlier * math.exp(-seconds / wetting.EVAPORATING))
        dried, wetted = wetting.dried_and_wetted(rain[0], seconds)
        damp, before = self._shares() * self.rows[0, wetting.DAMP], self._damp_from
        later = np.where(
            damp > before, before + (damp - before) * wetted, np.maximum(damp, before * (1 - dried))
        )
        self._damp_from = later if frame.seconds else damp
        self._marks.step(frame, dried, wetted)
        self._drip(frame)
        if self._rings and frame.seconds:
            self._rings.step(self._steps, frame.seconds, rain[0])
        elif self._rings:
            self._rings.waves.now.clear(0.0)
            for number in range(-_LEAD_IN, 0):
                self._rings.step(number, 0.08, rain[0])

    def _draining(self) -> float:
        return self.rows[0, wetting.WATER] / max(wetting.most_water(self._site.heaviest), 1e-9)

    def _shares(self) -> Array:
        return self._site.ways.shares(np.array(self._settings.wind))

    def _wet_shares(self) -> Array:
        """Returns shares that sum to over 1 while ground that the wind has put in shelter is still drying."""
        damp = min(self.rows[0, wetting.DAMP], self._damp_from.sum())
        return self._damp_from / damp if damp > 1e-6 else self._shares()

    def _exposures(self, frame: StepInput) -> Array:
        """Returns for each row the share of the weather that reaches its top."""
        count, site = len(self.rows), self._site
        if not frame.bodies:
            return np.ones(count)
        rows = np.repeat([site.rows.get(body.owner, 0) for body in frame.bodies], 4)
        boxes = np.array([(body.low, body.high) for body in frame.bodies])
        shares = np.array([(0.25, 0.25, 1), (0.75, 0.25, 1), (0.25, 0.75, 1), (0.75, 0.75, 1)])
        points = (boxes[:, :1] + shares * np.diff(boxes, axis=1)).reshape(-1, 3)
        reaching = site.shelter.exposure(points, np.tile((0, 0, 1), (len(points), 1)), self._shares())
        counts = np.bincount(rows, minlength=count)
        means = np.bincount(rows, reaching, count) / counts.clip(1)
        return np.where((counts > 0) & (np.arange(count) > 0), means, 1.0)

    def _drip(self, frame: StepInput) -> None:
        site, settings = self._site, self._settings
        random = np.random.default_rng([settings.seed % 2**32, 3, self._steps])
        for body in sorted(frame.bodies, key=lambda body: body.names) if site.drip_vertices else ():
            if (vertices := site.drip_vertices.get(body.names)) is not None:
                running = vertices[: round(len(vertices) * self.rows[site.rows[body.owner], wetting.FILM])]
                self.drips.append(
                    drips.shed(body, running, site.shelter, settings.now, frame.seconds, random)
                )

    def _wind(self) -> Array:
        """Returns the wind with its gusts, which come every few seconds."""
        settings = self._settings
        phases = np.random.default_rng(settings.seed % 2**32).uniform(0, math.tau, (2, 3))
        swell = np.sin(phases + self._time * np.array([0.7, 1.3, 2.9])) @ (0.5, 0.35, 0.15)
        return np.array(settings.wind) + settings.gusts * swell

    def maps(self) -> dict[str, Field]:
        values, whole = np.zeros((table.AMOUNTS + len(self.rows), 4)), np.round(self._drift)
        damp, film, _, snow = self.rows.T
        values[table.SKY] = *self._wind(), self._settings.rate, self._draining()
        values[table.DRIFT] = *whole, *self._drift - whole
        settings = self._settings
        values[table.GUSTS, :3] = gusts.phases(self._drift, np.array(settings.mean_wind), self._time)
        values[table.GUSTS, 3] = gusts.strength(settings.rate, settings.gusts)
        values[[table.FALLING, table.WETTED], :WINDS] = self._shares(), self._wet_shares()
        amounts = values[table.AMOUNTS :]
        # A half-dry surface is dry in patches, and its wettest ones keep a shine.
        amounts[:, 0], amounts[:, 1] = damp**_PATCHY, np.maximum(film, 0.8 * damp**_PATCHY)
        amounts[:, 2:] = self._run % _RUN_REPEATS, NO_PUDDLES
        amounts[0, 3] = puddle_level(self._pooled * self._settings.has_puddles)
        written = self._table.write(values, snow.clip(0, 6e4))
        slopes = self._rings.slopes() if self._rings else Field((1, 1), 4)
        _RIPPLES(self._ripples, rings=slopes, movers=self._marks.field.now)
        return {"table": written, "movers": self._marks.field.now, "ripples": self._ripples}

    def state(self) -> dict[str, Array]:
        clock = np.array([*self._drift, self._time, self._steps, self._run, self._pooled, *self._damp_from])
        waves = {"waves": self._rings.waves.now.read()} if self._rings else {}
        marks = {"movers": self._marks.field.now.read(), "drips": np.concatenate(self.drips)}
        return {"rows": self.rows, "clock": clock, "log": np.array(self.log), **marks, **waves}

    def restore(self, state: State, frame: StepInput, settings: WeatherSettings) -> None:
        self._settings, self.rows, clock = settings, state["rows"], state["clock"]
        self._drift, self._time, self._steps = clock[:2].copy(), float(clock[2]), int(clock[3])
        self._run, self._pooled, self._damp_from = float(clock[4]), float(clock[5]), clock[6:].copy()
        self.drips.append(state["drips"])
        self.log = list(state["log"])
        self._marks.field.now.upload(state["movers"])
        if self._rings:
            self._rings.waves.now.upload(state["waves"])
