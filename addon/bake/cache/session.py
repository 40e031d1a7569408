"""The bakes that this Blender shows, or can undo to. It claims them in each cache's index.

Blender does not tell what its undo steps hold. So a bake is kept from when it is first shown until the file
is closed, or until enough bakes have been made by clicks to have pushed it out of the history.
"""

import contextlib
import functools
import platform
import tempfile
import time
import uuid
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import bpy

from ...errors import PetrichorError
from ...text import say
from . import index, locks, paths

ID = uuid.uuid4().hex

_lock = contextlib.ExitStack()


@dataclass
class _Held:
    folder: Path
    born: int = 0  # how many clicked bakes, each an undo step, led up to it
    seen: int = 0  # the most that `born` has been in any state that showed it


@dataclass
class Session:
    """Bakes are given by `paths.key`."""

    blend: Path = Path()
    shown: set[str] = field(default_factory=set)
    held: dict[str, _Held] = field(default_factory=dict)
    copies: dict[str, Path] = field(default_factory=dict)  # where saves have taken bakes
    freed: dict[str, set[str]] = field(
        default_factory=dict
    )  # by the bake that was shown: all that go with it
    roots: set[Path] = field(default_factory=set)  # of the caches that it has used

    def folders(self) -> list[Path]:
        return [each.folder for each in self.held.values()]

    def hold(self, folder: Path) -> _Held:
        self.roots.add(paths.root_of(folder))
        held = self.held.setdefault(paths.key(folder), _Held(folder, self.depth()))
        if folder.exists():
            held.folder = folder
        return held

    def depth(self) -> int:
        return max((self.held[key].born for key in self.shown if key in self.held), default=0)

    def move(self, old: Path, new: Path) -> None:
        """Undo steps that name the old folder will be shown the new."""
        mark_settled([paths.key(old)])
        self.copies = {key: new if folder == old else folder for key, folder in self.copies.items()}
        self.copies[paths.key(old)] = new
        self.copies.pop(paths.key(new), None)
        before, after = self.held.pop(paths.key(old), _Held(old)), self.hold(new)
        after.born, after.seen = before.born, before.seen

    def whereabouts(self, key: str) -> Path | None:
        return self.copies.get(key) or (self.held[key].folder if key in self.held else None)


current = Session()


def named_now() -> set[Path]:
    """The bakes that anything in the open file reads, linked data too."""
    found = map(paths.folder_named, bpy.utils.blend_paths(absolute=True))
    return {folder.resolve() for folder in found if folder}


def stored_now(blend: str) -> set[Path]:
    """The bakes whose paths a save would store. Relative paths are taken from `blend`."""
    start = str(paths.blend_path(blend).parent)
    found = (
        paths.folder_named(bpy.path.abspath(path, start=start)) for path in bpy.utils.blend_paths(local=True)
    )
    return {folder.resolve() for folder in found if folder}


def note() -> None:
    """Call before and after anything that may change which bakes are shown."""
    shown = named_now()
    current.blend, current.shown = paths.blend_path(bpy.data.filepath), set(map(paths.key, shown))
    for held in [current.hold(folder) for folder in shown]:
        held.seen = max(held.seen, current.depth())
    current.freed = {key: others for key, others in current.freed.items() if key not in current.shown}
    if not _has_undo():
        release(current.held.keys() - current.shown)
    _publish()


def _has_undo() -> bool:
    """Without a window there is no history until a script pushes a step."""
    if bpy.app.background:
        return bool(bpy.ops.ed.undo_history.poll())  # type: ignore[call-arg]
    return _undo_steps() > 0


def _undo_steps() -> int:
    assert bpy.context.preferences
    return bpy.context.preferences.edit.undo_steps


def note_undo_step(made: Iterable[Path]) -> None:
    """These bakes are about to be pushed as an undo step, which drops any redo steps and the oldest."""
    for folder in made:
        current.hold(folder).born += 1
    note()
    release([key for key, held in current.held.items() if current.depth() - held.seen > _undo_steps()])
    _publish()


def release(keys: Collection[str]) -> None:
    """The session has no more use for these, not even after a crash."""
    mark_settled(keys)
    for key in list(keys):
        current.held.pop(key, None)


def mark_settled(keys: Collection[str]) -> None:
    """Bake will no longer offer these as work that was lost."""
    for root in {paths.root_of(current.held[key].folder) for key in keys if key in current.held}:
        with editing_if_possible(root) as found:
            for key in found.unsaved.keys() & set(keys):
                found.unsaved[key].since = 0.0


def mark_saved(bakes: Collection[Path]) -> None:
    """From now on only Free Bake and Clean Cache delete these."""
    for root in set(map(paths.root_of, bakes)):
        with editing_if_possible(root) as found:
            for folder in bakes:
                found.unsaved.pop(paths.key(folder), None)


def claim(folder: Path, entry: index.Unsaved) -> None:
    """Keeps other processes from deleting the folder. If it has to be made, it is listed as unsaved."""
    with index.editing(paths.root_of(folder)) as found:
        if not folder.exists():
            folder.mkdir(parents=True)
            found.unsaved[paths.key(folder)] = entry
        current.hold(folder)
        write_claim(found)


def write_claim(found: index.Index) -> None:
    if keys := set(current.held):
        lists = sorted(keys & current.shown), sorted(keys - current.shown)
        now = time.time() // 60 * 60  # So that the index is not written for this alone.
        found.claims[ID] = index.Claim(platform.node(), _lock_path(), now, not bpy.app.background, *lists)
    else:
        found.claims.pop(ID, None)


def _publish() -> None:
    for root in current.roots:
        with editing_if_possible(root) as found:
            write_claim(found)


@contextlib.contextmanager
def editing_if_possible(root: Path) -> Iterator[index.Index]:
    """Changes are dropped if the cache has no index or is read-only, as then nothing is deleted from it."""
    with contextlib.suppress(PetrichorError), contextlib.ExitStack() as stack:
        found = index.Index(root)
        if index.exists(root):
            with contextlib.suppress(PetrichorError):
                found = stack.enter_context(index.editing(root))
        yield found


@functools.cache
def _lock_path() -> str:
    path = Path(tempfile.gettempdir(), f"petrichor-{ID}.lock")
    _lock.callback(path.unlink, missing_ok=True)
    _lock.enter_context(locks.held(path, 0, say('Cannot lock "{}". Choose another temporary folder', path)))
    return str(path)


def close() -> None:
    """The file has been closed, and its undo steps with it. An unsaved bake can still be recovered."""
    release(current.held.keys() - current.shown)
    current.held, current.shown, current.copies, current.freed = {}, set(), {}, {}


def end() -> None:
    _lock.close()
    _lock_path.cache_clear()
