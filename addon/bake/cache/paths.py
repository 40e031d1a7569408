"""The names in a cache: ROOT/HOME/OBJECT-UID_ID/MAP_NUMBER.exr. Each .blend file has a home of its own."""

import os
import re
import unicodedata
import uuid
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePath

import bpy

from ...blender.write.playback import BASE, BASE_EVERY, FINAL, first_number

UNTITLED = "untitled"

# Release 0.1.0 gave a bake no id.
_BAKE = re.compile(r"(?P<object>.+)-(?P<uid>[0-9a-f]{8})(?:_(?P<id>[0-9a-f]{8}))?")


@dataclass(frozen=True)
class Target:
    """An effect, and the home that its next bake goes in."""

    home: Path
    object_name: str
    effect: str
    uid: str


def safe_name(name: str) -> str:
    return re.sub(r"[^\w-]+", "_", name).strip("_")[:48] or "_"


def blend_path(blend: str) -> Path:
    """A file that has never been saved counts as lying in Blender's temporary folder."""
    return Path(blend or Path(bpy.app.tempdir, UNTITLED)).resolve()


def home(setting: str, blend: str) -> Path:
    """The folder that holds the bakes of this .blend file, for a Cache Folder."""
    file = blend_path(blend)
    root = (file.parent / bpy.path.abspath(setting, start=str(file.parent))).resolve()
    name = file.stem if root.is_relative_to(file.parent) else file.stem + project_suffix(file.parent)
    return (root / name).resolve()


def project_suffix(project: Path) -> str:
    """Tells apart the files of one name that share a cache outside their folders."""
    return f"-{zlib.crc32(os.fsencode(project)):08x}"


def root_of(folder: Path) -> Path:
    return folder.parent.parent


def new_folder(target: Target) -> Path:
    return target.home / f"{safe_name(target.object_name)}-{target.uid}_{uuid.uuid4().hex[:8]}"


def copy_of(folder: Path, home: Path, contents: bytes) -> Path:
    """Where a bake's copy goes. The same bake, by the `contents` of its manifest, gets the same place."""
    name = _BAKE.fullmatch(folder.name)
    assert name
    return home / f"{name['object']}-{name['uid']}_{zlib.crc32(contents + os.fsencode(home)):08x}"


def uid_of(folder: Path) -> str:
    """That of the effect which made the bake."""
    name = _BAKE.fullmatch(folder.name)
    return name["uid"] if name else ""


def lock_of(home: Path, uid: str) -> Path:
    """Held while that effect is being baked."""
    return home / f".{uid}.lock"


def key(folder: PurePath) -> str:
    """Names a bake wherever its project is moved, and however a system spells it. Empty for other folders."""
    name = _BAKE.fullmatch(folder.name)
    if not name:
        return ""
    if name["id"]:
        return f"{name['uid']}_{name['id']}"
    return f"{unicodedata.normalize('NFC', folder.parent.name).casefold()}/{name['uid']}"


def folder_named(path: str) -> Path | None:
    """The bake that a path in a .blend file leads to or into, if any. It may be from another system."""
    found = Path(path.replace("\\", "/"))
    folder = found.parent if found.suffix == ".exr" else found
    return folder if key(folder) else None


def number(frame: int, frames: range) -> int:
    """A frame's number in its file's name."""
    return frame - frames.start + first_number(frames)


def base_frame(frame: int, frames: range) -> int:
    """The one whose base this frame uses. See `differences`."""
    return frame - (frame - frames.start + 1) % BASE_EVERY


def file_name(map_name: str, frame: int, frames: range) -> str:
    frame = base_frame(frame, frames) if map_name.endswith(BASE) else frame
    frame = frames[-1] if map_name.endswith(FINAL) else frame
    return f"{map_name}_{number(frame, frames):04d}.exr"
