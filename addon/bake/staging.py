"""The folder beside a bake in which its successor grows, so that the bake is replaced only by a whole one."""

import contextlib
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from . import cache, locks


class Area:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.root = folder.with_name(f"{folder.name}.partial")
        self.new, self._old = self.root / "new", self.root / "old"
        self.checkpoint, self.lock = self.root / "checkpoint.zip", self.root / "lock"

    def recover(self) -> None:
        """Mends a swap that was killed half way."""
        if self._old.exists() and not self.folder.exists():
            self._old.rename(self.folder)
        self.new.mkdir(exist_ok=True)

    def clear(self) -> None:
        for path in [*self.new.glob("*"), *self._old.glob("*"), *self.root.glob("checkpoint.*")]:
            if re.fullmatch(r"\w+_\d{4,}\.exr|manifest\.json|checkpoint\.(zip|new)", path.name):
                path.unlink()
        cache.prune(self._old)

    def commit(self) -> None:
        """Puts the new bake in the folder's place. Files that the artist has put there stay."""
        if self.folder.exists():
            ours = set(cache.listed(self.folder))
            self.folder.rename(self._old)
            for path in self._old.iterdir():
                if self.folder / path.name not in ours and not (self.new / path.name).exists():
                    path.rename(self.new / path.name)
        self.new.rename(self.folder)
        self.clear()


@contextlib.contextmanager
def area(folder: Path) -> Iterator[Area]:
    """Holds the area against other processes. What is in it is kept only if it can be resumed."""
    held = Area(folder)
    busy = f'Another process is baking into "{folder}". Wait for it, or stop it'
    with cache.reporting(folder.parent):
        held.root.mkdir(parents=True, exist_ok=True)
        with contextlib.ExitStack() as lock:
            lock.enter_context(locks.held(held.lock, 0, busy))
            try:
                held.recover()
                yield held
            finally:
                if not held.checkpoint.exists():
                    held.clear()
                    cache.prune(held.new)
                    lock.close()
                    held.lock.unlink(missing_ok=True)
                    cache.prune(held.root, folder.parent)


def discard(folder: Path) -> None:
    """Deletes what a stopped bake has left."""
    if Area(folder).root.exists():
        with area(folder) as held:
            held.clear()


def copy(source: Path, target: Path) -> None:
    """Files are never rewritten in place, so a hard link serves as a copy where the disk allows one."""
    with area(target) as held:
        held.clear()
        for path in filter(Path.exists, cache.listed(source)):
            try:
                os.link(path, held.new / path.name)
            except OSError:
                shutil.copyfile(path, held.new / path.name)
        held.commit()
