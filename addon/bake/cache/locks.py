"""A lock between processes, which the system lets go of if its holder is killed."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from ...errors import PetrichorError


@contextlib.contextmanager
def held(path: Path, wait: float, busy: str) -> Iterator[None]:
    """Raises `busy` after `wait` seconds. SQLite has the one lock in Python that works on every system."""
    path.touch()
    with contextlib.ExitStack() as stack:
        try:
            connection = sqlite3.connect(path, timeout=wait, check_same_thread=False)
            stack.callback(connection.close)
            connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            raise PetrichorError("{}", busy) from error
        yield


def is_held(path: Path) -> bool:
    """True also where that cannot be told."""
    try:
        if path.exists():
            with held(path, 0, ""):
                pass
    except (PetrichorError, OSError):
        return True
    return False
