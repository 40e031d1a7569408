"""Writes maps as half-float EXR files, on worker threads."""

import errno
import functools
import os
import shutil
import tempfile
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..arrays import Array
from ..errors import PetrichorError

ZIP, RLE = "zip:1", "rle"

_CHANNELS = {1: ("Y",), 4: ("R", "G", "B", "A")}


def library() -> Any:
    bpy.utils.expose_bundled_modules()
    try:
        import OpenImageIO
    except ImportError as error:
        raise PetrichorError(
            "This build of Blender lacks the Python module OpenImageIO. Use one from blender.org, "
            "or install the module (Debian and Ubuntu: apt install python3-openimageio)"
        ) from error
    return OpenImageIO


def _write(oiio: Any, path: Path, values: Array, compression: str = ZIP) -> None:
    """Takes half floats, with the top row first."""
    # By their bits, which is far faster: infinities and NaNs are the greatest of either sign.
    if values.view(np.int16).max() >= 0x7C00 or values.view(np.uint16).max() >= 0xFC00:
        raise PetrichorError(
            "The result is too large for a map to hold. Lower the effect's sizes and strengths"
        )
    height, width, channels = values.shape
    spec = oiio.ImageSpec(width, height, channels, "half")
    spec.channelnames = _CHANNELS[channels]
    spec.attribute("compression", compression)
    output = oiio.ImageOutput.create("openexr")
    if not (output.open(str(path), spec) and output.write_image(values) and output.close()):
        raise OSError(output.geterror())
    # On a full disk the library reports nothing, and leaves a file that ends early.
    written = oiio.ImageInput.open(str(path))
    if not written or written.read_scanline(height - 1, 0) is None:
        (written or oiio).geterror()
        raise OSError(errno.ENOSPC, "the disk took only part of a file")


def read(path: Path) -> Array | None:
    """A map as it was written, or None if its file is missing or damaged."""
    oiio = library()
    opened = oiio.ImageInput.open(str(path))
    if not opened:
        oiio.geterror()  # An error that nobody asks for is printed at exit.
        return None
    values = opened.read_image("float")
    opened.geterror()
    opened.close()
    return None if values is None else values[::-1]


def encode(values: Array) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "still.exr")
        _write(library(), path, values)
        return path.read_bytes()


def writer(compression: str) -> "Writer":
    return Writer(functools.partial(_write, compression=compression))


class Writer:
    """Overlaps writing with the next frames, and holds only a few in memory. Raises OSError."""

    def __init__(self, write: Callable[[Any, Path, Array], None] = _write) -> None:
        self._oiio, self._write = library(), write
        self._workers = min(os.cpu_count() or 1, 8)
        self._pool = ThreadPoolExecutor(self._workers)
        self._pending: deque[Future[None]] = deque()

    def write(self, path: Path, values: Array) -> Future[None]:
        """The values must be left alone until that is done."""
        return self._start(self._write, self._oiio, path, values)

    def copy(self, source: Path, path: Path, after: Future[None]) -> None:
        def repeat() -> None:
            after.result()
            shutil.copyfile(source, path)

        self._start(repeat)

    def _start(self, task: Callable[..., None], *arguments: Any) -> Future[None]:
        self._pending.append(started := self._pool.submit(task, *arguments))
        self.wait(self._workers + 2)
        return started

    def wait(self, leaving: int = 0) -> None:
        while len(self._pending) > leaving:
            self._pending.popleft().result()

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
