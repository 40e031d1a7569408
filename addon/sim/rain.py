"""Rain on glass: drops land at random, join where they meet, and dry from the inside out."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, unit
from ..errors import PetrichorError
from ..gpu.chart import Chart
from ..gpu.field import Field
from .base import Frame
from .drops import DROP, Painter

MOST_DROPS = 200_000

_CONTACT_ANGLE = math.radians(62)
_SPREADING = 0.07  # s that a drop takes to spread when it lands
_DRYING = 0.3  # the share of its life that it spends drying
# Radii, as shares of a large drop's. Each is equally likely, so small drops far outnumber large ones.
_SIZES = 0.2 * (1 - np.linspace(0, 1, 512) * (1 - (0.2 / 1.25) ** 1.3)) ** (-1 / 1.3)
_LIVES = np.sqrt(_SIZES)  # as shares of a large drop's
_LONGEST = 1.3 * _LIVES.max()


@dataclass(frozen=True)
class RainSettings:
    coverage: float  # the drops' area, as a share of the glass's
    drop_size: float  # m across a large drop
    lifetime: float  # s that a large drop lasts
    irregularity: float  # 0 for discs
    seed: int


class Rain:
    """Its map, `drops`, is described at `Painter.paint`. The first frame is already wet."""

    def __init__(self, chart: Chart, settings: RainSettings) -> None:
        self._patch = chart.patch
        self._area_so_far = np.cumsum(chart.patch.areas)
        self._painter = Painter(chart)
        self._random = np.random.default_rng(settings.seed)
        self._settings = settings
        self._down = np.zeros(3)
        self.drops = self._land(settings.lifetime * _LONGEST, settings)

    def step(self, frame: Frame, settings: RainSettings) -> None:
        self._settings = settings
        self._down = unit(frame.gravity)
        self.drops["age"] += frame.seconds
        wet = self.drops[self.drops["age"] < self.drops["life"]]
        self.drops = np.concatenate([wet, self._land(frame.seconds, settings)])

    def maps(self) -> dict[str, Field]:
        drops = self.drops
        radius = drops["radius"] * (1 - 0.4 * np.exp(-3 * drops["age"] / _SPREADING))
        dryness = np.clip(1 - (1 - drops["age"] / drops["life"]) / _DRYING, 0, 1)
        sag = self._down * self._settings.irregularity
        return {"drops": self._painter.paint(drops, radius, dryness, sag, _CONTACT_ANGLE)}

    def _land(self, seconds: float, settings: RainSettings) -> Array:
        """The drops that landed in the last `seconds` and have not dried since."""
        random, radius = self._random, settings.drop_size / 2
        wet_area = settings.coverage * self._area_so_far[-1]
        rate = wet_area / (math.pi * radius**2 * settings.lifetime * np.mean(_SIZES**2 * _LIVES))
        at_once = rate * settings.lifetime * _LIVES.mean()
        if at_once > MOST_DROPS:
            raise PetrichorError(
                f"These settings put {at_once:,.0f} drops on the glass, and the limit is {MOST_DROPS:,}. "
                "Raise Drop Size or lower Coverage"
            )
        count = random.poisson(rate * seconds)
        drops = np.zeros(count, DROP)
        size = random.integers(len(_SIZES), size=count)
        drops["radius"] = radius * _SIZES[size]
        drops["life"] = settings.lifetime * _LIVES[size] * random.uniform(0.7, 1.3, count)
        drops["age"] = random.uniform(0, seconds, count)
        stray = 0.14 * settings.irregularity * np.minimum(_SIZES[size], 1)[:, None]
        drops["lobes"] = random.uniform(-1, 1, (count, 4)) * stray * (1, 1, 0.6, 0.6)

        triangle = np.searchsorted(self._area_so_far, random.uniform(0, self._area_so_far[-1], count))
        weights = random.dirichlet((1, 1, 1), count)[:, :, None]
        drops["place"] = (self._patch.points[triangle] * weights).sum(1)
        drops["normal"] = unit((self._patch.normals[triangle] * weights).sum(1))
        return drops[drops["age"] < drops["life"]]
