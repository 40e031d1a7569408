"""The registry. Each folder named here has a tuple KINDS in its `__init__.py`."""

import importlib

from ..blender.kinds import Kind

FOLDERS = [  # in the order of the Add menu
    "weather",
    "rain",
    "ground",
    "water",
    "membrane",
    "lens",
]


def load() -> list[Kind]:
    return [kind for name in FOLDERS for kind in importlib.import_module(f".{name}", __name__).KINDS]
