"""A street at true size: a road with a pavement, houses, lamps and a van. It runs along X."""

import math
from typing import cast

from bpy.types import Material, Object
from mathutils import Matrix

import stage
from stage import context, ops

KERB = 3.5  # m from the middle of the road
FRONT = 6.0  # m, of the houses
_POSTS = -14, -5.5, 4.5  # m along the street

# Each house's middle along the street, its width and height, and the colour of its walls.
_HOUSES = [
    (-19.0, 9.0, 7.4, (0.5, 0.42, 0.3)),
    (-10.0, 9.0, 6.2, (0.3, 0.1, 0.06)),
    (-1.0, 9.0, 6.8, (0.68, 0.6, 0.47)),
    (8.0, 9.0, 6.0, (0.32, 0.38, 0.4)),
]
_PARTS = "House", "Roof", "Frame", "Sill", "Window"


def road() -> Object:
    """With a camber, and as uneven as an old road is."""

    def height(x: float, y: float) -> float:
        return 0.01 * math.sin(1.3 * x + math.sin(y)) * math.cos(1.7 * y) - 0.02 * min(abs(y) / KERB, 1) ** 2

    made = stage.terrain("Road", 60, 24, 200, height)
    stage.get_mesh(made).materials.append(stage.mottled("Asphalt", (0.11, 0.11, 0.11), 0.9, 25))
    return made


def _house(x: float, width: float, height: float, colour: stage.Point, trim: list[Material]) -> None:
    white, dark, lit, slate = trim
    outline = (0, 0), (0, height), (4, height + 2.1), (8, height), (8, 0)
    corners = [(x + side * width / 2, FRONT + y, z) for side in (-1, 1) for y, z in outline]
    walls = [(index, index + 5, index + 6, index + 1) for index in range(4)]
    house = stage.mesh("House", corners, [*walls, (0, 1, 2, 3, 4), (9, 8, 7, 6, 5)])
    stage.get_mesh(house).materials.append(stage.mottled("Render", colour, 0.9, 6))
    for side in (-1, 1):
        roof = stage.box("Roof", (x, FRONT + 4 + side * 2.2, height + 1.05), (width, 5.1, 0.14), slate)
        roof.rotation_euler.x = -side * 0.48
    for index, (along, z) in enumerate((along, z) for along in (-3, 0, 3) for z in (1.7, 4.5)):
        is_door = index == 2
        z, tall = (1.2, 2.2) if is_door else (z, 1.6)
        glass = slate if is_door else lit if (index + round(x)) % 3 == 0 else dark
        stage.box("Frame", (x + along, FRONT, z), (1.3, 0.06, tall + 0.14), white)
        stage.box("Sill", (x + along, FRONT - 0.08, z - tall / 2 - 0.08), (1.5, 0.2, 0.07), white)
        for half in (-0.3, 0.3):
            stage.box("Window", (x + along + half, FRONT, z), (0.55, 0.08, tall), glass)


def houses() -> None:
    paving, iron = stage.mottled("Paving", (0.3, 0.29, 0.27), 0.85, 14), stage.paint("Iron", (0.02,) * 3, 0.4)
    trim = [
        stage.paint("White", (0.75, 0.74, 0.7), 0.6),
        stage.paint("Dark Window", (0.01, 0.012, 0.016), 0.05),
        stage.paint("Lit Window", (0.9, 0.5, 0.18), 0.05, glow=1.6),
        stage.paint("Slate", (0.06, 0.065, 0.08), 0.6),
    ]
    stage.box("Pavement", (0, KERB + 4, 0), (60, 8, 0.22), paving, bevel=0.02)
    for each in _HOUSES[:3]:  # These close the end of the street.
        _house(*each, trim)
    context.view_layer.update()
    for obj in [obj for obj in context.scene.objects if obj.name.startswith(_PARTS)]:
        obj.matrix_world = (
            Matrix.Translation((-21, 4, 0)) @ Matrix.Rotation(math.pi / 2, 4, "Z") @ obj.matrix_world
        )
    for each in _HOUSES:
        _house(*each, trim)
    canvas = stage.paint("Canvas", (0.03, 0.16, 0.09), 0.8)
    stage.box("Awning", (0.4, FRONT - 0.9, 2.9), (5.2, 1.9, 0.04), canvas).rotation_euler.x = 0.2
    for x in _POSTS:
        bends = [(x, KERB + 0.4, z) for z in (0, 2, 3.6, 4.3)] + [(x, KERB - 0.5, 4.3)]
        stage.tube("Lamp Post", bends, 0.04, iron)
        stage.ball("Lamp", (x, KERB - 0.5, 4.15), 0.14, trim[2])


def van(start: float, speed: float) -> Object:
    """It drives along the near side at so many metres a second."""
    red, rubber = stage.paint("Van", (0.45, 0.03, 0.02), 0.25), stage.paint("Rubber", (0.015,) * 3, 0.7)
    glass, lamp = stage.paint("Screen", (0.01,) * 3, 0.05), stage.paint("Headlamp", (1, 0.85, 0.6), glow=25)
    parts = [
        stage.box("Body", (-0.5, 0, 1.25), (3.6, 1.8, 1.75), red, bevel=0.14),
        stage.box("Bonnet", (1.6, 0, 0.8), (1.3, 1.76, 0.85), red, bevel=0.16),
        stage.box("Windscreen", (1.28, 0, 1.62), (0.08, 1.5, 0.6), glass, bevel=0.03),
        stage.box("Side Windows", (0.7, 0, 1.62), (0.8, 1.82, 0.56), glass, bevel=0.03),
        stage.box("Bumper", (2.24, 0, 0.48), (0.14, 1.8, 0.18), rubber, bevel=0.04),
        *(stage.ball("Headlamp", (2.2, y, 0.88), 0.1, lamp) for y in (-0.6, 0.6)),
    ]
    for x, y in ((x, y) for x in (-1.4, 1.45) for y in (-0.82, 0.82)):
        upright = math.pi / 2, 0, 0
        ops.mesh.primitive_cylinder_add(radius=0.36, depth=0.24, location=(x, y, 0.35), rotation=upright)
        parts.append(context.object)
        context.object.data.materials.append(rubber)
    ops.object.empty_add()
    for part in parts:
        part.parent = context.object
    fps = context.scene.render.fps
    stage.animate(context.object, "location", lambda frame: (start + speed * (frame - 1) / fps, 1.2, 0))
    return cast(Object, context.object)


def night(vehicle: Object) -> None:
    """Puts out the sky, and lights the street lamps and the van's headlights."""
    stage.surroundings("night", strength=0.08)
    for x in _POSTS:
        stage.lamp("POINT", (x, KERB - 0.5, 3.88), 400, (1, 0.72, 0.42))
    for y in (-0.6, 0.6):
        headlight = stage.lamp("SPOT", (2.36, y, 0.88), 900, (1, 0.95, 0.85))
        headlight.parent, headlight.rotation_euler.y = vehicle, -1.5


def camera() -> None:
    stage.camera((8.5, -4.2, 1.3), (-1, 4, 1.7), 26)
