"""Copies and deletes the files of one bake. Any that the artist has put in its folder are left alone."""

import contextlib
import os
import re
import shutil
from pathlib import Path

from .. import disk
from . import manifest

CHECKPOINT = "checkpoint.zip"
FINDINGS = "findings.npz"

_UNFINISHED = re.compile(r"\w+_\d{4,}\.exr")


def files(folder: Path) -> list[Path]:
    """Those that the bake wrote and that are still there, with the manifest last."""
    if found := manifest.read(folder):
        frames = list(found.sizes)
    else:
        frames = [path.name for path in folder.glob("*.exr") if _UNFINISHED.fullmatch(path.name)]
    names = *frames, CHECKPOINT, "checkpoint.new", FINDINGS, manifest.NAME
    return [folder / name for name in names if (folder / name).is_file()]


def size(folder: Path) -> int:
    return sum(path.stat().st_size for path in files(folder))


def delete(folder: Path) -> None:
    """What a failure leaves can be deleted later, as the manifest goes last."""
    for path in files(folder):
        disk.retry(path.unlink)
    prune(folder, folder.parent)


def prune(*folders: Path) -> None:
    """Removes those that are empty."""
    for folder in folders:
        with contextlib.suppress(OSError):
            folder.rmdir()


def copy(source: Path, target: Path) -> None:
    """Adds what the target lacks. No file is ever rewritten, so hard links serve, where there are any."""
    for path in files(source):
        new = target / path.name
        if new.exists():
            if new.stat().st_size >= path.stat().st_size:
                continue
            disk.retry(new.unlink)
        try:
            os.link(path, new)
        except OSError:
            shutil.copyfile(path, new)
