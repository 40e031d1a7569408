"""A bake's manifest. It is written last, so a folder that has one is finished. docs/cache.md has its keys."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

from ...errors import PetrichorError
from . import paths

FORMAT = 2
NAME = "manifest.json"


class LaterFormatError(PetrichorError):
    def __init__(self, folder: Path) -> None:
        super().__init__('The bake in "{}" was made by a later Petrichor. Update the extension', folder)


@dataclass(frozen=True)
class Manifest:
    sizes: dict[str, int]  # in bytes, by the name of the EXR file
    maps: list[str]
    inputs: dict[str, Any]
    run: dict[str, Any]  # what tells that another bake would come out the same


def read(folder: Path) -> Manifest | None:
    """None if it is missing or damaged. A file's name that leads out of the folder is left out."""
    try:
        found = json.loads((folder / NAME).read_text(encoding="utf-8"))
        if found["format"] > FORMAT:
            raise LaterFormatError(folder)
        pairs = zip_longest(found["files"], found["bytes"])
        sizes = {name: size for name, size in pairs if re.fullmatch(r"\w+\.exr", name or "")}
        return Manifest(sizes, list(found["maps"]), dict(found["inputs"]), dict(found.get("run", {})))
    except (OSError, ValueError, KeyError, TypeError):
        return None


def write(folder: Path, frames: range, facts: Mapping[str, object]) -> None:
    written = sizes(folder)
    whole = {
        "format": FORMAT,
        "frames": [frames[0], frames[-1]],
        "first_number": paths.number(frames[0], frames),
        **facts,
        "files": list(written),
        "bytes": list(written.values()),
    }
    (folder / NAME).write_text(json.dumps(whole, indent=1, ensure_ascii=False), encoding="utf-8")


def sizes(folder: Path) -> dict[str, int]:
    return {path.name: path.stat().st_size for path in sorted(folder.glob("*.exr")) if path.is_file()}


def damaged(folder: Path, written: Mapping[str, int]) -> set[str]:
    """The files that are gone, or not of the size that they were written at."""
    found = sizes(folder)
    return {name for name, size in written.items() if found.get(name, -1) != size}
