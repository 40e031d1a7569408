"""The weather from frame to frame. What does not change is worked out once, and is no part of this.

| Map | Holds |
|---|---|
| `table` | See `table` |
| `movers` | See movers.glsl. It is laid out as a plane of the atlas |
| `ripples` | See ripples.glsl |
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, field

import numpy as np

from ....arrays import Array
from ....gpu.field import Field
from ....gpu.passes import Pass
from ....surface import rings
from ....surface.births import BIRTH
from ....surface.simulation import StepInput
from ....surface.state import State
from . import drifts, drips, gusts, snowpack, table, wetting
from .marks import Marks
from .site import Site
from .ways import WINDS

_RIPPLES = Pass("weather/ripples.glsl")

NO_PUDDLES = -1.9  # of `puddle_level`

_PATCHY = 1.7
_FREEZING = 900.0  # s for which it has had its first temperature
_LEAD_IN = 5  # steps of rings before the first frame
_RUNNING, _RUN_REPEATS = 0.9, 128.0  # lengths of a run in a second, and after which they come round


@dataclass(frozen=True)
class WeatherSettings:
    site: Callable[[], Site]
    is_snow: bool = False
    rate: float = 10.0  # mm/h of water
    temperature: float = 10.0  # °C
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

    @property
    def snow(self) -> float:
        """Returns the mm/h that fall as snow."""
        return self.rate * self.is_snow * snowpack.snow_share(self.temperature)

    @property
    def water(self) -> float:
        """Returns the mm/h of rain, and of what melts while there is snow."""
        return self.rate - self.snow + self.is_snow * snowpack.MELTING * 3600 * max(self.temperature, 0)


def puddle_level(share: float) -> float:
    """Returns what to add to the depths of `puddles.flood` when this share of their water is there."""
    return max(1.3 * (math.sqrt(min(share, 1.0)) - 1) - 0.6 * max(1 - 30 * share, 0), NO_PUDDLES)


class Weather:
    def __init__(self, settings: WeatherSettings) -> None:
        self._site = site = settings.site()
        self._marks, self._ripples = Marks(site, rings.SIDE), Field((rings.SIDE,) * 2, 4)
        self._table = table.Writer(site)
        self._rings = rings.Rings(settings.seed) if site.wettest else None
        self.rows = np.zeros((len(site.is_resting), 3))  # The first is for all that stands still in the open.
        self.packs, self.ice = np.zeros((len(self.rows), 5)), snowpack.Ice()
        self.have_ponds_frozen = self.has_drifted = False
        self.drips = [np.zeros(0, BIRTH)]
        # For each frame: its time, its rate and that of snow, the snow's depth, and its eye.
        self.log = list[Array]()
        self._drift, self._time, self._steps, self._run = np.zeros(2), 0.0, 0, 0.0
        self._damp_from = np.zeros(WINDS)  # each wind's part of the open ground's
        self._pooled = 0.0  # the share of the shot's most water that lies in puddles
        self._settings = settings

    def step(self, frame: StepInput, settings: WeatherSettings) -> None:
        self._settings, seconds = settings, frame.seconds * settings.pace
        exposures = self._exposures(frame)
        rain = exposures * (settings.rate - settings.snow)
        water = rain + self._melt(exposures, seconds, is_first=not frame.seconds)
        if frame.seconds:
            self.rows = wetting.advanced(self.rows, water, seconds)
            self._drift += (self._wind() - settings.mean_wind) * frame.seconds
            self._time, self._steps = self._time + frame.seconds, self._steps + 1
            self._run += _RUNNING * frame.seconds * self.rows[0, wetting.FILM]
        else:
            self.rows = wetting.steady(water)
            self.rows = np.maximum(self.rows, np.outer(exposures, wetting.left(settings.start_wetness)))
            self.drips, self.log = self.drips[:1], []
        depth = snowpack.shown(self.packs)[0, 3]
        self.log.append(np.append((settings.now, settings.rate, settings.snow, depth), settings.eye))
        wettest = max(self._site.wettest, 1e-9)
        earlier = self._pooled if frame.seconds else wetting.pooled_at(settings.start_wetness, wettest)
        thawed = seconds * (1 - self.ice.puddles)
        self._pooled = max(self._draining(), earlier * math.exp(-thawed / wetting.EVAPORATING))
        ice, span = (self.ice, seconds) if frame.seconds else (snowpack.Ice(), _FREEZING)
        self.ice = ice.advanced(settings.temperature, math.sqrt(self._draining()), span)
        self.have_ponds_frozen |= self.ice.ponds > 0
        self.has_drifted |= self._drifting() > 0.05
        dried, wetted = wetting.dried_and_wetted(water[0], seconds)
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

    def _melt(self, exposures: Array, seconds: float, is_first: bool) -> Array:
        """Steps the snow of each row, and returns the mm/h that run out of it."""
        settings = self._settings
        if is_first:
            self.packs = snowpack.start(exposures * settings.snow_depth, settings.temperature)
        span = seconds or 1e-6
        self.packs, melted = snowpack.advanced(
            self.packs, exposures * settings.snow, settings.temperature, span
        )
        return melted * 3600 / span

    def _drifting(self) -> float:
        """Returns how much snow the wind drives along the ground, from 0 to 1. Wet snow stays."""
        settings, (_, _, wet, depth) = self._settings, snowpack.shown(self.packs)[0].tolist()
        speed = (math.hypot(*settings.wind) + math.hypot(*self._wind())) / 2
        return drifts.blowing(speed, settings.gusts, settings.temperature) * (1 - wet) * min(depth / 0.02, 1)

    def _draining(self) -> float:
        return min(self.rows[0, wetting.WATER] / max(wetting.most_water(self._site.wettest), 1e-9), 1.0)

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
        (damp, film, _), settings, wind = self.rows.T, self._settings, self._wind()
        values[table.SKY] = *wind, settings.rate - settings.snow, self._draining() * (1 - self.ice.puddles)
        values[table.SNOWING, :2] = settings.snow, self._drifting()
        values[table.ICE, :3] = astuple(self.ice)
        values[table.DRIFT] = *whole, *self._drift - whole
        values[table.GUSTS, :3] = gusts.phases(self._drift, np.array(settings.mean_wind), self._time)
        values[table.GUSTS, 3] = gusts.strength(settings.rate, settings.gusts)
        values[[table.FALLING, table.WETTED], :WINDS] = self._shares(), self._wet_shares()
        amounts = values[table.AMOUNTS :]
        # A half-dry surface is dry in patches, and its wettest ones keep a shine.
        amounts[:, 0], amounts[:, 1] = damp**_PATCHY, np.maximum(film, 0.8 * damp**_PATCHY)
        amounts[:, 2:] = self._run % _RUN_REPEATS, NO_PUDDLES
        amounts[0, 3] = puddle_level(self._pooled * self._settings.has_puddles)
        written = self._table.write(values, snowpack.shown(self.packs))
        slopes = self._rings.slopes() if self._rings else Field((1, 1), 4)
        _RIPPLES(self._ripples, rings=slopes, movers=self._marks.field.now)
        return {"table": written, "movers": self._marks.field.now, "ripples": self._ripples}

    def state(self) -> dict[str, Array]:
        clock = np.array([*self._drift, self._time, self._steps, self._run, self._pooled, *self._damp_from])
        waves = {"waves": self._rings.waves.now.read()} if self._rings else {}
        marks = {"movers": self._marks.field.now.read(), "drips": np.concatenate(self.drips)}
        winter = {
            "packs": self.packs,
            "ice": np.array([self.have_ponds_frozen, self.has_drifted, *astuple(self.ice)]),
        }
        return {"rows": self.rows, "clock": clock, "log": np.array(self.log), **marks, **waves, **winter}

    def restore(self, state: State, frame: StepInput, settings: WeatherSettings) -> None:
        self._settings, self.rows, clock = settings, state["rows"], state["clock"]
        self._drift, self._time, self._steps = clock[:2].copy(), float(clock[2]), int(clock[3])
        self._run, self._pooled, self._damp_from = float(clock[4]), float(clock[5]), clock[6:].copy()
        self.packs, self.ice = state["packs"], snowpack.Ice(*state["ice"][2:].tolist())
        self.have_ponds_frozen, self.has_drifted = map(bool, state["ice"][:2])
        self.drips.append(state["drips"])
        self.log = list(state["log"])
        self._marks.field.now.upload(state["movers"])
        if self._rings:
            self._rings.waves.now.upload(state["waves"])
