"""What stands or wades in the water, and how high it is wet."""

from collections.abc import Sequence

import numpy as np

from ....arrays import Array, transform
from ....gpu.field import Field
from ....surface.state import State
from ....surface.sweep import Motion
from .plane import Plane

MOST = 12  # objects that get a wet band

_DRYING = 0.004  # m of a wader's height in a second


class Wetting:
    """Each owner has a texel in the map `waders`. Red is how high above the water it is wet, in metres."""

    def __init__(self) -> None:
        self._soaked: dict[str, float] = {}  # by name: how far up from its lowest point
        self._lines = np.zeros((1, MOST, 4))
        self.highest = 0.0  # of all so far

    @property
    def names(self) -> list[str]:
        return list(self._soaked)

    def step(self, bodies: Sequence[Motion], plane: Plane, seconds: float) -> None:
        """Only objects that are their own shape count. Of those, the largest come first."""
        boxes = {body: plane.box(body) for body in bodies if body.names[0] == body.names[1] != ""}
        self._lines[..., 0] = 0
        for body, box in sorted(boxes.items(), key=lambda each: -np.ptp(each[1], axis=0).max()):
            name = body.names[0]
            if (
                name not in self._soaked
                and len(self._soaked) < MOST
                and box[0, 2] < 0 < box[1, 2]
                and plane.meets(box)
            ):
                self._soaked[name] = 0.0
            if name in self._soaked and (body.moves or self._soaked[name]):
                points = body.later.points[:: 1 + len(body.later.points) // 2000]
                lowest = float(transform(plane.from_surface @ body.end, points)[:, 2].min())
                under = -lowest if lowest < 0 and plane.meets(box) else 0.0
                self._soaked[name] = max(self._soaked[name] - _DRYING * seconds, under, 0)
                self._lines[0, self.names.index(name), 0] = max(self._soaked[name] + lowest, 0) * bool(
                    self._soaked[name]
                )
        self.highest = max(self.highest, float(self._lines.max()))

    def map(self) -> Field:
        return Field.from_array(self._lines)

    def state(self) -> dict[str, Array]:
        return {
            "names": np.array(self.names, str),
            "soaked": np.array([*self._soaked.values()]),
            "lines": self._lines.copy(),
            "highest": np.array(self.highest),
        }

    def restore(self, state: State) -> None:
        self._soaked = dict(zip(state["names"].tolist(), state["soaked"].tolist(), strict=True))
        self._lines, self.highest = state["lines"].copy(), float(state["highest"])
