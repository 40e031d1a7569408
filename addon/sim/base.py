"""What every simulation is given, and what it offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from ..arrays import Array
from ..gpu.field import Field
from ..gpu.sweep import Motion


@dataclass(frozen=True)
class Frame:
    """One frame's inputs, in surface space."""

    seconds: float  # since the frame before; 0 sets the scene without moving time on
    gravity: Array  # m/s²
    bodies: Sequence[Motion] = ()


class Simulation(Protocol):
    """Made from a Chart and its settings. Settings come again with each step, as they can be keyed."""

    def step(self, frame: Frame, settings: Any) -> None: ...

    def maps(self) -> dict[str, Field]:
        """The current maps by name, good until the next step."""
        ...
