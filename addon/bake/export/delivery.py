"""Puts an export in its folder, whole, and over nothing but an earlier export's own files."""

import contextlib
import json
import os
import tempfile
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from ...errors import PetrichorError

_GENERATOR = "Petrichor"
FORMAT = 1


def _checksum(path: Path) -> str:
    total = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            total = zlib.crc32(block, total)
    return f"{total:08x}"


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
    try:
        ours, targets = _earlier(description), [*(folder / name for name in names), description]
        if taken := next(
            (path for path in targets[::-1] if os.path.lexists(path) and path not in ours), None
        ):
            raise PetrichorError(
                f'"{taken}" is in the way, and is not as an export wrote it. Move it, or choose another name'
            )
        folder.mkdir(parents=True, exist_ok=True)
        # Engines watch their folders, but pass over a name that starts with a dot.
        with tempfile.TemporaryDirectory(prefix=".petrichor-", dir=folder) as name:
            staging = Path(name)
            yield staging
            checksums = {name: _checksum(staging / name) for name in names}
            whole = {"generator": _GENERATOR, "format": FORMAT, **facts, "checksums": checksums}
            text = json.dumps(whole, indent=1, ensure_ascii=False)
            (staging / description.name).write_text(text, encoding="utf-8")
            for path in ours - {description}:
                path.unlink()
            for path in targets[::-1]:
                (staging / path.name).replace(path)
    except OSError as error:
        raise PetrichorError(
            f'Cannot write to "{folder}": {error.strerror or error}. Make room there, or export elsewhere'
        ) from error
