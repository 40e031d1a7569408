"""Snow falls on the street, and a van leaves its tracks."""

import stage
import town
from stage import context, ops


def make() -> int:
    context.scene.frame_end = 36
    context.scene.view_settings.look = "AgX - Medium High Contrast"
    stage.sky((0.4, 0.52, 0.85), 0.55)
    stage.sun(14, 60, 1.6, (1, 0.75, 0.5))
    town.houses()
    town.van(-6, 5)
    town.camera()

    town.road()
    ops.petrichor.add_footprints(ground="SNOW", replace_material=True)
    ops.petrichor.add_weather(kind="SNOW")
    return 36
