"""Settings, operators and panels."""

import atexit

from .. import compat
from ..gpu import program


def register() -> None:
    if compat.IS_WHEEL:
        atexit.register(unregister)


def unregister() -> None:
    atexit.unregister(unregister)
    program.release()
