"""Points an effect's images at a bake, and finds it again when their paths no longer lead to it."""

import contextlib
import os
from pathlib import Path

import bpy

from ...blender import kinds, records
from ...blender.kinds import Simulated
from ...blender.records import PetrichorRecord
from ...blender.write import images, playback
from ...props import owner
from . import manifest, paths, session


def path_in_use(record: PetrichorRecord) -> str:
    """The folder that the images name, as the file spells it. Empty if they show a still."""
    image = _sequence(record)
    return _split(image)[0] if image else ""


def _split(image: bpy.types.Image) -> tuple[str, str]:
    cut = max(map(image.filepath_raw.rfind, "/\\"))
    return image.filepath_raw[:cut], image.filepath_raw[cut + 1 :]


def folder_in_use(record: PetrichorRecord) -> Path | None:
    """Where the images are reading from, which may be another file's bake."""
    image = _sequence(record)
    return images.file_of(image).parent if image else None


def _sequence(record: PetrichorRecord) -> bpy.types.Image | None:
    shown = (entry.image for entry in record.maps if entry.image and entry.image.source == "SEQUENCE")
    return next(shown, None) if record.baked else None


def check_format(record: PetrichorRecord) -> None:
    """Refuses a bake that a later release has made."""
    if folder := folder_in_use(record):
        manifest.read(folder)


def next_home(obj: bpy.types.Object) -> Path:
    return paths.home(records.object_props(obj).cache_folder, bpy.data.filepath)


def target_of(effect: Simulated) -> paths.Target:
    return paths.Target(next_home(effect.object), effect.object.name, effect.spec.id, effect.record.uid)


def homes(blend: str) -> set[Path]:
    """Where the open file, under that name, keeps bakes or may have kept them."""
    settings = {records.DEFAULT_CACHE_FOLDER, *(record.cache_folder for record in baked())}
    settings.update(effect.object_props.cache_folder for effect in _editable())
    return {paths.home(setting, blend) for setting in settings}


def _editable() -> list[Simulated]:
    return kinds.editable(bpy.data.objects)


def baked() -> list[PetrichorRecord]:
    return [effect.record for effect in _editable() if _sequence(effect.record)]


def spelling(record: PetrichorRecord, folder: Path, blend: str) -> str:
    """The path for a .blend file to hold: relative if the Cache Folder is, and both are on one drive."""
    if blend and record.cache_folder.startswith("//"):
        with contextlib.suppress(ValueError):
            return "//" + os.path.relpath(folder, paths.blend_path(blend).parent)
    return str(folder)


def show(record: PetrichorRecord, folder: Path, blend: str) -> None:
    """Shows the record's frames, from a bake that is new to the object."""
    frames, place = record.frames, spelling(record, folder, blend)
    images.name_folder(record, place)
    record.last_folder = str(folder)
    for entry in record.maps:
        for image in images.ensure_map(record, entry.name):
            images.show_sequence(image, f"{place}{os.sep}{paths.file_name(entry.name, frames.start, frames)}")
    playback.drive(record)
    owner(record).update_tag(refresh={"DATA"})


def repoint(record: PetrichorRecord, place: str) -> None:
    """Reads the same bake by another path."""
    if record.folder:
        images.set_path(record.folder, place)
    for image in (image for entry in record.maps for image in entry.images if image.source == "SEQUENCE"):
        images.set_path(image, f"{place}{os.sep}{_split(image)[1]}")


def _point_afresh(record: PetrichorRecord, folder: Path) -> None:
    repoint(record, spelling(record, folder, bpy.data.filepath))
    record.last_folder = str(folder)
    for entry in record.maps:
        for image in entry.images:
            image.reload()
    owner(record).update_tag(refresh={"DATA"})


def after_undo() -> None:
    """An undo step holds the paths of its own time, and the file may have been saved elsewhere since."""
    for record in baked():
        named = paths.folder_named(path_in_use(record))
        folder = session.current.whereabouts(paths.key(named)) if named else None
        if folder and folder != folder_in_use(record):
            _point_afresh(record, folder)


def after_load() -> None:
    """Looks for a bake that is not where its path says: in the file's own cache, and where it last was."""
    for record in baked():
        lost = folder_in_use(record)
        if lost and not os.path.isdir(lost):  # noqa: PTH112 (never raises)
            root = paths.home(record.cache_folder, bpy.data.filepath).parent
            places = *root.glob("*/*"), Path(record.last_folder)
            same = (folder for folder in places if paths.key(folder) == paths.key(lost) != "")
            if found := next(filter(os.path.isdir, same), None):
                _point_afresh(record, found)
        elif lost and record.last_folder != str(lost):
            record.last_folder = str(lost)
