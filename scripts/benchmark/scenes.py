"""The scenes for Petrichor and Dynamic Paint. Each returns the surface, and the bodies that mark it."""

import math
import random

import bpy
import numpy as np
from bpy.types import Object

import stage
import town
from stage import context, ops

Scene = tuple[Object, list[Object]]

_CROSSING_FRAMES = 23  # frames from one side to the other


def _swing(frame: int) -> float:
    """From -1 to 1 and back, at an even pace."""
    return 1 - 2 * abs((frame - 1) / _CROSSING_FRAMES % 2 - 1)


def _plane(side: float) -> Object:
    ops.mesh.primitive_plane_add(size=side)
    return context.object


def _ball(radius: float, segments: int = 32) -> Object:
    ops.mesh.primitive_uv_sphere_add(radius=radius, segments=segments, ring_count=segments // 2)
    return context.object


def wake() -> Scene:
    """A ball, partly sunk, crosses a 4 m pool at 2.5 m/s."""
    ball = _ball(0.15)
    stage.animate(ball, "location", lambda frame: (1.2 * _swing(frame), 0, 0.05))
    return _plane(4), [ball]


def lake(width: int) -> Scene:
    """A hull 6 m long runs at 10 m/s."""
    hull = _ball(1)
    hull.scale = 3, 1.2, 0.7
    stage.animate(hull, "location", lambda frame: (frame / 2.4 - 42, 0, 0.3))
    return _plane(width), [hull]


def trails() -> Scene:
    """A ball rolls across 4 m of ground, and a head of 15,744 triangles is dragged beside it."""
    ball = _ball(0.2)
    stage.animate(ball, "location", lambda frame: (1.5 * _swing(frame), -0.9, 0.14))
    stage.animate(ball, "rotation_euler", lambda frame: (0, 1.5 * _swing(frame) / 0.2, 0))
    ops.mesh.primitive_monkey_add(size=0.8, rotation=(math.pi / 2, 0, 0))
    head = context.object
    ops.object.modifier_add(type="SUBSURF")
    head.modifiers[0].levels = 2
    ops.object.modifier_apply(modifier=head.modifiers[0].name)
    stage.animate(head, "location", lambda frame: (1.3 * _swing(frame), 0.8, 0.2))
    return _plane(4), [ball, head]


def journey(metres: int) -> Scene:
    """A boot 10 cm wide is dragged across a field 1 km square, at 0.5 m a frame."""
    boot = stage.box("Boot", (0, 0, 0), (0.3, 0.1, 0.3))
    context.scene.frame_end = 2 * metres
    boot.rotation_euler.z = math.atan2(0.6, 0.8)
    stage.animate(boot, "location", lambda frame: (0.4 * frame - 400, 0.3 * frame - 300, 0.15))
    return _plane(1000), [boot]


def meadow(tufts: int) -> Scene:
    """A boot is dragged through tufts that are strewn over a field 60 m square."""
    boot, dice = stage.box("Boot", (0, 0, 0), (0.3, 0.1, 0.3)), random.Random(0)
    stage.animate(boot, "location", lambda frame: (0.1 * frame, 0, 0.15))
    places = [(dice.uniform(-30, 30), dice.uniform(-30, 30), 0) for _ in range(tufts)]
    field, tuft = stage.mesh("Meadow", places, []), stage.box("Tuft", (0, 0, 0), (0.05, 0.05, 0.3))
    tuft.parent, field.instance_type = field, "VERTS"
    return _plane(60), [boot]


def terrain(faces: int) -> Scene:
    """The trails' bodies on 200 m of ground with so many faces."""
    ground, bodies = trails()
    bpy.data.objects.remove(ground)
    # Blender's own Grid would leave half a gigabyte free in the heap, which would hide as much of the peak.
    return stage.activate(stage.terrain("Terrain", 200, 200, math.isqrt(faces), lambda x, y: 0)), bodies


def pane(side: float) -> Scene:
    """An upright square of glass."""
    glass = _plane(side)
    glass.rotation_euler.x = math.pi / 2
    return glass, []


def crowd(count: int) -> Scene:
    """Small balls in rows, each of which slides to and fro."""
    across, first, balls = math.ceil(math.sqrt(count)), _ball(0.03, 16), []
    for index in range(count):
        ball = first.copy() if index else first
        ball.delta_location = [3.6 * ((each + 0.5) / across - 0.5) for each in divmod(index, across)] + [0]
        if index:
            context.collection.objects.link(ball)
        else:
            stage.animate(ball, "location", lambda frame: (0.15 * _swing(frame), 0, 0.05))
        balls.append(ball)
    return _plane(4), balls


def dense(triangles: int) -> Scene:
    """One sliding bowl of about so many triangles."""
    bowl = stage.terrain("Bowl", 0.6, 0.6, round(math.sqrt(triangles / 2)), lambda x, y: 2 * (x * x + y * y))
    stage.animate(bowl, "location", lambda frame: (1.3 * _swing(frame), 0, 0.02))
    return _plane(4), [bowl]


def _scattered(count: int) -> list[Object]:
    """Crates in rows 3 m apart, under one keyed parent."""
    ops.object.empty_add()
    parent, across, crates = context.object, math.ceil(math.sqrt(count)), []
    stage.animate(parent, "location", lambda frame: (0.1 * _swing(frame), 0, 0))
    mesh = stage.box("Crate", (0, 0, -9), (0.3, 0.3, 0.3)).data
    for index in range(count):
        crates.append(bpy.data.objects.new("Crate", mesh))
        crates[-1].parent, crates[-1].scale = parent, (0.3, 0.3, 0.3)
        crates[-1].location = *(3 * each for each in divmod(index, across)), 0.15
        context.collection.objects.link(crates[-1])
    return crates


def props(count: int) -> Scene:
    crates = _scattered(count)
    return _plane(2), crates


def plots(count: int) -> Scene:
    """So many selected grounds, each under one of 2,000 crates."""
    crates, grounds = _scattered(2000), [_plane(2) for _ in range(count)]
    for index, ground in enumerate(grounds):
        ground.location.y = 3 * index
        ground.select_set(True)
    return grounds[-1], crates


def street() -> Scene:
    """The demo's, under a plain sky."""
    stage.sky((0.55, 0.63, 0.78))
    town.houses()
    town.camera()
    return town.road(), [town.van(-12, 2)]


def night() -> Scene:
    road, (van,) = street()
    town.night(van)
    return road, [van]


def houses(count: int) -> Scene:
    """The street, in a town 1 km wide. Each ten of so many more buildings share a material."""
    road, bodies = street()
    stage.terrain("Land", 1000, 1000, 50, lambda x, y: -0.05)
    across, block = math.ceil(math.sqrt(count)), stage.box("Block", (0, 0, -9), (10, 10, 8))
    for index in range(count):
        if index % 10 == 0:
            mesh = stage.get_mesh(block).copy()
            mesh.materials.append(stage.paint("Walls", (0.5, 0.4, index / count), 0.8))
        building = bpy.data.objects.new("Building", mesh)
        x, y = (960 * (each + 0.5) / across - 480 for each in divmod(index, across))
        building.location, building.scale = (x, y + math.copysign(15, y), 4), block.scale
        context.collection.objects.link(building)
    return road, bodies


def forest(count: int) -> Scene:
    """The street, among so many instances of a tree that has 20,000 triangles."""
    road, bodies = street()
    stage.terrain("Land", 1000, 1000, 50, lambda x, y: -0.05)
    dice = np.random.default_rng(0)
    leaves = dice.normal((0, 0, 6), 1.3, (20_000, 1, 3)) + dice.normal(0, 0.12, (20_000, 3, 3))
    tree = stage.mesh("Tree", leaves.reshape(-1, 3).tolist(), np.arange(60_000).reshape(-1, 3).tolist())
    x, y = dice.uniform(-250, 250, (2, count))
    tree.parent = stage.mesh("Forest", np.column_stack([x, y + np.copysign(12, y), 0 * x]).tolist(), [])
    tree.parent.instance_type = "VERTS"
    return road, bodies


def frame(surface: Object, is_glass: bool) -> None:
    """Fills the picture with the surface, unless the scene has its own camera."""
    if context.scene.camera:
        return
    stage.surroundings("city")
    is_upright = bool(surface.rotation_euler.x)
    stage.camera((0, -1, 0) if is_upright else (0, -1.6, 2.2), (0, 0, 0), 32 if is_upright else 50)
    if is_glass:
        glass = stage.paint("Plain Glass", (1, 1, 1), 0)
        stage.set_inputs(stage.node(glass, "BSDF_PRINCIPLED"), {"Transmission Weight": 1})
        glass.use_raytrace_refraction = context.scene.eevee.use_raytracing = True
        surface.active_material = glass
