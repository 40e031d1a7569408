"""Deletes bakes: unasked when nothing needs them, and on Clean Cache when no file or undo step does."""

import contextlib
import math
import time
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ...errors import PetrichorError
from ...text import say
from .. import disk
from . import folders, index, manifest, paths, session, usage
from .usage import Need

_READING = 2.0  # s that a sweep may spend on .blend files that it does not know. The next one goes on.


@dataclass(frozen=True)
class Unused:
    folder: Path
    bytes: int
    is_history: bool  # whether an undo step, a .blend1 or an autosave still names it


@contextlib.contextmanager
def _surveyed(root: Path, seconds: float, freed: Collection[str] = ()) -> Iterator[dict[Path, Need]]:
    with index.editing(root) as found:
        session.write_claim(found)
        yield usage.survey(found, session.ID, session.current.blend, time.monotonic() + seconds, freed)


def _delete(unwanted: Iterable[Path]) -> list[str]:
    """Gives what went wrong."""
    faults = []
    for folder in unwanted:
        try:
            with disk.reporting(folder, say("Clean Cache deletes what is left")):
                folders.delete(folder)
        except PetrichorError as error:
            faults.append(str(error))
    return faults


def sweep(freed: Collection[str] = ()) -> list[str]:
    """Tidies each cache that the session has used. Gives the reasons why `freed` bakes could not go."""
    faults = []
    for root in filter(index.exists, session.current.roots):
        try:
            with _surveyed(root, math.inf if freed else _READING, freed) as needs:
                faults += _delete(folder for folder, need in needs.items() if need is Need.NONE)
        except PetrichorError as error:
            faults.append(str(error))
    return faults if freed else []


def _roots(homes: Iterable[Path]) -> list[Path]:
    own = {home.parent for home in homes if home.parent.is_dir()}
    return sorted(own | set(filter(index.exists, session.current.roots)))


def _unused(needs: dict[Path, Need]) -> list[Unused]:
    found = [(folder, need) for folder, need in sorted(needs.items()) if need < Need.IN_USE]
    return [Unused(folder, folders.size(folder), need is Need.HISTORY) for folder, need in found]


def unused(homes: Iterable[Path]) -> list[Unused]:
    """What Clean Cache would find in the caches of these homes, and in those that the session has used."""
    session.note()
    found = []
    for root in _roots(homes):
        with _surveyed(root, math.inf) as needs:
            found += _unused(needs)
    return found


def clean(homes: Iterable[Path], include_history: bool) -> list[Unused]:
    """Gives what it deleted."""
    session.note()
    gone, faults = [], []
    for root in _roots(homes):
        with _surveyed(root, math.inf) as needs:
            chosen = [each for each in _unused(needs) if include_history or not each.is_history]
            faults += _delete(each.folder for each in chosen)
        gone += chosen
    session.release([paths.key(each.folder) for each in gone])
    if faults:
        raise PetrichorError("{}", faults[0])
    return gone


def free(shown: Path | None, home: Path, uid: str) -> None:
    """Call once the effect shows a still. Its bakes go at the next save, and its stopped ones now."""
    state = session.current
    own = {folder for folder in (*home.glob("*"), *state.folders()) if paths.uid_of(folder) == uid}
    stopped = {paths.key(folder) for folder in own if not (folder / manifest.NAME).exists()}
    if shown:
        state.freed[paths.key(shown)] = set(map(paths.key, {shown, *own}))
    state.roots.add(home.parent)
    session.note()
    if faults := sweep(stopped):
        raise PetrichorError("{}", faults[0])
