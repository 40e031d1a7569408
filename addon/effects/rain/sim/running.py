"""Drops that outweigh their grip: they run, wander, catch, and leave a trail."""

import math
from dataclasses import dataclass

import numpy as np

from ....arrays import Array, cross, lengths, unit
from ....surface.state import State
from . import physics
from .drops import Drops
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
_EVENLY = np.eye(2).repeat(9, 0) / 3.5  # the weights of the waves of dirt
_EASIEST = 0.85  # of its grip: less than the cleanest glass holds a resting drop with
_CATCH_EVERY = 0.012  # m, for a drop that barely outweighs its grip


@dataclass(frozen=True)
class Paths:
    """The short, straight steps that drops took."""

    drop: Array  # an index into the drops
    start: Array
    end: Array
    radius: Array
    triangle: Array


@dataclass(frozen=True)
class _Forces:
    """On each drop."""

    radius: Array
    ahead: Array  # the way that it is pushed along the glass
    push: Array
    grip: Array
    aside: Array  # along the glass, square to `ahead`
    wetter: Array  # how much more so the glass ahead is on that side
    flaw: Array  # how dirt turns it that way


class Runs:
    def __init__(self, glass: Glass, random: np.random.Generator) -> None:
        self._glass, self._random = glass, random
        self._now = 0.0
        self._wetted = np.full(_CELLS, -1e6, np.float32)  # when, by a hash of the place
        # Dirt is a few waves through space, so each drop meets the same flaws at the same place.
        spans = np.geomspace(0.012, 0.14, 9)
        waves = unit(random.normal(size=(9, 3))) * (2 * np.pi / spans)[:, None]
        self._waves = np.concatenate([waves, waves[:, ::-1]]).T
        self._phases = np.tile(random.uniform(0, 2 * np.pi, 9), 2)

    def state(self) -> dict[str, Array]:
        return {"now": np.array(self._now), "wetted": self._wetted.copy()}

    def restore(self, state: State) -> None:
        self._now, self._wetted = float(state["now"]), state["wetted"].copy()

    def _dirt(self, place: Array) -> Array:
        """Two rows, from about -1 to 1: how it holds a drop, and how it turns one."""
        return (np.sin((place @ self._waves + self._phases).astype(np.float32)) @ _EVENLY).T

    def _cell(self, place: Array) -> Array:
        return (np.floor(place / _CELL + 0.37).astype(np.int64) @ _SPREAD) & (_CELLS - 1)

    def _wetness(self, place: Array) -> Array:
        return np.exp((self._wetted[self._cell(place)] - self._now) / _WET_FOR)

    def advance(
        self, drops: Drops, seconds: float, weather: Weather, cap: Cap, wander: float
    ) -> tuple[Paths, Drops, Array]:
        """Moves drops in place. Gives their paths, the beads they shed, and those that left the glass."""
        self._now += seconds
        drops["pause"] = np.maximum(drops["pause"] - seconds, 0)
        which, felt, hanging = self._loose(drops, weather, cap)
        speeds, drops["speed"] = drops["speed"][which], 0
        drops["speed"][which] = speeds
        time = np.full(len(which), seconds)
        gone, beads = [hanging], [Drops.blank(0)]
        steps = [(which[:0], np.zeros((0, 3)), np.zeros((0, 3)), np.zeros(0), which[:0])]
        for remaining in range(_MOST_STEPS, 0, -1):
            if not len(which):
                break
            moving = drops.pick(which)
            start, forces = moving["place"].copy(), self._forces(moving, felt, cap)
            spent, fell = self._move(moving, forces, time, remaining, wander)
            time = time - spent
            beads.append(self._shed(moving, forces.radius, time))
            drops.put(which, moving)
            steps.append((which, start, moving["place"], forces.radius, moving["triangle"]))
            gone.append(which[fell])
            going = np.flatnonzero((time > 1e-9) & ~fell & (moving["speed"] > 0))
            which, time, felt = which[going], time[going], felt.take(going, 1)
        paths = Paths(*map(np.concatenate, zip(*steps, strict=True)))
        self._wetted[self._cell(paths.end)] = self._wetted[self._cell((paths.start + paths.end) / 2)] = (
            self._now
        )
        return paths, Drops.joined(beads), np.concatenate(gone)

    def _forces(self, drops: Drops, felt: Array, cap: Cap) -> _Forces:
        """`felt` holds the pull on each drop, and the air round it."""
        place, radius = drops["place"], cap.radius(drops["volume"])
        normal = self._glass.normals.take(drops["triangle"], 0)
        push = cap.push(radius, *(felt - normal * np.einsum("kij,ij->ki", felt, normal)[..., None]))
        force = lengths(push)
        ahead = push / (force + 1e-30)[:, None]
        aside, wide = cross(normal, ahead), radius[:, None]
        front, wing = place + ahead * (wide + _CELL), aside * (0.8 * wide)
        before, left, right = self._wetness(np.array([place + ahead * wide, front + wing, front - wing]))
        holding, flaw = self._dirt(place)
        # Once a drop moves, wet glass ahead of it holds it less.
        hold = 1 + 0.08 * np.minimum(np.maximum(holding, -1), 1) - 0.3 * before * (drops["speed"] > 0)
        return _Forces(radius, ahead, force, cap.grip(radius) * hold, aside, left - right, flaw)

    def _loose(self, drops: Drops, weather: Weather, cap: Cap) -> tuple[Array, Array, Array]:
        """The drops that run, what those feel for the frame, and the drops that drip from an underside."""
        # Most are far too small to move anywhere on the glass, and are not worth a closer look.
        sample = np.linspace(0, len(self._glass.areas) - 1, 64).astype(int).repeat(3)
        corners = self._glass.points[sample, np.arange(len(sample)) % 3]
        pull, air = (lengths(f(sample, corners)).max() for f in (weather.pull, weather.air))
        least = cap.volume(np.array(cap.holding_radius(pull / _EASIEST, air / math.sqrt(_EASIEST))))
        which = np.flatnonzero(((drops["volume"] > least) | (drops["speed"] > 0)) & (drops["pause"] == 0))
        near = drops.pick(which)
        felt = np.array([f(near["triangle"], near["place"]) for f in (weather.pull, weather.air)])
        forces = self._forces(near, felt, cap)
        away = np.einsum("ij,ij->i", felt[0], self._glass.normals.take(near["triangle"], 0))
        drips = physics.DENSITY * near["volume"] * away > np.pi * forces.radius * physics.TENSION * 0.7
        runs = (forces.push > forces.grip) & ~drips
        return which[runs], felt[:, runs], which[drips]

    def _move(
        self, drops: Drops, forces: _Forces, time: Array, steps: int, wander: float
    ) -> tuple[Array, Array]:
        """One short step. Gives the time that it took each drop, and which fell off an edge."""
        random, count, place, radius = self._random, len(drops), drops["place"], forces.radius
        beyond = np.maximum(forces.push / forces.grip, 1)  # how many times its grip it is pushed with
        speed = (physics.speed(forces.push - forces.grip, radius) + 0.02) * (beyond > 1)
        spent = np.minimum(time, np.maximum(_STEP / (speed + 1e-9), time / steps))
        distance = speed * spent

        # A drop that is driven hard runs straighter.
        swerve = (1.1 * wander * forces.flaw + 0.6 * forces.wetter) / np.sqrt(beyond)
        way = (forces.ahead + forces.aside * swerve[:, None]) / np.hypot(1, swerve)[:, None]
        triangle, reached, fell = self._glass.walk(drops["triangle"], place + way * distance[:, None])
        drops["shed"] += place - reached
        drops["triangle"], drops["place"] = triangle, reached

        length = radius * (1.3 + 2.2 * np.minimum(speed / 0.12, 1))
        drawn = np.minimum(distance / radius, 1)[:, None]
        tail = drops["tail"] * (drops["parent"] == 0)[:, None]
        drops["tail"] = tail + (unit(unit(drops["shed"]) - way) * length[:, None] - tail) * drawn
        drops["parent"] = 0

        caught = random.random(count) < distance / _CATCH_EVERY * np.exp(4 - 4 * beyond)
        drops["pause"] = caught * random.exponential(0.25, count)
        drops["speed"] = speed * ~caught
        return spent, fell

    def _shed(self, drops: Drops, radius: Array, age: Array) -> Drops:
        """Each piece of trail starts as a thread back to the last, and later draws up into a bead."""
        length = lengths(drops["shed"])
        due = np.flatnonzero((length > drops["stride"]) & (radius > _LEAST_TO_SHED))
        beads = drops.pick(due)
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
