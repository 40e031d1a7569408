"""Drops that outweigh their grip: they run, wander, catch, and leave a trail."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, cross, lengths, unit
from . import physics
from .drops import DROP, joined, pick, put
from .glass import Glass
from .physics import Cap
from .weather import Weather

STRIDES = 0.002, 0.006  # m between the beads of a trail

_STEP = 0.002  # m that a drop moves before it looks about again
_LEAST_TO_SHED = 0.0007  # m of radius. In a gale, beads would run and shed beads without end.
_MOST_STEPS = 16
_CELL = 0.002  # m: the grain of the glass's memory of being wet
_CELLS = 2**19
_SPREAD = np.array([1, 7919, 104_729 * 31])
_WET_FOR = 12.0  # s
_EVENLY = np.full(9, 1 / 3.5)  # the weights of the waves of dirt
_CATCH_EVERY = 0.012  # m, for a drop that barely outweighs its grip


@dataclass(frozen=True)
class Paths:
    """The short, straight steps that drops took."""

    drop: Array  # an index into the drops
    start: Array
    end: Array
    radius: Array
    triangle: Array


class Runs:
    def __init__(self, glass: Glass, random: np.random.Generator) -> None:
        self._glass, self._random = glass, random
        self._now = 0.0
        self._wetted = np.full(_CELLS, -1e6, np.float32)  # when, by a hash of the place
        # Dirt is a few waves through space, so each drop meets the same flaws at the same place.
        spans = np.geomspace(0.012, 0.14, 9)
        self._waves = unit(random.normal(size=(9, 3))) * (2 * np.pi / spans)[:, None]
        self._phases = random.uniform(0, 2 * np.pi, 9)

    def _dirt(self, place: Array) -> Array:
        """About -1 to 1."""
        return np.sin((place @ self._waves.T + self._phases).astype(np.float32)) @ _EVENLY

    def _cell(self, place: Array) -> Array:
        return (np.floor(place / _CELL + 0.37).astype(np.int64) @ _SPREAD) & (_CELLS - 1)

    def _wetness(self, place: Array) -> Array:
        return np.exp((self._wetted[self._cell(place)] - self._now) / _WET_FOR)

    def advance(
        self, drops: Array, seconds: float, weather: Weather, cap: Cap, wander: float
    ) -> tuple[Paths, Array, Array]:
        """Moves drops in place. Gives their paths, the beads they shed, and those that left the glass."""
        self._now += seconds
        drops["pause"] = np.maximum(drops["pause"] - seconds, 0)
        which, hanging = self._loose(drops, weather, cap)
        stopped = np.ones(len(drops), bool)
        stopped[which] = False
        drops["speed"][stopped] = 0
        time = np.full(len(which), seconds)
        gone, beads = [hanging], [np.zeros(0, DROP)]
        steps = [(which[:0], np.zeros((0, 3)), np.zeros((0, 3)), np.zeros(0), which[:0])]
        for remaining in range(_MOST_STEPS, 0, -1):
            if not len(which):
                break
            moving = pick(drops, which)
            start, radius = moving["place"].copy(), cap.radius(moving["volume"])
            spent, fell = self._move(moving, time, remaining, weather, cap, wander)
            time = time - spent
            beads.append(self._shed(moving, radius, time))
            put(drops, which, moving)
            steps.append((which, start, moving["place"], radius, moving["triangle"]))
            gone.append(which[fell])
            going = (time > 1e-9) & ~fell & (moving["speed"] > 0)
            which, time = which[going], time[going]
        paths = Paths(*map(np.concatenate, zip(*steps, strict=True)))
        self._wetted[self._cell(paths.end)] = self._wetted[self._cell((paths.start + paths.end) / 2)] = (
            self._now
        )
        return paths, joined(*beads), np.concatenate(gone)

    def _forces(self, drops: Array, weather: Weather, cap: Cap) -> tuple[Array, Array, Array]:
        """The push along the glass, the grip against it, and the pull away from the glass."""
        glass, triangle, place = self._glass, drops["triangle"], drops["place"]
        radius, pull = cap.radius(drops["volume"]), weather.pull(triangle, place)
        push = cap.push(
            radius, glass.along(triangle, pull), glass.along(triangle, weather.air(triangle, place))
        )
        # Once a drop moves, wet glass ahead of it holds it less.
        easing = 0.3 * self._wetness(place + unit(push) * radius[:, None]) * (drops["speed"] > 0)
        grip = cap.grip(radius) * (1 + 0.08 * self._dirt(place).clip(-1, 1) - easing)
        return (
            push,
            grip,
            physics.DENSITY * drops["volume"] * np.einsum("ij,ij->i", pull, glass.normals.take(triangle, 0)),
        )

    def _loose(self, drops: Array, weather: Weather, cap: Cap) -> tuple[Array, Array]:
        """The drops that run, and those that drip from an underside."""
        # Most are far too small to move anywhere on the glass, and are not worth a closer look.
        sample = np.linspace(0, len(self._glass.areas) - 1, 64).astype(int).repeat(3)
        corners = self._glass.points[sample, np.arange(len(sample)) % 3]
        pull, air = (lengths(f(sample, corners)).max() for f in (weather.pull, weather.air))
        radius, x = cap.radius(drops["volume"]), np.array([[1.0, 0, 0]])
        most = cap.push(np.ones(1), pull * x, 0 * x)[0, 0] * radius
        most = (most + cap.push(np.ones(1), 0 * x, air * x)[0, 0]) * radius**2
        which = np.flatnonzero((most > 0.6 * cap.grip(radius)) & (drops["pause"] == 0))
        push, grip, away = self._forces(pick(drops, which), weather, cap)
        drips = away > np.pi * radius[which] * physics.TENSION * 0.7
        return which[(lengths(push) > grip) & ~drips], which[drips]

    def _move(
        self, drops: Array, time: Array, steps: int, weather: Weather, cap: Cap, wander: float
    ) -> tuple[Array, Array]:
        """One short step. Gives the time that it took each drop, and which fell off an edge."""
        glass, random, count = self._glass, self._random, len(drops)
        place, radius = drops["place"].copy(), cap.radius(drops["volume"])
        push, grip, _ = self._forces(drops, weather, cap)
        force = lengths(push)
        speed = np.where(force > grip, physics.speed(force - grip, radius) + 0.02, 0)
        spent = np.minimum(time, np.maximum(_STEP / np.maximum(speed, 1e-9), time / steps))

        ahead = unit(push)
        aside = cross(glass.normals[drops["triangle"]], ahead)
        front, wing = place + ahead * (radius + _CELL)[:, None], aside * (0.8 * radius)[:, None]
        wetter = self._wetness(front + wing) - self._wetness(front - wing)
        # A drop that is driven hard runs straighter.
        swerve = (1.1 * wander * self._dirt(place[:, ::-1]) + 0.6 * wetter) * np.sqrt(
            grip / (force + 1e-30)
        ).clip(0, 1)
        way = unit(ahead + aside * swerve[:, None])
        distance = speed * spent
        drops["triangle"], drops["place"], fell = glass.walk(
            drops["triangle"], place + way * distance[:, None]
        )
        drops["shed"] += place - drops["place"]

        length = radius * (1.3 + 2.2 * np.minimum(speed / 0.12, 1))
        drawn = np.minimum(distance / radius, 1)[:, None]
        tail = drops["tail"] * (drops["parent"] == 0)[:, None]
        drops["tail"] = tail + (unit(unit(drops["shed"]) - way) * length[:, None] - tail) * drawn
        drops["parent"] = 0

        excess = force / np.maximum(grip, 1e-30) - 1
        caught = random.random(count) < distance / _CATCH_EVERY * np.exp(-4 * np.maximum(excess, 0))
        drops["pause"] = caught * random.exponential(0.25, count)
        drops["speed"] = speed * ~caught
        return spent, fell

    def _shed(self, drops: Array, radius: Array, age: Array) -> Array:
        """Each piece of trail starts as a thread back to the last, and later draws up into a bead."""
        length = lengths(drops["shed"])
        due = np.flatnonzero((length > drops["stride"]) & (radius > _LEAST_TO_SHED))
        beads = pick(drops, due)
        # A faster drop pulls out a thicker film.
        section = (
            (0.003 + 0.1 * beads["speed"]) * radius[due] ** 2 * self._random.lognormal(0.2, 0.6, len(due))
        )
        beads["volume"] = np.minimum(section * length[due], 0.2 * beads["volume"])
        beads["parent"], beads["tail"], beads["age"] = beads["id"], beads["shed"], age[due]
        drops["volume"][due] -= beads["volume"]
        drops["shed"][due] = 0
        drops["stride"][due] = self._random.uniform(*STRIDES, len(due))
        return beads
