"""Rain on the street at night, with halos round its lamps."""

import stage
import town
from stage import context, ops


def make() -> int:
    context.scene.frame_end = 24
    town.road()
    town.houses()
    town.night(town.van(-8, 3))
    stage.camera((9, -0.8, 1.3), (-4, 2.2, 2.2), 30)

    ops.petrichor.add_weather(kind="RAIN", rate=14)
    return 24
