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
    context.scene.frame_end = 60
    context.scene.view_settings.look = "AgX - Medium High Contrast"
    stage.sky((0.26, 0.45, 0.95), 0.7)
    stage.sun(18, 138, 10, (1, 0.8, 0.56))
    stage.camera((0.12, -2.25, 0.95), (-0.14, -0.88, 0), 27)
    walker.walk(_path)

    stage.terrain("Ground", 16, 16, 80, _height)
    ops.petrichor.add_footprints(ground="SNOW", depth=0.04, resolution=768)
    ops.petrichor.bake()
    return 60
