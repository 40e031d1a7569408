"""On big ground, the map and the dense mesh go where the bodies do."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import studio
from stage import activate, box, terrain

ACROSS = np.linspace(-0.2, 0.2, 81)


def hills(x, y):
    return 3 * math.sin(x / 17) * math.cos(y / 23) + 0.3 * math.sin(x / 3 + y / 4)


def dragged(x, y, z=0.0, width=0.1, length=3.0):
    """A post that goes through the ground, pulled along X."""
    block = box("Block", (0, 0, 0), (width, width, 1.5))
    studio.key(block, "location", {1: (x - length / 2, y, z), 4: (x + length / 2, y, z)})


def snowed(ground, **options):
    activate(ground)
    bpy.ops.petrichor.add_footprints(**{"resolution": 384} | options)
    studio.bake(ground, 4)
    return ground


def track_width(ground, x, y):
    heights = studio.heights_at(ground, [(x, y + across) for across in ACROSS], 4)
    untouched = np.linspace(heights[0], heights[-1], len(ACROSS))
    return (heights < untouched - 0.05).sum() * (ACROSS[1] - ACROSS[0])


@pytest.mark.parametrize("height", [None, hills])
def test_a_10_cm_block_leaves_a_10_cm_track_on_200_m(scene, height):
    dragged(61, -37, height(61, -37) if height else 0)
    ground = terrain("Land", 200, 200, 60, height) if height else studio.plane(200)
    places = np.random.default_rng(0).uniform(-99, 99, (60, 2))
    bare = studio.heights_at(ground, places)
    snowed(ground)
    widths = [track_width(ground, x, -37) for x in (60, 61, 62)]
    assert widths == pytest.approx([0.1] * 3, abs=0.03)
    assert studio.heights_at(ground, places) - bare == pytest.approx(0.1, abs=1e-3)
    assert len(studio.evaluated_points(ground)) < 300_000


def test_the_refined_ground_has_no_cracks_and_keeps_its_shape(scene):
    dragged(5, 5, hills(5, 5), length=1)
    ground = terrain("Land", 40, 40, 8, hills)
    places = np.random.default_rng(0).uniform(-1, 1, (1500, 2)) * np.geomspace(0.3, 14, 1500)[:, None] + 5
    places = places[np.abs(places[:, 1] - 5) > 0.2]
    bare = studio.heights_at(ground, places)
    assert studio.heights_at(snowed(ground, resolution=192), places, 4) - bare == pytest.approx(0.1, abs=2e-3)


def test_walks_far_apart_each_get_a_window_and_scenery_gets_none(scene):
    for x, y in ((-80, 70), (75, -60)):
        dragged(x, y, length=1)
    for x in (-50, 0, 50):
        tree = box("Tree", (x, x, 0), (0.5, 0.5, 8))
        tree.data.transform(Matrix.Translation((0, 0, 3.98)))
        studio.key(tree, "rotation_euler", {1: (0, 0, 0), 4: (0.005, 0, 0)})
    studio.key(studio.sphere(), "location", {1: (-90, -90, 5), 4: (90, 90, 5)})
    ground = snowed(studio.plane(200))
    assert ground.petrichor.effects[-1].texel < 0.015
    assert [track_width(ground, -80, 70), track_width(ground, 75, -60)] == pytest.approx([0.1] * 2, abs=0.03)


def test_a_second_bake_follows_the_bodies_and_leaves_one_guide(scene):
    dragged(10, 10, length=1)
    ground = snowed(studio.plane(100), resolution=192)
    bpy.data.objects.remove(bpy.data.objects["Block"])
    dragged(-30, 5, length=1)
    studio.bake(ground, 4)
    assert [track_width(ground, 10, 10), track_width(ground, -30, 5)] == pytest.approx([0, 0.1], abs=0.03)
    assert sum("Guide" in obj.name for obj in bpy.data.objects) == 1


def test_the_survey_leaves_a_rigid_body_on_its_path(scene):
    ball = studio.sphere(location=(-0.6, 0, 0.4))
    bpy.ops.rigidbody.object_add()
    ball.rigid_body.collision_shape = "SPHERE"
    ground = studio.plane(50, rotation=(0, 0.25, 0))
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    for frame in range(1, 21):
        scene.frame_set(frame)
    x, y, z = ball.matrix_world.translation
    scene.frame_set(1)
    bpy.ops.petrichor.add_footprints(resolution=128)
    studio.bake(ground, 20, frame_start=12)
    assert studio.heights_at(ground, [(x, y)], 20) + x * math.tan(0.25) < 0.06
    assert tuple(ball.matrix_world.translation) == pytest.approx((x, y, z), abs=1e-5)


def test_a_map_coarser_than_the_feet_gets_a_warning(scene):
    dragged(0, 0)
    ground = snowed(studio.plane(200), resolution=192)
    assert ground.petrichor.footprints.foot_width == pytest.approx(0.1, abs=0.01)
    assert not studio.warning(ground)
    ground.petrichor.footprints.fit_map = False
    studio.bake(ground, 4)
    assert "0.1 texels wide" in studio.warning(ground)
