"""Reads which bakes the .blend files of one folder name, before the artist deletes any.

The bytes are searched, as loading a damaged file can crash Blender.
"""

import contextlib
import functools
import glob
import gzip
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from ... import compat
from ...errors import PetrichorError
from . import paths

_BLEND = re.compile(r".+\.blend\d*", re.IGNORECASE)
_LONGEST_PATH = 1024  # bytes, in Blender
_IMAGE_CODE = b"IM\0\0"  # starts an image's block, about 500 bytes before its path
_BLOCK = 2**22


def stamp(path: Path) -> str:
    """Returns a text that changes when the file does. It is empty if there is no file."""
    facts = path.stat() if path.is_file() else None
    return f"{facts.st_ino}-{facts.st_size}-{facts.st_mtime_ns}" if facts else ""


def is_backup(path: Path) -> bool:
    return path.suffix[-1:].isdigit()


def beside(blend: Path, bakes: Iterable[Path]) -> set[Path]:
    """Returns the .blend files in this one's folder, and those that the bakes' homes are named after."""
    found = set(blend.parent.glob("*"))
    for home in {folder.parent for folder in bakes}:
        found.update(path for above in home.parents for path in above.glob(f"{glob.escape(home.name)}.*"))
    return {path for path in found if _BLEND.fullmatch(path.name) and path.is_file()}


def named_in(path: Path) -> frozenset[str]:
    """Returns the keys of the bakes that its images read. A damaged file is read up to the damage."""
    try:
        return _named_in(path, stamp(path))
    except OSError as error:
        raise PetrichorError(
            'Cannot tell which bakes "{}" uses: {}. Make it readable, or move it away', path, error.strerror
        ) from error


@functools.lru_cache(1024)
def _named_in(path: Path, _stamp: str) -> frozenset[str]:
    found, before = set(), b""
    for block in _blocks(path):
        data, end = before + block, 0
        while (end := data.find(b".exr\0", end + 1)) >= 0:
            start = data.rfind(b"\0", max(end - _LONGEST_PATH, 0), end) + 1
            # Blender 4.5 leaves scraps of old paths in other blocks, which may be of a freed bake.
            is_image = start and _IMAGE_CODE in data[max(start - _LONGEST_PATH, 0) : start]
            if is_image and (folder := paths.folder_named(data[start : end + 4].decode(errors="replace"))):
                found.add(paths.key(folder))
        before = data[-2 * _LONGEST_PATH :]
    return frozenset(found)


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        start, read = file.peek(4), file.read
        zstd = compat.zstd()
        if start.startswith(b"\x28\xb5\x2f\xfd"):
            read = zstd.open(file).read
        elif start.startswith(b"\x1f\x8b"):
            read = gzip.GzipFile(fileobj=file).read
        with contextlib.suppress(zstd.ZstdError, zlib.error, gzip.BadGzipFile, EOFError):
            while block := read(_BLOCK):
                yield block
