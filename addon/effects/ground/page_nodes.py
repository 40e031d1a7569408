"""Reads a ground's pages, in shader nodes and in Geometry Nodes. `sim/archive.py` makes their tables."""

import functools
from dataclasses import dataclass

import bpy

from ...arrays import Array
from ...blender.records import PetrichorRecord
from ...blender.write import images
from ...nodes import chart
from ...nodes.builder import Out, Tree
from ...nodes.group import Parameters
from .sim import archive
from .sim.archive import BLOCK, CELL, INDEX_WIDTH, TABLE_WIDTH
from .sim.atlas import PAGE
from .sim.columns import Paging

SPOT = "petrichor_spot"  # metres across the chart
TRACKS, DEPTH = "petrichor_tracks", "petrichor_depth"  # those of a `Sample`, while images are scaled down

_SETTLED, _INDEX = archive.FINAL_NAMES
_MIDDLE = 0.5, 0.5, 0.0  # of a texel


@dataclass(frozen=True)
class Facts:
    """What nodes need to know of a run."""

    paging: Paging
    to_spot: Array  # (2, 3): how the spot follows a place in the object's space
    lift: tuple[float, ...]  # where a metre of height moves a point there
    scale: tuple[float, ...]  # from there to metres
    unit_scale: float  # metres in a scene unit
    lies_on_mesh: bool
    cover: bpy.types.Image | None
    longest_side: int  # of its images of pages and tables

    @functools.cached_property
    def parameters(self) -> Parameters:
        paging = self.paging
        return {
            "Texel": paging.texel,
            "Extent": (*paging.extent, 1.0),
            "Blocks": float(archive.blocks_across(paging.size)[0]),
            "Cover Step": 0.4 * max(paging.extent) / max(images.size_of(self.cover)) if self.cover else 0.0,
            "Along X": tuple(self.to_spot[0].tolist()),
            "Along Y": tuple(self.to_spot[1].tolist()),
            "Longest Side": float(self.longest_side),
            "Scale": self.scale,
            "Unit Scale": self.unit_scale,
        }

    def parameter(self, t: Tree, name: str) -> Out:
        return t.parameter(name, self.parameters[name])

    def source(self, record: PetrichorRecord) -> object:
        """For `Group.updated`."""
        read = [image for name in ("pages", "live") for image in images.ensure_map(record, name)]
        read += [images.ensure_image(record, name) for name in archive.FINAL_NAMES]
        return self.lies_on_mesh, [image and image.session_uid for image in (*read, self.cover)]


@dataclass(frozen=True)
class Sample:
    tracks: Out  # the offset in metres, the compaction and the age
    depth: Out  # of the layer
    slope: Out | None  # of the offset


class Pages:
    def __init__(
        self, t: Tree, record: PetrichorRecord, facts: Facts, spot: Out, settled: str = _SETTLED
    ) -> None:
        self._settled = settled
        self._t, self._record, self._facts, self._spot = t, record, facts, spot
        self._last: Out | None = None  # what the spline before gave
        self._texel = facts.parameter(t, "Texel")
        self._extent = facts.parameter(t, "Extent")
        place = t.math("MINIMUM", t.math("MAXIMUM", spot, (0.0, 0.0, 0.0)), self._extent) * (
            1 / (PAGE * self._texel)
        )
        page = t.math("FLOOR", place)
        block = t.math("FLOOR", page * (1 / BLOCK))
        self._in_page = (place - page) * float(PAGE)
        header, self._settled_rows = self._texel_of(_INDEX, t.vector(0.0, 0.0))
        self._index_rows, self._first_stamp, self._settled_columns = header.parts()
        across = facts.parameter(t, "Blocks")
        row, _ = self._index(1 + block.dot(t.vector(1.0, across)))
        number, self._first_cell = self._index((page - block * float(BLOCK)).dot((1.0, BLOCK, 0.0)), row)
        self._number = number * (row > 0.5)

    def _texel_of(self, name: str, uv: Out, is_next: bool = False) -> tuple[Out, Out]:
        return images.sample(self._record, name, uv, is_next, interpolation="Closest")

    def _wrapped(self, number: Out, width: Out | float) -> Out:
        row = self._t.math("FLOOR", (number + 0.5) / width)
        return self._t.vector(number - row * width, row)

    def _index(self, number: Out, first_row: Out | float = 0.0) -> tuple[Out, Out]:
        texel = self._wrapped(number, INDEX_WIDTH) + self._t.vector(0.5, first_row + 0.5)
        return _numbers(*self._texel_of(_INDEX, texel / self._t.vector(INDEX_WIDTH, self._index_rows, 1.0)))

    def read(self, is_next: bool, has_slope: bool) -> Sample:
        t = self._t
        seconds, filled = _numbers(*self._texel_of("pages", t.vector(0.0, 0.0), is_next))
        header, live_rows = self._texel_of("pages", t.vector(1.5 / TABLE_WIDTH, 0.0), is_next)
        depth, rows, live_columns = header.parts()
        uv = (self._wrapped(self._number, TABLE_WIDTH) + _MIDDLE) / t.vector(TABLE_WIDTH, rows, 1.0)
        entry, low = self._texel_of("pages", uv, is_next)
        state, _, high = entry.parts()
        state *= (self._number > 1.5) * (self._number < rows * TABLE_WIDTH - 0.5)
        is_live, cell = state > archive.LIVE - 0.5, high * archive.HIGH + low
        is_settled = (state > archive.SETTLED - 0.5) - is_live

        live, _, live_slope = self._cell("live", cell, live_columns, live_rows, is_next, has_slope)
        cell += self._first_cell
        old, pace, old_slope = self._cell(
            self._settled, cell, self._settled_columns, self._settled_rows, False, has_slope
        )
        then, filled_then = self._index(cell, self._first_stamp)
        left = (1 - (filled - filled_then) * pace).between(0, 1) * is_settled
        age = old.parts()[2]
        age = (age + (seconds - then) * (age > 1e-3)) * (left > 0.0)
        tracks = live * is_live + old * t.vector(left, left) + t.vector(0.0, 0.0, age)
        return Sample(
            tracks, depth, live_slope * is_live + old_slope * left if live_slope and old_slope else None
        )

    def _cell(
        self, name: str, cell: Out, columns: Out, rows: Out, is_next: bool, has_slope: bool
    ) -> tuple[Out, Out, Out | None]:
        texel = self._wrapped(cell, columns) * float(CELL) + self._in_page + (2.0, 2.0, 0.0)
        size = self._t.vector(columns, rows, 1.0) * float(CELL)
        image = images.of_frame(self._record, name, is_next)
        if not has_slope:
            return *chart.read_image(texel / size, image, interpolation="Linear"), None
        colour, alpha, slope = chart.read_spline(
            texel.after(self._last) if self._last else texel, size, image
        )
        self._last = colour
        return colour, alpha, slope * (1 / self._texel)

    def cover(self, has_slope: bool) -> tuple[Out, Out]:
        """The share of the layer that lies here, and its slope."""
        t, image = self._t, self._facts.cover
        if not image:
            return t.math("ADD", 1.0, 0.0), t.vector(0.0, 0.0)
        step = self._facts.parameter(t, "Cover Step")
        ways = [t.vector(0.0, 0.0), *([t.vector(step, 0.0), t.vector(0.0, step)] if has_slope else ())]
        here, *beside = (
            chart.read_image((self._spot + way) / self._extent, image, interpolation="Cubic")[0].parts()[0]
            for way in ways
        )
        return here, t.vector(*((each - here) / step for each in beside)) if has_slope else ways[0]


def _numbers(colour: Out, alpha: Out) -> tuple[Out, Out]:
    first, second, third = colour.parts()
    return first * archive.HIGH + second, third * archive.HIGH + alpha
