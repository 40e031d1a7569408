"""Petrichor's command line, through the bpy wheel.

python3 scripts/cli.py shot.blend bake | status | free | clean [OPTION]...
python3 scripts/cli.py shot.blend --help
"""

import contextlib
import importlib
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import build
import environment


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """Sends what Blender prints to standard error, so that the output of `status` is JSON alone."""
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)


def main() -> int:
    words = environment.arguments()
    if not words or words[0] in {"-h", "--help"} or not Path(words[0]).is_file():
        print(__doc__)
        return 0 if words[:1] in (["-h"], ["--help"]) else 2
    environment.enter()
    with _quietly():
        import bpy

        build.install(build.build(Path(tempfile.mkdtemp())))
        try:
            bpy.ops.wm.open_mainfile(filepath=str(Path(words[0]).resolve()))
        except RuntimeError as error:
            print(error, file=sys.stderr)
            return 1
    status = int(importlib.import_module(f"{build.MODULE}.addon.ui.cli").main(words[1:]))
    os.dup2(2, 1)  # On Windows, Blender has yet to print its count of memory.
    return status


if __name__ == "__main__":
    environment.leave(main())
