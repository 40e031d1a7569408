"""Stores a simulation's state in mid-run, with facts about the bake so far.

A checkpoint is a NumPy .npz archive, which `np.load` opens. A project folder may come from anyone, so
nothing in it is ever unpickled.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Array
from . import disk

_FACTS = "_facts"  # JSON
_NAMES = "_names"  # of the state's arrays, so that a missing one is noticed
# zipfile raises RuntimeError where a damaged header asks for a password or an unknown compression.
_FAULTS = OSError, EOFError, KeyError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error


def write(path: Path, facts: Mapping[str, object], state: Mapping[str, Array]) -> None:
    """Replaces any earlier checkpoint in one step. `facts` must suit JSON."""
    arrays = {_FACTS: np.array(json.dumps(facts), bytes), _NAMES: np.array(list(state), str), **state}
    fresh = path.with_suffix(".new")
    _save(fresh, arrays, zipfile.ZIP_STORED)
    disk.retry(lambda: fresh.replace(path))


def facts_of(path: Path) -> dict[str, Any]:
    """Empty if there is no checkpoint, or its facts are damaged."""
    try:
        return dict(json.loads(_load(path, [_FACTS])[_FACTS].item()))
    except _FAULTS:
        return {}


def read(path: Path) -> dict[str, Array] | None:
    """The state, or None if any of it is missing or damaged."""
    try:
        return _load(path, _load(path, [_NAMES])[_NAMES].tolist())
    except _FAULTS:
        return None


def write_arrays(path: Path, arrays: Mapping[str, Array]) -> None:
    _save(path, arrays, zipfile.ZIP_DEFLATED)


def read_arrays(path: Path) -> dict[str, Array] | None:
    """None if the file is missing or damaged."""
    try:
        return _load(path)
    except _FAULTS:
        return None


def _save(path: Path, arrays: Mapping[str, Array], compression: int) -> None:
    """As `np.savez`, which cannot be told to refuse pickles before NumPy 2.2."""
    with zipfile.ZipFile(path, "w", compression, compresslevel=1) as archive:
        for name, values in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, values, allow_pickle=False)


def _load(path: Path, names: Iterable[str] | None = None) -> dict[str, Array]:
    """As `np.load`, but each array's checksum is tested before its header is believed."""
    with zipfile.ZipFile(path) as archive:
        if names is None:
            names = [name.removesuffix(".npy") for name in archive.namelist()]
        return {name: np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False) for name in names}
