"""Reads and encodes maps, which are half-float EXR files."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

import bpy

from ..arrays import Array
from ..errors import PetrichorError
from ..text import say
from . import disk, image_files


def library() -> ModuleType:
    bpy.utils.expose_bundled_modules()
    try:
        import OpenImageIO
    except ImportError as error:
        raise PetrichorError(
            "This build of Blender lacks the Python module OpenImageIO. Use one from blender.org, "
            "or install the module (Debian and Ubuntu: apt install python3-openimageio)"
        ) from error
    return OpenImageIO


@contextlib.contextmanager
def refusing_overflow() -> Iterator[None]:
    try:
        yield
    except OverflowError as error:
        raise PetrichorError(
            "The result is too large for a map to hold. Lower the effect's sizes and strengths"
        ) from error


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
    """Takes half floats, with the top row first."""
    path = Path(bpy.app.tempdir, "petrichor_still.exr")
    with refusing_overflow(), disk.reporting(path, say("Or choose another folder for temporary files")):
        image_files.write(library(), path, values, image_files.ZIP)
        return path.read_bytes()
