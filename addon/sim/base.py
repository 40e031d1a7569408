"""What every simulation is given, and what it offers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from ..arrays import Array
from ..gpu.field import Field
from ..gpu.sweep import Motion


@dataclass(frozen=True)
class Touch:
    """A tap on the surface, which lands on the point of it under `place`."""

    place: Array
    size: float  # m across
    strength: float = 1.0
    stroke: int | None = None  # shared by the touches, frame after frame, of something that is dragged
    reach: float = math.inf  # m from the surface within which it counts


@dataclass(frozen=True)
class Frame:
    """One frame's inputs, in surface space."""

    seconds: float  # since the frame before; 0 sets the scene without moving time on
    gravity: Array  # m/s²
    bodies: Sequence[Motion] = ()
    touches: Sequence[Touch] = ()  # made at the end of the frame


class Simulation(Protocol):
    """Made from a Chart and its settings. Settings come again with each step, as they can be keyed."""

    def step(self, frame: Frame, settings: Any) -> None: ...

    def maps(self) -> dict[str, Field]:
        """The current maps by name, good until the next step."""
        ...
