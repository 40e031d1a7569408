"""Deletes bakes: unasked if no file has ever named them, and otherwise only on Free Bake or Clean Cache."""

import contextlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ...errors import PetrichorError
from ...text import say
from .. import disk
from . import blend_files, folders, index, manifest, paths, session, usage
from .usage import Need


@dataclass(frozen=True)
class Unused:
    folder: Path
    bytes: int
    is_history: bool  # whether an undo step, a .blend1 or an autosave still names it


@contextlib.contextmanager
def _surveyed(root: Path) -> Iterator[dict[Path, Need]]:
    with index.editing(root) as found:
        session.write_claim(found)
        yield usage.survey(found, session.ID, session.current.blend)


def _delete(unwanted: Iterable[Path]) -> list[str]:
    """Returns what went wrong."""
    faults = []
    for folder in unwanted:
        try:
            with disk.reporting(folder, say("Clean Cache deletes what is left")):
                folders.delete(folder)
        except PetrichorError as error:
            faults.append(str(error))
    return faults


def _unused(needs: dict[Path, Need]) -> list[Unused]:
    """Returns the bakes that are not in use, and that no .blend file in the project's folder names."""
    spare = {folder: need for folder, need in sorted(needs.items()) if need < Need.IN_USE}
    finished = [folder for folder in spare if (folder / manifest.NAME).exists()]
    for file in blend_files.beside(session.current.blend, finished) if finished else ():
        named = blend_files.named_in(file)
        need = Need.HISTORY if blend_files.is_backup(file) else Need.IN_USE
        spare |= {folder: max(spare[folder], need) for folder in finished if paths.key(folder) in named}
    return [
        Unused(folder, folders.size(folder), need is Need.HISTORY)
        for folder, need in spare.items()
        if need < Need.IN_USE
    ]


def sweep(freed: Collection[str] = ()) -> list[str]:
    """Tidies each cache that the session has used. Returns the reasons why `freed` bakes could not go."""
    faults = []
    for root in filter(index.exists, session.current.roots):
        try:
            with _surveyed(root) as needs:
                asked = _unused({folder: needs[folder] for folder in needs if paths.key(folder) in freed})
                unsaved = {folder for folder, need in needs.items() if need is Need.NONE}
                faults += _delete(unsaved.union(each.folder for each in asked))
        except PetrichorError as error:
            faults.append(str(error))
    return faults if freed else []


def _roots(homes: Iterable[Path]) -> list[Path]:
    """Returns the caches of these homes, and those that the session has used."""
    own = {home.parent for home in homes if home.parent.is_dir()}
    return sorted(own | set(filter(index.exists, session.current.roots)))


def unused(homes: Iterable[Path]) -> list[Unused]:
    """Returns what Clean Cache would find."""
    session.note()
    found = []
    for root in _roots(homes):
        with _surveyed(root) as needs:
            found += _unused(needs)
    return found


def clean(homes: Iterable[Path], include_history: bool) -> list[Unused]:
    """Returns what it deleted."""
    session.note()
    gone, faults = [], []
    for root in _roots(homes):
        with _surveyed(root) as needs:
            chosen = [each for each in _unused(needs) if include_history or not each.is_history]
            faults += _delete(each.folder for each in chosen)
        gone += chosen
    session.release([paths.key(each.folder) for each in gone])
    if faults:
        raise PetrichorError("{}", faults[0])
    return gone


def superseded(homes: Iterable[Path]) -> list[int]:
    """Returns the bytes of each finished bake in these homes that the open file does not show."""
    shown, sizes = set(map(paths.key, session.named_now())), []
    for folder in (folder for home in homes for folder in home.glob("*")):
        with contextlib.suppress(manifest.LaterFormatError):
            if paths.key(folder) not in {"", *shown} and (found := manifest.read(folder)):
                sizes.append(sum(found.sizes.values()))
    return sizes


def free(shown: Path | None, home: Path, uid: str) -> None:
    """Call once the effect shows a still. Its bakes go at the next save, and its stopped ones now."""
    state = session.current
    own = {folder for folder in (*home.glob("*"), *state.folders()) if paths.uid_of(folder) == uid}
    stopped = {paths.key(folder) for folder in own if not (folder / manifest.NAME).exists()}
    if shown:
        state.freed[paths.key(shown)] = set(map(paths.key, {shown, *own}))
    state.roots.add(home.parent)
    if home.is_dir():
        with index.editing(home.parent):  # A cache of 0.1.0 gets its index, without which nothing is swept.
            pass
    session.note()
    if faults := sweep(stopped):
        raise PetrichorError("{}", faults[0])
