"""Finds the .blend files that may use a cache, and reads which bakes they name.

That covers what no save of ours has told the index: a copy made in a file manager, or a file saved by
release 0.1.0 or without the extension. The bytes are searched, as loading a damaged file can crash Blender.
"""

import contextlib
import glob
import gzip
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from ... import compat
from . import paths

_BLEND = re.compile(r".+\.blend(\d*)", re.IGNORECASE)
_LONGEST_PATH = 1024  # bytes, in Blender
_BLOCK = 2**22


def stamp(path: Path) -> str:
    """Changes when the file does, but not when it is renamed, as to .blend1."""
    facts = path.stat()
    return f"{facts.st_ino}-{facts.st_size}-{facts.st_mtime_ns}"


def is_backup(path: Path) -> bool:
    return path.suffix[-1:].isdigit()


def near(root: Path, known: Iterable[Path]) -> set[Path]:
    """Those beside the cache, beside a known file or one folder down, and in a copy of its project."""
    found, projects = set(_listed(root.parent)), set()
    for file in known:
        projects.add(file.parent)
        if not root.is_relative_to(file.parent):
            with contextlib.suppress(OSError):
                found.update(file.parent.parent.glob(f"*/{glob.escape(file.name)}"))
    for project in projects:
        for path in _listed(project):
            found.update([path, *_listed(path)])
    return {path for path in found if _BLEND.fullmatch(path.name) and os.path.isfile(path)}  # noqa: PTH113


def _listed(folder: Path) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            return [Path(each) for each in entries if _BLEND.fullmatch(each.name) or each.is_dir()]
    except OSError:
        return []


def named_in(path: Path) -> list[str]:
    """The keys of the bakes that its images read. Of a damaged file, those before the damage."""
    found, before = set(), b""
    for block in _blocks(path):
        data, end = before + block, 0
        while (end := data.find(b".exr\0", end + 1)) >= 0:
            text = data[max(end - _LONGEST_PATH, 0) : end + 4].rpartition(b"\0")[2].decode(errors="replace")
            if folder := paths.folder_named(text):
                found.add(paths.key(folder))
        before = data[-2 * _LONGEST_PATH :]
    return sorted(found)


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
