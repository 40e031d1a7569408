"""A tractor's wheel squeezes up ridges of mud, and leaves its tread in a wet rut."""

import math

from mathutils import Vector

import stage
import tyre
from stage import context, ops


def _height(x: float, y: float) -> float:
    return 0.02 * math.sin(1.9 * x + 0.5) * math.cos(1.3 * y) + 0.01 * math.sin(2.9 * y + 2.3 * x)


def _path(frame: int) -> Vector:
    y = frame * 0.075 - 1.1
    x = 0.22 * math.sin(1.2 * y + 0.4)
    return Vector((x, y, _height(x, y)))


def make() -> int:
    context.scene.frame_end = 28
    context.scene.view_settings.look = "AgX - Medium High Contrast"
    stage.surroundings("forest", 0, 0.8)
    stage.sun(30, 152, 5.5, (1, 0.9, 0.75))
    stage.camera((0.3, -1.3, 1.0), (0.06, 0.12, 0.16), 30)
    tyre.roll(tyre.make(), _path)

    stage.terrain("Field", 24, 24, 96, _height)
    ops.petrichor.add_footprints(ground="MUD", depth=0.042, resolution=640)
    ops.petrichor.bake()
    return 28
