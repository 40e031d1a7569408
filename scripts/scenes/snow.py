"""A walker leaves prints in snow, under a low sun."""

import math

from mathutils import Vector

import stage
import walker
from stage import context, ops


def _height(x: float, y: float) -> float:
    return 0.05 * math.sin(1.7 * x + 0.5) * math.cos(1.1 * y) + 0.025 * math.sin(2.3 * y + 1.9 * x)


def _path(walked: float) -> Vector:
    x, y = 0.3 * math.sin(1.1 * walked - 1.2), walked - 1.9
    return Vector((x, y, _height(x, y)))


def make() -> int:
    context.scene.frame_end = 72
    stage.sky((0.3, 0.48, 0.95), 0.6)
    stage.sun(17, 118, 5.5, (1, 0.85, 0.66))
    stage.camera((0.75, -2.3, 1.3), (0.05, -0.5, 0), 44)
    walker.walk(_path)

    stage.terrain("Ground", 5, 5, 40, _height)
    ops.petrichor.add_footprints(ground="SNOW", depth=0.05)
    ops.petrichor.bake()
    return 72
