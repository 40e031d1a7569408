"""On big ground, pages go where the bodies do, and the dense mesh where the camera is too."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import studio
from bl_ext.user_default.petrichor.addon.effects.ground.sim import archive
from bl_ext.user_default.petrichor.addon.nodes import edits
from stage import activate, box, camera, mesh, terrain

ACROSS = np.linspace(-0.2, 0.2, 81)


def hills(x, y):
    return 3 * math.sin(x / 17) * math.cos(y / 23) + 0.3 * math.sin(x / 3 + y / 4)


def dragged(x, y, z=0.0, width=0.1, length=3.0):
    """A post that goes through the ground, pulled along X."""
    block = box("Block", (0, 0, 0), (width, width, 1.5))
    studio.key(block, "location", {1: (x - length / 2, y, z), 4: (x + length / 2, y, z)})


def snowed(ground, /, **options):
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


def test_walks_far_apart_are_both_sharp_among_swaying_trees(scene):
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_10_cm_block_leaves_10_cm_from_end_to_end_of_141_m(scene):
    block = box("Block", (0, 0, 0), (0.1, 0.1, 0.3))
    block.rotation_euler.z = math.pi / 4
    studio.key(block, "location", {1: (-50, -50, 0.15), 24: (50, 50, 0.15)})
    ground = studio.plane(200)
    bpy.ops.petrichor.add_footprints(resolution=512)
    studio.bake(ground, 24)
    scene.frame_set(24)
    for along in np.linspace(-49, 49, 5):
        heights = studio.heights_at(
            ground, [(along + each / 2**0.5, along - each / 2**0.5) for each in ACROSS]
        )
        assert (heights < 0.05).sum() * (ACROSS[1] - ACROSS[0]) == pytest.approx(0.1, abs=0.02)


@pytest.mark.slow
def test_parked_things_sink_in_wherever_they_stand_and_a_house_costs_nothing(scene):
    dragged(0, 0, length=1)
    places = [(-80, 60), (33, -71), (90, 90)]
    for place in places:
        box("Crate", (*place, 0.12), (0.3, 0.3, 0.2))
    box("House", (-40, -40, 3), (20, 15, 6))
    ground = snowed(studio.plane(200))
    assert studio.heights_at(ground, places, 4) == pytest.approx(0.02, abs=0.003)
    assert studio.heights_at(ground, np.add(places, 0.5)) == pytest.approx(0.1, abs=0.003)
    assert studio.baked(ground, "settled_final", 4).size + studio.baked(ground, "live", 1).size < 4e6


def test_groups_that_a_bake_only_updates_are_those_that_it_would_build(scene):
    def constants():
        trees = ground.petrichor.footprints.tracks_group, ground.petrichor.effects["FOOTPRINTS"].lifter
        return [[edits.values((*node.inputs, *node.outputs)) for node in tree.nodes] for tree in trees], trees

    dragged(0, 0, length=1)
    ground = studio.plane(20)
    bpy.ops.petrichor.add_footprints(resolution=64)
    added, trees = constants()
    trees[0].nodes[0].label = "Not built again"
    ground.scale, ground.rotation_euler.z = (1.5, 0.8, 1), 0.4
    studio.set_all(ground.petrichor.footprints, {"depth": 0.2})
    studio.bake(ground, 1)
    updated = constants()[0]
    assert updated != added and trees[0].nodes[0].label
    for tree in trees:
        del tree["petrichor_source"]
    studio.bake(ground, 1)
    assert constants()[0] == updated and not trees[0].nodes[0].label


def test_settled_tracks_fill_and_blend_between_frames(scene):
    block = box("Block", (0, 0, 0), (0.3, 0.3, 0.2))
    studio.key(block, "location", {1: (5, 5, 0.1), 2: (5, 5, 1)})
    ground = studio.plane(30)
    bpy.ops.petrichor.add_footprints(ground="CLASSIC", resolution=128)
    ground.petrichor.footprints.fill_time = 1
    studio.bake(ground, 28)
    assert studio.baked(ground, "live", 14).size == 4
    found = [studio.heights_at(ground, [(5, 5)], frame)[0] for frame in (1, 7, 13, 19, 28)]
    assert found == pytest.approx([0, 0.025, 0.05, 0.075, 0.1], abs=0.001)
    scene.frame_set(14, subframe=0.5)
    assert studio.heights_at(ground, [(5, 5)]) == pytest.approx(0.1 * 13.5 / 24, abs=5e-4)


def test_detail_follows_the_camera_and_never_pops(scene):
    """With Reuse off, the viewport builds its mesh as a render does."""
    dragged(0, 0, length=0.4)
    ground = snowed(studio.plane(16), ground="CLASSIC")
    studio.shown(ground).modifiers["Petrichor Reuse"].show_viewport = False
    eye, counts, profiles = camera((0, -1, 1), (0, 0, 0), lens=35), [], []
    places = [(x, y) for x in (-0.1, 0.07) for y in ACROSS[26:55]]
    for distance in np.geomspace(4, 64, 49):
        eye.location = 0, -distance, distance
        profiles.append(studio.heights_at(ground, places, 4))
        counts.append(len(studio.evaluated_points(ground)))
    assert counts[0] > 6 * counts[-1] and profiles[0].min() < 0.002
    # A step of 6% goes at most a third of the way from one level to the next, so no wall jumps by its height.
    assert np.abs(np.diff(profiles, axis=0)).max() < 0.03
    eye.location, eye.rotation_euler.z = (0, -4, 4), math.pi
    assert len(studio.evaluated_points(ground, 4)) < counts[0] / 3


def test_the_displace_modifier_does_the_displacing(scene):
    dragged(0, 0, length=0.4)
    ground = snowed(studio.plane(16), ground="CLASSIC", resolution=192)
    studio.shown(ground).modifiers["Petrichor Displace"].strength *= 2
    assert studio.heights_at(ground, [(0, 0), (0, 1)], 4) == pytest.approx([0, 0.2], abs=0.002)
    for fit_map in (False, True):
        ground.petrichor.footprints.fit_map = fit_map
        studio.bake(ground, 4)
        assert studio.heights_at(ground, [(0, 1)], 4) == pytest.approx(0.1, abs=0.002)
    before = len(bpy.data.images)
    bpy.ops.petrichor.remove()
    assert before and not bpy.data.images and not bpy.data.textures


def test_tracks_stay_on_a_big_ground_that_bends(scene):
    dragged(3, 2, length=1)
    ground = terrain("Land", 20, 20, 4, lambda x, y: 0)
    ground.shape_key_add()
    moved = ground.shape_key_add()
    for point in moved.data:
        point.co.y += 2
        point.co.z += 0.02 * point.co.x
    studio.key(moved, "value", {1: 0, 4: 0, 6: 1})
    studio.key(bpy.data.objects["Block"], "location", {4: (3.5, 2, 0), 5: (3.5, 2, 9)})
    scene.frame_set(1)
    activate(ground)
    bpy.ops.petrichor.add_footprints(ground="CLASSIC", resolution=256)
    studio.bake(ground, 6)
    assert studio.heights_at(ground, [(3, 4), (3, 2)], 6) == pytest.approx([0.06, 0.16], abs=0.003)


def test_the_viewport_reads_very_many_pages_from_a_coarse_copy(scene, monkeypatch):
    monkeypatch.setattr(archive, "_MANY_CELLS", 0)
    block = box("Block", (0, 0, 0), (0.6, 0.6, 0.2))
    studio.key(block, "location", {1: (5, 5, 0.1), 2: (5, 5, 1)})
    ground = studio.plane(30)
    bpy.ops.petrichor.add_footprints(ground="CLASSIC", resolution=256)
    studio.bake(ground, 12)
    assert studio.baked(ground, "live", 12).size == 4
    places = [(5, 5), (5.1, 4.9), (5.5, 5), (5, 4.5)]
    assert studio.heights_at(ground, places, 12) == pytest.approx([0, 0, 0.1, 0.1], abs=0.002)
    maps = ground.petrichor.effects["FOOTPRINTS"].maps
    assert maps[archive.COARSE].image.has_data and not maps["settled_final"].image.has_data
    whole, coarse = (studio.baked(ground, name, 12) for name in ("settled_final", archive.COARSE))
    assert whole.size == 16 * coarse.size and coarse.mean((0, 1)) == pytest.approx(whole.mean((0, 1)), 0.01)


def test_seams_in_the_viewports_tracks_are_closed(scene):
    """Faces of two sizes meet across the track, so one side is cut once more than the other."""
    dragged(0, 0, length=1.5, width=0.3)
    places = [(x, y, 0) for y in (-3, 3) for x in (-3, 0, 12)]
    ground = snowed(mesh("Land", places, [(0, 1, 4, 3), (1, 2, 5, 4)]), ground="CLASSIC", resolution=192)
    across = np.linspace(-0.3, 0.3, 121)
    left, right = (studio.heights_at(ground, [(x, y) for y in across], 4) for x in (-1e-4, 1e-4))
    assert np.ptp(left) > 0.09 and left == pytest.approx(right, abs=0.003)
