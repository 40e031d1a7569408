"""Rain on a shop window 12 m wide, seen from inside. Every setting is the default."""

import stage
from stage import context, ops


def make() -> int:
    context.scene.frame_end = 24
    stage.surroundings("city", turn=100)
    stage.camera((3.05, -0.4, 1.6), (3, 0, 1.6), 50, f_stop=8)

    stage.box("Window", (0, 0, 2), (12, 0.01, 4))
    ops.petrichor.add_rain_glass()
    return 12
