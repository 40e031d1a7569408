"""Levels of grid, each with twice the spacing of the last, which between them carry waves of all lengths.

Each source is handed down through them all, and each takes its own band of it. From then on they have nothing
to do with each other, until their heights are added up.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ....arrays import Array
from ....gpu.passes import fill
from ....surface.state import State, nested, part_of
from .atlas import Atlas
from .basin import SPONGE, Basin
from .dispersion import CROSSOVER, Band, Liquid
from .draught import Draught
from .level import Level
from .plane import Plane

_LAST_NODES = 14  # across the water, on the level that has its longest waves
_LAST_CROSSOVER = 0.3


class Cascade:
    def __init__(
        self, grids: Sequence[tuple[Band, Array, Array]], is_open: bool, border: float = 0.0
    ) -> None:
        """Takes each level's band, `low` and size, the finest first. If it `is_open`, each has a sponge."""
        self._is_open, self._atlas = is_open, Atlas([tuple(size.tolist()) for *_, size in grids])
        self.levels = [
            Level(*grid, self._atlas, origin, border)
            for grid, origin in zip(grids, self._atlas.origins, strict=True)
        ]
        self.draught = Draught(self.levels[0])

    @classmethod
    def whole(cls, plane: Plane, is_open: bool, has_windows: bool, shoals: bool) -> "Cascade":
        """Over all the water. If it `has_windows`, it leaves its shortest waves to those."""
        count, margin = (
            max(math.ceil(math.log2(plane.nodes.max() / _LAST_NODES)), 0) + 1,
            SPONGE if is_open else 2,
        )
        # In shallows waves shorten, so there the coarser levels take longer ones, which leaves them room.
        crossovers = [CROSSOVER] * 2 + [CROSSOVER / (1 + shoals)] * (count - 1)
        crossovers[-1] = min(crossovers[-1], _LAST_CROSSOVER)
        grids = [
            (
                Band(plane.texel * 2**index, min(index + 2 * has_windows, 3), least, 2 * before),
                np.full(2, -margin),
                -(-plane.nodes // 2**index) + 2 * margin,
            )
            for index, (before, least) in enumerate(pairwise(crossovers))
        ]
        return cls(grids, is_open)

    def fit(self, basin: Basin) -> None:
        """Call whenever the basin has changed, or the levels have moved."""
        for level in self.levels:
            basin.fit(level, self._atlas, self._is_open)

    def shift(self, lows: Sequence[Array]) -> None:
        """Moves each level to its new `low`, between steps. Waves stay where they are in the water."""
        self.draught.shift(lows[0] - self.levels[0].low)
        for level, low in zip(self.levels, lows, strict=True):
            level.move(low)
        self._atlas.waves.swap()
        fill(self._atlas.waves.spare, 0.0)

    def advance(
        self, liquid: Liquid, seconds: float, decay: float, push: float, below: Level | None = None
    ) -> None:
        """`push` scales the bodies' waves. Longer waves than its own are handed to the level `below`."""
        for level, coarser in zip(self.levels, [*self.levels[1:], below], strict=True):
            if coarser:
                level.hand_down(coarser)
        plans = {level: level.plan(liquid, seconds, decay) for level in self.levels}
        for index in range(max(map(len, plans.values()))):
            due = {level: steps for level, steps in plans.items() if index < len(steps)}
            for level, steps in due.items():
                shares = np.array([1, *Draught.shares(level.band) * push]) * (not index)
                level.begin(steps[index], seconds / len(steps), decay, shares)
            self._atlas.turn([steps[index] for steps in due.values()])
        for level in self.levels:
            level.clear_sources()

    def sum_up(self) -> None:
        for level, coarser in reversed(list(zip(self.levels, [*self.levels[1:], None], strict=True))):
            level.sum_up(coarser)

    @property
    def is_calm(self) -> bool:
        return not any(level.tiles(level.rough) for level in self.levels)

    def state(self) -> dict[str, Array]:
        levels = {str(index): level.state() for index, level in enumerate(self.levels)}
        return nested(draught=self.draught.state(), **levels)

    def restore(self, state: State) -> None:
        self.draught.restore(part_of(state, "draught"))
        for index, level in enumerate(self.levels):
            level.restore(part_of(state, str(index)))
