"""A van drives through a muddy field in a downpour. Every other setting is the default."""

import math

import stage
import town
from stage import context, ops


def make() -> int:
    context.scene.frame_end = 96
    context.scene.view_settings.look = "AgX - Medium High Contrast"
    stage.surroundings("forest", turn=160, strength=1.3)
    stage.camera((-2.2, -1.5, 1.25), (0.8, 0.7, 0.05), 32)
    town.van(-6, 2.6)

    stage.terrain("Field", 40, 40, 80, lambda x, y: 0.012 * math.sin(1.1 * x + 0.5) * math.cos(0.9 * y))
    ops.petrichor.add_footprints(ground="MUD")
    ops.petrichor.add_weather(kind="RAIN", rate=30)
    return 88
