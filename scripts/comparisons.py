"""Small scenes that show what one setting does, for the manual. Each returns the frame to render."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from mathutils import Vector

import stage
import town
import walker
from scenes import glasses, lake, mirror
from scenes.wake import toy_boat
from stage import context, ops


def _pane(setting: str, value: object) -> int:
    stage.surroundings("city", turn=100)
    stage.camera((0, -0.22, 0), (0, 0, 0), 60, f_stop=16)
    ops.mesh.primitive_plane_add(size=0.3, rotation=(math.pi / 2, 0, 0))
    ops.petrichor.add_rain_glass()
    setattr(context.object.petrichor.rain, setting, value)
    return 1


def _street(kind: str, setting: str, value: object) -> int:
    stage.sky((0.55, 0.63, 0.78), 0.9)
    context.scene.view_settings.look = "AgX - Medium High Contrast"
    town.road()
    town.houses()
    stage.camera((7, -3, 1.6), (1, 2.5, 0.1), 30)
    ops.petrichor.add_weather(kind=kind, resolution=512)
    setattr(context.scene.petrichor.weather, setting, value)
    return 1


def _steps(ground: str, setting: str, value: object) -> int:
    context.scene.frame_end = 56
    context.scene.view_settings.look = "AgX - Medium High Contrast"
    stage.sky((0.3, 0.47, 0.9), 0.7)
    stage.sun(24, -60, 5, (1, 0.85, 0.65))
    stage.camera((1.25, -0.35, 1.0), (0, 0.05, 0.05), 32)
    walker.walk(lambda walked: Vector((0, walked - 0.9, 0)))
    stage.terrain("Ground", 8, 8, 1, lambda x, y: 0)
    ops.petrichor.add_footprints(ground=ground, resolution=512)
    setattr(context.object.petrichor.footprints, setting, value)
    stage.bake()
    return 56


def _boat(setting: str, value: object) -> int:
    context.scene.frame_end = 30
    lake.evening()
    stage.camera((5, -7.5, 3), (-2.5, 0, 0), 35)
    boat = toy_boat()
    boat.scale = (8,) * 3
    stage.animate(boat, "location", lambda frame: ((frame - 30) / 4, 0, 0))
    stage.terrain("Lake", 80, 80, 1, lambda x, y: 0)
    ops.petrichor.add_ripples(resolution=384)
    setattr(context.object.petrichor.ripples, setting, value)
    stage.bake()
    return 30


def _mirror(wobble: float) -> int:
    mirror.make()
    frame = context.scene.frame_end = 28
    context.object.petrichor.ripples.wobble = wobble
    stage.bake()
    return frame


def _glasses(sphere: float) -> int:
    frame = glasses.make()
    lens = next(obj for obj in context.scene.objects if "LENS" in obj.petrichor.effects)
    stage.set_inputs(
        stage.node(lens.active_material, "GROUP"), {"Left Sphere": sphere, "Right Sphere": sphere}
    )
    return frame


def _numbered(label: str, *values: float) -> dict[str, Any]:
    return {label.format(value): value for value in values}


def _named(*labels: str) -> dict[str, Any]:
    return {label: label.upper().replace(" ", "_") for label in labels}


# By the picture's name: what makes its scene from a value, and the values by their captions.
SETTINGS: dict[str, tuple[Callable[[Any], int], dict[str, Any]]] = {
    "rain_preset": (partial(_pane, "preset"), _named("Drizzle", "Shower", "Downpour")),
    "rain_wetness": (partial(_pane, "wetness"), _numbered("Wetness {}", 0, 0.15, 1)),
    "rain_fog": (partial(_pane, "fog"), _numbered("Fog {}", 0, 0.5, 1)),
    "weather_preset": (partial(_street, "RAIN", "preset"), _named("Drizzle", "Storm") | {"Snowfall": "SNOW"}),
    "weather_puddles": (partial(_street, "RAIN", "puddles"), _numbered("Puddles {}", 0, 0.5, 1)),
    "ground_kind": (lambda ground: _steps(ground, "fill_time", 0), _named("Snow", "Sand", "Mud")),
    "ground_depth": (partial(_steps, "SNOW", "depth"), _numbered("Depth {} m", 0.03, 0.1, 0.25)),
    "water_breeze": (partial(_boat, "breeze"), _numbered("Breeze {} m/s", 0, 2, 6)),
    "water_foam": (partial(_boat, "foam"), _numbered("Foam {}", 0, 1, 3)),
    "membrane_wobble": (_mirror, _numbered("Wobble {} Hz", 0, 4, 8)),
    "lens_sphere": (_glasses, _numbered("Sphere {:+} D", -12, 0, 12)),
}
