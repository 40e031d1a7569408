"""The file in a cache's root that lists its unsaved bakes, and what each running Blender has open.

To lose it costs no bake, as only those that it lists are deleted unasked.
"""

import contextlib
import dataclasses
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...errors import PetrichorError
from ...text import say
from .. import disk
from . import json_shapes, locks
from .paths import Target

FORMAT = 2
NAME = ".petrichor-index.json"

_LONGEST_WAIT = 20.0  # s
_UNSAVED = {"object": str, "effect": str, "since": float}
_CLAIM = {"host": str, "lock": str, "time": float, "autosaves": bool, "shown": [str], "undo": [str]}


@dataclass
class Unsaved:
    """A bake that no saved file has ever named."""

    object: str = ""
    effect: str = ""
    since: float = 0.0  # when it was begun, or 0 once its session has let it go

    def is_of(self, target: Target) -> bool:
        """By name, since an effect that is added again after a crash has another uid."""
        return (self.object, self.effect) == (target.object_name, target.effect)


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
    unsaved: dict[str, Unsaved] = field(default_factory=dict)
    claims: dict[str, Claim] = field(default_factory=dict)  # by session


def exists(root: Path) -> bool:
    return os.path.isfile(root / NAME)  # noqa: PTH113 (never raises)


def read(root: Path) -> Index:
    """Returns an empty index if the file is missing, and leaves out any entry that is damaged."""
    found = json_shapes.load(root / NAME)
    if not json_shapes.fits(found, {"format": int}):
        return Index(root)
    if found["format"] > FORMAT:
        raise PetrichorError('The cache in "{}" is kept by a later Petrichor. Update the extension', root)
    unsaved = _entries(found.get("unsaved"), _UNSAVED)
    # Format 1 listed every bake, with a time on those that were still unsaved.
    for key, old in _entries(
        found.get("bakes"), {"object": str, "effect": str, "unsaved_since": float}
    ).items():
        if since := old.pop("unsaved_since"):
            unsaved[key] = old | {"since": since}
    return Index(
        root,
        {key: Unsaved(**entry) for key, entry in unsaved.items()},
        {session: Claim(**entry) for session, entry in _entries(found.get("claims"), _CLAIM).items()},
    )


def _entries(table: object, shape: Mapping[str, object]) -> dict[str, dict[str, Any]]:
    return {
        key: {name: entry[name] for name in shape}
        for key, entry in (table.items() if isinstance(table, dict) else ())
        if json_shapes.fits(entry, shape)
    }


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
        if (text := _text(index)) != before or not path.exists():
            fresh = path.with_suffix(".new")
            fresh.write_text(text, encoding="utf-8")
            disk.retry(lambda: fresh.replace(path))


def _text(index: Index) -> str:
    whole = {"format": FORMAT, **dataclasses.asdict(index)}
    del whole["root"]
    return json.dumps(whole, indent=1)
