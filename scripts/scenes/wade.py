"""Someone wades in from a bank, and a boulder drops. Every setting is the default."""

import math

from mathutils import Vector, noise

import stage
import walker
from stage import context, ops


def _height(x: float, y: float) -> float:
    return 0.15 * y - 0.15 + 0.05 * math.sin(0.9 * x + 1) + 0.03 * noise.noise((1.3 * x, 1.3 * y, 0))


def make() -> int:
    context.scene.frame_end = 104
    stage.surroundings("forest", turn=40, strength=1.3)
    stage.sun(35, 150, 2.5, (1, 0.92, 0.8))
    stage.camera((2.4, -4.0, 1.5), (-0.6, -2.1, 0), 32)
    walker.walk(lambda walked: Vector((0, 1.6 - walked, _height(0, 1.6 - walked))))
    boulder = stage.ball("Boulder", (0, 0, 0), 0.25, stage.paint("Stone", (0.12, 0.11, 0.1), 0.8))
    stage.animate(
        boulder, "location", lambda frame: (-1, -3.1, max(3 - 4.9 * (max(frame - 68, 0) / 24) ** 2, -0.4))
    )
    bank = stage.terrain("Bank", 40, 40, 160, _height)
    stage.get_mesh(bank).materials.append(stage.mottled("Gravel", (0.24, 0.2, 0.13), 0.9, 18))

    stage.terrain("River", 40, 40, 1, lambda x, y: 0)
    ops.petrichor.add_ripples()
    return 94
