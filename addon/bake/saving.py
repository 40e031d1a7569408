"""Takes bakes along when a file is saved for the first time, or under another name."""

from pathlib import Path
from typing import Any

import bpy

from ..errors import PetrichorError
from ..scene import record
from . import actions, cache, staging

# While a save is under way: each object that was pointed elsewhere, with its old folder and its new.
_moved: list[tuple[Any, Path, Path]] = []


def before_save(target: str) -> list[str]:
    """Copies each bake to where the new file keeps its own. Returns what went wrong."""
    current, faults = bpy.data.filepath, []
    _moved.clear()
    for obj in bpy.data.objects:
        if not target or not obj.is_editable or not record.has_effect(obj):
            continue
        setting = record.of(obj).cache_folder
        folder, home = cache.folder_in_use(obj), cache.home(setting, target)
        if folder and folder.parent == cache.home(setting, current) != home and cache.listed(folder):
            try:
                staging.copy(folder, home / folder.name)
            except PetrichorError as error:
                faults.append(f'The bake of "{obj.name}" stays in "{folder}". {error}')
                continue
            # Blender itself rebases relative paths from the old file to the new.
            actions.show_bake(obj, home / folder.name, current or target)
            _moved.append((obj, folder, home / folder.name))
    return faults


def after_save(target: str) -> None:
    """After Save Copy, or a failure, the open file goes back to its own bakes."""
    for obj, old, new in _moved:
        actions.show_bake(obj, new if bpy.data.filepath == target else old, bpy.data.filepath)
    _moved.clear()
