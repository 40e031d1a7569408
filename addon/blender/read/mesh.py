"""A Blender mesh as arrays."""

from typing import Any

import numpy as np

from ...arrays import Array


def read(items: Any, name: str, width: int = 1, kind: Any = np.int32) -> Array:
    """One property of every item in a Blender collection."""
    values = np.empty(len(items) * width, kind)
    items.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


def points_of(mesh: Any) -> Array:
    if not mesh.vertices:
        return np.zeros((0, 3), np.float32)
    return read(mesh.attributes["position"].data, "vector", 3, np.float32)


def triangles_of(mesh: Any) -> Array:
    return read(mesh.loop_triangles, "vertices", 3)
