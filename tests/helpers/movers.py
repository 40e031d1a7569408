"""Ways to send a ball of radius 0.15 m from START to END over frames 1 to 4, and bodies that must not count.

Those that move an object's own origin return the object.
"""

import math

import bpy
import numpy as np

import studio
from stage import box, mesh

START, END = (-0.75, 0, 0.16), (0.75, 0, 0.16)


def empty():
    bpy.ops.object.empty_add()
    return bpy.context.object


def by_keys():
    ball = studio.sphere()
    studio.key(ball, "location", {1: START, 4: END})
    return ball


def by_parent():
    ball = studio.sphere()
    studio.carried([ball], {1: START, 4: END})
    return ball


def by_driver():
    ball = studio.sphere(location=START)
    ball.driver_add("location", 0).driver.expression = "frame * 0.5 - 1.25"
    return ball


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


def on_a_bone():
    bpy.ops.object.armature_add(location=np.subtract(START, (0, 0, 1)))
    rig, ball = bpy.context.object, studio.sphere()
    ball.parent, ball.parent_type, ball.parent_bone = rig, "BONE", rig.data.bones[0].name
    ball.rotation_euler.x = -math.pi / 2
    studio.key(rig.pose.bones[0], "location", {1: (0, 0, 0), 4: (1.5, 0, 0)})
    return ball


def by_follow_path():
    curve = bpy.data.curves.new("Path", "CURVE")
    curve.dimensions, curve.use_path, curve.path_duration = "3D", True, 3
    line = curve.splines.new("POLY")
    line.points.add(1)
    line.points[0].co, line.points[1].co = (*START, 1), (*END, 1)
    studio.key(curve, "eval_time", {1: 0, 4: 3})
    ball = studio.sphere()
    path = ball.constraints.new("FOLLOW_PATH").target = bpy.data.objects.new("Path", curve)
    bpy.context.collection.objects.link(path)
    return ball


def as_rigid_body():
    """It is thrown by its keys before the shot, and flies on by itself. The last key would take it away."""
    ball = studio.sphere()
    studio.key(ball, "location", {-2: (-2.25, 0, 0.16), 2: (-0.25, 0, 0.16), 3: (0, 0, 9)})
    bpy.ops.rigidbody.object_add()
    ball.rigid_body.linear_damping = 0
    for frame in (1, 2):
        ball.rigid_body.kinematic = frame == 1
        ball.rigid_body.keyframe_insert("kinematic", frame=frame)
    world = bpy.context.scene.rigidbody_world
    world.effector_weights.gravity, world.point_cache.frame_start, world.point_cache.frame_end = 0, -2, 4
    return ball


def as_baked_rigid_body():
    ball = as_rigid_body()
    with bpy.context.temp_override(point_cache=bpy.context.scene.rigidbody_world.point_cache):
        bpy.ops.ptcache.bake(bake=True)
    assert bpy.context.scene.rigidbody_world.point_cache.is_baked
    return ball


def as_particle():
    ball = studio.sphere(location=(0, 0, -9))
    emitter = mesh("Emitter", [START], [])
    given = emitter.modifiers.new("Ball", "PARTICLE_SYSTEM").particle_system.settings
    given.count, given.frame_start, given.frame_end, given.emit_from = 1, 1, 1, "VERT"
    given.normal_factor, given.object_align_factor, given.timestep = 0, (12, 0, 0), 1 / 24
    given.render_type, given.instance_object, given.particle_size = "OBJECT", ball, 1
    given.effector_weights.gravity = 0


def as_particle_shown_as_a_dot():
    """Artists keep a viewport light in this way."""
    as_particle()
    given = bpy.context.object.particle_systems[0].settings
    given.display_method, given.display_percentage = "DOT", 0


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


def as_text():
    bpy.ops.object.text_add(rotation=(math.pi / 2, 0, math.pi / 2))
    text = bpy.context.object
    text.data.body, text.data.extrude, text.data.size, text.data.offset_y = "T", 0.1, 0.8, -0.15
    studio.key(text, "location", {1: START, 4: END})


def shown_as_bounds():
    by_keys().display_type = "BOUNDS"


def hidden_in_the_viewport():
    by_keys()
    bpy.context.object.hide_set(True)


def with_a_changing_vertex_count():
    by_keys()
    subdivision = bpy.context.object.modifiers.new("Subdivision", "SUBSURF")
    subdivision.subdivision_type = "SIMPLE"
    subdivision.driver_add("levels").driver.expression = "frame - 2"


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
        studio.key(mesh("Loose", points, []), "location", {1: (-0.75, 0, 0), 4: (0.75, 0, 0)})


def a_room():
    box("Room", (0, 0, 2), (10, 10, 4.2))


BY_ORIGIN = [by_parent, by_driver, on_a_bone, by_follow_path, as_rigid_body, as_baked_rigid_body]
ALIKE = [
    by_keys, *BY_ORIGIN, by_shape_key, by_bone, spinning, as_particle, as_particle_shown_as_a_dot,
    as_collection_instance, as_geometry_nodes_instance, hidden_in_the_viewport, shown_as_bounds,
    with_a_changing_vertex_count,
]  # fmt: skip
UNFELT = [hidden_from_render, in_an_unrendered_collection, underneath, without_faces, a_room]
