"""One grid of water, which carries one band of waves."""

import functools
import math

import numpy as np

from ....arrays import Array
from ....gpu.field import Field, Size
from ....gpu.passes import Pass, fill
from ....gpu.tile_lists import NO_TILES, Sides, TileList
from ....surface.state import State
from . import dispersion
from .atlas import TILE, Atlas, Turning
from .dispersion import Band, Liquid

_BEGIN, _SHIFT, _SMOOTH, _HAND_DOWN, _SPREAD, _TOTAL = (
    Pass(f"water/{name}.glsl") for name in ("begin", "shift", "smooth", "hand_down", "spread", "total")
)

NOWHERE = np.array([(np.inf, np.inf), (-np.inf, -np.inf)])  # an empty box

_OUTWARDS = np.array([[-1.0], [1.0]])
_SOURCE_TILE = 8
_TAIL = 9.0  # radians of its longest waves, within which a band feels a source at once
_FARTHEST = 22.0  # nodes that a wave may go in one step
_FINEST = 0.0007  # m between nodes. Shorter waves die before they have gone anywhere


def union(first: Array, *others: Array) -> Array:
    """Returns the box round these, which are each a lowest and a highest corner."""
    return functools.reduce(np.maximum, (each * _OUTWARDS for each in others), first * _OUTWARDS) * _OUTWARDS


def grown(box: Array, by: float) -> Array:
    return box + by * _OUTWARDS


def shift(field: Field, by: Array) -> Field:
    moved = Field(field.size, field.channels)
    _SHIFT(moved, previous=field, shift=by, part=field.box)
    return moved


class Level:
    """Its node (0, 0) lies `low` spacings from the plane's origin. Boxes are in the plane's metres.

    `sources` gathers what the next step adds: dents, and then three measures of draught.
    """

    def __init__(
        self, band: Band, low: Array, size: Array, atlas: Atlas, origin: Size, border: float
    ) -> None:
        """It lies at `origin` in the atlas. Its waves fade out of sight within the `border`, in nodes."""
        self.band, self.spacing, self.low, self.size, self._border = band, band.spacing, low, size, border
        width, height = size.tolist()
        self._atlas, self.place = atlas, (*origin, width, height)
        self.sides = *origin, origin[0] + width, origin[1] + height
        self.sources, self.total = Field((width, height), 4), Field((width, height), 2)
        self.stirred = NOWHERE  # holds the sources
        self.rough = NOWHERE  # holds the waves. Passes run only there
        self._idle = 0.0  # s since it had a source

    def tiles(self, box: Array, side: int = _SOURCE_TILE) -> TileList:
        """Returns those that hold a box. There are none if that misses the level."""
        (left, bottom), (right, top) = (box / self.spacing - self.low).tolist()
        left, bottom = max(left, 0), max(bottom, 0)
        right, top = min(right + 1, self.place[2]), min(top + 1, self.place[3])
        if right <= left or top <= bottom:
            return NO_TILES
        return TileList(
            (int(left / side), int(bottom / side), math.ceil(right / side), math.ceil(top / side)), side
        )

    def _in_atlas(self, tiles: TileList) -> Sides:
        (left, bottom, right, top), (x, y, _, _) = tiles.texels, self.place
        return left + x, bottom + y, right + x, top + y

    def move(self, low: Array) -> None:
        """Puts its waves in the atlas's spare, where they stay as they are in the water."""
        waves = self._atlas.waves
        _SHIFT(waves.spare, TileList(self.sides), previous=waves.now, shift=low - self.low, part=self.sides)
        self.low = low

    def hand_down(self, coarser: "Level") -> None:
        """Adds its sources to those of a level with twice the spacing."""
        box, scratch = grown(self.stirred, 2 * self.spacing), self._atlas.scratch
        # What is smoothed must cover all that the other level's tiles read.
        here, there = self.tiles(grown(box, (2 * _SOURCE_TILE + 4) * self.spacing)), coarser.tiles(box)
        if here and there:
            cells, shift = self._atlas.cells, 2 * coarser.low - self.low
            _SMOOTH(scratch, here, map=self.sources, cells=cells, level=self.place)
            _HAND_DOWN(coarser.sources, there, map=scratch, cells=cells, level=self.place, shift=shift)
            coarser.stirred = union(coarser.stirred, box)

    def plan(self, liquid: Liquid, seconds: float, decay: float) -> list[Turning]:
        """Notes how far its waves can get in this time, and returns the steps that take them there."""
        stirred = self.tiles(self.stirred)
        self._idle = 0.0 if stirred else self._idle + seconds
        if stirred and self.spacing >= _FINEST:
            self.rough = union(self.rough, grown(self.stirred, _TAIL / self.band.least * self.spacing))
        elif self._idle * decay > 9 and self.tiles(self.rough):
            self.calm()
        way = _fastest(liquid, self.band) * seconds
        self.rough, count = grown(self.rough, way), max(math.ceil(way / self.spacing / _FARTHEST), 1)
        if not (within := self.tiles(self.rough, TILE)):
            return []
        return [
            Turning(self._in_atlas(within), dispersion.series(liquid, self.band, seconds / count))
        ] * count

    def begin(self, turning: Turning, seconds: float, decay: float, shares: Array) -> None:
        """Readies one step, which takes each channel of the sources by its share."""
        atlas = self._atlas
        _BEGIN(
            atlas.scratch,
            TileList(turning.sides),
            waves=atlas.waves.now,
            sources=self.sources,
            cells=atlas.cells,
            level=self.place,
            shares=shares,
            seconds=seconds,
            decay=decay,
        )

    def clear_sources(self) -> None:
        fill(self.sources, 0.0, self.tiles(self.stirred))
        self.stirred = NOWHERE

    def calm(self) -> None:
        for field in (self._atlas.waves.now, self._atlas.waves.spare):
            fill(field, 0.0, TileList(self.sides))
        self.rough = NOWHERE

    def sum_up(self, coarser: "Level | None") -> None:
        """Fills `total`, from its own waves and the total of a level with twice the spacing."""
        atlas = self._atlas
        if coarser:
            _SPREAD(
                atlas.scratch,
                TileList(self.total.box),
                coarse=coarser.total,
                cells=atlas.cells,
                level=self.place,
                shift=self.low - 2 * coarser.low,
            )
        _TOTAL(
            self.total,
            waves=atlas.waves.now,
            spread=atlas.scratch,
            cells=atlas.cells,
            level=self.place,
            border=self._border,
            HAS_LONGER=bool(coarser),
        )

    def state(self) -> dict[str, Array]:
        is_rough = self.tiles(self.rough)
        waves = self._atlas.waves.now.read_part(*self.place)[..., :2] if is_rough else np.zeros(0)
        return {"waves": waves, "rough": self.rough, "idle": np.array(self._idle)}

    def restore(self, state: State) -> None:
        self.rough, self._idle = state["rough"], float(state["idle"])
        if state["waves"].size:
            waves, (x, y, _, _) = Field.from_array(np.tile(state["waves"], 2)), self.place
            _SHIFT(
                self._atlas.waves.now, TileList(self.sides), previous=waves, shift=(-x, -y), part=waves.box
            )


@functools.lru_cache(256)
def _fastest(liquid: Liquid, band: Band) -> float:
    """Returns the greatest group speed in a level's band."""
    return float(liquid.group_speed(np.array([0.55 * band.least, 1.2]) / band.spacing).max())
