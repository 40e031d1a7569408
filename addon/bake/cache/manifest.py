"""A bake's manifest. It is written last, so a folder that has one is finished. docs/cache.md has its keys."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...errors import PetrichorError
from . import json_shapes, paths

FORMAT = 3
NAME = "manifest.json"
RUN = {"origin": {"inputs": dict, "frames": (int, int)}, "steps": int, "trace": int, "done": int}

_CORNER = float, float, float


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
    """Returns None if it is missing or damaged. A file's name that leads out of the folder is left out."""
    try:
        found = json_shapes.load(folder / NAME)
    except OSError:
        return None
    if json_shapes.fits(found, {"format": int}) and found["format"] > FORMAT:
        raise LaterFormatError(folder)
    if not json_shapes.fits(found, {"format": int, "files": [str], "bytes": [int], "maps": [str]}):
        return None
    pairs = zip(found["files"], found["bytes"], strict=False)
    sizes = {name: size for name, size in pairs if re.fullmatch(r"\w{1,200}\.exr", name)}
    inputs, run = found.get("inputs"), found.get("run")
    return Manifest(
        sizes,
        found["maps"],
        inputs if _can_compare(inputs) else {},
        run if json_shapes.fits(run, RUN) else {},
    )


def _can_compare(inputs: object) -> bool:
    if not isinstance(inputs, dict) or not json_shapes.fits(inputs.get("digest", 1), int):
        return False
    return inputs.get("visited") is None or json_shapes.fits(inputs["visited"], (_CORNER, _CORNER))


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
