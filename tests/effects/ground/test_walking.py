"""Planted feet press, swinging ones scuff, and what slides or rolls ploughs."""

import math

import bpy
import numpy as np
import pytest

import models
import studio
from models import made_or_downloaded
from stage import box


def baked(last, **settings):
    ground = studio.plane(3)
    bpy.ops.petrichor.add_footprints(resolution=192)
    studio.set_all(ground.petrichor.footprints, {"throw": 0} | settings)
    studio.bake(ground, last)
    return ground


def deep_share(ground, frame, low, high):
    """Of the way from one Y to another, the share over which something is pressed more than half down."""
    rows = studio.baked(ground, "height", frame)[3:-3, 3:-3].min(1)
    y = (np.arange(len(rows)) + 0.5) / len(rows) * 3 - 1.5
    return (rows[(y > low) & (y < high)] < 0.05).mean()


def parented(*parts):
    root = bpy.data.objects.new("Root", None)
    bpy.context.collection.objects.link(root)
    for part in parts:
        part.parent = root


def shuffler():
    """Its feet never leave the floor. Each stands for 4 frames, and slides 0.8 m in the next 4."""
    trunk = box("Trunk", (0, 0, 0), (0.4, 0.3, 0.8))
    studio.key(trunk, "location", {1: (0, -1, 1), 21: (0, 1, 1)})
    feet = [box("Foot", (0, 0, 0), (0.08, 0.12, 0.2)) for _ in range(2)]
    for foot, x, lead in zip(feet, (-0.1, 0.1), (0, 4), strict=True):
        steps = range(1 - lead, 30, 4)
        studio.key(
            foot, "location", {f: (x, -1 + 0.8 * (n // 2) - 0.1 * lead, 0.1) for n, f in enumerate(steps)}
        )
    parented(trunk, *feet)


@pytest.mark.parametrize(("wading", "least", "most"), [(False, 0.2, 0.45), (True, 1, 1)])
def test_feet_that_shuffle_leave_prints_unless_they_wade(scene, wading, least, most):
    shuffler()
    ground = baked(21, wading=wading)
    assert least <= deep_share(ground, 21, -0.8, 0.8) <= most
    assert 0.07 < studio.heights_at(ground, [(-0.1, 0.2)], 21) < 0.095 or wading


@made_or_downloaded(models.quadruped, "Fox.glb")
def test_a_stock_walk_prints_at_the_default_depth(scene, load):
    model = load()
    rig = next(obj for obj in model if obj.type == "ARMATURE")
    rig.animation_data.action = next(action for action in bpy.data.actions if "Walk" in action.name)
    studio.carried(model, {1: (0, 0.4, 0), 17: (0, 0.4 - 1.1 * 16 / 24, 0)})
    bpy.data.objects["Root"].scale = (0.01,) * 3
    ground, areas = baked(17), []
    for wading in (False, True):
        ground.petrichor.footprints.wading = wading
        studio.bake(ground, 17)
        areas.append(np.count_nonzero(studio.baked(ground, "height", 17) < 0.06))
    assert 20 < areas[0] < (1 if load is models.quadruped else 0.8) * areas[1]  # Ours lifts its feet well.


def test_a_sledge_behind_a_walker_and_a_wheel_that_spins_backwards_plough(scene):
    shuffler()
    sledge, wheel = box("Sledge", (0, 0, 0), (0.1, 0.3, 0.2)), studio.sphere(0.2)
    studio.key(sledge, "location", {1: (0.8, -1, 0.1), 21: (0.8, 1, 0.1)})
    studio.key(wheel, "location", {1: (-0.8, -1, 0.2), 21: (-0.8, 1, 0.2)})
    studio.key(wheel, "rotation_euler", {1: (0, 0, 0), 21: (3 * math.pi, 0, 0)})
    sledge.parent = wheel.parent = bpy.data.objects["Root"]
    places = [(x, y) for x in (-0.8, 0.8) for y in np.linspace(-0.9, 0.9, 30)]
    assert studio.heights_at(baked(21), places, 21).max() < 0.01


def test_a_digger_s_bucket_ploughs(scene):
    base, bucket = box("Base", (0, 1, 0.5), (1, 0.8, 1)), box("Bucket", (0, 0, 0), (0.2, 0.2, 0.2))
    studio.key(bucket, "location", {1: (0, -1.2, 0.1), 8: (0, 0, 0.1)})
    parented(base, bucket)
    assert deep_share(baked(8), 8, -1.1, 0) == 1
