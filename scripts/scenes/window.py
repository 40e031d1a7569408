"""A rainy window, seen from indoors."""

import math

import stage
from stage import context, ops


def make() -> int:
    context.scene.frame_end = 36
    stage.surroundings("courtyard", turn=200, strength=0.8)
    wood = stage.paint("Frame", (0.03, 0.035, 0.035), 0.35)
    stage.box("Mullion", (0.165, 0, 0), (0.03, 0.03, 0.3), wood, 0.004)
    stage.box("Rail", (0, 0, -0.112), (0.5, 0.036, 0.03), wood, 0.004)
    stage.camera((-0.06, -0.5, -0.02), (0.0, 0, -0.005), 45, f_stop=9)

    ops.mesh.primitive_plane_add(size=1, rotation=(math.pi / 2, 0, 0))
    context.object.name, context.object.scale = "Pane", (0.48, 0.28, 1)
    ops.petrichor.add_rain_glass()
    ops.petrichor.bake()
    return 24
