"""The driver's view through a curved windscreen, while a wiper sweeps it."""

import math

from bpy.types import Material, Object

import stage
from stage import context, ops


def _wiper(glass: Object, rubber: Material) -> None:
    points = [(x, y, z) for x in (0.09, 0.37) for y in (-0.003, 0.003) for z in (0.0, 0.012)]
    sides = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    blade = stage.mesh("Wiper", points, sides)
    stage.get_mesh(blade).materials.append(rubber)
    arm = stage.box("Arm", (0.1, -0.012, 0.02), (0.28, 0.009, 0.006), rubber, 0.002)
    arm.rotation_euler.z, arm.parent = 0.08, blade
    blade.parent, blade.location = glass, (0.0, -0.25, 0)
    stage.animate(blade, "rotation_euler", lambda f: (0, 0, 1.5 - 1.35 * math.cos((f - 1) * math.pi / 20)))


def make() -> int:
    context.scene.frame_end = 24
    stage.surroundings("city", turn=70, strength=1.5)
    rubber = stage.paint("Rubber", (0.006, 0.006, 0.006), 0.55)
    glass = stage.terrain("Windscreen", 0.8, 0.48, 20, lambda x, y: -0.04 * x * x)
    glass.rotation_euler = math.radians(58), 0, math.pi
    _wiper(glass, rubber)
    stage.box("Dashboard", (0, -0.02, -0.18), (1.2, 0.24, 0.08), rubber, 0.03)
    stage.box("Roof", (0, -0.7, 0.21), (1.6, 1.15, 0.02), rubber)
    stage.camera((0.0, -0.55, 0.0), (0, 0, -0.005), 34, f_stop=16)

    stage.activate(glass)
    ops.petrichor.add_rain_glass(preset="DOWNPOUR")
    rain = context.object.petrichor.rain
    rain.wind, rain.touch_distance = (0, -6, 0), 0.008
    return 13
