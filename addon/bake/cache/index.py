"""The file in a cache's root that tells which bakes it has, and which files and sessions use them.

To lose it costs no bake: only those that it lists are deleted unasked, and .blend files can be read again.
"""

import contextlib
import dataclasses
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import PetrichorError
from ...text import say
from .. import disk
from . import locks
from .paths import Target

FORMAT = 1
NAME = ".petrichor-index.json"

_LONGEST_WAIT = 20.0  # s


@dataclass
class Bake:
    object: str = ""
    effect: str = ""
    unsaved_since: float = 0.0  # when it was begun, if its session has neither saved it nor let it go

    def is_of(self, target: Target) -> bool:
        """By name, since an effect that is added again after a crash has another uid."""
        return (self.object, self.effect) == (target.object_name, target.effect)


@dataclass
class BlendFile:
    stamp: str = ""
    missing_since: float = 0.0


@dataclass
class Claim:
    """What one running Blender has open."""

    host: str
    lock: str  # held for as long as it runs
    time: float
    autosaves: bool
    shown: list[str]
    undo: list[str]


@dataclass
class Index:
    """Bakes are given by `paths.key`."""

    root: Path
    bakes: dict[str, Bake] = field(default_factory=dict)
    files: dict[str, BlendFile] = field(default_factory=dict)  # by their path from the root
    named: dict[str, list[str]] = field(default_factory=dict)  # the bakes in a .blend file, by its stamp
    claims: dict[str, Claim] = field(default_factory=dict)  # by session

    def file(self, path: Path) -> BlendFile:
        """Its entry, made if need be."""
        return self.files.setdefault(self._name(path), BlendFile())

    def knows(self, path: Path) -> bool:
        return self._name(path) in self.files

    def _name(self, path: Path) -> str:
        """A file moves with the cache only if that lies in its folder."""
        is_inside = self.root.is_relative_to(path.parent)
        return Path(os.path.relpath(path, self.root) if is_inside else path).as_posix()

    def path(self, name: str) -> Path:
        return Path(os.path.normpath(self.root / name))


def exists(root: Path) -> bool:
    return os.path.isfile(root / NAME)  # noqa: PTH113 (never raises)


def read(root: Path) -> Index:
    """Empty if it is missing or damaged."""
    try:
        found = json.loads((root / NAME).read_text(encoding="utf-8"))
        if found["format"] > FORMAT:
            raise PetrichorError('The cache in "{}" is kept by a later Petrichor. Update the extension', root)
        return Index(
            root,
            {key: Bake(**entry) for key, entry in found["bakes"].items()},
            {name: BlendFile(**entry) for name, entry in found["files"].items()},
            dict(found["named"]),
            {session: Claim(**entry) for session, entry in found["claims"].items()},
        )
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError, AttributeError):
        return Index(root)


@contextlib.contextmanager
def editing(root: Path) -> Iterator[Index]:
    """Keeps other processes from deleting or claiming bakes meanwhile."""
    path, busy = (
        root / NAME,
        say('Another process is holding the cache in "{}". Wait for it, or stop it', root),
    )
    with disk.reporting(root), locks.held(path.with_suffix(".lock"), _LONGEST_WAIT, busy):
        index = read(root)
        before = _text(index)
        yield index
        if (text := _text(index)) != before:
            fresh = path.with_suffix(".new")
            fresh.write_text(text, encoding="utf-8")
            disk.retry(lambda: fresh.replace(path))


def _text(index: Index) -> str:
    whole = {"format": FORMAT, **dataclasses.asdict(index)}
    del whole["root"]
    return json.dumps(whole, indent=1)
