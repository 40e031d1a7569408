"""A launch runs across a lake 200 m wide, past a buoy that rides its wake. Every setting is the default."""

import stage
from stage import context, ops

from .wake import toy_boat

_SPEED = 8.0  # m/s


def evening() -> None:
    stage.surroundings("sunset", turn=-200, strength=1.6)
    stage.sun(30, 150, 2.5, (1, 0.9, 0.78))


def make() -> int:
    context.scene.frame_end = 96
    evening()
    stage.camera((13, -11, 5), (-4, 0, 0), 35)
    boat = toy_boat()
    boat.scale = (12,) * 3
    stage.animate(boat, "location", lambda frame: ((frame - 90) / 24 * _SPEED, 0, 0))
    buoy = stage.ball("Buoy", (-9, -4.5, 0), 0.35, stage.paint("Buoy", (0.9, 0.35, 0.02), 0.35))
    stage.terrain("Lake", 200, 200, 1, lambda x, y: 0)
    ops.petrichor.add_ripples()
    stage.activate(buoy)
    ops.petrichor.add_float()
    return 96
