"""Reads the pages of a bake back into plain maps, over the part of the ground that has tracks."""

import math
from pathlib import Path

import numpy as np

from ...arrays import Array
from ...bake import exr
from ...bake.cache import paths
from ...blender.effect import Findings
from .sim import archive
from .sim.archive import BLOCK, CELL, INDEX_WIDTH, numbers_of
from .sim.atlas import PAGE
from .sim.maps import NAMES

_FEW_TEXELS = 4  # along a page. For so small a picture, coarse cells will do, where a bake has them.


def window(findings: Findings) -> tuple[Array, Array]:
    """Two corners, in metres across the chart. A ring of untouched pages lies inside them."""
    side, marks = (
        PAGE * findings["paging"][0],
        findings["marks"] if len(findings["marks"]) else np.zeros((1, 2)),
    )
    return (marks.min(0) // side - 2) * side, (marks.max(0) // side + 3) * side


def map_window(findings: Findings, size: tuple[int, int]) -> Array:
    """As `Look.map_windows`."""
    low, high = window(findings)
    to_texels = size / (high - low)
    return np.array([[findings["paging"][1:] * to_texels, -low * to_texels, (0, 0), size]])


class Reader:
    """A MapReader of `height`, `compaction` and `age`."""

    def __init__(
        self, folder: Path, frames: range, findings: Findings, side: int, lies_on_mesh: bool
    ) -> None:
        self._folder, self._frames, self._lies_on_mesh = folder, frames, lies_on_mesh
        texel = findings["paging"][0]
        self._first, last = (np.round(each / (PAGE * texel)).astype(int) for each in window(findings))
        self._pages, self._across = last - self._first, archive.blocks_across(findings["paging"][1:] / texel)
        self._kept = min(
            1 << math.ceil(math.log2(max(side / self._pages.max(), 1))), PAGE
        )  # texels of a page
        settled, index = archive.FINAL_NAMES
        coarse = self._read(archive.COARSE, frames[-1]) if self._kept <= _FEW_TEXELS else None
        self._settled = self._read(settled, frames[-1]) if coarse is None else coarse
        self._index, self._coarser = self._read(index, frames[-1]), 1 if coarse is None else archive.COARSER

    def _read(self, name: str, frame: int) -> Array | None:
        return exr.read(self._folder / paths.file_name(name, frame, self._frames))

    def __call__(self, frame: int, name: str) -> Array | None:
        table, live = self._read("pages", frame), self._read("live", frame)
        if table is None or live is None or self._settled is None or self._index is None:
            return None
        table, index, kept = table.reshape(-1, 4), numbers_of(self._index), self._kept
        rows = index.reshape(-1, 2)[1 : 1 + self._across.prod(), 0].astype(int)
        (blocks,) = rows.nonzero()
        which, in_block = index[rows[blocks], :, 0].nonzero()
        numbers, first_cells = index[rows[blocks[which]], in_block].astype(int).T
        pages = np.stack(np.divmod(blocks[which], self._across[0]), 1) * BLOCK + np.stack(
            np.divmod(in_block, BLOCK), 1
        )
        stamps = index.reshape(-1, 2)[int(self._index[0, 0, 1]) * INDEX_WIDTH :]
        channel = NAMES.index(name)
        found = np.zeros((self._pages[1], kept, self._pages[0], kept), np.float32)
        for (row, column), number, first in zip(pages - self._first[::-1], numbers, first_cells, strict=True):
            state, cell = (
                (table[number, 0], int(numbers_of(table[number])[1])) if number < len(table) else (0, 0)
            )
            if not state or not (0 <= row < self._pages[1] and 0 <= column < self._pages[0]):
                continue
            if state == archive.LIVE:
                values = _cell(live, cell)[..., channel]
            else:
                old, (seconds, filled) = (
                    _cell(self._settled, first + cell, self._coarser),
                    numbers_of(table[0]) - stamps[first + cell],
                )
                values, left = old[..., channel], (1 - filled * old[..., 3]).clip(0, 1)
                values = (values + seconds) * (values * left > 0) if name == "age" else values * left
            found[row, :, column] = values.reshape(kept, PAGE // kept, kept, -1).mean((1, 3))
        return found.reshape(self._pages[1] * kept, -1) + table[1, 0] * (self._lies_on_mesh and not channel)


def _cell(image: Array, number: int, coarser: int = 1) -> Array:
    side = CELL // coarser
    row, column = divmod(number, image.shape[1] // side)
    cell = image[row * side :, column * side :][:side, :side]
    return cell.repeat(coarser, 0).repeat(coarser, 1)[2:-2, 2:-2]
