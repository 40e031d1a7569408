"""Bodies that move in the water. Waves come from changes in how much of it they displace, and how deep."""

import functools
from collections.abc import Sequence

import numpy as np

from ....arrays import Array
from ....gpu.field import Depth, Field
from ....gpu.passes import Pass
from ....surface.contact import capture
from ....surface.state import State
from ....surface.sweep import Motion
from ...waves.sim.wading import Pose
from .dispersion import Band
from .level import NOWHERE, Level, grown, shift, union
from .plane import Plane

_ADD = Pass("water/draught.glsl")

_RATES = np.array([1.5, 9.0, 54.0])  # a metre. Any exp(-kz) is near enough a sum of these three


class Draught:
    """Each pose adds to the level's sources, and to those of its next two steps, which wait here."""

    def __init__(self, level: Level) -> None:
        self._level = level
        self._waiting: list[Field] = []
        self._boxes = [NOWHERE, NOWHERE]
        self._depths = functools.lru_cache(2)(lambda size: (Depth(size), Depth(size)))

    @staticmethod
    @functools.lru_cache(64)
    def shares(band: Band) -> Array:
        """Of each measure of draught, for a level's band, by least squares."""
        k = band.middle / band.spacing
        return np.linalg.solve(1 / (np.add.outer(_RATES, _RATES) + 1), 1 / (_RATES + k + 1))

    def add(
        self, bodies: Sequence[Motion], poses: Sequence[Pose], plane: Plane, is_late: bool = False
    ) -> None:
        """Poses that are late come after a step, and so have only the two steps that are waiting."""
        if not bodies or not poses:
            return
        level, whole = self._level, union(*map(plane.box, bodies))
        box = grown(whole[:, :2], 2 * level.spacing)
        if not (tiles := level.tiles(box)):
            return
        self._waiting = self._waiting or [Field(level.sources.size, 4) for _ in range(2)]
        left, bottom, right, top = tiles.texels
        low, size = np.array([left, bottom]) - 1, -(-(np.array([right - left, top - bottom]) + 1) // 32) * 32
        rows = plane.from_surface[:3].copy()
        rows[:2] /= level.spacing
        rows[:2, 3] -= level.low + low
        rows[:2] *= 2 / size[:, None]
        least, most = (grown(whole[:, 2:], 0.5 * np.ptp(whole[:, 2]) + level.spacing)).ravel().tolist()
        (bottoms, tops), ranges = (
            self._depths(tuple((2 * size).tolist())),
            ((least, -least), (most, least - most)),
        )
        for times, weights in poses:
            capture(bodies, rows, list(zip((bottoms, tops), ranges, strict=True)), times, level.spacing / 8)
            _ADD(
                level.sources,
                tiles,
                second=self._waiting[0],
                third=self._waiting[1],
                bottoms=bottoms,
                tops=tops,
                weights=(0, *weights.tolist()) if is_late else (*weights.tolist(), 0),
                rates=(*_RATES.tolist(), 0),
                heights=(*ranges[0], *ranges[1]),
                origin=low,
            )
        level.stirred = level.stirred if is_late else union(level.stirred, box)
        self._boxes = [union(each, box) for each in self._boxes]

    def next_step(self) -> None:
        """Call while the level's sources are empty."""
        if self._waiting:
            level = self._level
            level.sources, *self._waiting = *self._waiting, level.sources
            level.stirred, *self._boxes = *self._boxes, NOWHERE

    def shift(self, by: Array) -> None:
        self._waiting = [shift(field, by) for field in self._waiting]

    def state(self) -> dict[str, Array]:
        return {
            "waiting": np.array([field.read() for field in self._waiting]),
            "boxes": np.array(self._boxes),
        }

    def restore(self, state: State) -> None:
        self._waiting, self._boxes = list(map(Field.from_array, state["waiting"])), list(state["boxes"])
