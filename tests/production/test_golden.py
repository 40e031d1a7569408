"""Each effect, baked and rendered in Cycles, against a small picture in golden/.

After a deliberate change of look, record the pictures again on Blender 4.5 and then on 5.2, and open each
before you commit it:

    PETRICHOR_RECORD_GOLDEN=1 python3 scripts/test.py tests/production/test_golden.py -k snow

Run with -s to see how far each render is from its picture. A render that fails is saved in out/golden/.
"""

import functools
import os
from pathlib import Path

import bpy
import numpy as np
import pytest
from PIL import Image

import optics
import studio
from environment import ROOT
from stage import activate, box, camera, node, paint, sky, sun

ops = bpy.ops.petrichor
FOLDER = Path(__file__).parent / "golden"
FAILED = ROOT / "out" / "golden"
SIZE, FRAME = 64, 3
# The root mean square of the difference, in levels of 255. It allows for another machine's rounding and
# for the noise of another Cycles seed.
TOLERANCE = 3.0
# From the same bake, Blender 4.5 scatters droplets differently and reflects a bump differently.
OWN_PICTURE_IN_4_5 = {"rain_glass", "membrane"}


def chessboard(place, square, rotation=optics.UPRIGHT):
    """A glowing board, which shows any bend and adds no noise."""
    material = paint("Board", (0, 0, 0))
    tree = material.node_tree
    geometry, squares = tree.nodes.new("ShaderNodeNewGeometry"), tree.nodes.new("ShaderNodeTexChecker")
    squares.inputs["Scale"].default_value = 1 / square
    squares.inputs["Color1"].default_value = 0.7, 0.45, 0.2, 1
    squares.inputs["Color2"].default_value = 0.08, 0.18, 0.35, 1
    tree.links.new(geometry.outputs["Position"], squares.inputs["Vector"])
    tree.links.new(squares.outputs["Color"], node(material, "OUTPUT_MATERIAL").inputs["Surface"])
    material.cycles.emission_sampling = "NONE"
    studio.plane(4, location=place, rotation=rotation).data.materials.append(material)


def unseen_ball(radius, height):
    """It crosses the origin and shows in no picture, so that only its marks tell the frames apart."""
    ball = studio.sphere(radius, segments=16, ring_count=8)
    studio.key(ball, "location", {1: (-0.07, -0.03, height), FRAME + 1: (0.1, 0.05, height)})
    ball.visible_camera = ball.visible_shadow = ball.visible_diffuse = False
    ball.visible_glossy = ball.visible_transmission = False


def add_classic_rain(operator, drop_size):
    operator(resolution=96, preset="CLASSIC")
    rain = bpy.context.object.petrichor.rain
    rain.seed, rain.drop_size, rain.lifetime = 1, drop_size, 0.15


# Each of these builds a scene without its effect, and returns the function that adds the effect.


def rain_glass():
    bpy.context.scene.render.fps = 6
    chessboard((0, 0.012, 0), 0.0107)
    optics.look(0.028)
    studio.pane(0.03)

    def add():
        ops.add_rain_glass(resolution=96, preset="DOWNPOUR")
        rain = bpy.context.object.petrichor.rain
        rain.seed, rain.rate, rain.droplets = 1, 600, 1

    return add


def wet_surface():
    sky((0.4, 0.4, 0.4))
    sun(30, 40, 2)
    optics.look(0.09)
    studio.pane(0.1).data.materials.append(paint("Paint", (0.6, 0.12, 0.05), 0.6))
    return lambda: add_classic_rain(ops.add_wet_surface, 0.025)


def ground(kind, sunlight):
    sky((0.15, 0.2, 0.3))
    sun(30, 120, sunlight)
    camera((0, -0.35, 0.6), (0, 0, 0.01), 100)
    unseen_ball(0.035, 0.037)
    studio.plane(0.32)

    def add():
        ops.add_footprints(resolution=64, ground=kind, depth=0.02)
        bpy.context.object.petrichor.footprints.throw = 0  # Clods would hide the track.
        if kind == "SNOW":  # At so few samples, the noise of subsurface scattering would hide the track.
            nodes = bpy.context.object.active_material.node_tree.nodes
            next(each for each in nodes if "Softness" in each.inputs).inputs["Softness"].default_value = 0

    return add


def ripples(medium, board_height, square):
    """The board is seen through the water, or mirrored in the membrane from behind the camera."""
    bpy.context.scene.render.fps = 12
    chessboard((0, 0, board_height), square, rotation=(0, 0, 0))
    camera((0, 0, 0.5), (0, 1e-4, 0), 80)
    unseen_ball(0.025, 0.012)
    studio.plane(0.26)

    def add():
        ops.add_ripples(resolution=48, medium=medium)
        bpy.context.object.petrichor.ripples.substeps = 1
        if medium == "WATER":
            bpy.context.object.petrichor.ripples.body_strength = 3
            bpy.context.object.petrichor.ripples.spray = 0  # Its rings would hide the wake.
            node(bpy.context.object.active_material, "GROUP").inputs["Murk"].default_value = 0.1

    return add


def screen_ripple():
    bpy.context.scene.render.fps = 16
    bpy.context.scene.render.compositor_device = "CPU"
    chessboard((0, 0.01, 0), 0.011)
    optics.look(0.1)

    def add():
        ops.add_screen_ripple(resolution=64)
        ops.add_touch(frame=1, size=0.3)

    return add


def lens():
    """It slides across the board, as a lens has no bake to change with the frame."""
    chessboard((0, 0.06, 0), 0.0131)
    optics.look(0.06)
    studio.key(optics.disc(), "location", {1: (-0.008, 0, 0), FRAME + 1: (0.004, 0, 0)})
    return lambda: ops.add_lens(sphere=8, cylinder=-4, axis=30)


def rain_on_a_lens():
    chessboard((0, 0.03, 0), 0.0131)
    optics.look(0.055)
    optics.disc()
    ops.add_lens(sphere=12)
    return lambda: add_classic_rain(ops.add_rain_glass, 0.012)


def weather(kind):
    """It begins in the picture's frame. By the next, the rain has dried and the snow is deep."""
    scene = bpy.context.scene
    sky((0.6, 0.7, 0.9))
    sun(30, 120, 1)
    camera((1, -5, 3), (0, 0, 0.2), 50)
    box("Roof", (-1, 0, 1), (1.6, 2, 0.05), paint("Tiles", (0.5, 0.1, 0.05), 0.7))
    studio.plane(8).data.materials.append(paint("Asphalt", (0.3, 0.3, 0.3), 0.9))

    def add():
        ops.add_weather(kind=kind, resolution=128)
        studio.key(scene.petrichor.weather, "rate", {1: 0, 2: 0, 3: 20, 4: 20 * (kind == "SNOW")})
        studio.key(scene.petrichor.weather, "pace", {3: 3000, 4: 100_000})
        activate(bpy.data.objects["Weather"])

    return add


SCENES = {
    "rain_glass": rain_glass,
    "wet_surface": wet_surface,
    "snow": functools.partial(ground, "SNOW", 3),
    "sand": functools.partial(ground, "SAND", 5),
    "mud": functools.partial(ground, "MUD", 20),
    "water": functools.partial(ripples, "WATER", -1.513, 0.13),
    "membrane": functools.partial(ripples, "MEMBRANE", 0.613, 0.083),
    "screen_ripple": screen_ripple,
    "lens": lens,
    "rain_on_a_lens": rain_on_a_lens,
    "weather_rain": functools.partial(weather, "RAIN"),
    "weather_snow": functools.partial(weather, "SNOW"),
}


def picture(frame=FRAME):
    """In levels of 255, top row first. A plain gamma stands in for Blender's views, which change."""
    bpy.context.scene.frame_set(frame)
    return np.round(255 * studio.render(size=SIZE, samples=16)[::-1].clip(0, 1) ** (1 / 2.2))


def distance(first, second):
    """Between the means of 2 by 2 pixels, which halves the noise of sampling."""
    blocks = (first - second).reshape(SIZE // 2, 2, SIZE // 2, 2, 3).mean((1, 3))
    return float(np.sqrt(np.mean(blocks**2)))


def set_up(name):
    """Builds the scene. Returns a function that adds its effect and bakes it."""
    scene = bpy.context.scene
    scene.frame_end, scene.cycles.diffuse_bounces = FRAME + 1, 0
    scene.render.resolution_x = scene.render.resolution_y = SIZE
    add, surface = SCENES[name](), bpy.context.object

    def add_and_bake():
        scene.frame_set(1)
        activate(surface)
        add()
        if name != "lens":
            studio.bake(bpy.context.object)

    return add_and_bake


def golden_path(name):
    is_separate = bpy.app.version < (5, 0, 0) and name in OWN_PICTURE_IN_4_5
    return FOLDER / f"{name}{'_4.5' if is_separate else ''}.png"


def save(pixels, path):
    Image.fromarray(pixels.astype(np.uint8)).save(path, optimize=True)


def record(name):
    """Writes the golden, unless the test would also pass without the effect or with it a frame out."""
    add_and_bake = set_up(name)
    faulty = {"absent": picture()}
    add_and_bake()
    faulty |= {"a frame early": picture(FRAME - 1), "a frame late": picture(FRAME + 1)}
    golden = picture()
    distances = {fault: round(distance(pixels, golden), 1) for fault, pixels in faulty.items()}
    assert min(distances.values()) > 2 * TOLERANCE, f"this scene would hide a fault: {distances}"
    save(golden, golden_path(name))


@pytest.mark.parametrize("name", SCENES)
def test_an_effect_renders_as_its_golden(scene, name):
    if os.environ.get("PETRICHOR_RECORD_GOLDEN"):
        record(name)
    else:
        set_up(name)()
    found = picture()
    error = distance(found, np.asarray(Image.open(golden_path(name)), float))
    print(f"\n{name}: {error:.2f}")
    if error >= TOLERANCE:
        FAILED.mkdir(parents=True, exist_ok=True)
        save(found, FAILED / f"{name}.png")
    assert error < TOLERANCE, f"the render is in {FAILED}"
