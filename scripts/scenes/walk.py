"""A walker has crossed 25 m of a snowfield 60 m wide. Every setting is the default."""

import math

from mathutils import Vector

import stage
import walker
from stage import context, ops


def _height(x: float, y: float) -> float:
    swell = 0.5 * math.sin(x / 6 + 0.5) * math.cos(y / 9) + 0.04 * math.sin(0.9 * y + 1.3 * x)
    return swell + 2.5 * math.exp(-(((x - 6) / 14) ** 2) - ((y + 27) / 7) ** 2)


def _path(walked: float) -> Vector:
    y = walked - 24
    x = 1.6 * math.sin(y / 4.5)
    return Vector((x, y, _height(x, y)))


def make() -> int:
    context.scene.frame_end = 660
    context.scene.view_settings.look = "AgX - Medium High Contrast"
    stage.sky((0.26, 0.45, 0.95), 0.7)
    stage.sun(17, -60, 10, (1, 0.8, 0.56))
    stage.camera((1.15, 0.15, _height(1.15, 0) + 0.85), (-0.3, -0.85, _height(0, -0.8)), 30)
    walker.walk(_path)

    stage.terrain("Field", 60, 60, 120, _height)
    ops.petrichor.add_footprints()
    return 656
