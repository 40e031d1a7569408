"""What is rendered and touches, prints, however it is moved. Nothing else does."""

import bpy
import numpy as np
import pytest

import movers
import studio
from movers import END, START
from stage import activate

ALONG = [(x, 0) for x in np.linspace(-0.7, 0.7, 57)]
FLOOR = 0.01  # under a ball of radius 0.15 whose centre is at 0.16


def snow_after(frames=4, resolution=192, **options):
    ground = studio.plane()
    bpy.ops.petrichor.add_footprints(resolution=resolution)
    ground.petrichor.footprints.throw = 0  # Clods would land in the groove.
    studio.bake(ground, frames, **options)
    return ground


@pytest.mark.parametrize("make", [*movers.ALIKE, movers.as_curve])
def test_a_body_at_12_metres_a_second_leaves_an_even_groove(scene, make):
    make()
    ground = snow_after()
    floor = studio.heights_at(ground, ALONG, 4)
    assert np.ptp(floor) < 0.05 * (0.1 - floor.mean())
    assert floor.mean() == pytest.approx(FLOOR, abs=0.004)
    assert studio.heights_at(ground, [(0, 0.3)]) == pytest.approx(0.1, abs=1e-3)


def test_the_groove_grows_with_the_frames(scene):
    movers.by_keys()
    ground = snow_after()
    places = [(-0.75, 0), (-0.25, 0), (0.75, 0)]
    pressed = [list(studio.heights_at(ground, places, frame) < 0.05) for frame in (0, 1, 2, 4, 9)]
    assert pressed == [[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1], [1, 1, 1]]


def test_a_jump_cut_leaves_no_streak(scene):
    places = {1: (-0.75, 0, 0.16), 2: (-0.7, 0, 0.16), 3: (0.7, 0, 0.16), 4: (0.75, 0, 0.16)}
    studio.key(studio.sphere(), "location", places)
    heights = studio.heights_at(snow_after(), [(-0.7, 0), (0, 0), (0.7, 0)], 4)
    assert heights == pytest.approx([FLOOR, 0.1, FLOOR], abs=0.005)


@pytest.mark.parametrize("make", movers.UNFELT)
def test_these_leave_no_mark(scene, make):
    make()
    assert studio.baked(snow_after(resolution=64), "height", 4).min() == pytest.approx(0.1, abs=1e-3)


def test_a_chosen_collection_limits_the_bodies(scene):
    chosen = bpy.data.collections.new("Chosen")
    chosen.objects.link(studio.sphere(location=START))
    studio.sphere(location=END)
    ground = studio.plane()
    bpy.ops.petrichor.add_footprints(resolution=128)
    ground.petrichor.bodies = chosen
    studio.bake(ground, 1)
    assert studio.heights_at(ground, [START[:2], END[:2]], 1) == pytest.approx([FLOOR, 0.1], abs=0.005)


def path_of(ball):
    places = []
    for frame in range(1, 31):
        bpy.context.scene.frame_set(frame)
        places.append(tuple(ball.matrix_world.translation))
    bpy.context.scene.frame_set(1)
    return np.array(places)


@pytest.mark.parametrize(
    ("shape", "source"),
    [("CONVEX_HULL", "DEFORM"), ("BOX", "DEFORM"), ("MESH", "DEFORM"), ("MESH", "FINAL")],
)
def test_rigid_bodies_keep_their_paths(scene, shape, source):
    ball = studio.sphere(location=(-0.6, 0, 0.4))
    bpy.ops.rigidbody.object_add()
    ball.rigid_body.collision_shape = "SPHERE"
    ground = studio.plane(3, rotation=(0, 0.25, 0))
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    ground.rigid_body.collision_shape, ground.rigid_body.mesh_source = shape, source
    before, census = path_of(ball), studio.census()
    assert before[-1, 0] > 0

    bpy.ops.petrichor.add_footprints(resolution=96)
    assert path_of(ball) == pytest.approx(before, abs=1e-5)
    studio.bake(ground, 30, frame_start=20)
    assert path_of(ball) == pytest.approx(before, abs=1e-5)
    assert studio.baked(ground, "height", 30).min() < 0.05

    activate(ground)
    bpy.ops.petrichor.remove()
    assert path_of(ball) == pytest.approx(before, abs=1e-5)
    assert studio.census() == census
