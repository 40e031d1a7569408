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
def _stdout_to_stderr() -> Iterator[None]:
    """Sends what Blender prints to standard error, so that the output of `status` is JSON alone."""
    stdout = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(stdout, 1)


def main() -> int:
    arguments = environment.arguments()
    if not arguments or arguments[0] in {"-h", "--help"} or not Path(arguments[0]).is_file():
        print(__doc__)
        return 0 if arguments[:1] in (["-h"], ["--help"]) else 2
    environment.enter()
    with _stdout_to_stderr():
        import bpy

        build.install(build.build(Path(tempfile.mkdtemp())))
        try:
            bpy.ops.wm.open_mainfile(filepath=str(Path(arguments[0]).resolve()))
        except RuntimeError as error:
            print(error, file=sys.stderr)
            return 1
    status = int(importlib.import_module(f"{build.MODULE}.addon.ui.cli").main(arguments[1:]))
    os.dup2(2, 1)  # On Windows, Blender prints a memory report at exit, which would follow the JSON.
    return status


if __name__ == "__main__":
    environment.leave(main())
