"""Flings a share of what fast bodies press. It flies as clods, and is added to the layer where it lands."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....arrays import Array, bounds, lengths, unit
from ....surface.births import BIRTH
from ....surface.simulation import StepInput
from ....surface.state import State, random_state, restore_random
from ....surface.sweep import Motion
from .columns import GroundSettings
from .landing import Landings
from .terrain import Terrain

# Speeds are for a layer 10 cm deep under Earth's gravity, and scale as a fall through the layer does.
_SLOWEST, _FULL_SPEED, _FASTEST = 0.5, 2.0, 4.5  # m/s: a body's that throws, that throws most; and a clod's
_MOST_SIDEWAYS = 0.7  # m/s, except from an impact
_MOST_SHARE = 0.6
_SIZES = 0.025, 0.13  # of the depth: the radii of the smallest and the largest clod
_MAX_CLODS = 400  # from one body in a frame
_MAX_BIRTHS = 200_000  # that are shown
_SAMPLES = 2000  # vertices of a body
_FLIGHT = np.geomspace(0.1, 25, 40)  # times at which a clod looks for the ground, in falls through the layer

_CLOD = np.dtype([("spot", "f8", 2), ("volume", "f8"), ("time", "f8")])


@dataclass(frozen=True)
class Thrower:
    """The vertices of a body that move through the layer."""

    start: Array
    end: Array
    weights: Array  # how likely each is to throw the next clod
    share: float  # of what it presses
    low: Array
    high: Array


def _pace(frame: StepInput, settings: GroundSettings) -> float:
    return float(np.sqrt(lengths(frame.gravity) * settings.depth / 0.981))


def throwers(
    frame: StepInput, bodies: Sequence[Motion], terrain: Terrain, settings: GroundSettings
) -> list[Thrower]:
    found, pace, depth = [], _pace(frame, settings), settings.depth
    for body in [body for body in bodies if body.moves]:
        hull = terrain.locate(body.hull)
        window = terrain.window(hull.min(0), hull.max(0))
        if not (window.values[..., 0] + depth > hull[:, 2].min()).any():
            continue
        some = np.s_[:: 1 + len(body.later.points) // _SAMPLES]
        start, end = body.points(0, some), body.points(1, some)
        spots = terrain.locate(np.stack([start, end]))
        floor, lying = window.at(spots).transpose(2, 0, 1)
        speeds = lengths(end - start) / frame.seconds / pace
        is_fast = ((spots[..., 2] < floor + depth * lying) & (lying > 0.3)).any(0) & (speeds > _SLOWEST)
        if is_fast.any():
            start, end, weights = start[is_fast], end[is_fast], (speeds[is_fast] - _SLOWEST)
            share = (
                _MOST_SHARE
                * settings.throw
                * min(np.average(weights, weights=weights) / _FULL_SPEED, 1) ** 0.7
            )
            # A body that crosses metres in a frame would otherwise throw boulders.
            share *= min(10 * depth / lengths(end - start).max(), 1)
            low, high = bounds(np.concatenate([start, end]))
            found.append(Thrower(start, end, weights, share, low - depth, high + depth))
    return found


class Clods:
    def __init__(self) -> None:
        self._random, self.seconds = np.random.default_rng(0), 0.0
        self._flying, self._births = np.zeros(0, _CLOD), [np.zeros(0, BIRTH)]
        self.gravity = np.zeros(3)  # at the last throw

    def throw(
        self, thrower: Thrower, volume: float, frame: StepInput, terrain: Terrain, settings: GroundSettings
    ) -> None:
        """So many cubic metres, in the step that has just been taken."""
        random, depth, pace = self._random, settings.depth, _pace(frame, settings)
        least, most = np.array(_SIZES) * np.sqrt(depth * min(depth, 0.1))
        radii = least * (1 - random.random(_MAX_CLODS) * (1 - (least / most) ** 2)) ** -0.5
        volumes = 4.19 * radii**3
        volumes = volumes[: np.searchsorted(np.cumsum(volumes), volume) + 1]
        volumes *= volume / volumes.sum()
        count, self.gravity = len(volumes), frame.gravity
        which = random.choice(len(thrower.weights), count, p=thrower.weights / thrower.weights.sum())
        late, moved = random.random((count, 1)), (thrower.end - thrower.start)[which]
        places = thrower.start[which] + moved * late + random.normal(0, 0.12 * depth, (count, 3))
        outward = places - np.average(thrower.start, 0, thrower.weights) - moved * late
        launch = pace * self._launch(moved / frame.seconds / pace, outward, -unit(frame.gravity))
        spots = terrain.locate(places)
        floor, share = terrain.under(spots).T
        spots[:, 2] = np.where(np.isnan(floor), spots[:, 2], floor + depth * share * 1.02)
        places = terrain.places(spots)
        life = _flight_time(places, launch, frame.gravity, terrain, depth)
        clods, births = np.zeros(count, _CLOD), np.zeros(count, BIRTH)
        births["place"], births["launch"], births["life"] = places, launch, life
        births["birth"] = birth = self.seconds - (1 - late[:, 0]) * frame.seconds
        births["size"], births["rank"] = 2 * np.cbrt(volumes / 4.19), random.random(count)
        landing = places + (launch + frame.gravity * life[:, None] / 2) * life[:, None]
        clods["spot"], clods["volume"], clods["time"] = terrain.locate(landing)[:, :2], volumes, birth + life
        self._flying = np.concatenate([self._flying, clods])
        self._births.append(births)

    def _launch(self, velocity: Array, outward: Array, up: Array) -> Array:
        def uneven(low: float, high: float) -> Array:
            return self._random.uniform(low, high, (len(velocity), 1))

        rise = (velocity @ up)[:, None]
        level, outward = velocity - rise * up, unit(outward - np.outer(outward @ up, up))
        speed, fall = lengths(level)[:, None], np.maximum(-rise - lengths(level)[:, None], 0)
        upward = rise.clip(0) * uneven(0.5, 1.0) + (0.3 * speed + 0.45 * fall) * uneven(0.3, 1.2)
        aside = outward * uneven(0, 1) + self._random.normal(0, 0.5, velocity.shape)
        sideways = np.minimum(0.2 * lengths(velocity)[:, None], _MOST_SIDEWAYS)
        launch = level * uneven(0.15, 0.8) + up * upward + outward * fall * uneven(0.15, 0.5)
        return launch / np.hypot(1, lengths(launch) / _FASTEST)[:, None] + aside * sideways

    def advance(self, seconds: float, texel: float) -> Landings:
        """Returns the clods that come down in this time."""
        self.seconds += seconds
        has_landed = self._flying["time"] <= self.seconds
        clods, self._flying = self._flying[has_landed], self._flying[~has_landed]
        return Landings.of(clods["spot"], clods["volume"], texel)

    def births(self) -> Array:
        """In surface space. Of very many, the larger ones."""
        every = np.concatenate(self._births)
        return every[np.sort(np.argsort(-every["size"], kind="stable")[:_MAX_BIRTHS])]

    def state(self) -> dict[str, Array]:
        return {
            "random": random_state(self._random),
            "seconds": np.array(self.seconds),
            "flying": self._flying,
            "births": np.concatenate(self._births),
            "gravity": self.gravity,
        }

    def restore(self, state: State) -> None:
        restore_random(self._random, state["random"])
        self.seconds, self.gravity = float(state["seconds"]), state["gravity"]
        self._flying, self._births = state["flying"], [state["births"]]


def _flight_time(places: Array, launch: Array, gravity: Array, terrain: Terrain, depth: float) -> Array:
    """Until each meets the untouched layer. One that falls past the mesh's edge has the longest time."""
    times = np.append(0, _FLIGHT * np.sqrt(2 * depth / lengths(gravity)))
    start = terrain.locate(places)
    speed, pull = terrain.locate(places + launch) - start, terrain.locate(places + gravity) - start
    terms = np.stack([start.T, speed.T, pull.T / 2], 2)
    spots = (terms @ np.array([np.ones_like(times), times, times**2])).transpose(1, 2, 0)
    floor, share = terrain.under(spots).transpose(2, 0, 1)
    over = spots[..., 2] - floor - depth * share
    over[np.isnan(over)] = depth
    over[:, 0], over[:, -1] = depth * 0.02, np.minimum(over[:, -1], -1e-9)
    after, rows = (over < 0).argmax(1), np.arange(len(places))
    above, below = over[rows, after - 1], over[rows, after]
    return times[after - 1] + (times[after] - times[after - 1]) * above / (above - below)
