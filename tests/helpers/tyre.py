"""A tractor's wheel, which rolls along a path without slipping."""

import math
from collections.abc import Callable

from bpy.types import Material, Object
from mathutils import Matrix, Vector

import stage
from stage import context

RADIUS = 0.36  # m, to the tips of the lugs
LUGS = 20  # on each side
LUG_HEIGHT = 0.028

# Half of the cross-section, from the middle of the tread to the hub: (x along the axle, radius) in m.
_TYRE = [(0, 0.332), (0.07, 0.33), (0.115, 0.318), (0.132, 0.28), (0.128, 0.23), (0.105, 0.19)]
_RIM = [(0.105, 0.19), (0.112, 0.185), (0.1, 0.172), (0.05, 0.16), (0.04, 0.08), (0.08, 0.06), (0.085, 0)]


def _point(x: float, radius: float, angle: float) -> tuple[float, float, float]:
    """From cylindrical coordinates about the axle. An angle of 0 is straight down."""
    return x, radius * math.sin(angle), -radius * math.cos(angle)


def _revolve(name: str, section: list[tuple[float, float]], side: int, material: Material) -> Object:
    count, rows = 64, len(section)
    points = [_point(side * x, radius, i * math.tau / count) for i in range(count) for x, radius in section]
    corners = [(i * rows + j, (i + 1) % count * rows + j) for i in range(count) for j in range(rows - 1)]
    obj = stage.mesh(name, points, [(a, a + 1, b + 1, b)[::side] for a, b in corners])
    stage.get_mesh(obj).shade_smooth()
    stage.get_mesh(obj).materials.append(material)
    return obj


def _lug(side: int, angle: float, material: Material) -> Object:
    """A bar that sweeps back from the middle of the tread to its shoulder."""
    points = []
    for x, back, drop in ((-0.012, 0.0, 0.0), (0.06, 0.19, 0.0), (0.13, 0.3, 0.008)):
        top, foot = RADIUS - drop, RADIUS - LUG_HEIGHT - 0.01 - 4 * drop
        for turn, radius in ((-0.075, foot), (-0.05, top), (0.05, top), (0.075, foot)):
            points.append(_point(side * x, radius, angle + back + turn))
    sides = [(i + j, i + j + 1, i + j + 5, i + j + 4) for i in (0, 4) for j in range(3)]
    obj = stage.mesh("Lug", points, [*sides, (3, 2, 1, 0), (8, 9, 10, 11)])
    stage.get_mesh(obj).materials.append(material)
    return obj


def make() -> Object:
    """Its axle lies along X."""
    rubber, steel = (
        stage.paint("Rubber", (0.018, 0.016, 0.015), 0.5),
        stage.paint("Rim", (0.7, 0.36, 0.02), 0.35),
    )
    parts = []
    for side in (-1, 1):
        parts += [_revolve("Tyre", _TYRE, side, rubber), _revolve("Rim", _RIM, side, steel)]
        parts += [_lug(side, (i + side / 4) * math.tau / LUGS, rubber) for i in range(LUGS)]
    wheel = stage.mesh("Wheel", [], [])
    for part in parts:
        part.select_set(True)
    stage.ops.object.join()
    return wheel


def roll(wheel: Object, path: Callable[[int], Vector]) -> None:
    """Keys the wheel along a path, which gives the point under it in each frame."""
    rolled = 0.0
    for frame in range(context.scene.frame_start, context.scene.frame_end + 1):
        rolled += (path(frame) - path(frame - 1)).length
        ahead = path(frame + 1) - path(frame - 1)
        turn = Matrix.Rotation(math.atan2(-ahead.x, ahead.y), 3, "Z") @ Matrix.Rotation(
            -rolled / RADIUS, 3, "X"
        )
        wheel.location = path(frame) + Vector((0, 0, RADIUS))
        wheel.rotation_euler = turn.to_euler("XYZ", wheel.rotation_euler)
        for name in ("location", "rotation_euler"):
            wheel.keyframe_insert(name, frame=frame)
