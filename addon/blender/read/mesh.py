"""A Blender mesh as arrays."""

from typing import Protocol

import bpy
import numpy as np
from numpy.typing import DTypeLike

from ...arrays import Array


class Readable(Protocol):
    """A Blender collection."""

    def __len__(self) -> int: ...
    def foreach_get(self, name: str, values: Array, /) -> None: ...


def mesh_of(obj: bpy.types.Object) -> bpy.types.Mesh:
    assert isinstance(obj.data, bpy.types.Mesh)
    return obj.data


def read(items: Readable, name: str, width: int = 1, kind: DTypeLike = np.int32) -> Array:
    """One property of every item."""
    values = np.empty(len(items) * width, kind)
    items.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


def items_of(attribute: bpy.types.Attribute) -> bpy.types.bpy_prop_collection:
    return attribute.data  # type: ignore[attr-defined]


def vectors_of(attribute: bpy.types.Attribute) -> Array:
    return read(items_of(attribute), "vector", 3, np.float32)


def points_of(mesh: bpy.types.Mesh) -> Array:
    return vectors_of(mesh.attributes["position"]) if mesh.vertices else np.zeros((0, 3), np.float32)


def triangles_of(mesh: bpy.types.Mesh) -> Array:
    return read(mesh.loop_triangles, "vertices", 3)
