"""Where bakes are kept, and their manifest. docs/baking.md gives the format."""

import contextlib
import json
import os
import re
import zlib
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

import bpy

from ..errors import PetrichorError
from ..scene import images, record

FORMAT = 1
MANIFEST = "manifest.json"


def safe_name(name: str) -> str:
    return re.sub(r"[^\w-]+", "_", name).strip("_")[:48] or "_"


def home(setting: str, blend: str) -> Path:
    """The folder that holds the bakes of this .blend file, and of no other, for a Cache Folder."""
    file = Path(blend or Path(bpy.app.tempdir, "untitled")).resolve()
    root = (file.parent / bpy.path.abspath(setting, start=str(file.parent))).resolve()
    if root.is_relative_to(file.parent):
        return root / file.stem
    return root / f"{file.stem}-{zlib.crc32(os.fsencode(file.parent)):08x}"


def folder_for(obj: Any, blend: str) -> Path:
    return home(obj.petrichor.cache_folder, blend) / f"{safe_name(obj.name)}-{record.of(obj).uid}"


def folder_in_use(obj: Any) -> Path | None:
    """Where the object's images are reading from, which may be another file's bake."""
    kept = record.of(obj)
    shown = [entry.image for entry in kept.maps if entry.image and entry.image.source == "SEQUENCE"]
    return images.file_of(shown[0]).parent if kept.baked and shown else None


def own_folder(obj: Any) -> Path | None:
    """The bake that this object made in this file: the only one that it may delete."""
    folder, kept = folder_in_use(obj), record.of(obj)
    if (
        folder
        and folder.parent == home(kept.cache_folder, bpy.data.filepath)
        and folder.name.endswith(kept.uid)
    ):
        return folder
    return None


def number(frame: int, frames: range) -> int:
    """A frame's number in its file's name. Blender cannot read a negative one."""
    return frame + max(0, 1 - frames.start)


def file_name(map_name: str, frame: int, frames: range) -> str:
    return f"{map_name}_{number(frame, frames):04d}.exr"


def manifest(folder: Path) -> dict[str, Any]:
    """Empty if it is missing or damaged. A file's name that leads out of the folder is left out."""
    try:
        found = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        pairs = zip_longest(found["files"], found["bytes"])
        found["sizes"] = {name: size for name, size in pairs if re.fullmatch(r"\w+\.exr", name or "")}
        return {**found, "maps": list(found["maps"]), "inputs": dict(found["inputs"])}
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def listed(folder: Path) -> list[Path]:
    """The files that the manifest lists, and the manifest."""
    found = manifest(folder)
    return [folder / name for name in (*found["sizes"], MANIFEST)] if found else []


def sizes(folder: Path) -> dict[str, int]:
    return {path.name: path.stat().st_size for path in sorted(folder.glob("*.exr")) if path.is_file()}


def damaged(folder: Path, written: dict[str, int]) -> set[str]:
    """The files that are gone, or not of the size that they were written at."""
    found = sizes(folder)
    return {name for name, size in written.items() if found.get(name, -1) != size}


def delete(folder: Path) -> None:
    with reporting(folder):
        for path in listed(folder):
            path.unlink(missing_ok=True)
    prune(folder, folder.parent)


def prune(*folders: Path) -> None:
    """Removes those that are empty."""
    for folder in folders:
        with contextlib.suppress(OSError):
            folder.rmdir()


@contextlib.contextmanager
def reporting(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PetrichorError(
            f'Cannot write to "{folder}": {error.strerror or error}. '
            "Make room there, or choose another Cache Folder"
        ) from error


def write_manifest(folder: Path, frames: range, **facts: Any) -> None:
    written = sizes(folder)
    whole = {
        "format": FORMAT,
        "frames": [frames[0], frames[-1]],
        "first_number": number(frames[0], frames),
        **facts,
        "files": list(written),
        "bytes": list(written.values()),
    }
    (folder / MANIFEST).write_text(json.dumps(whole, indent=1, ensure_ascii=False), encoding="utf-8")
