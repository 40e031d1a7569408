"""Tells what still needs each bake in a cache."""

import enum
import os
import platform
import re
import time
from collections.abc import Collection, Iterator
from pathlib import Path

from ...errors import PetrichorError
from . import blend_files, folders, locks, manifest, paths
from .index import Claim, Index

DAY = 86400.0  # s
GRACE = 30 * DAY  # for a file that has gone missing, and for a bake that was never saved
_UNHEARD = 7 * DAY  # after which a window on another machine is taken to have closed


class Need(enum.IntEnum):
    """The strongest reason to keep a bake."""

    NONE = 0
    UNLISTED = enum.auto()  # It is not in the index, but no file of its project names it.
    UNSAVED = enum.auto()  # Bake would take it up: it was stopped, or its file was never saved.
    MISSING_FILE = enum.auto()  # A file named it that is no longer in its folder.
    HISTORY = enum.auto()  # An undo step, a .blend1 or an autosave names it.
    IN_USE = enum.auto()  # Or that cannot be ruled out.


def survey(
    index: Index, session: str, blend: Path, deadline: float, freed: Collection[str] = ()
) -> dict[Path, Need]:
    """Brings the index up to date, and gives each bake's need. `blend` is the file that the session has open.

    History and recovery do not count for bakes that were `freed`. Files are not read past the `deadline`.
    """
    bakes = {folder: paths.key(folder) for folder in index.root.glob("*/*") if _is_bake(index, folder)}
    index.bakes = {key: entry for key, entry in index.bakes.items() if key in bakes.values()}
    needs: dict[str, Need] = {}

    def note(keys: Collection[str], need: Need) -> None:
        for key in keys:
            if key not in freed or need not in (Need.UNSAVED, Need.HISTORY):
                needs[key] = max(need, needs.get(key, Need.NONE))

    for folder, key in bakes.items():
        note([key], _own_need(index, folder, blend))
    for keys, need in _claims(index, session):
        note(keys, need)
    for path, stamp, need in sorted(_files(index), key=lambda file: file[1] not in index.named):
        is_open_question = any(needs.get(key, Need.NONE) < need for key in bakes.values())
        if stamp not in index.named and is_open_question and time.monotonic() < deadline:
            index.named[stamp] = _named_in(path)
        note(index.named.get(stamp, list(bakes.values())), need)
    return {folder: needs.get(key, Need.NONE) for folder, key in bakes.items()}


def _named_in(path: Path) -> list[str]:
    try:
        return blend_files.named_in(path)
    except OSError as error:
        raise PetrichorError(
            'Cannot tell which bakes "{}" uses: {}. Make it readable, or move it away', path, error.strerror
        ) from error


def _is_bake(index: Index, folder: Path) -> bool:
    if not paths.key(folder) or folder.is_symlink():
        return False
    has_ours = any(os.path.isfile(folder / name) for name in (manifest.NAME, folders.CHECKPOINT))  # noqa: PTH113
    return has_ours or paths.key(folder) in index.bakes


def _own_need(index: Index, folder: Path, blend: Path) -> Need:
    try:
        is_ours = manifest.read(folder) or (folder / folders.CHECKPOINT).exists()
    except manifest.LaterFormatError:
        return Need.IN_USE
    if locks.is_held(paths.lock_of(folder.parent, paths.uid_of(folder))):
        return Need.IN_USE
    if entry := index.bakes.get(paths.key(folder)):
        return Need.UNSAVED if is_ours and time.time() < entry.unsaved_since + GRACE else Need.NONE
    if re.search(r"-[0-9a-f]{8}$", folder.parent.name):
        is_this_project = folder.parent.name.endswith(paths.project_suffix(blend.parent))
    else:
        is_this_project = index.root.is_relative_to(blend.parent)
    return Need.UNLISTED if is_ours and is_this_project else Need.IN_USE


def _claims(index: Index, own: str) -> Iterator[tuple[list[str], Need]]:
    for session, claim in list(index.claims.items()):
        if session == own:
            yield claim.shown, Need.IN_USE
            yield claim.undo, Need.HISTORY
        elif _is_running(claim):
            yield [*claim.shown, *claim.undo], Need.IN_USE
        elif claim.autosaves and time.time() < claim.time + DAY:
            yield [*claim.shown, *claim.undo], Need.HISTORY
        else:
            del index.claims[session]


def _is_running(claim: Claim) -> bool:
    if claim.host != platform.node():
        return time.time() < claim.time + (_UNHEARD if claim.autosaves else DAY)
    lock = Path(claim.lock)
    return lock.match("petrichor-*.lock") and locks.is_held(lock)


def _files(index: Index) -> list[tuple[Path, str, Need]]:
    """Each .blend file that may use the cache, with its stamp."""
    known = {index.path(name): name for name in index.files}
    nearby = blend_files.near(index.root, known) | set(filter(os.path.isfile, known))
    stamps = {path: blend_files.stamp(path) for path in nearby}
    found = [
        (path, stamp, Need.HISTORY if blend_files.is_backup(path) else Need.IN_USE)
        for path, stamp in stamps.items()
    ]
    for path, name in known.items():
        entry = index.files[name]
        if path in stamps:
            entry.stamp, entry.missing_since = stamps[path], 0.0
        elif renamed := [other for other, stamp in stamps.items() if stamp == entry.stamp]:
            del index.files[name]
            index.file(renamed[0]).stamp = entry.stamp
        elif not os.path.isdir(path.parent):  # noqa: PTH112 (A drive that is not mounted, or another system's.)
            found.append((path, entry.stamp, Need.IN_USE))
        elif time.time() < (entry.missing_since or time.time()) + GRACE:
            entry.missing_since = entry.missing_since or time.time()
            found.append((path, entry.stamp, Need.MISSING_FILE))
        else:
            del index.files[name]
    current = {stamp for _, stamp, _ in found}
    index.named = {stamp: keys for stamp, keys in index.named.items() if stamp in current}
    # Of a file that has gone, only what was read before is known.
    return [file for file in found if file[0] in stamps or file[1] in index.named]
