"""The drops on a surface: they land, run, join and dry, and every microlitre is accounted for."""

from dataclasses import astuple, dataclass

import numpy as np

from ....arrays import Array
from ....gpu.field import Field
from ....surface.state import State, random_state, restore_random
from . import landing
from .drops import DROP, STRIDE, DropTable
from .environment import Environment
from .glass import Glass
from .physics import Cap
from .settings import RainSettings
from .solver import Solver

_IDS = 2**23  # after which they come round, as a float holds no more


@dataclass
class WaterBudget:
    """In cubic metres. What has landed is on the glass, or is one of the other three."""

    landed: float = 0.0
    run_off: float = 0.0
    dried: float = 0.0
    wiped: float = 0.0


class Water:
    def __init__(self, glass: Glass, seed: int) -> None:
        self.glass, self._seed = glass, seed
        self.budget = WaterBudget()
        self.drips = np.zeros((0, 4))  # the place and the triangle of each drop that fell in the last step
        self.beads = 0  # that it shed
        self._random, self._solver, self._last_id = np.random.default_rng(seed), Solver(glass, seed), 0

    @property
    def table(self) -> DropTable:
        """The drops lie here on the GPU, until the next step writes over them."""
        return self._solver.drops

    @property
    def drops(self) -> Array:
        """A copy, from the GPU. Setting it sends those with any water back."""
        return self.table.read()

    @drops.setter
    def drops(self, drops: Array) -> None:
        self._solver.drops = DropTable(drops[drops["volume"] > 0])

    def copy(self) -> "Water":
        twin = Water(self.glass, self._seed)
        twin.restore(self.state())
        return twin

    def state(self) -> dict[str, Array]:
        return {
            "budget": np.array(astuple(self.budget)),
            "random": random_state(self._random),
            "clock": np.array([self._last_id, self._solver.now]),
            "drops": self.drops,
            "wetted": self._solver.wetted.read(),
        }

    def restore(self, state: State) -> None:
        self.budget, self.drops = WaterBudget(*state["budget"].tolist()), state["drops"]
        self._last_id, self._solver.now = int(state["clock"][0]), float(state["clock"][1])
        restore_random(self._random, state["random"])
        self._solver.wetted.upload(state["wetted"])

    def add(self, triangle: Array, place: Array, volume: Array, may_merge: bool = True) -> None:
        """Drops that have stood there for a while."""
        fresh = self._new(triangle, place, volume)
        fresh["age"], fresh["stride"] = 60, -STRIDE if may_merge else STRIDE
        self.drops = np.concatenate([self.drops, fresh])

    def _new(self, triangle: Array, place: Array, volume: Array) -> Array:
        drops = np.zeros(len(volume), DROP)
        drops["id"] = (self._last_id + np.arange(len(drops))) % _IDS + 1
        drops["triangle"], drops["place"], drops["volume"], drops["stride"] = triangle, place, volume, -STRIDE
        self._last_id = (self._last_id + len(drops)) % _IDS
        self.budget.landed += float(drops["volume"].sum(dtype=float))
        return drops

    def change_wetness(self, before: float, settings: RainSettings, share: float = 1.0) -> None:
        """Adds a share of the drops that the wetter glass would have, or lets all shrink."""
        if settings.wetness > before:
            cap, share = Cap.from_settings(settings), share * (1 - before / settings.wetness)
            self.add(*landing.standing(self.glass, cap, settings.wetness, self._random, share), before > 0)
        elif settings.wetness < before:
            drops, share = self.drops, (settings.wetness / before) ** 1.5
            self.budget.dried += float(drops["volume"].sum(dtype=float)) * (1 - share)
            drops["volume"] *= share
            self.drops = drops

    def step(self, seconds: float, environment: Environment, settings: RainSettings, trails: Field) -> None:
        """Adds to `trails`, which is over the chart, a density that is over 1 where drops ran."""
        outcome = self._solver.advance(seconds, environment, settings, int(self._random.integers(2**31)))
        self.beads, self.drips, first_id = outcome.beads, outcome.drips, self._last_id
        self._last_id += self.beads
        arrivals = self._new(*landing.falling(self.glass, environment, seconds, self._random))
        arrivals["age"] = self._random.uniform(0, seconds, len(arrivals))
        # Past the limit the smallest dry, as a bake must not fail half way.
        if (excess := outcome.kept - max(landing.MAX_DROPS - self.beads - len(arrivals), 0)) > 0:
            outcome = self._solver.dry_smallest(outcome, excess)
        self.budget.dried += outcome.dried
        self.budget.run_off += outcome.fallen
        self._solver.gather(outcome, arrivals, first_id, trails)
