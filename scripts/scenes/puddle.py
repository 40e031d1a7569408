"""Rain on a puddle, in a loop of one second. The ground that rises through the water is its shore."""

from mathutils import noise

import stage
from stage import context, ops


def _height(x: float, y: float) -> float:
    bowl = 0.018 * ((x / 0.42) ** 2 + (y / 0.33) ** 2 - 1)
    return min(bowl, 0.012) + 0.008 * noise.fractal((4 * x, 4 * y, 0.3), 0.9, 2, 6)


def make() -> int:
    context.scene.frame_end = 24
    stage.surroundings("courtyard", turn=200, strength=1.0)
    stage.camera((0, -0.8, 0.36), (0, -0.03, 0), 40)
    ground = stage.terrain("Ground", 1.8, 1.6, 220, _height)
    ground.data.materials.append(stage.paint("Wet Asphalt", (0.02, 0.019, 0.018), 0.3))

    puddle = stage.terrain("Puddle", 1.0, 0.8, 5, lambda x, y: 0)
    ops.petrichor.add_ripples(medium="WATER", resolution=448)
    ripples = puddle.petrichor.ripples
    ripples.depth, ripples.lifetime, ripples.substeps, ripples.loop = 0.02, 0.5, 2, True
    ripples.rain = 0.3
    ops.petrichor.bake()
    return 12
