"""A figure in treaded boots, which walks along a path."""

import math
from collections.abc import Callable

from bpy.types import Object
from mathutils import Euler, Vector

import stage
from stage import context, ops

_STRIDE = 0.95  # m between one foot's prints
_STRIDE_FRAMES = 26  # frames that a stride takes
_LEG_LENGTH = 0.8  # m

Path = Callable[[float], Vector]  # from metres walked to a point on the ground


def _boot(name: str) -> Object:
    """Its origin is under the heel, and its toe points along +Y."""
    rubber, leather = (
        stage.paint("Rubber", (0.02, 0.02, 0.02), 0.7),
        stage.paint("Leather", (0.2, 0.07, 0.025)),
    )
    widths = [0.05, 0.08, 0.088, 0.082, 0.086, 0.104, 0.116, 0.116, 0.104, 0.07]
    parts = []
    for row, width in enumerate(widths):
        y = row * 0.031 - 0.03
        parts.append(stage.box("Sole", (0, y, 0.026), (width, 0.032, 0.02), rubber))
        if row not in (3, 4):
            for side in (-1, 1):
                parts.append(
                    stage.box("Lug", (side * width * 0.27, y, 0.009), (width * 0.42, 0.017, 0.018), rubber)
                )
                parts[-1].rotation_euler.z = -0.35 * side
    for y, z, size in ((0.15, 0.055, (0.056, 0.115, 0.05)), (0.03, 0.08, (0.05, 0.075, 0.13))):
        parts.append(stage.ball("Upper", (0, y, z), 1, leather))
        for vertex in stage.get_mesh(parts[-1]).vertices:
            vertex.co = Vector(size) * vertex.co
            vertex.co.z = max(vertex.co.z, 0.03 - z)
    boot = stage.mesh(name, [], [])
    for part in parts:
        part.select_set(True)
    ops.object.join()
    return boot


def _foot_pose(path: Path, side: int, frame: int) -> tuple[Vector, Euler]:
    strides, phase = divmod(frame / _STRIDE_FRAMES + (side > 0) / 2, 1)
    swing = max(phase - 0.55, 0) / 0.45
    walked = (strides + (1 - math.cos(math.pi * swing)) / 2 - (side > 0) / 2 + 0.25) * _STRIDE
    ahead = path(walked + 0.1) - path(walked)
    turn = Euler((math.atan2(ahead.z, ahead.xy.length), 0, math.atan2(-ahead.x, ahead.y) - 0.12 * side))
    lift = Vector((0, 0, 0.2 * math.sin(math.pi * swing) ** 0.6))
    return path(walked) + Vector((ahead.y, -ahead.x, 0)).normalized() * 0.1 * side + lift, turn


def _add_trunk(path: Path) -> None:
    cloth = stage.paint("Coat", (0.5, 0.04, 0.02), 0.8)
    coat = stage.ball("Coat", (0, 0, 0), 1, cloth)
    coat.scale = 0.24, 0.18, 0.42
    head = stage.ball("Head", (0, 0, 0), 0.115, cloth)

    def above_path(height: float) -> Callable[[int], Vector]:
        return lambda frame: path(frame / _STRIDE_FRAMES * _STRIDE) + Vector((0, 0, height))

    stage.animate(coat, "location", above_path(1.17))
    stage.animate(head, "location", above_path(1.67))


def walk(path: Path) -> None:
    _add_trunk(path)
    cloth = stage.paint("Trousers", (0.03, 0.05, 0.09), 0.9)
    for side, name in ((-1, "Left"), (1, "Right")):
        boot = _boot(f"{name} Boot")
        ops.mesh.primitive_cone_add(radius1=0.055, radius2=0.1, depth=_LEG_LENGTH)
        leg = context.object
        leg.name = f"{name} Leg"
        leg.data.materials.append(cloth)
        leg.data.shade_smooth()
        for frame in range(context.scene.frame_start, context.scene.frame_end + 1):
            boot.location, boot.rotation_euler = _foot_pose(path, side, frame)
            ankle = boot.location + boot.rotation_euler.to_matrix() @ Vector((0, 0.025, 0.14))
            hip = path(frame / _STRIDE_FRAMES * _STRIDE) + Vector((0, 0, 1.0))
            up = ((hip - ankle).normalized() + Vector((0, 0, 0.4))).normalized()
            leg.location, leg.rotation_euler = (
                ankle + up * _LEG_LENGTH / 2,
                up.to_track_quat("Z", "Y").to_euler(),
            )
            for obj in (boot, leg):
                obj.keyframe_insert("location", frame=frame)
                obj.keyframe_insert("rotation_euler", frame=frame)
