"""The drops on a surface: they land, run, join and dry, and every microlitre is accounted for."""

from dataclasses import astuple, dataclass

import numpy as np

from ....arrays import Array
from ....errors import PetrichorError
from ....surface.state import State, nested, part_of, random_state, restore_random
from . import physics
from .drops import Drops
from .environment import Environment
from .glass import Glass
from .merging import find_merges, overlaps
from .physics import Cap
from .running import STRIDES, Paths, Runs
from .settings import RainSettings

MAX_DROPS = 400_000
DROPS_A_SQUARE_METRE = 60_000  # about the most that ordinary rain keeps on glass

_MIN_RADIUS = 0.0006  # m: the radius of the smallest drop at the start
_MAX_VOLUME = 250 * physics.MICROLITRE  # A drop spills what it holds beyond this.
_MERGE_DISTANCE = 0.9  # of their radii: how near two drops come before they join
_SETTLING = 0.12  # s in which a drop that has joined another draws it in


@dataclass
class WaterBudget:
    """In cubic metres. What has landed is on the glass, or is one of the other three."""

    landed: float = 0.0
    run_off: float = 0.0
    dried: float = 0.0
    wiped: float = 0.0


def check_count(count: float) -> None:
    if count > MAX_DROPS:
        raise PetrichorError(
            "This puts about {:,.0f} drops on the glass, and the limit is {:,}. Raise Drop Scale "
            "(Drop Size in Classic), or put rain on less of the mesh",
            count,
            MAX_DROPS,
        )


class Water:
    def __init__(self, glass: Glass, seed: int) -> None:
        self.glass, self._seed = glass, seed
        self.drops = Drops.blank(0)
        self.budget = WaterBudget()
        self._random = np.random.default_rng(seed)
        self._runs = Runs(glass, self._random)
        self._last_id = 0

    def copy(self) -> "Water":
        twin = Water(self.glass, self._seed)
        twin.restore(self.state())
        return twin

    def state(self) -> dict[str, Array]:
        return {
            "budget": np.array(astuple(self.budget)),
            "random": random_state(self._random),
            "last_id": np.array(self._last_id),
        } | nested(drops=self.drops.state(), runs=self._runs.state())

    def restore(self, state: State) -> None:
        self.budget, self._last_id = WaterBudget(*state["budget"].tolist()), int(state["last_id"])
        restore_random(self._random, state["random"])
        self.drops.restore(part_of(state, "drops"))
        self._runs.restore(part_of(state, "runs"))

    def add(self, triangle: Array, place: Array, volume: Array) -> Drops:
        """Lands drops. Returns them, for the caller to change."""
        fresh = self.drops.extend(self._new(triangle, place, volume))
        fresh["may_merge"] = True
        self.budget.landed += float(volume.sum())
        return fresh

    def _new(self, triangle: Array, place: Array, volume: Array) -> Drops:
        count = len(volume)
        drops = Drops.blank(count)
        drops["id"] = self._last_id + 1 + np.arange(count)
        drops["triangle"], drops["place"], drops["volume"] = triangle, place, volume
        drops["stride"] = STRIDES[1]
        self._last_id += count
        return drops

    def wet(self, settings: RainSettings) -> None:
        """Covers the glass as long rain would. Drops that grew by joining follow a power law."""
        cap, area = Cap.from_settings(settings), float(self.glass.areas.sum())
        largest = min(cap.holding_radius(9.81), 0.004) * (0.55 + 0.55 * settings.wetness)
        smallest = min(_MIN_RADIUS, largest / 3)
        sizes = smallest * (1 - np.linspace(0, 1, 1024) * (1 - (smallest / largest) ** 1.7)) ** (-1 / 1.7)
        count = area * min(0.26 * settings.wetness / (np.pi * np.mean(sizes**2)), DROPS_A_SQUARE_METRE)
        check_count(count)
        triangle, place = self.glass.scatter(self.glass.areas, round(count), self._random)
        radius = self._random.choice(sizes, len(place))
        a, b = overlaps(place, radius, place, radius)
        apart = np.ones(len(place), bool)
        apart[a[(radius[a] < radius[b]) | ((radius[a] == radius[b]) & (a > b))]] = False
        standing = self.add(triangle[apart], place[apart], cap.volume(radius[apart]))
        standing["age"], standing["may_merge"] = 60, False

    def step(self, seconds: float, environment: Environment, settings: RainSettings) -> Paths:
        """Returns where drops ran."""
        cap, drops = Cap.from_settings(settings), self.drops
        drops["age"] += seconds
        left = physics.dried(drops["volume"], seconds, settings.drying_time)
        self.budget.dried += float(drops["volume"].sum() - left.sum())
        drops["volume"] = left
        self._land(seconds, environment)
        self._retract_tails(seconds, cap)

        paths, beads, gone = self._runs.advance(drops, seconds, environment, cap, settings.wander)
        self._merge(paths, cap)
        volume = drops["volume"]
        for which, limit in ((gone, 0.0), (np.flatnonzero(volume > _MAX_VOLUME), _MAX_VOLUME)):
            self.budget.run_off += float((volume[which] - limit).clip(0).sum())
            volume[which] = np.minimum(volume[which], limit)
        self._thin_out()
        drops.drop_empty()

        trail = self._new(beads["triangle"], beads["place"], beads["volume"])
        for name in ("parent", "tail", "age"):
            trail[name] = beads[name]
        drops.extend(trail)
        return paths

    def _thin_out(self) -> None:
        """Past the limit, the smallest drops dry. A bake that has started must not fail half way."""
        volume = self.drops["volume"]
        if len(volume) > MAX_DROPS:
            smallest = np.argpartition(volume, len(volume) - MAX_DROPS)[: len(volume) - MAX_DROPS]
            self.budget.dried += float(volume[smallest].sum())
            volume[smallest] = 0

    def _land(self, seconds: float, environment: Environment) -> None:
        volumes, rates, shares = environment.raindrops()
        count = self._random.poisson(rates.sum() * seconds)
        check_count(count)
        if count:
            triangle, place = self.glass.scatter(shares, count, self._random)
            fresh = self.add(triangle, place, self._random.choice(volumes, len(place), p=rates / rates.sum()))
            fresh["age"] = self._random.uniform(0, seconds, len(place))

    def _retract_tails(self, seconds: float, cap: Cap) -> None:
        """A tail draws in when its drop stops, but the contact line catches before it is round."""
        drops = self.drops
        x, y, z = drops["tail"].T
        squares = x * x + y * y + z * z
        long = np.flatnonzero((squares > 0) & (drops["parent"] == 0) & (drops["speed"] == 0))
        stays = 0.7 * cap.radius(drops["volume"][long]) / np.sqrt(squares[long])  # as a share
        long, stays = long[stays < 0.99], stays[stays < 0.99]
        drops["tail"][long] *= (stays + (1 - stays) * np.exp(-seconds / _SETTLING))[:, None]

    def _merge(self, paths: Paths, cap: Cap) -> None:
        drops = self.drops
        volume, place = drops["volume"], drops["place"]
        reach = _MERGE_DISTANCE * cap.radius(volume)
        may_merge = np.flatnonzero(drops["may_merge"])
        owner = np.concatenate([may_merge, paths.drop])
        probe, b = overlaps(place, reach, np.concatenate([place[may_merge], paths.end]), reach[owner])
        a = owner[probe]
        # A running drop does not take back the trail that it is laying, nor does the trail lump together.
        fresh_trail = (drops["parent"][b] == drops["id"][a]) & (drops["age"][b] < 2)
        moving = np.zeros(len(drops), bool)
        moving[paths.drop] = True
        absorbed, survivor = find_merges(a[~fresh_trail], b[~fresh_trail], volume + moving)

        growing, slot = np.unique(survivor, return_inverse=True)
        gained = np.bincount(slot, volume[absorbed], len(growing))
        moments = volume[absorbed, None] * (place[absorbed] - place[survivor])
        toward: Array = np.column_stack([np.bincount(slot, column, len(growing)) for column in moments.T])
        share = gained / np.maximum(volume[growing] + gained, 1e-30)
        toward = toward / np.maximum(gained, 1e-30)[:, None]
        volume[growing] += gained
        volume[absorbed] = 0
        drops["may_merge"][may_merge], drops["may_merge"][growing] = False, True

        # A drop at rest moves to the common centre, and is left long in the direction of the other.
        still = ~moving[growing]
        which, toward, share = growing[still], toward[still], share[still, None]
        target = place[which] + toward * share
        drops["triangle"][which], drops["place"][which], _ = self.glass.walk(drops["triangle"][which], target)
        tail = drops["tail"][which] * (drops["parent"][which] == 0)[:, None]
        drops["tail"][which] = np.where(share > 0.12, toward * (1 - share), tail)
        drops["parent"][which] = 0
