"""What every simulation is given, and what it offers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

import numpy as np

from ..arrays import Array
from ..gpu.field import Field
from .state import State
from .sweep import Motion

Settings = TypeVar("Settings", contravariant=True)


@dataclass(frozen=True)
class Touch:
    """A tap on the surface, which lands on the point of it under `place`."""

    place: Array
    size: float  # m across
    strength: float = 1.0
    stroke: int | None = None  # shared by the touches, frame after frame, of something that is dragged
    reach: float = math.inf  # m from the surface within which it counts
    follows: bool = False  # whether it goes with an object, which a jump cut can move
    jumped: bool = False  # whether its stroke starts anew here


@dataclass(frozen=True)
class StepInput:
    """One frame's inputs, in surface space."""

    seconds: float  # since the frame before; with 0, bodies are placed but no time passes
    gravity: Array  # m/s²
    bodies: Sequence[Motion] = ()
    touches: Sequence[Touch] = ()  # made at the end of the frame
    # The surface's own motion through the world. Each is (3, 4), to apply to a place with a 1 after it.
    velocity: Array = field(default_factory=lambda: np.zeros((3, 4)))
    acceleration: Array = field(default_factory=lambda: np.zeros((3, 4)))
    index: int = 0  # of this frame among the bake's
    count: int = 1  # of the bake's frames
    lap: int = 0  # how many times a looping bake has run through its frames already


class Simulation(Protocol[Settings]):
    """Made from a Chart and its settings. Settings come again with each step, as they can be keyed."""

    def step(self, frame: StepInput, settings: Settings) -> None: ...

    def maps(self) -> dict[str, Field]:
        """The current maps by name, good until the next step."""
        ...

    def state(self) -> dict[str, Array]:
        """All that the steps so far have changed. Later steps leave these arrays as they are."""
        ...

    def restore(self, state: State, frame: StepInput, settings: Settings) -> None:
        """Goes to a `state`, given the last step before it. Later steps then give exactly the same maps.

        Call it on a simulation that was made in the first frame and has taken no step, once the chart
        is posed as in that last step.
        """
        ...
