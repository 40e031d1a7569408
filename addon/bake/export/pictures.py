"""Writes frames as PNG files: one each, or side by side in an atlas. Raises OSError."""

import contextlib
import itertools
import math
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Array
from ...errors import PetrichorError
from ...gpu.field import Size
from .. import exr, image_files
from ..writer import Buffer, Ticket, Writer

LARGEST_ATLAS = 16384  # pixels along a side: the most that engines and graphics cards take

# A frame's pictures by the name of the map: whole numbers, (height, width, channels), top row first.
Pictures = dict[str, Array]
_EXR_TEXELS_A_PIXEL = 8  # that take as long to write


class Series:
    """A file for each map of each frame."""

    def __init__(self, stem: str, maps: Sequence[str], count: int, size: Size) -> None:
        self._texels = count * size[0] * size[1] * _EXR_TEXELS_A_PIXEL
        digits = max(len(str(count - 1)), 4)
        self.names = {name: [f"{stem}_{name}_{i:0{digits}d}.png" for i in range(count)] for name in maps}
        self.facts: dict[str, Any] = {"packing": "SEQUENCE"}

    def write(self, folder: Path, frames: Iterator[Pictures]) -> Generator[None, None, None]:
        """Yields after each frame."""
        sent: dict[str, deque[tuple[Ticket, Buffer]]] = {name: deque() for name in self.names}
        with contextlib.closing(Writer(self._texels)) as writer:
            for index, pictures in enumerate(frames):
                for name, pixels in pictures.items():
                    is_free = sent[name] and sent[name][0][0].is_done
                    buffer = sent[name].popleft()[1] if is_free else writer.buffer(pixels.shape, pixels.dtype)
                    buffer.values[:] = pixels
                    path = folder / self.names[name][index]
                    sent[name].append((writer.write(path, buffer, image_files.PNG), buffer))
                yield
            writer.wait()


class Atlas:
    """A file for each map, with the frames in reading order. One row of them is in memory at a time."""

    def __init__(self, stem: str, maps: Sequence[str], count: int, size: Size) -> None:
        columns = np.arange(1, count + 1)
        rows = -(-count // columns)
        longest = np.maximum(columns * size[0], rows * size[1])
        best = np.lexsort((-columns, columns * rows, longest))[0]
        self._columns, self._rows = int(columns[best]), int(rows[best])
        width, height = self._columns * size[0], self._rows * size[1]
        if longest[best] > LARGEST_ATLAS:
            fitting = math.floor(LARGEST_ATLAS / max(longest[best] / max(size), math.sqrt(count) + 1))
            raise PetrichorError(
                "An atlas of {:,} frames would be {:,} by {:,} pixels, and the limit is {:,} a side. "
                "Lower the resolution to {}, export fewer frames, or export a sequence",
                count,
                width,
                height,
                LARGEST_ATLAS,
                fitting,
            )
        self.names = {name: [f"{stem}_{name}.png"] for name in maps}
        self.facts: dict[str, Any] = {
            "packing": "ATLAS",
            "columns": self._columns,
            "rows": self._rows,
            "atlas_size": [width, height],
        }

    def write(self, folder: Path, frames: Iterator[Pictures]) -> Generator[None, None, None]:
        """Yields after each frame."""
        oiio, outputs = exr.library(), {}
        with contextlib.ExitStack() as files:
            for row in range(self._rows):
                cells = []
                for cell in itertools.islice(frames, self._columns):
                    cells.append(cell)
                    yield
                cells += cells[-1:] * (self._columns - len(cells))
                for name in self.names:
                    strip = np.concatenate([cell[name] for cell in cells], 1)
                    if not row:
                        path = folder / self.names[name][0]
                        outputs[name] = files.enter_context(
                            image_files.png_output(oiio, path, strip, self._rows)
                        )
                    if not outputs[name].write_scanlines(row * len(strip), (row + 1) * len(strip), 0, strip):
                        raise OSError(outputs[name].geterror())
