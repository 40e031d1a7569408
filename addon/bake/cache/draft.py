"""The folder that a bake is written in. It has its final name from the start, so nothing is ever renamed."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path

from ...text import say
from .. import disk
from . import folders, index, locks, manifest, paths, recovery, session


class Draft:
    def __init__(self, target: paths.Target) -> None:
        self.home, self.target = target.home, target
        self.folder = paths.new_folder(target)

    @property
    def checkpoint(self) -> Path:
        return self.folder / folders.CHECKPOINT

    def leftovers(self) -> Iterator[recovery.Leftover]:
        return recovery.leftovers(self.target)

    def take_up(self, leftover: recovery.Leftover) -> None:
        self.folder = leftover.folder
        if leftover.folder.parent != self.home:
            self.folder = paths.new_folder(self.target)
        self._claim()
        folders.copy(leftover.folder, self.folder)

    def start_afresh(self) -> None:
        """Stopped bakes of this effect are of no more use."""
        for folder in recovery.stopped(self.home, self.target.uid):
            with contextlib.suppress(OSError):  # A later sweep deletes what another program has open.
                folders.delete(folder)
        self.let_go()
        self.folder = paths.new_folder(self.target)
        self._claim()

    def _claim(self) -> None:
        session.claim(self.folder, index.Unsaved(self.target.object_name, self.target.effect, time.time()))

    def finish(self) -> None:
        """Call once the manifest is written. Earlier work that was never saved is then superseded,
        unless Undo can still show it.
        """
        with contextlib.suppress(OSError):
            disk.retry(lambda: self.checkpoint.unlink(missing_ok=True))
        beside = {paths.key(folder) for folder in self.home.glob("*") if folder != self.folder}
        with index.editing(self.home.parent) as found:
            for key in beside & found.unsaved.keys() - session.current.held.keys():
                if found.unsaved[key].is_of(self.target):
                    found.unsaved[key].since = 0.0

    def let_go(self) -> None:
        """Leaves it to be taken up later, unless it is shown. What cannot be taken up is deleted."""
        key = paths.key(self.folder)
        if key not in session.current.shown:
            session.current.held.pop(key, None)
        if not self.checkpoint.exists() and not (self.folder / manifest.NAME).exists():
            with contextlib.suppress(OSError):
                folders.delete(self.folder)


@contextlib.contextmanager
def opened(target: paths.Target) -> Iterator[Draft]:
    home, draft = target.home, Draft(target)
    with disk.reporting(home):
        try:
            yield draft
        finally:
            draft.let_go()
            folders.prune(home)


@contextlib.contextmanager
def locked(target: paths.Target) -> Iterator[None]:
    """Keeps other processes from baking the same effect of the same file."""
    home, lock = target.home, paths.lock_of(target.home, target.uid)
    busy = say('Another process is baking "{}" into "{}". Wait for it, or stop it', target.object_name, home)
    with disk.reporting(home), contextlib.ExitStack() as stack:
        home.mkdir(parents=True, exist_ok=True)
        stack.enter_context(locks.held(lock, 1.0, busy))  # A sweep tries the lock for a moment.
        try:
            yield
        finally:
            stack.close()
            with contextlib.suppress(OSError):
                lock.unlink()
