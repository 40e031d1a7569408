"""One grid of water, which carries one band of waves."""

import functools
import math

import numpy as np

from ....arrays import Array
from ....gpu.field import Field, PingPong
from ....gpu.passes import Pass, TileMask, fill
from ....gpu.program import Draw, draw_to
from ....surface.state import State
from . import dispersion
from .dispersion import Band, Liquid

_BEGIN, _TERM, _SHIFT = (Pass(f"water/{name}.glsl") for name in ("begin", "term", "shift"))
_SMOOTH, _SPREAD, _TOTAL = (Pass(f"water/{name}.glsl") for name in ("smooth", "spread", "total"))
_HAND_DOWN = Draw("water/smooth.glsl", "lib/pass.glsl")

NOWHERE = np.array([(np.inf, np.inf), (-np.inf, -np.inf)])  # an empty box

_TILE = 8
_TAIL = 9.0  # radians of its longest waves, within which a band feels a source at once
_FARTHEST = 22.0  # nodes that a wave may go in one step
_FINEST = 0.0007  # m between nodes. Shorter waves die before they have gone anywhere


def union(*boxes: Array) -> Array:
    """Of boxes that are each a lowest and a highest corner."""
    return np.array([np.min([box[0] for box in boxes], 0), np.max([box[1] for box in boxes], 0)])


def grown(box: Array, by: float) -> Array:
    return box + np.array([[-by], [by]])


def _rectangle(left: int, bottom: int, right: int, top: int) -> TileMask:
    return TileMask(np.ones((top - bottom, right - left), bool), _TILE, (left, bottom))


def shift(field: Field, by: Array) -> Field:
    moved = Field(field.size, field.channels)
    _SHIFT(moved, previous=field, shift=by)
    return moved


class Level:
    """Its node (0, 0) lies `low` spacings from the plane's origin. Boxes are in the plane's metres.

    `sources` gathers what the next step adds: dents, and then three measures of draught.
    """

    def __init__(self, band: Band, low: Array, size: Array, border: float = 0.0) -> None:
        """Its waves fade out of sight within the `border`, in nodes."""
        self.band, self.spacing, self.low, self.size, self._border = band, band.spacing, low, size, border
        self._size = int(size[0]), int(size[1])
        self._waves, self._scratch = PingPong(self._size, 4), Field(self._size, 4)
        self.sources, self.total = Field(self._size, 4), Field(self._size, 2)
        self.cells = Field(self._size, 2)  # see cells.glsl
        self.stirred = NOWHERE  # holds the sources
        self.rough = NOWHERE  # holds the waves. Passes run only there
        self._idle = 0.0  # s since it had a source
        self._rectangle = functools.lru_cache(8)(_rectangle)

    def tiles(self, box: Array) -> TileMask | None:
        """Those that hold a box, or None if that misses the level."""
        nodes = (box / self.spacing - self.low + [[0], [1]]).clip(0, self.size)
        if not (nodes[1] > nodes[0]).all():
            return None
        return self._rectangle(
            *np.floor(nodes[0] / _TILE).astype(int).tolist(), *np.ceil(nodes[1] / _TILE).astype(int).tolist()
        )

    def move(self, low: Array) -> None:
        """Call it between steps. Waves stay where they are in the water."""
        self._waves.now, self._waves.spare = shift(self._waves.now, low - self.low), self._waves.now
        fill(self._waves.spare, 0.0)
        self.low = low

    def hand_down(self, coarser: "Level") -> None:
        """Adds its sources to those of a level with twice the spacing."""
        box = grown(self.stirred, 2 * self.spacing)
        # What is smoothed must cover all that the other level's tiles read.
        here, there = self.tiles(grown(box, (2 * _TILE + 4) * self.spacing)), coarser.tiles(box)
        if here and there:
            _SMOOTH(self._scratch, here, map=self.sources, cells=self.cells, shift=(0, 0), stride=1)
            with draw_to(coarser.sources, add=True):
                _HAND_DOWN(
                    there.geometry,
                    pass_scale=there.scale(coarser.sources.size),
                    map=self._scratch,
                    cells=self.cells,
                    shift=2 * coarser.low - self.low,
                    stride=2,
                )
            coarser.stirred = union(coarser.stirred, box)

    def advance(self, liquid: Liquid, seconds: float, decay: float, shares: Array) -> None:
        """Uses up the sources, each channel by its share."""
        stirred = self.tiles(self.stirred)
        self._idle = 0.0 if stirred else self._idle + seconds
        if stirred and self.spacing >= _FINEST:
            self.rough = union(self.rough, grown(self.stirred, _TAIL / self.band.least * self.spacing))
        elif self._idle * decay > 9 and self.tiles(self.rough):
            self.calm()
        way = _fastest(liquid, self.band) * seconds
        self.rough, count = grown(self.rough, way), max(math.ceil(way / self.spacing / _FARTHEST), 1)
        if within := self.tiles(self.rough):
            terms = dispersion.series(liquid, self.band, seconds / count)
            for index in range(count):
                _BEGIN(
                    self._scratch,
                    within,
                    waves=self._waves.now,
                    sources=self.sources,
                    cells=self.cells,
                    shares=shares * (not index),
                    seconds=seconds / count,
                    decay=decay,
                )
                _TERM.repeat(self._waves, within, terms, start=self._scratch, cells=self.cells)
        if stirred:
            fill(self.sources, 0.0, stirred)
        self.stirred = NOWHERE

    def calm(self) -> None:
        fill(self._waves.now, 0.0)
        fill(self._waves.spare, 0.0)
        self.rough = NOWHERE

    def sum_up(self, coarser: "Level | None") -> None:
        """Fills `total`, from its own waves and the total of a level with twice the spacing."""
        if coarser:
            _SPREAD(self._scratch, coarse=coarser.total, cells=self.cells, shift=self.low - 2 * coarser.low)
        _TOTAL(
            self.total,
            waves=self._waves.now,
            spread=self._scratch,
            cells=self.cells,
            border=self._border,
            HAS_LONGER=bool(coarser),
        )

    def state(self) -> dict[str, Array]:
        waves = self._waves.now.read()[..., :2] if self.tiles(self.rough) else np.zeros(0)
        return {"waves": waves, "rough": self.rough, "idle": np.array(self._idle)}

    def restore(self, state: State) -> None:
        self.rough, self._idle = state["rough"], float(state["idle"])
        if state["waves"].size:
            self._waves.now.upload(np.tile(state["waves"], 2))


@functools.lru_cache(256)
def _fastest(liquid: Liquid, band: Band) -> float:
    """The greatest group speed in a level's band."""
    return float(liquid.group_speed(np.array([0.55 * band.least, 1.2]) / band.spacing).max())
