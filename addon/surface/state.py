"""A simulation's state as named arrays. Those of its parts are named like paths: `mist/fog`."""

import json
from collections.abc import Mapping

import numpy as np

from ..arrays import Array

State = Mapping[str, Array]


def nested(**parts: State) -> dict[str, Array]:
    """Joins the states of parts, each under its keyword."""
    return {f"{part}/{name}": values for part, state in parts.items() for name, values in state.items()}


def part_of(state: State, part: str) -> dict[str, Array]:
    """What `nested` put under this keyword. Empty if there was nothing."""
    prefix = f"{part}/"
    return {name.removeprefix(prefix): values for name, values in state.items() if name.startswith(prefix)}


def random_state(random: np.random.Generator) -> Array:
    """As JSON, since no array holds its 128-bit integers."""
    return np.array(json.dumps(random.bit_generator.state))


def restore_random(random: np.random.Generator, state: Array) -> None:
    random.bit_generator.state = json.loads(state.item())
