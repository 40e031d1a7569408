"""Points an effect's images at a bake, and finds it again when their paths no longer lead to it."""

import contextlib
import os
from pathlib import Path

import bpy

from ...blender import records
from ...blender.write import images
from . import manifest, paths, session


def path_in_use(obj: bpy.types.Object) -> str:
    """The folder that the images name, as the file spells it. Empty if they show a still."""
    image = _sequence(obj)
    return _split(image)[0] if image else ""


def _split(image: bpy.types.Image) -> tuple[str, str]:
    cut = max(map(image.filepath_raw.rfind, "/\\"))
    return image.filepath_raw[:cut], image.filepath_raw[cut + 1 :]


def folder_in_use(obj: bpy.types.Object) -> Path | None:
    """Where the images are reading from, which may be another file's bake."""
    image = _sequence(obj)
    return images.file_of(image).parent if image else None


def _sequence(obj: bpy.types.Object) -> bpy.types.Image | None:
    kept = records.of(obj)
    shown = (entry.image for entry in kept.maps if entry.image and entry.image.source == "SEQUENCE")
    return next(shown, None) if kept.baked else None


def check_format(obj: bpy.types.Object) -> None:
    """Refuses a bake that a later release has made."""
    if folder := folder_in_use(obj):
        manifest.read(folder)


def next_home(obj: bpy.types.Object) -> Path:
    return paths.home(records.settings(obj).cache_folder, bpy.data.filepath)


def homes(blend: str) -> set[Path]:
    """Where the open file, under that name, keeps bakes or may have kept them."""
    settings = {records.DEFAULT_CACHE_FOLDER, *(records.of(obj).cache_folder for obj in baked())}
    settings.update(records.settings(obj).cache_folder for obj in editable())
    return {paths.home(setting, blend) for setting in settings}


def editable() -> list[bpy.types.Object]:
    objects = (obj for obj in bpy.data.objects if obj.is_editable and not obj.override_library)
    return [obj for obj in objects if records.has_effect(obj)]


def baked() -> list[bpy.types.Object]:
    return [obj for obj in editable() if _sequence(obj)]


def spelling(obj: bpy.types.Object, folder: Path, blend: str) -> str:
    """The path for a .blend file to hold: relative if the Cache Folder is, and both are on one drive."""
    if blend and records.of(obj).cache_folder.startswith("//"):
        with contextlib.suppress(ValueError):
            return "//" + os.path.relpath(folder, paths.blend_path(blend).parent)
    return str(folder)


def show(obj: bpy.types.Object, folder: Path, blend: str) -> None:
    """Shows the record's frames, from a bake that is new to the object."""
    kept = records.of(obj)
    frames, place = range(kept.frame_start, kept.frame_end + 1), spelling(obj, folder, blend)
    images.name_folder(obj, place)
    for entry in kept.maps:
        if entry.image:
            path = f"{place}{os.sep}{paths.file_name(entry.name, frames.start, frames)}"
            images.show_sequence(entry.image, path, frames, paths.number(frames.start, frames))
    obj.update_tag(refresh={"DATA"})


def repoint(obj: bpy.types.Object, place: str) -> None:
    """Reads the same bake by another path. Nothing else changes, so an offset that the artist set stays."""
    kept = records.of(obj)
    if kept.folder:
        images.set_path(kept.folder, place)
    for entry in kept.maps:
        if entry.image and entry.image.source == "SEQUENCE":
            images.set_path(entry.image, f"{place}{os.sep}{_split(entry.image)[1]}")


def _point_afresh(obj: bpy.types.Object, folder: Path) -> None:
    repoint(obj, spelling(obj, folder, bpy.data.filepath))
    for entry in records.of(obj).maps:
        if entry.image:
            entry.image.reload()
    obj.update_tag(refresh={"DATA"})


def after_undo() -> None:
    """An undo step holds the paths of its own time, and the file may have been saved elsewhere since."""
    for obj in baked():
        named = paths.folder_named(path_in_use(obj))
        folder = session.current.whereabouts(paths.key(named)) if named else None
        if folder and folder != folder_in_use(obj):
            _point_afresh(obj, folder)


def after_load() -> None:
    """Looks in the file's own cache for a bake that is not where its path says."""
    for obj in baked():
        lost = folder_in_use(obj)
        if lost and not os.path.isdir(lost):  # noqa: PTH112 (never raises)
            root = paths.home(records.of(obj).cache_folder, bpy.data.filepath).parent
            same = (folder for folder in root.glob("*/*") if paths.key(folder) == paths.key(lost) != "")
            if found := next(same, None):
                _point_afresh(obj, found)
