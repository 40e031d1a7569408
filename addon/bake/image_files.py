"""Writes one EXR or PNG file. Run as a script, it is a worker for `workers.py`.

A worker has no Blender in it, so this file imports nothing of the add-on or of bpy.
"""

import contextlib
import errno
import importlib
import json
import mmap
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

ZIP, RLE, PNG = "zip:1", "rle", "png"
SPARSE_ZIP = "zip:4"  # On a map that is mostly one value, it takes two thirds of the time of ZIP.
TILES = "tiles"  # a map that is mostly 0, packed as `_Canvas.unpacked` takes it

_CHANNELS = {1: ("Y",), 4: ("R", "G", "B", "A")}


class _Canvas:
    """Zeros that are used again, as fresh memory is slow."""

    def __init__(self) -> None:
        self._texels = np.zeros(0, np.uint64)

    @contextlib.contextmanager
    def unpacked(self, packed: NDArray[Any]) -> Iterator[NDArray[Any]]:
        """The first texel has the map's size, and the second the count of tiles and their side.

        Each tile is a texel with its lower left corner, and then its own texels, bottom row first.
        Each of those numbers takes two channels: 2,048 times the first, plus the second.
        """

        def numbers(texels: NDArray[Any]) -> NDArray[Any]:
            return texels[:, ::2].astype(np.int32) * 2048 + texels[:, 1::2].astype(np.int32)

        texels = packed.reshape(-1, 4)
        (width, height), (count, side) = numbers(texels[:2]).tolist()
        tiles = texels[2 : 2 + count * (side**2 + 1)].reshape(count, side**2 + 1, 4)
        (left, bottom), (up, across) = numbers(tiles[:, 0]).T, np.divmod(np.arange(side**2), side)
        places = ((height - 1 - bottom) * width + left)[:, None] + (across - up * width)
        if len(self._texels) < width * height:
            self._texels = np.zeros(width * height, np.uint64)
        self._texels[places] = tiles.view(np.uint64)[:, 1:, 0]
        try:
            yield self._texels[: width * height].view(np.float16).reshape(height, width, 4)
        finally:
            self._texels[places] = 0


def write(
    oiio: ModuleType, path: Path, values: NDArray[Any], kind: str, canvas: _Canvas | None = None
) -> None:
    """The top row comes first. Raises OSError, or OverflowError if half floats are not finite."""
    if kind == TILES:
        with (canvas or _Canvas()).unpacked(values) as whole:
            write_exr(oiio, path, whole.shape, [whole], SPARSE_ZIP)
        return
    if kind != PNG:
        write_exr(oiio, path, values.shape, [values], kind)
        return
    with png_output(oiio, path, values) as output:
        if not output.write_image(np.ascontiguousarray(values)):
            raise _failure(path, output.geterror())


def write_exr(
    oiio: ModuleType, path: Path, shape: tuple[int, ...], strips: Iterable[NDArray[Any]], compression: str
) -> None:
    """As `write`, for a picture that comes some rows at a time."""
    height, width, channels = shape
    spec = oiio.ImageSpec(width, height, channels, "half")
    spec.channelnames = _CHANNELS[channels]
    spec.attribute("compression", compression)
    output = oiio.ImageOutput.create("openexr")
    is_written, top = output.open(str(path), spec), 0
    try:
        for values in map(np.ascontiguousarray, strips):
            # By their bits, which is far faster: infinities and NaNs are the greatest of either sign.
            if values.view(np.int16).max() >= 0x7C00 or values.view(np.uint16).max() >= 0xFC00:
                raise OverflowError
            is_written = is_written and output.write_scanlines(top, top + len(values), 0, values)
            top += len(values)
    finally:
        is_written = output.close() and is_written
    if not is_written:
        raise _failure(path, output.geterror())
    # On a full disk the library reports nothing, and leaves a file that ends early.
    written = oiio.ImageInput.open(str(path))
    if not written or written.read_scanline(height - 1, 0) is None:
        (written or oiio).geterror()
        raise OSError(errno.ENOSPC, "the disk took only part of a file", str(path))


@contextlib.contextmanager
def png_output(oiio: ModuleType, path: Path, like: NDArray[Any], rows: int = 1) -> Iterator[Any]:
    """For a picture that is `rows` times as tall as `like`."""
    height, width, channels = like.shape
    spec = oiio.ImageSpec(width, height * rows, channels, like.dtype.name)
    spec.attribute("png:compressionLevel", 3)
    spec.attribute("oiio:ColorSpace", "data")  # Some loaders would convert a file that is tagged as colour.
    output = oiio.ImageOutput.create("png")
    if not output.open(str(path), spec):
        raise _failure(path, output.geterror())
    try:
        yield output
    finally:
        is_whole = output.close()
    if not is_whole:
        raise _failure(path, output.geterror())


def _failure(path: Path, message: str) -> OSError:
    """The library gives no error number, so a plain write is tried, which raises the system's own."""
    with path.open("ab") as file:
        file.write(bytes(2**16))
    return OSError(errno.EIO, message, str(path))


def _shared(name: str, shape: list[int], dtype: str) -> NDArray[Any]:
    """By the address of a `workers.SharedArray`."""
    if sys.platform == "win32":
        memory = mmap.mmap(-1, int(np.prod(shape)) * np.dtype(dtype).itemsize, tagname=name)
    else:
        with Path(name).open("r+b") as file:
            # On Linux, one call that maps every page is far quicker than a fault for each.
            memory = mmap.mmap(file.fileno(), 0, mmap.MAP_SHARED | getattr(mmap, "MAP_POPULATE", 0))
    return np.ndarray(shape, dtype, memory)


def _serve(counter_address: str, libraries: list[str]) -> None:
    """Takes tasks as lines of JSON, and answers each with one. It ends when Blender does."""
    if sys.platform == "win32":
        for folder in libraries:
            os.add_dll_directory(folder)
    oiio, counter = importlib.import_module("OpenImageIO"), _shared(**json.loads(counter_address))
    counter[0], canvas = 1, _Canvas()
    for line in sys.stdin:
        task, fault = json.loads(line), None
        try:
            if "source" in task:
                shutil.copyfile(task["source"], task["path"])
            else:
                write(oiio, Path(task["path"]), _shared(**task["pixels"]), task["kind"], canvas)
        except OverflowError:
            fault = [0, "", ""]
        except OSError as error:
            fault = [error.errno or errno.EIO, error.strerror, error.filename]
        counter[0] += 1
        print(json.dumps(fault), flush=True)


if __name__ == "__main__":
    _serve(sys.argv[1], sys.argv[2:])
