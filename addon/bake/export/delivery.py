"""Puts an export in its folder, whole, and over nothing but an earlier export's own files."""

import contextlib
import functools
import json
import os
import shutil
import uuid
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from ...errors import PetrichorError
from ...text import say
from .. import disk

_GENERATOR = "Petrichor"
FORMAT = 1


def _checksum(path: Path) -> str:
    total = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            total = zlib.crc32(block, total)
    return f"{total:08x}"


def maker(description: Path) -> tuple[str, str, str] | None:
    """The .blend file, object and effect that an export came from. Release 0.1.0 did not note the file."""
    try:
        found = json.loads(description.read_text(encoding="utf-8"))
        source = found.get("blend_file", ""), found["object"], found["effect"]
        return source if found["generator"] == _GENERATOR else None
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None


def _earlier(description: Path) -> set[Path]:
    """An earlier export's description, and those of its pictures that are still as it wrote them."""
    try:
        found = json.loads(description.read_text(encoding="utf-8"))
        listed = dict(found["checksums"]) if found["generator"] == _GENERATOR else None
    except (OSError, ValueError, KeyError, TypeError):
        return set()
    if listed is None:
        return set()
    beside = (path for path in description.parent.iterdir() if path.name in listed and path.is_file())
    return {path for path in beside if _checksum(path) == listed[path.name]} | {description}


@contextlib.contextmanager
def delivering(description: Path, names: Collection[str], facts: dict[str, Any]) -> Iterator[Path]:
    """Gives a folder in which to write the named files. They are delivered only if the block ends well."""
    folder = description.parent
    with disk.reporting(folder, say("Or export elsewhere")):
        ours, targets = _earlier(description), [*(folder / name for name in names), description]
        if taken := next(
            (path for path in targets[::-1] if os.path.lexists(path) and path not in ours), None
        ):
            raise PetrichorError(
                '"{}" is in the way, and is not as an export wrote it. Move it, or choose another name', taken
            )
        # Engines watch their folders, but pass over a name that starts with a dot. It is no temporary
        # directory, since on Windows the maps would keep its rights, which shut out everyone else.
        staging = folder / f".petrichor-{uuid.uuid4().hex[:8]}"
        staging.mkdir(parents=True)
        try:
            yield staging
            checksums = {name: _checksum(staging / name) for name in names}
            whole = {"generator": _GENERATOR, "format": FORMAT, **facts, "checksums": checksums}
            text = json.dumps(whole, indent=1, ensure_ascii=False)
            (staging / description.name).write_text(text, encoding="utf-8")
            _swap(staging, sorted(ours), targets[::-1])
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _swap(staging: Path, old: list[Path], new: list[Path]) -> None:
    """If a file cannot be moved, as when another program has it open, all go back to where they were."""
    (staging / "old").mkdir()
    moves = [(path, staging / "old" / path.name) for path in old] + [
        (staging / path.name, path) for path in new
    ]
    with contextlib.ExitStack() as undo:
        for source, target in moves:
            disk.retry(functools.partial(source.replace, target))
            undo.callback(disk.retry, functools.partial(target.replace, source))
        undo.pop_all()
