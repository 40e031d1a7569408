"""What the weather knows of a scene before its first frame."""

from collections.abc import Callable
from dataclasses import dataclass

from ....arrays import Array
from .shelter import Shelter

MOVERS_WIDTH = 2.0  # of the map of moving bodies, in widths of the finest level


@dataclass(frozen=True)
class Site:
    shelter: Shelter
    from_the_sides: Shelter  # at a steep slant, which reaches in under an overhang and not into a wall
    tops: Array  # (levels, side, side): what a drop that falls straight down lands on
    ground: Array  # the same, on the map of moving bodies
    row_of: Callable[[int], int]  # a moving body's row of amounts, from 1, by `Motion.owner`
    is_resting: Array  # for each row, whether it stands still as the shot begins
