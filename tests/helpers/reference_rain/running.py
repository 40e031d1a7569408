"""Drops that outweigh their grip: they run, wander, catch, and leave a trail."""

import math
from dataclasses import dataclass

import numpy as np

from bl_ext.user_default.petrichor.addon.arrays import Array, cross, lengths, unit
from bl_ext.user_default.petrichor.addon.effects.rain.sim.physics import DENSITY, DRIP, TENSION, dirt

from . import physics
from .drops import blank

STRIDES = 0.002, 0.006  # m between the beads of a trail

_STEP = 0.002  # m that a drop moves before the forces on it are worked out again
_MIN_SHED_RADIUS = 0.0007  # m of radius. In a gale, beads would run and shed beads without end.
_MAX_STEPS = 16
_CELL = 0.002  # the side of a cell in the hash grid that records where drops have run
_CELLS = 2**19
_HASH_FACTORS = np.array([1, 7919, 104_729 * 31])
_WET_TIME = 12.0  # s
_DIRT_WEIGHTS = np.eye(2).repeat(9, 0) / 3.5  # sums the 18 sine waves of dirt into two values
_MIN_GRIP = 0.85  # of a drop's grip: even the cleanest glass holds a resting drop with more
_CATCH_EVERY = 0.012  # m between stops, for a drop that barely outweighs its grip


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
    wetter: Array  # how much wetter the glass ahead is on that side than on the other
    dirt_turn: Array  # how strongly dirt turns it to that side


class Runs:
    def __init__(self, glass, random, seed) -> None:
        self._glass, self._random = glass, random
        self._now = 0.0
        self._wetted_at = np.full(_CELLS, -1e6, np.float32)  # when a drop last ran through each cell
        waves = dirt(seed)
        self._waves, self._phases = np.concatenate([waves[:, :3], waves[:, 2::-1]]).T, np.tile(waves[:, 3], 2)

    def _dirt(self, place: Array) -> Array:
        """Two rows, from about -1 to 1: how it holds a drop, and how it turns one."""
        return (np.sin(place @ self._waves + self._phases) @ _DIRT_WEIGHTS).T

    def _cell(self, place: Array) -> Array:
        return (np.floor(place / _CELL + 0.37).astype(np.int64) @ _HASH_FACTORS) & (_CELLS - 1)

    def _wetness(self, place: Array) -> Array:
        return np.exp((self._wetted_at[self._cell(place)] - self._now) / _WET_TIME)

    def advance(self, drops, seconds: float, environment, cap, wander: float):
        """Moves drops in place. Gives their paths, the beads they shed, and those that left the glass."""
        self._now += seconds
        drops["pause"] = np.maximum(drops["pause"] - seconds, 0)
        which, drivers, hanging = self._find_runners(drops, environment, cap)
        speeds, drops["speed"] = drops["speed"][which], 0
        drops["speed"][which] = speeds
        time = np.full(len(which), seconds)
        gone, beads = [hanging], [blank(0)]
        steps = [(which[:0], np.zeros((0, 3)), np.zeros((0, 3)), np.zeros(0), which[:0])]
        for remaining in range(_MAX_STEPS, 0, -1):
            if not len(which):
                break
            moving = drops[which]
            start, forces = moving["place"].copy(), self._forces(moving, drivers, cap)
            spent, fell = self._move(moving, forces, time, remaining, wander)
            time = time - spent
            beads.append(self._shed(moving, forces.radius, time))
            drops[which] = moving
            steps.append((which, start, moving["place"], forces.radius, moving["triangle"]))
            gone.append(which[fell])
            going = np.flatnonzero((time > 1e-9) & ~fell & (moving["speed"] > 0))
            which, time, drivers = which[going], time[going], drivers.take(going, 1)
        paths = Paths(*map(np.concatenate, zip(*steps, strict=True)))
        self._wetted_at[self._cell(paths.end)] = self._wetted_at[
            self._cell((paths.start + paths.end) / 2)
        ] = self._now
        return paths, np.concatenate(beads), np.concatenate(gone)

    def _forces(self, drops, drivers: Array, cap) -> _Forces:
        """`drivers` is (2, N, 3): the acceleration on each drop, and the wind round it."""
        place, radius = drops["place"], cap.radius(drops["volume"])
        normal = self._glass.normals.take(drops["triangle"], 0)
        push = cap.push(radius, *(drivers - normal * np.einsum("kij,ij->ki", drivers, normal)[..., None]))
        force = lengths(push)
        ahead = push / (force + 1e-30)[:, None]
        aside, wide = cross(normal, ahead), radius[:, None]
        front, sideways = place + ahead * (wide + _CELL), aside * (0.8 * wide)
        before, left, right = self._wetness(
            np.array([place + ahead * wide, front + sideways, front - sideways])
        )
        holding, dirt_turn = self._dirt(place)
        # Once a drop moves, wet glass ahead of it holds it less.
        hold = 1 + 0.08 * np.minimum(np.maximum(holding, -1), 1) - 0.3 * before * (drops["speed"] > 0)
        return _Forces(radius, ahead, force, cap.grip(radius) * hold, aside, left - right, dirt_turn)

    def _find_runners(self, drops, environment, cap) -> tuple[Array, Array, Array]:
        """The drops that run, their `drivers` for the frame, and the drops that drip from an underside."""
        # Most are far too small to move anywhere on the glass, and are not worth a closer look.
        sample = np.linspace(0, len(self._glass.areas) - 1, 64).astype(int).repeat(3)
        corners = self._glass.points[sample, np.arange(len(sample)) % 3]
        acceleration, air = (
            lengths(f(sample, corners)).max() for f in (environment.acceleration, environment.air)
        )
        least = cap.volume(np.array(cap.holding_radius(acceleration / _MIN_GRIP, air / math.sqrt(_MIN_GRIP))))
        which = np.flatnonzero(((drops["volume"] > least) | (drops["speed"] > 0)) & (drops["pause"] == 0))
        near = drops[which]
        drivers = np.array(
            [f(near["triangle"], near["place"]) for f in (environment.acceleration, environment.air)]
        )
        forces = self._forces(near, drivers, cap)
        away = np.einsum("ij,ij->i", drivers[0], self._glass.normals.take(near["triangle"], 0))
        drips = DENSITY * near["volume"] * away > np.pi * forces.radius * TENSION * 0.7
        runs = (forces.push > forces.grip) & ~drips
        return which[runs], drivers[:, runs], which[drips]

    def _move(self, drops, forces: _Forces, time: Array, steps: int, wander: float) -> tuple[Array, Array]:
        """One short step. Gives the time that it took each drop, and which fell off an edge."""
        random, count, place, radius = self._random, len(drops), drops["place"], forces.radius
        push_ratio = np.maximum(forces.push / forces.grip, 1)  # how many times its grip it is pushed with
        speed = (physics.speed(forces.push - forces.grip, radius) + 0.02) * (push_ratio > 1)
        spent = np.minimum(time, np.maximum(_STEP / (speed + 1e-9), time / steps))
        distance = speed * spent

        # A drop that is driven hard runs straighter.
        swerve = (1.1 * wander * forces.dirt_turn + 0.6 * forces.wetter) / np.sqrt(push_ratio)
        direction = (forces.ahead + forces.aside * swerve[:, None]) / np.hypot(1, swerve)[:, None]
        triangle, reached, fell = self._glass.walk(drops["triangle"], place + direction * distance[:, None])
        drops["shed"] += place - reached
        drops["triangle"], drops["place"] = triangle, reached

        length = radius * (1.3 + 2.2 * np.minimum(speed / 0.12, 1))
        tail_blend = np.minimum(distance / radius, 1)[:, None]
        tail = drops["tail"] * (drops["parent"] == 0)[:, None]
        drops["tail"] = tail + (unit(unit(drops["shed"]) - direction) * length[:, None] - tail) * tail_blend
        drops["parent"] = 0

        caught = random.random(count) < distance / _CATCH_EVERY * np.exp(4 - 4 * push_ratio)
        hangs = fell & (drops["volume"] < DRIP) & (forces.push < DENSITY * 9.81 * DRIP)
        drops["pause"] = (caught | hangs) * random.exponential(np.where(hangs, 2.0, 0.25))
        drops["speed"] = speed * ~(caught | hangs)
        return spent, fell & ~hangs

    def _shed(self, drops, radius: Array, age: Array):
        """Each piece of trail starts as a thread back to the last, and later draws up into a bead."""
        length = lengths(drops["shed"])
        due = np.flatnonzero((length > drops["stride"]) & (radius > _MIN_SHED_RADIUS))
        beads = drops[due]
        # A faster drop pulls out a thicker film.
        section = (
            (0.003 + 0.1 * beads["speed"]) * radius[due] ** 2 * self._random.lognormal(0.2, 0.6, len(due))
        )
        beads["volume"] = np.minimum(section * length[due], 0.2 * beads["volume"])
        beads["parent"], beads["tail"], beads["age"] = beads["id"], beads["shed"], age[due]
        beads["speed"] = beads["pause"] = beads["shed"] = beads["may_merge"] = 0
        drops["volume"][due] -= beads["volume"]
        drops["shed"][due] = 0
        drops["stride"][due] = self._random.uniform(*STRIDES, len(due))
        return beads
