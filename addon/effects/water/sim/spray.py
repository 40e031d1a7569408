"""Water that is thrown: by impacts, and by bows and legs. Each drop flies freely until it lands."""

import numpy as np

from ....arrays import Array, unit
from ....surface.births import BIRTH
from ....surface.state import State
from .impacts import GRAVITY, Impact
from .waterline import Waterline

_UP, _LEVEL = np.array([0.0, 0, 1]), np.array([1.0, 1, 0])
_FINGERS = 56
_MOST_AT_ONCE = 20_000  # from one source in one frame
_MOST = 600_000  # in a bake. Beyond that, all are thinned alike


def _drops(random: np.random.Generator, place: Array, launch: Array, birth: Array, size: float) -> Array:
    """Most are fine, and a few are blobs."""
    made = np.zeros(len(place), BIRTH)
    made["place"], made["launch"], made["birth"] = place, launch, birth
    made["life"] = 2 * launch[:, 2] / GRAVITY
    made["size"], made["rank"] = (
        size * random.lognormal(0, 0.55, len(place)).clip(0.3, 3),
        random.random(len(place)),
    )
    return made[made["life"] > 0.02]


def _count(random: np.random.Generator, expected: float) -> int:
    return int(random.poisson(min(expected, _MOST_AT_ONCE)))


def crown(random: np.random.Generator, hit: Impact, amount: float) -> Array:
    """A sheet that rises round the body, fastest at first, and tears into fingers."""
    count = _count(random, amount * hit.hardness * 15_000 * hit.radius**1.5 * hit.speed)
    fingers = (
        random.uniform(0, 2 * np.pi, _FINGERS),
        random.uniform(0.35, 1, _FINGERS),
        random.normal(0, 0.1, _FINGERS),
    )
    late, finger = random.random(count) ** 0.7, random.integers(0, _FINGERS, count)
    angle, vigour, lean = (each[finger] for each in fingers)
    angle = angle + random.normal(0, 1, count) * (0.012 + 0.12 * late**2) + lean * late * 1.5
    speed = hit.speed**0.8 * (0.24 + 0.68 * (1 - late) ** 1.3 * vigour) * random.normal(1, 0.07, count)
    out = np.column_stack([np.cos(angle), np.sin(angle), 0 * angle])
    tilt = (0.36 + lean * (1 - late) + random.normal(0, 0.025, count))[:, None]
    launch = (out * np.sin(tilt) + np.cos(tilt) * _UP) * speed[:, None] + 0.3 * hit.velocity * _LEVEL
    start = hit.place + out * (0.8 * hit.radius + late * 0.5 * max(hit.crater - hit.radius, 0))[:, None]
    return _drops(random, start, launch, hit.time + 0.7 * late * hit.opening, 0.008 * hit.radius**0.5)


def jet(random: np.random.Generator, hit: Impact, amount: float) -> Array:
    """A column, thin at the top, from where the cavity has closed."""
    count = _count(random, amount * hit.hardness**2 * 7000 * hit.radius**1.5 * hit.speed)
    late, aside = random.random(count) ** 0.6, random.normal(0, 1, (count, 3)) * _LEVEL
    speed = np.sqrt(2 * GRAVITY * 2.2 * hit.crater * hit.hardness) * (1 - 0.75 * late)
    launch = speed[:, None] * (_UP + random.normal(0, 0.04, (count, 3)))
    start = hit.place + aside * (hit.radius * (0.03 + 0.2 * late))[:, None]
    return _drops(random, start, launch, hit.time + (1.5 + 0.9 * late) * hit.opening, 0.012 * hit.radius**0.5)


def bow(random: np.random.Generator, line: Waterline, start: float, seconds: float, amount: float) -> Array:
    """Thrown up along the body wherever that pushes fast, and away from it, so that it is not overtaken."""
    speeds = line.speeds
    expected = amount * 11_000 * line.lengths * (speeds - line.breaking_speed).clip(0, 6) ** 0.6 * seconds
    places, which = line.scatter(random, expected * min(_MOST_AT_ONCE / 6 / max(expected.sum(), 1), 1))
    count, speed, normal, velocity = (
        len(which),
        speeds[which, None],
        line.normals[which],
        line.velocities[which],
    )
    late, along = random.random((count, 1)), unit(_UP - normal * normal[:, 2:])
    # It comes in ragged sheets: drops that leave at one time and place fly alike.
    clump = np.sin(places[:, :1] * 9 + places[:, 1:2] * 7 + late * 5 + random.uniform(0, 7))
    vigour = (0.3 + 0.7 * random.random((count, 1)) ** 1.5) * (1 + 0.25 * clump)
    launch = normal * speed * random.uniform(0.72, 1.0, (count, 1)) + 0.25 * velocity
    way = along * 0.9 + unit(normal * _LEVEL) * 0.3 + _UP * (0.6 - 1.1 * normal[:, 2:])
    launch += (way + random.normal(0, 0.1, (count, 3))) * vigour * speed / (1 + speed / 10)
    # Against a leg, water runs up as it does against a post, and even slow drops are flung clear.
    launch[:, 2] += (0.9 * vigour[:, 0] * random.random(count)) * (normal[:, 2] > -0.5)
    size = 0.003 + 0.00075 * min(float(line.lengths.sum()), 16) ** 0.5
    places -= velocity * _LEVEL * (1 - late) * seconds
    return _drops(random, places, launch, start + late[:, 0] * seconds, size)


def landings(drops: Array) -> tuple[Array, Array]:
    """Where and when."""
    return drops["place"] + drops["launch"] * (1, 1, 0) * drops["life"][:, None], drops["birth"] + drops[
        "life"
    ]


class Spray:
    """All the births of a run."""

    def __init__(self) -> None:
        self._parts, self._share, self._count = [np.zeros(0, BIRTH)], 1.0, 0

    def add(self, drops: Array) -> None:
        self._parts.append(drops[drops["rank"] < self._share])
        self._count += len(self._parts[-1])
        if self._count > _MOST:
            self._share *= 0.75
            self.restore(self.state())

    @property
    def births(self) -> Array:
        every = np.concatenate(self._parts)
        return every[every["rank"] < self._share]

    def state(self) -> dict[str, Array]:
        return {"births": self.births, "share": np.array(self._share)}

    def restore(self, state: State) -> None:
        self._parts, self._share, self._count = [state["births"]], float(state["share"]), len(state["births"])
