"""A wood of pines whose needles are cards with holes, as those of tree libraries are."""

import math
import random

import numpy as np
from bpy.types import Collection, Material
from mathutils import Euler, Vector

import stage
import walker
from stage import Point, context, data

_HEIGHT, _WHORLS, _CARDS = 8.0, 22, 36  # m; rings of boughs; and cards on a bough of 2 m


def height(x: float, y: float) -> float:
    return 0.25 * math.sin(x / 4) * math.cos(y / 5) * min(max((abs(x) - 1.5) / 4, 0), 1)


def _needles() -> Material:
    """Returns a material with a spray of needles along its V."""
    v, u = np.indices((128, 128)) / 127
    across = np.abs(u - 0.5)
    is_needle = (np.sin((v - across) * 75) > -0.2) & (across < 0.5 * np.minimum(3 * v, 1.05 - v) ** 0.5)
    pixels = np.dstack([0.16 + 0.2 * across, 0.27 + 0.25 * across, 0.14 + 0 * u, is_needle | (across < 0.02)])
    image, material = data.images.new("Needles", 128, 128, alpha=True), stage.paint("Needles", (0, 0, 0), 0.6)
    image.pixels.foreach_set(pixels.astype(np.float32).ravel())  # type: ignore[arg-type]
    image.pack()
    tree, shader = stage.get_tree(material), stage.node(material, "BSDF_PRINCIPLED")
    picture = tree.nodes.new("ShaderNodeTexImage")
    picture.image = image  # type: ignore[attr-defined]
    tree.links.new(picture.outputs["Color"], shader.inputs["Base Color"])
    tree.links.new(picture.outputs["Alpha"], shader.inputs["Alpha"])
    return material


def _limb(start: Vector, end: Vector, radius: float) -> list[list[Point]]:
    """Returns the faces of a cone."""
    turn = (end - start).to_track_quat("Z", "Y")
    ways = [turn @ Vector((math.cos(n * math.tau / 6), math.sin(n * math.tau / 6), 0)) for n in range(7)]
    rings = [
        [(middle + way * size)[:] for way in ways] for middle, size in ((start, radius), (end, radius / 5))
    ]
    return [[rings[0][n], rings[0][n + 1], rings[1][n + 1], rings[1][n]] for n in range(6)]


def _pine() -> Collection:
    dice, wood, cards = random.Random(1), _limb(Vector((0, 0, -0.3)), Vector((0, 0, _HEIGHT)), 0.15), []
    for number in range(6 * _WHORLS):
        share, bearing = number / (6 * _WHORLS), number * 2.4 + dice.random()
        length = (2.3 - 2.1 * share) * dice.uniform(0.7, 1.1)
        start = Vector((0, 0, 1.9 + share * (_HEIGHT - 2)))
        way = Vector((math.cos(bearing), math.sin(bearing), 0.7 * share - 0.35)) * length
        wood += _limb(start, start + way, 0.008 + 0.012 * length)
        for _ in range(round(_CARDS * length / 2) + 6):
            tilt = (
                dice.gauss(-0.25, 0.3),
                dice.gauss(0, 0.45),
                bearing - math.pi / 2 + dice.uniform(-1.1, 1.1),
            )
            turn, root = Euler(tilt).to_matrix(), start + way * dice.uniform(0.25, 1)
            corners = (-0.12, 0, 0), (0.12, 0, 0), (0.12, 0.42, 0), (-0.12, 0.42, 0)
            cards.append([(root + turn @ Vector(each))[:] for each in corners])
    pine = data.collections.new("Pine")
    for name, faces, material in (
        ("Bark", wood, stage.mottled("Bark", (0.09, 0.055, 0.035), 0.9, 25)),
        ("Needles", cards, _needles()),
    ):
        indices = np.arange(4 * len(faces)).reshape(-1, 4).tolist()
        obj = stage.mesh(name, [point for face in faces for point in face], indices)
        stage.get_mesh(obj).materials.append(material)
        stage.get_mesh(obj).uv_layers.new()
        context.collection.objects.unlink(obj)
        pine.objects.link(obj)
    return pine


def plant(count: int) -> None:
    """Makes a clearing with a fence and a walker, and so many trees round it."""
    context.scene.view_settings.look = "AgX - Medium High Contrast"
    stage.sky((0.5, 0.6, 0.85), 0.9)
    stage.sun(20, 55, 3.0, (1, 0.85, 0.68))
    stage.camera((2.6, -7.5, 1.6), (-1.3, 1, 1.6), 28)
    pine, dice = _pine(), random.Random(3)
    far = [(dice.uniform(-75, 60), dice.uniform(15, 78), dice.uniform(0.8, 1.6)) for _ in range(count - 5)]
    for x, y, size in [(-3, 3, 1), (4, 6, 1), (-7, 8, 1.2), (-1, 12, 1), (-11, 2, 1), *far]:
        tree = data.objects.new("Pine", None)
        tree.instance_type, tree.instance_collection = "COLLECTION", pine
        tree.location, tree.scale, tree.rotation_euler.z = (
            (x, y, height(x, y)),
            (size,) * 3,
            dice.uniform(0, 6),
        )
        context.collection.objects.link(tree)
    timber = stage.mottled("Timber", (0.12, 0.08, 0.05), 0.8, 12)
    for number in range(5):
        stage.box("Post", (1.6, 1.3 * number - 2, 0.5), (0.12, 0.12, 1.1), timber)
    stage.box("Rail", (1.6, 0.6, 0.85), (0.05, 5.4, 0.1), timber)
    stage.ball("Boulder", (-2, -2.4, 0.05), 0.5, stage.mottled("Stone", (0.13, 0.125, 0.12), 0.9, 9))
    context.object.scale = 1.3, 1, 0.9
    walker.walk(lambda walked: Vector((0, 1.2 - walked, 0)))
    ground = stage.terrain("Ground", 160, 160, 160, height)
    stage.get_mesh(ground).materials.append(stage.mottled("Grass", (0.07, 0.08, 0.025), 0.9, 60))
