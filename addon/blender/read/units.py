"""Units and directions: from a scene's own to the metres and seconds that simulations use."""

import math

import bpy
import numpy as np

from ...arrays import Array, rotation_of
from ...errors import PetrichorError


def metres(scene: bpy.types.Scene) -> float:
    """The length of one scene unit."""
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else float(units.scale_length)


def check_finite(obj: bpy.types.Object, scene: bpy.types.Scene) -> None:
    if not np.isfinite(np.array(obj.matrix_world)).all():
        raise PetrichorError(
            'The scale, rotation or location of "{}" is not a number in frame {}. Check its '
            "transform, its parents and its drivers",
            obj.name,
            scene.frame_current,
        )
    if not 0 < metres(scene) < math.inf:
        raise PetrichorError("The scene's Unit Scale is not a number. Set it in Scene > Units")


def frame_seconds(scene: bpy.types.Scene) -> float:
    return float(scene.render.fps_base / scene.render.fps)


def stretch(scene: bpy.types.Scene) -> float:
    """Frames of animation in one of the scene's, under Time Stretching."""
    return scene.render.frame_map_old / scene.render.frame_map_new


def step_seconds(scene: bpy.types.Scene) -> float:
    """The time that passes in the scene's world from one frame to the next."""
    return frame_seconds(scene) * stretch(scene)


def gravity(scene: bpy.types.Scene) -> Array:
    """In m/s², in the world's axes.

    Blender keeps 9.81 when the unit scale changes, and only some artists then correct it. Of the two
    readings, the one nearer to Earth's is the one meant.
    """
    pull = np.array(scene.gravity) * scene.use_gravity
    strength = float(np.linalg.norm(pull)) or 1.0
    return pull * min(1.0, metres(scene), key=lambda scale: abs(math.log(strength * scale / 9.81)))


def world_to_surface(matrix_world: Array, scene: bpy.types.Scene, centre: Array) -> Array:
    """Surface space turns and moves with the object, and measures in metres from `centre`."""
    linear = rotation_of(matrix_world[:3, :3]).T * metres(scene)
    return np.vstack([np.column_stack([linear, -linear @ matrix_world[:3, 3] - centre]), (0, 0, 0, 1)])
