"""The Classic preset: drops land at random, join where they meet, and dry from the inside out."""

import math

import numpy as np

from ....arrays import Array, unit
from ....gpu.field import Field
from ....surface.chart import Chart
from ....surface.simulation import StepInput
from ....surface.state import State, random_state, restore_random
from .glass import Glass, exposure_of
from .landing import check_count
from .mist import Mist
from .painter import BLOB, Painter, to_table
from .settings import ClassicSettings

_CONTACT_ANGLE = math.radians(55)
_SPREADING = 0.07  # s that a drop takes to spread when it lands
_DRYING = 0.3  # the share of its life that it spends drying
# Radii, as shares of a large drop's. Each is equally likely, so small drops far outnumber large ones.
_SIZES = 0.2 * (1 - np.linspace(0, 1, 512) * (1 - (0.2 / 1.25) ** 1.3)) ** (-1 / 1.3)
_LIVES = np.sqrt(_SIZES)  # as shares of a large drop's
_LONGEST = 1.3 * _LIVES.max()

_DROP = np.dtype([("blob", BLOB), ("age", "f4"), ("life", "f4")])


class ClassicRain:
    """It has the maps of `Rain`, with no mist in them. The first frame is already wet."""

    def __init__(self, chart: Chart, settings: ClassicSettings) -> None:
        self._glass = Glass(chart, 1.0, exposure_of(chart, settings.mask))
        self._painter = Painter(chart)
        self._mist = Mist(chart, None, settings.film is not None)
        self._random = np.random.default_rng(settings.seed)
        self._sag = np.zeros(3)
        self.drops = self._land(settings.lifetime * _LONGEST, settings)

    def step(self, frame: StepInput, settings: ClassicSettings) -> None:
        self._sag = unit(frame.gravity) * settings.irregularity
        self.drops["age"] += frame.seconds
        wet = self.drops[self.drops["age"] < self.drops["life"]]
        self.drops = np.concatenate([wet, self._land(frame.seconds, settings)])

    def maps(self) -> dict[str, Field]:
        drops, blobs = self.drops, self.drops["blob"].copy()
        blobs["radius"] *= 1 - 0.4 * np.exp(-3 * drops["age"] / _SPREADING)
        blobs["dryness"] = np.clip(1 - (1 - drops["age"] / drops["life"]) / _DRYING, 0, 1)
        blobs["sag"] = self._sag - blobs["normal"] * (blobs["normal"] @ self._sag)[:, None]
        return {"drops": self._painter.paint(to_table(blobs), _CONTACT_ANGLE), **self._mist.maps()}

    def state(self) -> dict[str, Array]:
        return {"drops": self.drops.copy(), "sag": self._sag.copy(), "random": random_state(self._random)}

    def restore(self, state: State, frame: StepInput, settings: ClassicSettings) -> None:
        self.drops, self._sag = state["drops"].copy(), state["sag"].copy()
        restore_random(self._random, state["random"])

    def _land(self, seconds: float, settings: ClassicSettings) -> Array:
        """The drops that landed in the last `seconds` and have not dried since."""
        glass, random, radius = self._glass, self._random, settings.drop_size / 2
        wet_area = settings.coverage * glass.areas.sum()
        rate = wet_area / (math.pi * radius**2 * settings.lifetime * np.mean(_SIZES**2 * _LIVES))
        check_count(rate * settings.lifetime * _LIVES.mean())
        triangle, place = glass.scatter(glass.areas, random.poisson(rate * seconds), random)
        count = len(place)
        drops, size = np.zeros(count, _DROP), random.integers(len(_SIZES), size=count)
        drops["life"] = settings.lifetime * _LIVES[size] * random.uniform(0.7, 1.3, count)
        drops["age"] = random.uniform(0, seconds, count)
        blobs, irregular = drops["blob"], 0.14 * settings.irregularity * np.minimum(_SIZES[size], 1)[:, None]
        blobs["place"], blobs["normal"], blobs["radius"] = (
            place,
            glass.normals[triangle],
            radius * _SIZES[size],
        )
        blobs["lobes"] = random.uniform(-1, 1, (count, 4)) * irregular * (1, 1, 0.6, 0.6)
        return drops[drops["age"] < drops["life"]]
