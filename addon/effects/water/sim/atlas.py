"""The fields in which a cascade's levels lie side by side, so that one dispatch steps them all."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....arrays import Array
from ....gpu.field import Field, PingPong, Size
from ....gpu.program import Input, Kernel
from ....gpu.tile_lists import Sides

_TERM = Kernel("water/term.glsl", (8, 8))

TILE = 16  # nodes along a side, as in term.glsl
_MAX_LEVELS = 12
_MAX_ACROSS = 32_768  # tiles in a row of a dispatch


@dataclass(frozen=True)
class Turning:
    """A step of one level, within whole tiles of the atlas."""

    sides: Sides
    terms: Array  # as `dispersion.series` gives them


class Atlas:
    def __init__(self, sizes: Sequence[Size]) -> None:
        """The largest comes first, and lies at the origin. The others fill columns beside it."""
        padded = [(-(-width // TILE) * TILE, -(-height // TILE) * TILE) for width, height in sizes]
        self.origins: list[Size] = []
        left = bottom = right = 0
        top = max(padded[0][1], sum(height for _, height in padded[1:4]))
        for width, height in padded:
            if bottom + height > top or len(self.origins) == 1:
                left, bottom = right, 0
            self.origins.append((left, bottom))
            bottom, right = bottom + height, max(right, left + width)
        self.waves = PingPong((right, top), 4)
        self.scratch = Field((right, top), 4)  # in a step, what it starts from
        self.cells = Field((right, top), 2)  # see cells.glsl

    def turn(self, turnings: Sequence[Turning]) -> None:
        """Turns the waves in `scratch` into `waves.now`. Series of all lengths end in the same dispatch."""
        turnings = sorted(turnings, key=lambda each: -len(each.terms))
        longest = len(turnings[0].terms)
        levels = np.zeros((len(turnings), 1 + 2 * longest, 4), np.float32)
        ends, tiles = [0], [0] * longest
        for row, turning in zip(levels, turnings, strict=True):
            (left, bottom, right, top), count = turning.sides, len(turning.terms)
            across = (right - left) // TILE
            row[0], row[-2 * count :] = (left, bottom, across, ends[-1]), turning.terms.reshape(-1, 4)
            ends.append(ends[-1] + across * (top - bottom) // TILE)
            tiles[-count:] = [ends[-1]] * count
        turns: list[tuple[Size, dict[str, Input]]] = []
        for term, count in enumerate(tiles):
            up = 1 + count // _MAX_ACROSS
            across = -(-count // up)
            turns.append(((8 * across, 8 * up), {"turn": (term, count, across)}))
        if longest % 2:  # The other levels' waves must stay in `now`, and a first term reads no sum.
            self.waves.swap()
        padded = ends[1:] + [2**30] * (_MAX_LEVELS - len(turnings))
        _TERM.repeat(
            self.waves,
            turns,
            start=self.scratch,
            cells=self.cells,
            levels=Field.from_array(levels),
            **{f"ends_{index}": padded[4 * index : 4 * index + 4] for index in range(3)},
        )
