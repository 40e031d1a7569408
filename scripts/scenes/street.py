"""Rain on a street, from one click."""

import stage
import town
from stage import context, ops


def make() -> int:
    context.scene.frame_end = 36
    context.scene.view_settings.look = "AgX - Medium High Contrast"
    stage.sky((0.55, 0.63, 0.78), 0.9)
    town.road()
    town.houses()
    town.van(-6, 3)
    town.camera()

    ops.petrichor.add_weather(kind="RAIN")
    return 36
