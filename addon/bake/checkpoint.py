"""Stores a simulation in mid-run, and takes it up again.

The file is a zip of JSON, NumPy arrays and a pickle. A project folder may come from anyone, so the
pickle can name nothing but the simulations' own classes and NumPy's arrays and generators.
"""

import copyreg
import functools
import json
import pickle
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Array
from ..gpu.field import Depth, Field
from . import disk

_ADDON = __name__.removesuffix(".bake.checkpoint")
_OURS = f"{_ADDON}.effects.", f"{_ADDON}.surface.", f"{_ADDON}.gpu."
_NUMPY = {
    *("dtype", "ndarray", "scalar", "_reconstruct", "_frombuffer"),
    *("__generator_ctor", "__bit_generator_ctor", "PCG64", "SeedSequence", "__pyx_unpickle_SeedSequence"),
}
_FAULTS = OSError, EOFError, KeyError, ValueError, AttributeError, zipfile.BadZipFile, pickle.UnpicklingError


@dataclass(frozen=True)
class _Texels:
    field: Field


class _Writer(pickle.Pickler):
    def __init__(self, file: Any, given: dict[Any, Any]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._keys = {id(value): key for key, value in given.items() if value is not None}
        self.fields: list[Field] = []

    def persistent_id(self, obj: Any) -> Any:
        if isinstance(obj, _Texels):
            self.fields.append(obj.field)
            return len(self.fields) - 1
        return self._keys.get(id(obj))

    def reducer_override(self, obj: Any) -> Any:
        kind = type(obj)
        if kind is Depth:
            return Depth, ((obj.texture.width, obj.texture.height),)
        if not kind.__module__.startswith(_OURS) or "__reduce__" in vars(kind):
            return NotImplemented
        # What is cached, such as geometry on the GPU, is worked out again.
        cached = functools.cached_property
        state = {
            name: v for name, v in vars(obj).items() if not isinstance(getattr(kind, name, None), cached)
        }
        if isinstance(obj, Field):
            state["texture"] = _Texels(obj)
        return copyreg.__newobj__, (kind,), state  # type: ignore[attr-defined]


class _Reader(pickle.Unpickler):
    def __init__(self, archive: zipfile.ZipFile, file: Any, given: dict[Any, Any]) -> None:
        super().__init__(file)
        self._archive, self._given = archive, given

    def persistent_load(self, key: Any) -> Any:
        if not isinstance(key, int):
            return self._given[key]
        with self._archive.open(f"{key}.npy") as file:
            return Field.of(np.lib.format.read_array(file)).texture

    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] == "numpy" and name in _NUMPY:
            return super().find_class(module, name)
        found = getattr(sys.modules[module], name) if module.startswith(_OURS) else None
        if not isinstance(found, type) or not found.__module__.startswith(_OURS):
            raise pickle.UnpicklingError(f"{module}.{name} is no part of a simulation")
        return found


def write(path: Path, facts: dict[str, Any], state: Any, given: dict[Any, Any]) -> None:
    """`given` holds what comes from the scene, by keys that are not numbers. It is not stored."""
    fresh = path.with_suffix(".new")
    with zipfile.ZipFile(fresh, "w") as archive:
        archive.writestr("facts.json", json.dumps(facts))
        with archive.open("state.pickle", "w", force_zip64=True) as file:
            writer = _Writer(file, given)
            writer.dump(state)
        for index, field in enumerate(writer.fields):
            with archive.open(f"{index}.npy", "w", force_zip64=True) as file:
                np.lib.format.write_array(file, field.read_part(0, 0, *field.size))
    disk.retry(lambda: fresh.replace(path))


def facts_of(path: Path) -> dict[str, Any]:
    """Empty if there is no checkpoint, or it is damaged."""
    try:
        with zipfile.ZipFile(path) as archive:
            return dict(json.loads(archive.read("facts.json")))
    except _FAULTS:
        return {}


def read(path: Path, given: dict[Any, Any]) -> Any:
    """The state, or None if it is damaged."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open("state.pickle") as file:
            return _Reader(archive, file, given).load()
    except _FAULTS:
        return None


def write_arrays(path: Path, arrays: dict[str, Array]) -> None:
    np.savez_compressed(path, **arrays)  # type: ignore[arg-type]


def read_arrays(path: Path) -> dict[str, Array] | None:
    """None if the file is missing or damaged."""
    try:
        with np.load(path) as archive:
            return dict(archive)
    except _FAULTS:
        return None
