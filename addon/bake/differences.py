"""Stores a map in which few texels change: a base every few frames, and each frame's difference from it."""

from collections import deque
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..blender.write.playback import BASE
from ..gpu import readback
from ..gpu.field import Field
from ..gpu.passes import Pass
from ..gpu.program import Input
from ..gpu.rows import RowKernel, Rows, RunningTotals
from ..gpu.tile_lists import TileList
from . import exr, image_files
from .cache import paths
from .writer import Buffer, Ticket, Writer

_BASE = Pass("core/differences/base.glsl")
_FLAG = RowKernel("core/differences/flag.glsl")
_LIST = RowKernel("core/differences/list.glsl")
_PACK = Pass("core/differences/pack.glsl")


class Differences:
    """For the map of this name. If it `is_whole`, its base is one empty texel."""

    def __init__(self, name: str, is_whole: bool, folder: Path, frames: range, writer: Writer) -> None:
        self._name, self._is_whole, self._folder, self._frames = name, is_whole, folder, frames
        self._base: Field | None = None
        self._files = _DifferenceFiles(writer)

    def write(self, maps: dict[str, Field], frame: int) -> dict[str, Field]:
        """Writes the difference. Returns the maps that are yet to be written."""
        whole, name = maps[self._name], self._name + BASE
        is_due = paths.base_frame(frame, self._frames) == frame
        if self._is_whole:
            return maps | ({name: Field((1, 1), 4)} if is_due else {})
        if not self._base:
            self._base = Field(whole.size, 4, None if is_due else exr.read(self._path(name, frame)))
        if is_due:
            _BASE(self._base, map=whole)
        self._files.write(whole, self._base, self._path(self._name, frame))
        others = {key: field for key, field in maps.items() if key != self._name}
        return ({name: self._base} if is_due else {}) | others

    def _path(self, name: str, frame: int) -> Path:
        return self._folder / paths.file_name(name, frame, self._frames)


class _DifferenceFiles:
    """Only the tiles that differ are read back. Whoever writes the file puts them in their places."""

    def __init__(self, writer: Writer) -> None:
        self._writer, self._flags, self._changed = writer, RunningTotals(4), Rows()
        self._packed = Field((1, 1), 4)
        self._reader = readback.Reader(self._packed)
        self._sent: deque[tuple[Ticket, Buffer]] = deque()

    def write(self, whole: Field, base: Field, path: Path) -> None:
        (width, height), longest = whole.size, max(whole.size)
        bits = min(max((longest - 1).bit_length() - 9, 2), min(whole.size).bit_length() - 1)
        across = ((width - 1) >> bits) + 1
        tiles = across * (((height - 1) >> bits) + 1)
        inputs: dict[str, Input] = {"map": whole, "base": base, "tiling": (bits, across, tiles)}
        _FLAG((tiles + 1, 1), **inputs, flags=self._flags.begin(tiles + 1))
        self._changed.resize(tiles)
        _LIST((tiles, 1), **self._flags.add_up(), changed=self._changed)
        count = int(self._flags.totals()[0])

        rows = -(-(2 + count * (4**bits + 1)) // longest)
        if longest != self._packed.size[0] or rows > self._packed.size[1]:
            self._packed = Field((longest, max(rows + rows // 2, min(whole.size) // 4)), 4)
            self._reader = readback.Reader(self._packed)
            self._sent.clear()
        within, packing = TileList((0, 0, longest, rows)), (count, longest, rows)
        _PACK(self._packed, within, **inputs, changed=self._changed, packing=packing)
        is_free = self._sent and self._sent[0][0].is_done
        buffer = self._sent.popleft()[1] if is_free else self._writer.buffer(self._reader.shape, np.float16)
        self._reader.read(self._packed, (0, 0, longest, rows), buffer.values[:rows])
        self._sent.append((self._writer.write(path, buffer, image_files.TILES), buffer))


def read(folder: Path, name: str, frame: int, frames: range) -> Array | None:
    """A whole map, however it is stored. None if a file is missing or damaged."""
    values, base = (
        exr.read(folder / paths.file_name(name, frame, frames)),
        folder / paths.file_name(name + BASE, frame, frames),
    )
    if values is None or not base.exists():
        return values
    return None if (under := exr.read(base)) is None else values + under
