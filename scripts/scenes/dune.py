"""Rigid balls roll down a dune, and the sand slumps behind them."""

import math

import stage
from stage import context, ops


def _height(x: float, y: float) -> float:
    crest = 3.4 + 0.7 * math.sin(0.5 * x + 0.6)
    dune = 1.15 / (1 + ((y - crest) / 2.6) ** 2)
    bumps = 0.04 * math.sin(1.9 * x + 0.9 * y) + 0.02 * math.sin(2.6 * y - 1.3 * x + 1)
    beyond = max(y - 6, 0) / 6 * (1.0 + 0.6 * math.sin(0.55 * x + 0.3 * y))
    return dune + bumps + beyond


def make() -> int:
    context.scene.frame_end = 46
    context.scene.view_settings.look = "AgX - Medium High Contrast"
    stage.sky((0.24, 0.45, 0.95), 0.75)
    stage.sun(18, 72, 5.5, (1, 0.86, 0.68))
    stage.camera((1.3, -2.9, 1.4), (0.3, 0.3, 0.52), 35)

    colours = (0.55, 0.03, 0.02), (0.02, 0.12, 0.3), (0.8, 0.78, 0.72)
    for x, y, radius, colour in zip(
        (-0.65, -0.05, 0.55), (2.0, 2.3, 2.2), (0.13, 0.17, 0.11), colours, strict=True
    ):
        stage.ball("Ball", (x, y, _height(x, y) + radius + 0.12), radius, stage.paint("Ball", colour, 0.25))
        ops.rigidbody.object_add()
        body = context.object.rigid_body
        body.collision_shape, body.linear_damping, body.angular_damping = "SPHERE", 0.3, 0.4

    dune = stage.terrain("Dune", 24, 24, 100, _height)
    ops.rigidbody.object_add(type="PASSIVE")
    assert dune.rigid_body
    dune.rigid_body.collision_shape, dune.rigid_body.collision_margin = "MESH", 0.0
    ops.petrichor.add_footprints(ground="SAND", depth=0.05, resolution=512)
    context.scene.rigidbody_world.point_cache.frame_end = context.scene.frame_end
    ops.ptcache.bake_all()  # Unbaked rigid bodies stand still in a frame that is jumped to.
    return 46
