"""A toy boat rounds a rock, and its wake casts light on the sand."""

import math

from bpy.types import Object
from mathutils import Vector, noise

import stage
from stage import context, ops

_SPEED = 0.72  # m/s
_COURSE_RADIUS = 7.0  # m


def toy_boat() -> Object:
    """Its bow points along +X."""
    points, faces = [], []
    for station in range(13):
        along = station / 12
        beam = 0.085 * (1 - max(along - 0.35, 0) ** 2.2 / 0.65**2.2) * min(0.8 + along * 0.7, 1) + 0.001
        for rib in range(9):
            angle = math.pi * rib / 8
            rise = 0.05 + 0.025 * along**2
            drop = (rise + 0.035) * math.sin(angle) ** 0.7
            points.append((0.5 * (along - 0.5) - 0.5 * drop * along**4, beam * math.cos(angle), rise - drop))
    for first in range(0, 108, 9):
        faces += [(first + r, first + 9 + r, first + 9 + (r + 1) % 9, first + (r + 1) % 9) for r in range(9)]
    hull = stage.mesh("Boat", points, [*faces, range(9)])
    white = stage.paint("Deck", (0.8, 0.76, 0.68), 0.4)
    mesh = stage.get_mesh(hull)
    mesh.materials.append(stage.paint("Hull", (0.55, 0.03, 0.015), 0.25))
    mesh.materials.append(white)
    for face in mesh.polygons:
        face.material_index = face.index % 9 == 8
        face.use_smooth = face.index % 9 != 8 and face.index < 108
    dark = stage.paint("Roof", (0.02, 0.05, 0.12), 0.3)
    stage.box("Cabin", (-0.04, 0, 0.085), (0.16, 0.095, 0.07), white, 0.008).parent = hull
    stage.box("Windows", (-0.025, 0, 0.098), (0.133, 0.097, 0.022), dark, 0.006).parent = hull
    stage.box("Roof", (-0.04, 0, 0.124), (0.19, 0.115, 0.01), dark, 0.004).parent = hull
    return hull


def _rock(place: tuple[float, float, float], radius: float) -> None:
    ops.mesh.primitive_ico_sphere_add(subdivisions=5, location=place)
    rock = context.object
    rock.name = "Rock"
    rock.data.materials.append(stage.paint("Rock", (0.035, 0.03, 0.026), 0.6))
    for vertex in rock.data.vertices:
        vertex.co *= radius * (1 + 0.25 * noise.fractal(vertex.co * 1.1 + Vector(place), 1.1, 2, 6))


def make() -> int:
    context.scene.frame_end, context.scene.render.fps = 48, 12
    stage.surroundings("sunset", turn=-200, strength=2.0)
    stage.sun(55, 150, 4.0, (1, 0.94, 0.84))
    stage.camera((2.7, -0.85, 1.9), (0.0, -0.02, 0), 56)
    context.scene.view_settings.look = "AgX - Medium High Contrast"
    # EEVEE refracts only what is in the picture, and the view through the water dips below it.
    context.scene.eevee.use_overscan, context.scene.eevee.overscan_size = True, 12
    _rock((-0.42, 0.33, -0.07), 0.19)

    boat = toy_boat()
    heading = {frame: (frame - 40) / 12 * _SPEED / _COURSE_RADIUS for frame in range(1, 49)}
    stage.animate(
        boat,
        "location",
        lambda f: (
            _COURSE_RADIUS * math.sin(heading[f]),
            _COURSE_RADIUS * (1 - math.cos(heading[f])) - 0.1,
            0,
        ),
    )
    stage.animate(boat, "rotation_euler", lambda frame: (0, 0, heading[frame]))
    sand_colour = 0.5, 0.45, 0.3
    sand = stage.paint("Sand", sand_colour, 0.9)
    stage.box("Sand", (0, 0, -0.4), (30, 30, 0.1), sand)

    pond = stage.terrain("Pond", 3.9, 3.6, 3, lambda x, y: 0)
    pond.location = (-0.45, 0.5, 0)
    ops.petrichor.add_ripples(medium="WATER", resolution=400)
    ripples = context.object.petrichor.ripples
    ripples.edges, ripples.depth, ripples.caustics = "ABSORB", 0.35, True
    ripples.body_strength = 1.4
    look = stage.node(context.object.active_material, "GROUP")
    stage.set_inputs(look, {"Color": (0.01, 0.25, 0.32, 1)})
    stage.set_inputs(look, {"Murk": 0.9, "Murk Color": (0.001, 0.008, 0.016, 1)})

    tree = stage.get_tree(sand)
    light = tree.nodes.new("ShaderNodeGroup")
    light.node_tree, light.location = ripples.caustics_group, (-500, 300)  # type: ignore[attr-defined]
    stage.set_inputs(light, {"Color": (*sand_colour, 1)})
    tree.links.new(light.outputs["Color"], stage.node(sand, "BSDF_PRINCIPLED").inputs["Base Color"])
    return 48
