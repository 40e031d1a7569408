"""Checks the types in JSON that was read from a cache, which anything may have damaged."""

import json
import math
from pathlib import Path
from typing import Any

_LARGEST = 2**63


def load(path: Path) -> Any:  # noqa: ANN401
    """Returns the file's JSON, or None if it is missing or is not JSON."""
    try:
        return json.loads(path.read_text(encoding="utf-8"))
    except (FileNotFoundError, NotADirectoryError, ValueError, RecursionError):
        return None


def fits(value: object, shape: object) -> bool:
    """Tells whether a value has a shape, which is written like the value with types in place of the leaves.

    `[int]` is a list of any length, `(int, int)` is a list of two, and `{str: int}` has any keys.
    """
    if isinstance(shape, dict) and isinstance(value, dict):
        if str in shape:
            return all(fits(each, shape[str]) for each in value.values())
        return all(fits(value.get(name), each) for name, each in shape.items())
    if isinstance(shape, list) and isinstance(value, list):
        return all(fits(each, shape[0]) for each in value)
    if isinstance(shape, tuple) and isinstance(value, list):
        return len(value) == len(shape) and all(map(fits, value, shape))
    if shape in (int, float) and isinstance(value, int | float):
        return type(value) in (int, shape) and abs(value) < _LARGEST and math.isfinite(value)
    return type(value) is shape
