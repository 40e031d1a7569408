"""Tells what still needs each bake in a cache, short of reading .blend files."""

import enum
import os
import platform
import re
import time
from collections.abc import Iterator
from pathlib import Path

from . import folders, locks, manifest, paths
from .index import Claim, Index

DAY = 86400.0  # s
GRACE = 30 * DAY  # for a bake that was never saved
_UNHEARD = 7 * DAY  # after which a window on another machine is taken to have closed


class Need(enum.IntEnum):
    """The strongest reason to keep a bake."""

    NONE = 0  # No file has ever named it, and nothing can bring it back.
    KEPT = enum.auto()  # A file has named it, or Bake would take it up. Only the artist may delete it.
    HISTORY = enum.auto()  # An undo step, a .blend1 or an autosave names it.
    IN_USE = enum.auto()  # It is shown or being baked, or it is not this project's to delete.


def survey(index: Index, session: str, blend: Path) -> dict[Path, Need]:
    """Brings the index up to date, and gives each bake's need. `blend` is the session's open file."""
    bakes = {folder: paths.key(folder) for folder in index.root.glob("*/*") if _is_bake(index, folder)}
    index.unsaved = {key: entry for key, entry in index.unsaved.items() if key in bakes.values()}
    claimed: dict[str, Need] = {}
    for keys, need in _claims(index, session):
        claimed |= {key: max(need, claimed.get(key, need)) for key in keys}
    return {
        folder: max(_own_need(index, folder, blend), claimed.get(key, Need.NONE))
        for folder, key in bakes.items()
    }


def _is_bake(index: Index, folder: Path) -> bool:
    if not paths.key(folder) or folder.is_symlink():
        return False
    has_ours = any(os.path.isfile(folder / name) for name in (manifest.NAME, folders.CHECKPOINT))  # noqa: PTH113
    return has_ours or paths.key(folder) in index.unsaved


def _own_need(index: Index, folder: Path, blend: Path) -> Need:
    try:
        is_ours = manifest.read(folder) or (folder / folders.CHECKPOINT).exists()
    except manifest.LaterFormatError:
        return Need.IN_USE
    if locks.is_held(paths.lock_of(folder.parent, paths.uid_of(folder))):
        return Need.IN_USE
    if entry := index.unsaved.get(paths.key(folder)):
        return Need.KEPT if is_ours and time.time() < entry.since + GRACE else Need.NONE
    if re.search(r"-[0-9a-f]{8}$", folder.parent.name) and folder.parent.name != blend.stem:
        is_this_project = folder.parent.name.endswith(paths.project_suffix(blend.parent))
    else:
        is_this_project = index.root.is_relative_to(blend.parent)
    return Need.KEPT if is_ours and is_this_project else Need.IN_USE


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
