"""Lets the GPU choose the tiles for the passes that follow, so that Python need not wait for it.

Python knows only a bound on them. A software driver would spend as long on a tile that is not chosen as on
one that is, and has nothing to wait for. So there the marks are read back, and the bound is exact.
"""

import functools
import math
from dataclasses import dataclass

import numpy as np

from ..gpu import driver
from ..gpu.field import Field
from ..gpu.passes import Pass, fill
from ..gpu.program import Input
from ..gpu.regions import Region
from ..gpu.tile_lists import TileList
from .tiles import Tiles

MARK_FIELD = Pass("core/tiles/field_value.glsl", "core/tiles/mark.glsl")
_SELECT = Pass("core/tiles/select.glsl")

_LISTS = 2  # that can be in use at once


@dataclass(frozen=True)
class Selection:
    tile_list: TileList
    bound: Region

    @classmethod
    def of(cls, region: Region) -> "Selection":
        return cls(region.tile_list, region)

    def __bool__(self) -> bool:
        """False only if it is known to be empty."""
        return bool(self.bound)


def covering(region: Region) -> TileList:
    """Returns tiles for a pass that may run in more than the region. On a card they need no upload."""
    if driver.is_software() or not region:
        return region.tile_list
    left, bottom, right, top = region.extent
    return TileList((left, bottom, right, top), region.tiles.side)


class Selector:
    """`mark` measures tiles, and then `select` chooses among them."""

    def __init__(self, tiles: Tiles) -> None:
        self._tiles, self._marks, self._stamp = tiles, Field(tiles.size), 0
        self._marked = tiles.none

    @functools.cached_property
    def _lists(self) -> list[Field]:
        return [Field(self._tiles.size, 2) for _ in range(_LISTS)]

    def mark(
        self,
        measure: Pass,
        region: Region,
        limits: tuple[float, float],
        cell: int = 1,
        is_exact: bool = False,
        **inputs: Input,
    ) -> None:
        """Runs a pass that ends with core/tiles/mark.glsl, on a field whose texels are `cell` times as wide.

        Unless it `is_exact`, no tile outside the region may be over a limit.
        """
        side, self._marked = self._tiles.side, region
        self._stamp += 3
        within = (region.tile_list if is_exact else covering(region)).coarser(side)
        measure(self._marks, within, limits=(*limits, self._stamp), SIDE=side // cell, **inputs)

    def include(self, region: Region) -> None:
        """Marks these tiles too, as over both limits."""
        self._marked |= region
        fill(self._marks, self._stamp + 2, region.tile_list.coarser(self._tiles.side))

    def select(self, limits_passed: int = 1, margin: float = 0.0) -> Selection:
        """Returns the tiles that are over so many of the limits, and those within `margin` texels of them."""
        tiles, marked, least = self._tiles, self._marked, self._stamp + limits_passed
        if not marked:
            return Selection.of(marked)
        if driver.is_software():
            left, bottom, right, top = marked.extent
            marks = self._marks.read_part(left, bottom, right - left, top - bottom)[..., 0]
            return Selection.of(tiles.where(np.greater_equal(marks, least), left, bottom).grown(margin))
        bound, entries = tiles.bound(marked, margin), self._lists.pop(0)
        self._lists.append(entries)
        within = covering(bound)
        reach = min(math.ceil(margin / tiles.side), max(tiles.size))
        _SELECT(
            entries,
            TileList(within.sides),
            marks=self._marks,
            least=least,
            reach=reach,
            **tiles.paging(tiles.side),
        )
        return Selection(TileList(within.sides, tiles.side, entries), bound)
