"""A lock between processes, which the system lets go of if its holder is killed."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from ..errors import PetrichorError


@contextlib.contextmanager
def held(path: Path, wait: float, busy: str) -> Iterator[None]:
    """Raises `busy` after `wait` seconds. SQLite has the one lock in Python that works on every system."""
    path.touch()
    with contextlib.closing(sqlite3.connect(path, timeout=wait)) as connection:
        try:
            connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            raise PetrichorError(busy) from error
        yield
