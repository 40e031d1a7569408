"""Where bakes are kept, and their manifest. docs/baking.md gives the format."""

import contextlib
import json
import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

from ..errors import PetrichorError
from ..scene import images, record

FORMAT = 1
MANIFEST = "manifest.json"


def safe_name(name: str) -> str:
    return re.sub(r"[^\w-]+", "_", name).strip("_")[:48] or "_"


def home(obj: Any, blend: str) -> Path:
    """The folder that holds the bakes of this .blend file, and of no other."""
    file = Path(blend or Path(bpy.app.tempdir, "untitled")).resolve()
    root = (file.parent / bpy.path.abspath(obj.petrichor.cache_folder, start=str(file.parent))).resolve()
    if root.is_relative_to(file.parent):
        return root / file.stem
    return root / f"{file.stem}-{zlib.crc32(os.fsencode(file.parent)):08x}"


def folder_for(obj: Any, blend: str) -> Path:
    return home(obj, blend) / f"{safe_name(obj.name)}-{record.of(obj).uid}"


def folder_in_use(obj: Any) -> Path | None:
    """Where the object's images are reading from, which may be another file's bake."""
    kept = record.of(obj)
    shown = [entry.image for entry in kept.maps if entry.image and entry.image.source == "SEQUENCE"]
    return images.file_of(shown[0]).parent if kept.baked and shown else None


def own_folder(obj: Any) -> Path | None:
    """The bake that this object made in this file: the only one that it may delete."""
    folder = folder_in_use(obj)
    if folder and folder.parent == home(obj, bpy.data.filepath) and folder.name.endswith(record.of(obj).uid):
        return folder
    return None


def number(frame: int, frames: range) -> int:
    """A frame's number in its file's name. Blender cannot read a negative one."""
    return frame + max(0, 1 - frames.start)


def file_name(map_name: str, frame: int, frames: range) -> str:
    return f"{map_name}_{number(frame, frames):04d}.exr"


def listed(folder: Path) -> list[Path]:
    """The files that the manifest lists, and the manifest. A name that leads elsewhere is left out."""
    try:
        names = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))["files"]
        return [folder / name for name in names if re.fullmatch(r"\w+\.exr", name)] + [folder / MANIFEST]
    except (OSError, ValueError, KeyError, TypeError):
        return []


def delete(folder: Path) -> None:
    for path in listed(folder):
        path.unlink(missing_ok=True)
    _prune(folder)


def _prune(folder: Path) -> None:
    """Removes a bake's folder and its file's, if nothing is left in them."""
    for each in (folder, folder.parent):
        with contextlib.suppress(OSError):
            each.rmdir()


@contextlib.contextmanager
def reporting(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PetrichorError(
            f'Cannot write to "{folder}": {error.strerror or error}. '
            "Make room there, or choose another Cache Folder"
        ) from error


@contextlib.contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Gives a new folder to fill. It takes the place of `folder` only if the block ends well."""
    with reporting(folder.parent):
        folder.parent.mkdir(parents=True, exist_ok=True)
        staging = Path(tempfile.mkdtemp(".partial", f"{folder.name}.", folder.parent))
        try:
            fresh, old = staging / "new", staging / "old"
            fresh.mkdir()
            yield fresh
            if folder.exists():
                ours = set(listed(folder))
                for path in folder.iterdir():
                    if path not in ours and not (fresh / path.name).exists():
                        path.rename(fresh / path.name)
                folder.rename(old)
            fresh.rename(folder)
        finally:
            shutil.rmtree(staging)
            _prune(folder)


def write_manifest(folder: Path, frames: range, **facts: Any) -> None:
    manifest = {
        "format": FORMAT,
        "frames": [frames[0], frames[-1]],
        "first_number": number(frames[0], frames),
        **facts,
        "files": sorted(path.name for path in folder.iterdir()),
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1, ensure_ascii=False), encoding="utf-8")


def copy(source: Path, target: Path) -> None:
    """Files are never rewritten in place, so a hard link serves as a copy where the disk allows one."""
    with replacing(target) as fresh:
        for path in filter(Path.exists, listed(source)):
            try:
                os.link(path, fresh / path.name)
            except OSError:
                shutil.copyfile(path, fresh / path.name)
