"""Waits out what Windows refuses for a moment, and turns a failed write into an error with its remedy."""

import contextlib
import errno
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from ..errors import PetrichorError
from ..text import say

_ACCESS_DENIED, _IN_USE = 5, (32, 33)  # Windows' own codes. It gives the first for replacing an open file.
_WAITS = 0.02, 0.05, 0.1, 0.2, 0.4, 0.8  # s


def retry(action: Callable[[], object]) -> None:
    """For renaming or deleting a file, which a virus scanner or a sync tool may have open."""
    for wait in _WAITS:
        try:
            action()
            return
        except OSError as error:
            if getattr(error, "winerror", 0) not in (_ACCESS_DENIED, *_IN_USE):
                raise
        time.sleep(wait)
    action()


@contextlib.contextmanager
def reporting(folder: Path, otherwise: str = "") -> Iterator[None]:
    """Raises PetrichorError for an OSError."""
    try:
        yield
    except OSError as error:
        raise PetrichorError(
            "{}", _explain(error, folder, otherwise or say("Or choose another Cache Folder"))
        ) from error


def _explain(error: OSError, folder: Path, otherwise: str) -> str:
    path, code = error.filename or folder, getattr(error, "winerror", 0)
    if code in _IN_USE:
        return say('Another program has "{}" open. Close it there, and try again', path)
    if code == _ACCESS_DENIED:
        remedy = say("Close any program that has it open, and check that you may write there")
    elif error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        remedy = say("Make room there, as with Clean Cache")
    else:
        remedy = say("Check that you may write there")
    return say('Cannot write to "{}": {}. {}. {}', path, error.strerror or error, remedy, otherwise)
