"""Blender's Wind force fields, as one wind."""

import bpy
import numpy as np

from ...arrays import Array, unit
from ...blender.read import rendered


def fields(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    winds = [obj for obj in scene.objects if obj.field and obj.field.type == "WIND" and not obj.hide_render]
    shown = rendered.objects(scene) if winds else set()
    return [obj for obj in winds if obj in shown]


def at(place: Array, scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> Array:
    """In m/s and the world's axes. A field's strength is its speed, along its own Z, with its falloff."""
    total = np.zeros(3)
    for obj in [each.evaluated_get(depsgraph) for each in fields(scene)]:
        field, matrix = obj.field, np.array(obj.matrix_world)
        distance = float(np.linalg.norm(place - matrix[:3, 3]))
        if not field.use_max_distance or distance <= field.distance_max:
            beyond = max(distance - field.distance_min * field.use_min_distance, 0)
            total += unit(matrix[:3, 2]) * field.strength / (1 + beyond) ** field.falloff_power
    return total
