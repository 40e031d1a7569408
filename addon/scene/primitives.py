"""Meshes for an effect that is added with nothing selected."""

import math
from typing import Any

import bpy

from . import space


def rectangle(context: Any, name: str, width: float, height: float, upright: bool = False) -> Any:
    """A new object at the 3D cursor. Its sides are in metres."""
    x, y = (side / 2 / space.metres(context.scene) for side in (width, height))
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([(-x, -y, 0), (x, -y, 0), (x, y, 0), (-x, y, 0)], [], [(0, 1, 2, 3)])
    obj = bpy.data.objects.new(name, mesh)
    obj.location = context.scene.cursor.location
    obj.rotation_euler.x = math.pi / 2 * upright
    context.collection.objects.link(obj)
    context.view_layer.update()
    return obj
