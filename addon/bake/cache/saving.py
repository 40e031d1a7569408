"""Gives each saved file bakes of its own, and tells the caches which bakes a file has named."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

import bpy

from ...blender.records import PetrichorRecord
from ...errors import PetrichorError
from ...props import owner
from ...text import say
from .. import disk
from . import blend_files, cleaning, folders, index, links, manifest, paths, session


@dataclass(frozen=True)
class _Move:
    record: PetrichorRecord
    old_path: str  # as the file spelt it
    old: Path
    new: Path
    is_fresh: bool  # whether this save made the copy


@dataclass
class _State:
    moves: list[_Move]  # of the save that is under way
    is_resaving: bool = False
    stamp: str = ""  # of the open file, when it was last read or written


_state = _State([])


def before_save(target: str) -> list[str]:
    """Copies each bake to where the file will keep its own. Gives what went wrong."""
    if _state.is_resaving or not target:
        return []
    session.note()
    faults, _state.moves = [], []
    for record in links.baked():
        folder, home = links.folder_in_use(record), paths.home(record.cache_folder, target)
        if not folder or not _must_move(folder, home, target):
            continue
        try:
            _state.moves.append(_Move(record, links.path_in_use(record), folder, *_copy(folder, home)))
        except PetrichorError as error:
            faults.append(say('The bake of "{}" stays in "{}". {}', owner(record).name, folder, error))
    for move in _state.moves:
        # Blender rebases relative paths from the old file to the new.
        links.repoint(move.record, links.spelling(move.record, move.new, bpy.data.filepath or target))
        move.record.last_folder = str(move.new)
    # It is done before the file is written, so that a crash in between costs no bake.
    session.mark_saved(session.stored_now(bpy.data.filepath or target))
    return faults


def _must_move(folder: Path, home: Path, target: str) -> bool:
    project = paths.blend_path(target).parent
    is_packed = folder.is_relative_to(project) and not home.is_relative_to(project)
    is_temporary = folder.is_relative_to(Path(bpy.app.tempdir).resolve())
    is_bake = bool(paths.key(folder)) and (folder / manifest.NAME).exists()
    return is_bake and folder.parent != home and (is_temporary or not is_packed)


def _copy(folder: Path, home: Path) -> tuple[Path, bool]:
    """Returns the copy, and whether it is new."""
    manifest.read(folder)
    with disk.reporting(home):
        new = paths.copy_of(folder, home, (folder / manifest.NAME).read_bytes())
        home.mkdir(parents=True, exist_ok=True)
        is_fresh = not new.exists()
        session.claim(new, index.Unsaved())
        folders.copy(folder, new)
    return new, is_fresh


def after_save(target: str, is_written: bool) -> list[str]:
    """Gives what went wrong."""
    if _state.is_resaving or not target:
        return []
    moves, _state.moves = _state.moves, []
    is_open = is_written and bpy.data.filepath == target
    faults = _settle_paths(moves, target) if is_open else []
    for move in moves:
        if is_open:
            session.current.move(move.old, move.new)
        else:  # After Save Copy, or a failure, the open file goes back to its own bakes.
            links.repoint(move.record, move.old_path)
            move.record.last_folder = str(move.old)
        if move.is_fresh and not is_written:
            with contextlib.suppress(OSError):
                folders.delete(move.new)
    session.note()
    state, freed = session.current, set[str]()
    if is_open:
        _state.stamp, freed = blend_files.stamp(Path(target)), freed.union(*state.freed.values())
        session.mark_settled([*state.held])
        state.freed = {}
    copied = set() if is_open else {paths.key(move.new) for move in moves}
    session.release((freed | copied) - state.shown)
    return faults + cleaning.sweep(freed)


def _settle_paths(moves: list[_Move], target: str) -> list[str]:
    """Saves once more if Blender has not left the paths relative to the new file.

    It cannot rebase them from one drive to another, and does not try with Remap Relative off.
    """
    wanted = [(move.record, links.spelling(move.record, move.new, target)) for move in moves]
    wrong = [(record, place) for record, place in wanted if links.path_in_use(record) != place]
    if not wrong:
        return []
    for record, place in wrong:
        links.repoint(record, place)
    assert bpy.context.preferences
    preferences = bpy.context.preferences.filepaths
    backups, preferences.save_version, _state.is_resaving = preferences.save_version, 0, True
    try:
        bpy.ops.wm.save_mainfile()
    except RuntimeError as error:
        return [say("The file could not be saved. {}", error)]
    finally:
        preferences.save_version, _state.is_resaving = backups, False
    return []


def before_load(file: str) -> None:
    _state.stamp = blend_files.stamp(Path(file))


def after_load() -> None:
    earlier = set(session.current.roots)
    session.close()
    session.current.roots = {home.parent for home in links.homes(bpy.data.filepath)}
    links.after_load()
    session.mark_saved(session.named_now())  # It may be an autosave, which no handler saw being written.
    session.note()
    in_use = set(session.current.roots)
    session.current.roots |= earlier
    cleaning.sweep()
    session.current.roots = in_use


def is_behind() -> bool:
    """Tells whether the open file has been saved by another process, or while the extension was off."""
    return _state.stamp != blend_files.stamp(session.current.blend)


def catch_up() -> None:
    """While the extension was off, any bake that the session holds may have been saved."""
    session.mark_saved(session.current.folders())


def at_exit() -> None:
    if is_behind():
        catch_up()
    session.close()
    cleaning.sweep()
    session.end()
