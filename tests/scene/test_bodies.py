"""What is rendered and touches, prints, however it is moved. Nothing else does."""

import math

import bpy
import numpy as np
import pytest

import studio
from stage import activate, box

START, END = (-0.75, 0, 0.16), (0.75, 0, 0.16)
ALONG = [(x, 0) for x in np.linspace(-0.7, 0.7, 57)]
FLOOR = 0.01  # under a ball of radius 0.15 whose centre is at 0.16


def snow_after(frames=4, resolution=192, **options):
    ground = studio.plane()
    bpy.ops.petrichor.add_footprints(resolution=resolution)
    studio.bake(ground, frames, **options)
    return ground


def empty():
    bpy.ops.object.empty_add()
    return bpy.context.object


def by_keys():
    studio.key(studio.sphere(), "location", {1: START, 4: END})


def by_parent():
    studio.carried([studio.sphere()], {1: START, 4: END})


def by_driver():
    ball = studio.sphere(location=START)
    ball.driver_add("location", 0).driver.expression = "frame * 0.5 - 1.25"


def by_shape_key():
    ball = studio.sphere(location=START)
    ball.shape_key_add()
    moved = ball.shape_key_add()
    for point in moved.data:
        point.co.x += 1.5
    studio.key(moved, "value", {1: 0, 4: 1})


def by_bone():
    ball = studio.sphere(location=START)
    bpy.ops.object.armature_add()
    rig = ball.modifiers.new("Rig", "ARMATURE").object = bpy.context.object
    ball.vertex_groups.new(name=rig.data.bones[0].name).add(range(len(ball.data.vertices)), 1, "REPLACE")
    studio.key(rig.pose.bones[0], "location", {1: (0, 0, 0), 4: (1.5, 0, 0)})


def spinning():
    ball = studio.sphere()
    studio.key(ball, "location", {1: START, 4: END})
    studio.key(ball, "rotation_euler", {1: (0, 0, 0), 4: (0, 8.5, 0)})


def as_collection_instance():
    ball, collection = studio.sphere(), bpy.data.collections.new("Balls")
    ball.users_collection[0].objects.unlink(ball)
    collection.objects.link(ball)
    holder = empty()
    holder.instance_type, holder.instance_collection = "COLLECTION", collection
    studio.key(holder, "location", {1: START, 4: END})


def as_geometry_nodes_instance():
    holder = studio.plane()
    tree = holder.modifiers.new("Ball", "NODES").node_group = bpy.data.node_groups.new(
        "Ball", "GeometryNodeTree"
    )
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    kinds = "GeometryNodeMeshUVSphere", "GeometryNodeGeometryToInstance", "NodeGroupOutput"
    ball, instance, output = map(tree.nodes.new, kinds)
    ball.inputs["Radius"].default_value = 0.15
    tree.links.new(ball.outputs[0], instance.inputs[0])
    tree.links.new(instance.outputs[0], output.inputs[0])
    studio.key(holder, "location", {1: START, 4: END})


def as_curve():
    bpy.ops.curve.primitive_bezier_circle_add(radius=0.1, rotation=(math.pi / 2, 0, 0))
    bpy.context.object.data.bevel_depth = 0.05
    studio.key(bpy.context.object, "location", {1: START, 4: END})


def hidden_in_the_viewport():
    by_keys()
    bpy.context.object.hide_set(True)


def with_a_changing_vertex_count():
    by_keys()
    subdivision = bpy.context.object.modifiers.new("Subdivision", "SUBSURF")
    subdivision.subdivision_type = "SIMPLE"
    subdivision.driver_add("levels").driver.expression = "frame - 2"


@pytest.mark.parametrize(
    "make",
    [
        by_keys, by_parent, by_driver, by_shape_key, by_bone, spinning, as_collection_instance,
        as_geometry_nodes_instance, as_curve, hidden_in_the_viewport, with_a_changing_vertex_count,
    ],
)  # fmt: skip
def test_a_body_at_12_metres_a_second_leaves_an_even_groove(scene, make):
    make()
    ground = snow_after()
    floor = studio.heights_at(ground, ALONG, 4)
    assert np.ptp(floor) < 0.05 * (0.1 - floor.mean())
    assert floor.mean() == pytest.approx(FLOOR, abs=0.004)
    assert studio.heights_at(ground, [(0, 0.3)]) == pytest.approx(0.1, abs=1e-3)


def test_the_groove_grows_with_the_frames(scene):
    by_keys()
    ground = snow_after()
    places = [(-0.75, 0), (-0.25, 0), (0.75, 0)]
    pressed = [list(studio.heights_at(ground, places, frame) < 0.05) for frame in (0, 1, 2, 4, 9)]
    assert pressed == [[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1], [1, 1, 1]]


def test_a_jump_cut_leaves_no_streak(scene):
    places = {1: (-0.75, 0, 0.16), 2: (-0.7, 0, 0.16), 3: (0.7, 0, 0.16), 4: (0.75, 0, 0.16)}
    studio.key(studio.sphere(), "location", places)
    heights = studio.heights_at(snow_after(), [(-0.7, 0), (0, 0), (0.7, 0)], 4)
    assert heights == pytest.approx([FLOOR, 0.1, FLOOR], abs=0.005)


def hidden_from_render():
    by_keys()
    bpy.context.object.hide_render = True


def in_an_unrendered_collection():
    by_keys()
    ball, collection = bpy.context.object, bpy.data.collections.new("Hidden")
    ball.users_collection[0].objects.unlink(ball)
    collection.objects.link(ball)
    bpy.context.scene.collection.children.link(collection)
    collection.hide_render = True


def underneath():
    studio.key(studio.sphere(), "location", {1: (-0.75, 0, -0.2), 4: (0.75, 0, -0.2)})


def without_faces():
    for points in ([], [(0, 0, 0.01), (0.1, 0, 0.01)]):
        mesh = bpy.data.meshes.new("Loose")
        mesh.from_pydata(points, [], [])
        bpy.context.collection.objects.link(bpy.data.objects.new("Loose", mesh))


def a_room():
    box("Room", (0, 0, 2), (10, 10, 4.2))


@pytest.mark.parametrize(
    "make", [hidden_from_render, in_an_unrendered_collection, underneath, without_faces, a_room]
)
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
