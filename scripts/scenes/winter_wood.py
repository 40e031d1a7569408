"""Snow falls on a pine wood, and a walker leaves tracks. Every setting is the default."""

import wood
from stage import context, ops


def make() -> int:
    context.scene.frame_end = 72
    wood.plant(125)
    ops.petrichor.add_weather(kind="SNOW")
    ops.petrichor.add_tracks()
    return 72
