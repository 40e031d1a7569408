"""Writes one EXR or PNG file. Run as a script, it is a worker for `writer.py`.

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
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

ZIP, RLE, PNG = "zip:1", "rle", "png"

_CHANNELS = {1: ("Y",), 4: ("R", "G", "B", "A")}


def write(oiio: ModuleType, path: Path, values: NDArray[Any], kind: str) -> None:
    """The top row comes first. Raises OSError, or OverflowError if half floats are not finite."""
    if kind != PNG:
        _write_exr(oiio, path, values, kind)
        return
    with png_output(oiio, path, values) as output:
        if not output.write_image(np.ascontiguousarray(values)):
            raise _failure(path, output.geterror())


def _write_exr(oiio: ModuleType, path: Path, values: NDArray[Any], compression: str) -> None:
    # By their bits, which is far faster: infinities and NaNs are the greatest of either sign.
    if values.view(np.int16).max() >= 0x7C00 or values.view(np.uint16).max() >= 0xFC00:
        raise OverflowError
    height, width, channels = values.shape
    spec = oiio.ImageSpec(width, height, channels, "half")
    spec.channelnames = _CHANNELS[channels]
    spec.attribute("compression", compression)
    output = oiio.ImageOutput.create("openexr")
    if not (output.open(str(path), spec) and output.write_image(values) and output.close()):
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


def perform(oiio: ModuleType, task: dict[str, Any], values: NDArray[Any] | None) -> None:
    if values is None:
        shutil.copyfile(task["source"], task["path"])
    else:
        write(oiio, Path(task["path"]), values, task["kind"])


def _serve(counters: str, slot: int, libraries: list[str]) -> None:
    """Takes tasks as lines of JSON, and answers each with one. Its counter is 1 more than its answers."""
    for folder in libraries if sys.platform == "win32" else ():
        os.add_dll_directory(folder)  # type: ignore[attr-defined]
    oiio = importlib.import_module("OpenImageIO")
    oiio.attribute("threads", 1)
    oiio.attribute("exr_threads", -1)
    with Path(counters).open("r+b") as file:
        counts = np.frombuffer(mmap.mmap(file.fileno(), 0), np.int64)
    counts[slot] = 1
    shared: dict[str, NDArray[Any]] = {}
    for line in sys.stdin:
        task, fault = json.loads(line), None
        for name in task["dropped"]:
            shared.pop(name, None)
        try:
            if (name := task.get("buffer")) and name not in shared:
                shared[name] = np.memmap(name, task["dtype"], "r", shape=tuple(task["shape"]))
            perform(oiio, task, shared.get(name))
        except OverflowError:
            fault = [0, "", ""]
        except OSError as error:
            fault = [error.errno or errno.EIO, error.strerror, error.filename]
        print(json.dumps(fault), flush=True)
        counts[slot] += 1


if __name__ == "__main__":
    _serve(sys.argv[1], int(sys.argv[2]), sys.argv[3:])
