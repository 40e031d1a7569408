"""Rigid balls roll grooves down a bumpy slope."""

import math

import stage
from stage import context, ops


def _height(x: float, y: float) -> float:
    return 0.2 * y + 0.075 * math.sin(2.1 * x + 0.9 * y) + 0.045 * math.sin(2.6 * y - 1.3 * x + 1)


def make() -> int:
    context.scene.frame_end = 66
    stage.sky((0.35, 0.52, 0.9), 0.55)
    stage.sun(19, 105, 5.0, (1, 0.88, 0.72))
    stage.camera((0.9, -3.9, 1.5), (0, -0.45, -0.15), 46)

    colours = (0.55, 0.03, 0.02), (0.02, 0.12, 0.3), (0.8, 0.78, 0.72)
    for x, y, radius, colour in zip(
        (-0.7, 0.15, 0.9), (2.4, 2.9, 2.2), (0.15, 0.19, 0.12), colours, strict=True
    ):
        stage.ball("Ball", (x, y, _height(x, y) + radius + 0.02), radius, stage.paint("Ball", colour, 0.25))
        ops.rigidbody.object_add()
        context.object.rigid_body.collision_shape = "SPHERE"

    slope = stage.terrain("Slope", 7, 7, 70, _height)
    ops.rigidbody.object_add(type="PASSIVE")
    slope.rigid_body.collision_shape = "MESH"
    ops.petrichor.add_footprints(ground="SAND", depth=0.06)
    ops.petrichor.bake()
    return 66
