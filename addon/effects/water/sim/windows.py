"""On wide water, fine waves live in windows that follow whatever makes them.

A window is a cascade of levels about one centre, the coarsest of which has half the spacing of the whole map.
In the map `near` it has a row of tiles, with the coarsest first: slopes, height and foam. In `windows` it has
a row of two texels. The first is its centre's UV as half floats, and 1,024 times what those leave out.
The second is its first tile's width over the chart's longer side, its count of tiles, and the columns and
rows of `near`.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ....arrays import Array
from ....gpu.field import Field
from ....gpu.passes import Pass
from ....gpu.tile_lists import TileList
from ....surface.state import State, nested, part_of
from . import spots
from .basin import SPONGE, Basin
from .cascade import Cascade
from .dispersion import Band, Liquid
from .level import Level, union
from .plane import Plane

_TILE = Pass("water/tile.glsl")

MOST = 8

_MOST_LEVELS, _DEEPEST = 32, 6  # in all, and in one window
_FINEST = 0.01  # m between nodes
_FADING = 1.5  # s that an idle window takes to go


@dataclass(frozen=True)
class Focus:
    """Something that makes waves."""

    box: Array  # in the plane
    spacing: float  # that its waves need


class Window(Cascade):
    def __init__(self, centre: Array, count: int, side: int, texel: float) -> None:
        """`centre` counts nodes of the coarsest level. Each level has `side` nodes, less one."""
        self.centre, self._half, self._step = centre, side // 2 - 1, texel / 2
        self.idle = 0.0  # s since anything was in it
        size = np.full(2, side - 1)
        bands = (Band(texel / 2 ** (count - index), min(index, 3)) for index in range(count))
        super().__init__([(band, self._low(band), size) for band in bands], is_open=True, border=SPONGE)

    def _low(self, band: Band) -> Array:
        return self.centre * round(self._step / band.spacing) - self._half

    def reach(self, level: Level) -> float:
        """Metres either side of the centre that are clear of the sponge."""
        return (self._half - SPONGE - 4) * level.spacing

    @property
    def middle(self) -> Array:
        return self.centre * self._step

    def centre_for(self, box: Array) -> Array | None:
        """The nearest that brings the box inside, so that its waves trail as far as they can."""
        reach = self.reach(self.levels[0])
        least, most = np.ceil((box[1] - reach) / self._step), np.floor((box[0] + reach) / self._step)
        return self.centre.clip(least, most).astype(int) if (least <= most).all() else None

    def move(self, centre: Array, basin: Basin) -> None:
        if (centre != self.centre).any():
            self.centre = centre
            self.shift([self._low(level.band) for level in self.levels])
            self.fit(basin)


class Windows:
    def __init__(self, plane: Plane) -> None:
        self._texel, self._longest = plane.texel, int(plane.size.max())
        self.side = max(self._longest * 5 // 16 // 32 * 32, 160)
        self.slots: list[Window | None] = [None] * MOST
        self.most_used = 0
        self._atlas = Field((1, 1), 4)

    def __iter__(self) -> Iterator[Window]:
        return filter(None, self.slots)

    def levels_for(self, focus: Focus) -> int:
        """None, if the whole map will do."""
        fitting = np.ptp(focus.box, axis=0).max() / (0.8 * (self.side - 2 * SPONGE - 10 - 2**_DEEPEST / 2))
        wanted = round(math.log2(self._texel / max(focus.spacing, _FINEST)))
        return max(min(wanted, math.floor(math.log2(self._texel / max(fitting, 1e-9))), _DEEPEST), 0)

    def follow(self, foci: Sequence[Focus], basin: Basin, seconds: float) -> list[Window | None]:
        """Moves and opens windows, and gives the one that holds each focus."""
        counts, found = list(map(self.levels_for, foci)), list[Window | None]([None] * len(foci))
        held: dict[Window, Array] = {}
        for index in sorted(np.flatnonzero(counts).tolist(), key=lambda each: -counts[each]):
            box = foci[index].box
            suiting = (each for each in self if len(each.levels) >= counts[index] - 1)
            window = next(
                (each for each in suiting if _can_hold(each, union(held.get(each, box), box))), None
            )
            if window := window or self._open(box, counts[index], basin):
                found[index], held[window] = window, union(held.get(window, box), box)
        for window in self:
            window.idle = 0.0 if window in held else window.idle + seconds
            if window in held and (centre := window.centre_for(held[window])) is not None:
                window.move(centre, basin)
        return found

    def _open(self, box: Array, count: int, basin: Basin) -> Window | None:
        count = min(count, _MOST_LEVELS - sum(len(each.levels) for each in self))
        if None not in self.slots or count < 1:
            return None
        slot = self.slots.index(None)
        made = self.slots[slot] = Window(
            np.round(box.mean(0) * 2 / self._texel).astype(int), count, self.side, self._texel
        )
        made.fit(basin)
        self.most_used = max(self.most_used, slot + 1)
        return made

    def levels_at(self, places: Array, radii: Array) -> Iterator[tuple[Window, Level, Array]]:
        """Each level that is the finest to hold some of these spots, with which those are."""
        left = np.ones(len(places), bool)
        for window, level in sorted(
            ((w, each) for w in self for each in w.levels), key=lambda it: it[1].spacing
        ):
            inside = left & (np.abs(places - window.middle).max(1) + radii < window.reach(level))
            if inside.any():
                left &= ~inside
                yield window, level, inside

    def dent(self, dents: Array) -> Array:
        """Gives those that no window holds."""
        left = np.ones(len(dents), bool)
        for _, level, inside in self.levels_at(dents["place"], dents["radius"]):
            spots.dent(level, dents[inside])
            left &= ~inside
        return dents[left]

    def advance(self, liquid: Liquid, seconds: float, decay: float, push: float, below: Level) -> None:
        for slot, window in enumerate(self.slots):
            if window:
                fading = window.idle - min(2 / decay, 12)
                window.advance(liquid, seconds, decay + 3 * (fading > 0), push, below)
                self.slots[slot] = window if fading < _FADING else None

    def maps(self, plane: Plane) -> dict[str, Field]:
        rows = max((slot + 1 for slot, window in enumerate(self.slots) if window), default=0)
        columns, table = max((len(each.levels) for each in self), default=0), np.zeros((MOST, 2, 4))
        size = max(columns * self.side, 1), max(rows * self.side, 1)
        self._atlas = self._atlas if self._atlas.size == size else Field(size, 4)
        for slot, window in enumerate(self.slots):
            if window:
                window.sum_up()
                for level, first in self.tiles_of(window):
                    within = TileList((*first, first[0] + self.side, first[1] + self.side))
                    _TILE(self._atlas, within, total=level.total, first=first, sizes=(level.spacing, 2**-14))
                uv = plane.uv(window.middle)
                rough = uv.astype(np.float16).astype(float)
                table[slot, 0] = *rough, *(uv - rough) * 1024
                table[slot, 1] = self.side / 2 / self._longest, len(window.levels), columns, rows
        return {"near": self._atlas, "windows": Field.from_array(table)}

    def tiles_of(self, window: Window) -> list[tuple[Level, tuple[int, int]]]:
        """Each level, with the texel of `near` that holds its first node."""
        row = self.slots.index(window) * self.side
        return [(level, (column * self.side, row)) for column, level in enumerate(reversed(window.levels))]

    def state(self) -> dict[str, Array]:
        facts = [(*each.centre, len(each.levels), each.idle) if each else (0, 0, 0, 0) for each in self.slots]
        parts = {str(slot): window.state() for slot, window in enumerate(self.slots) if window}
        return {"facts": np.array(facts, float), "most_used": np.array(self.most_used)} | nested(**parts)

    def restore(self, state: State) -> None:
        self.most_used = int(state["most_used"])
        for slot, (*centre, count, idle) in enumerate(state["facts"].tolist()):
            if count:
                window = self.slots[slot] = Window(np.array(centre, int), int(count), self.side, self._texel)
                window.idle = idle
                window.restore(part_of(state, str(slot)))


def _can_hold(window: Window, box: Array) -> bool:
    """Without a leap, which would lose the waves that it has."""
    centre, finest = window.centre_for(box), window.levels[0]
    step = window.levels[-1].spacing
    return centre is not None and bool(
        np.abs(centre - window.centre).max() * step <= 0.5 * window.reach(finest) + step
    )


def reach(side: int) -> float:
    """How far from a tile's middle it is read, as a share of its width."""
    return 0.5 - 8 / side
