"""Physics, constraints and the artist's own operations behave as if there were no effect."""

import bpy
import numpy as np
import pytest

import stage
import studio
import subjects
from subjects import MEMBRANE, SNOW, WATER

ops = bpy.ops
displacing = subjects.each([SNOW, WATER, MEMBRANE])


def play(last):
    for frame in range(1, last + 1):
        bpy.context.scene.frame_set(frame)


def raised(subject, obj):
    """Bakes the effect with a touch, so that the middle of the surface is displaced in frame 2."""
    subject.add(obj, resolution=32)
    ops.petrichor.add_touch(frame=1, location=(0, 0, 0), size=0.5)
    studio.bake(obj, 2)
    return obj


def floor():
    obj = studio.plane()
    ops.rigidbody.object_add(type="PASSIVE")
    return obj


def stone(x=0.0):
    obj = studio.sphere(location=(x, 0, 0.5), segments=8, ring_count=4)
    ops.rigidbody.object_add()
    obj.rigid_body.collision_shape = "SPHERE"
    return obj


@displacing
def test_a_stone_rests_on_a_floor_and_on_its_duplicate(scene, subject):
    raised(subject, floor())
    ops.object.duplicate()
    twin, twin.location.x = bpy.context.object, 5
    stones = stone(), stone(5)
    play(24)
    assert [each.matrix_world.translation.z for each in stones] == pytest.approx([0.15, 0.15], abs=0.02)
    assert studio.shown(twin).parent == twin and not studio.shown(twin).rigid_body
    assert np.ptp(studio.evaluated_points(twin, 2)[:, 2]) > 1e-3


def test_a_stone_rests_on_a_hill_that_was_edited_later(scene):
    ground = floor()
    ground.rigid_body.collision_shape, hill = "MESH", ground.modifiers.new("Hill", "DISPLACE")
    hill.mid_level, hill.strength = 0, 0.05
    SNOW.add(ground, resolution=32)
    hill.strength, falling = 0.2, stone()
    studio.bake(ground, 24)
    scene.frame_set(24)
    assert falling.matrix_world.translation.z == pytest.approx(0.35, abs=0.045)
    assert studio.heights_at(ground, [(0.7, 0.7)]) == pytest.approx(0.3, abs=1e-3)


@displacing
def test_a_rig_follows_the_surface_itself(scene, subject):
    surface = raised(subject, studio.plane())
    ops.object.empty_add(location=(0.1, 0, 1))
    follow = bpy.context.object.constraints.new("SHRINKWRAP")
    follow.target, follow.shrinkwrap_type, follow.project_axis = surface, "PROJECT", "NEG_Z"
    scene.frame_set(2)
    assert bpy.context.object.matrix_world.translation.z == pytest.approx(0, abs=1e-6)
    assert abs(studio.heights_at(surface, [(0.1, 0), (0.5, 0)])).max() > 1e-3


def test_cloth_lies_in_its_print_though_collision_was_added_later(scene):
    sheet = stage.terrain("Sheet", 0.6, 0.6, 4, lambda x, y: 0.3)
    sheet.modifiers.new("Cloth", "CLOTH")
    ground = SNOW.add()
    ops.object.modifier_add(type="COLLISION")
    studio.bake(ground, 16)
    assert studio.heights_at(sheet, [(0, 0)], 16) == pytest.approx(
        studio.heights_at(ground, [(0, 0)]), abs=0.01
    )


@displacing
def test_scale_can_be_applied(scene, subject):
    surface = floor()
    surface.scale = 0.5, 0.5, 1
    before = studio.evaluated_points(raised(subject, surface), 2)
    assert ops.object.transform_apply() == {"FINISHED"}
    bpy.context.view_layer.update()
    assert np.abs(studio.evaluated_points(surface, 2) - before).max() < 1e-5


@displacing
def test_deleting_the_surface_deletes_its_layer(scene, subject):
    raised(subject, studio.plane())
    ops.object.delete()
    bpy.context.view_layer.update()
    assert not scene.objects and "Plane" not in bpy.data.objects


@displacing
def test_deleting_the_layer_shows_the_surface_and_a_bake_brings_it_back(scene, subject):
    surface = raised(subject, studio.plane())
    before = studio.evaluated_points(surface, 2)
    bpy.data.objects.remove(studio.shown(surface))
    bpy.context.view_layer.update()
    assert surface.visible_camera and surface.display_type == "TEXTURED"
    studio.bake(surface)
    assert np.array_equal(studio.evaluated_points(surface, 2), before) and not surface.visible_camera


def test_the_layer_follows_its_object_out_of_sight_and_into_a_collection(scene):
    ground = SNOW.add(resolution=32)
    subjects.look_down()
    scene.render.film_transparent = True
    for frame in (1, 2):
        ground.hide_render = frame == 2
        ground.keyframe_insert("hide_render", frame=frame)
    covers = [
        (scene.frame_set(frame), studio.render(size=8, samples=1, alpha=True).mean())[1] for frame in (1, 2)
    ]
    assert covers == [1, 0]
    other = bpy.data.collections.new("Set")
    scene.collection.children.link(other)
    other.objects.link(ground)
    scene.collection.objects.unlink(ground)
    ground.hide_set(True)
    bpy.context.view_layer.update()
    assert studio.shown(ground).users_collection == (other,) and studio.shown(ground).hide_get()


def test_particles_that_are_added_to_the_ground_still_render(scene):
    ground, seed = (
        SNOW.add(resolution=32),
        stage.box("Post", (9, 0, 0), (1, 1, 1), stage.paint("Red", (1, 0, 0))),
    )
    settings = ground.modifiers.new("Posts", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.count, settings.hair_length, settings.particle_size = "HAIR", 4, 1, 0.4
    settings.render_type, settings.instance_object = "OBJECT", seed
    subjects.look_down()
    stage.sky((1, 1, 1))
    bpy.context.view_layer.update()
    red, green, _ = studio.render(size=32, samples=4).reshape(-1, 3).T
    assert 0.05 < (green < 0.3 * red).mean() < 0.3
    assert not ground.show_instancer_for_render


@pytest.mark.parametrize("output", ["Generated", "Object", "UV"])
def test_the_artists_texture_lies_on_the_layer_as_on_the_ground(scene, output):
    ground, material = studio.plane(), stage.paint("Own", (1, 1, 1))
    ground.data.materials.append(material)
    tree = material.node_tree
    tree.links.new(
        tree.nodes.new("ShaderNodeTexCoord").outputs[output],
        stage.node(material, "OUTPUT_MATERIAL").inputs[0],
    )
    subjects.look_down()
    before = studio.render(size=8, samples=1)
    stage.activate(ground)
    ops.petrichor.add_footprints(resolution=32, depth=0.01)
    assert np.abs(studio.render(size=8, samples=1) - before).max() < 0.02


def test_one_frame_alone_has_the_physics_that_the_bake_saw(scene, tmp_path, capfd):
    ground, falling = SNOW.add(floor(), resolution=32), stone()
    scene.frame_end = 24
    studio.bake(ground, frame_end=12)
    assert 'Also baked the physics of "Scene"' in capfd.readouterr().out
    falling.location.x = 0.5  # The next bake must not reuse that physics.
    studio.bake(ground)
    assert not studio.status(ground).out_of_date
    ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.context.scene.frame_set(24)
    assert bpy.data.objects["Sphere"].matrix_world.translation[:] == pytest.approx((0.5, 0, 0.15), abs=0.02)
    ops.petrichor.free_bake()
    assert not bpy.context.scene.rigidbody_world.point_cache.is_baked


def test_physics_that_the_artist_baked_or_that_is_far_away_is_left_alone(scene):
    ground = SNOW.add(floor(), resolution=32)
    stone()
    scene.rigidbody_world.point_cache.frame_end = 3
    ops.ptcache.bake_all()
    flag = stage.terrain("Flag", 1, 1, 2, lambda x, y: 30)
    cloth = flag.modifiers.new("Cloth", "CLOTH")
    studio.bake(ground, 3)
    ops.petrichor.free_bake()
    assert scene.rigidbody_world.point_cache.is_baked and not cloth.point_cache.is_baked


def test_a_bake_leaves_no_trace_of_its_reader(scene):
    heard, ground = [], SNOW.add(resolution=32)
    studio.bake(ground, 1)
    studio.bake(ground, 1)  # The guide's name comes round every second time.
    before = studio.census()
    studio.bake(ground, 2)
    bpy.app.handlers.render_post.append(lambda *_: heard.append(True))
    studio.bake(ground, 2)
    bpy.app.handlers.render_post.pop()
    assert studio.census() == before and not heard and scene.render.engine == studio.EEVEE
