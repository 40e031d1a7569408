"""A picture that may be too large to hold at once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from .arrays import Array


@dataclass(frozen=True)
class Strips:
    shape: tuple[int, int, int]
    from_top: Callable[[], Iterator[Array]]  # gives half floats, some whole rows at a time

    @classmethod
    def of(cls, values: Array) -> "Strips":
        """Takes half floats, with the bottom row first."""
        height, width, channels = values.shape
        return cls((height, width, channels), lambda: iter([values[::-1]]))

    def whole(self) -> Array:
        """Returns it with the bottom row first."""
        return np.concatenate(list(self.from_top()))[::-1]
