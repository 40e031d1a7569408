"""Runs a trial in a child process, and says why it failed."""

import contextlib
import re
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence

from ..text import say, sentences

_LINES = 3  # of the child's output that are shown
_WIDTH = 200
_TO_DIE = 5.0  # s. A process that is stuck in a driver can outlast being killed.
# What Blender prints on any start or crash, and what Mesa prints on a good start too.
_NOISE = re.compile(r".*EGL_BAD_MATCH|Blender \d|Blender quit|Writing: |Read prefs")


def failure(command: Sequence[str], environment: Mapping[str, str], sign: str, seconds: float) -> str:
    """Empty if the child prints `sign` within the time. Otherwise, sentences that say what it did."""
    # On Windows, pipes are read by threads, which wait for all that the child has started.
    with tempfile.TemporaryFile() as log:
        try:
            child = subprocess.Popen(
                command,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            return say('The trial could not be run. It said "{}"', _quotable(str(error)))
        status = _wait(child, seconds)
        log.seek(0)
        lines = [line.strip() for line in log.read().decode(errors="replace").splitlines()]
    if any(line.startswith(sign) for line in lines):
        return ""
    useful = list(dict.fromkeys(line for line in reversed(lines) if line and not _NOISE.match(line)))
    said = " | ".join(map(_quotable, reversed(useful[:_LINES])))
    return sentences(_ending(status, seconds), say('It said "{}"', said) if said else "")


def _wait(child: "subprocess.Popen[bytes]", seconds: float) -> int | None:
    """The exit status, or None if the time ran out. The child is ended in any case."""
    try:
        return child.wait(seconds)
    except subprocess.TimeoutExpired:
        return None
    finally:
        child.kill()
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(_TO_DIE)


def _ending(status: int | None, seconds: float) -> str:
    if status is None:
        return say(
            "The trial gave no answer in {:g} seconds. To wait longer, set the environment variable "
            "PETRICHOR_GPU_TIMEOUT to a number of seconds",
            seconds,
        )
    if status < 0:
        names = {each.value: each.name for each in signal.Signals}
        return say("The trial was ended by the signal {}", names.get(-status, -status))
    # Windows gives a crash a status that is known in hexadecimal, such as 0xC0000005.
    return say("The trial ended with status {}", status if status < 256 else f"0x{status:08X}")


def _quotable(line: str) -> str:
    return line[:_WIDTH].replace('"', "'")
