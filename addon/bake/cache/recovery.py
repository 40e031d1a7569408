"""Finds work that a bake can take up: one that was stopped, or one that finished and was never saved."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy

from ...errors import PetrichorError
from .. import checkpoint
from . import folders, index, json_shapes, manifest, paths, session


@dataclass(frozen=True)
class Leftover:
    folder: Path
    run: dict[str, Any]  # its `origin`, the `steps` and frames `done`, and the `trace` of what they read
    is_finished: bool


def stopped(home: Path, uid: str) -> list[Path]:
    own = (folder for folder in home.glob("*") if paths.uid_of(folder) == uid)
    return sorted(folder for folder in own if not (folder / manifest.NAME).exists())


def leftovers(target: paths.Target) -> Iterator[Leftover]:
    """Those whose files are whole, with the finished ones first."""
    for folder in _unsaved(target):
        with contextlib.suppress(manifest.LaterFormatError):
            found = manifest.read(folder)
            if found and found.run and not manifest.damaged(folder, found.sizes):
                yield Leftover(folder, found.run, True)
    for folder in stopped(target.home, target.uid):
        facts = checkpoint.facts_of(folder / folders.CHECKPOINT)
        if json_shapes.fits(facts, manifest.RUN | {"files": {str: int}}) and not manifest.damaged(
            folder, facts["files"]
        ):
            yield Leftover(folder, facts, False)


def _unsaved(target: paths.Target) -> Iterator[Path]:
    home, homes, temporary = target.home, [target.home], Path(bpy.app.tempdir).resolve()
    if home.is_relative_to(temporary):
        # A Blender that crashed has left its temporary folder beside this one.
        homes += [other / home.relative_to(temporary) for other in temporary.parent.glob("blender_*")]
    for each in dict.fromkeys(homes):
        try:
            bakes = index.read(each.parent).unsaved
        except (OSError, PetrichorError):
            continue
        for folder in each.glob("*"):
            entry = bakes.get(paths.key(folder))
            is_lost = entry and entry.since and paths.key(folder) not in session.current.held
            if entry and is_lost and (entry.is_of(target) or paths.uid_of(folder) == target.uid):
                yield folder
