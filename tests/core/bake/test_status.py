"""A bake is called out of date when it is, and only then."""

import gc
import os

import bpy
import pytest

import effects
import studio
from bl_ext.user_default.petrichor.addon.bake import batch, estimates, thumbnail
from bl_ext.user_default.petrichor.addon.blender.read import digest
from bl_ext.user_default.petrichor.addon.gpu.field import Field
from stage import activate, box, camera, paint, sun


def ball():
    return bpy.data.objects["Ball"]


def bend(obj):
    obj.data.vertices[0].co.z += 0.001


def rename(obj):
    obj.name, ball().name = "Renamed", "Other"


def light_and_shoot(obj):
    sun(10, 10, 1)
    camera((0, 0, 1), (0, 0.1, 0))
    ball().data.materials.append(paint("Red", (1, 0, 0)))


def curve():
    return digest.motion_curves(ball())[0]


def far_scenery(obj):
    house = box("House", (5, 0, 0), (1, 1, 1))
    house.modifiers.new("Row", "ARRAY")
    street = bpy.data.collections.new("Street")
    street.objects.link(house)
    bpy.ops.object.collection_instance_add(collection="Street", location=(0, 9, 0))


CHANGES = {
    "a setting": (lambda obj: setattr(obj.petrichor.footprints, "depth", 0.02), ["settings"]),
    "a keyed setting": (lambda obj: obj.petrichor.footprints.keyframe_insert("depth"), ["settings"]),
    "the frame rate": (lambda obj: setattr(bpy.context.scene.render, "fps", 30), ["settings"]),
    "a touch": (lambda obj: bpy.ops.petrichor.add_touch(), ["settings"]),
    "the surface": (bend, ["geometry"]),
    "a body's mesh": (lambda obj: bend(ball()), ["geometry"]),
    "a body's modifier": (lambda obj: ball().modifiers.new("Thick", "SOLIDIFY"), ["geometry"]),
    "a hidden body": (lambda obj: setattr(ball(), "hide_render", True), ["geometry"]),
    "a key": (lambda obj: studio.key(ball(), "location", {5: (0, 0.02, 0), 6: (0, 0.02, 0)}), ["motion"]),
    "a body's scale": (lambda obj: setattr(ball(), "scale", (2, 2, 2)), ["motion"]),
    "gravity": (lambda obj: setattr(bpy.context.scene, "gravity", (1, 0, -9)), ["motion"]),
    "a new body": (lambda obj: box("Rock", (0, 0, 0), (0.01,) * 3), ["geometry", "motion"]),
    "an axis with no key": (lambda obj: setattr(ball().delta_location, "z", 0.01), ["motion"]),
    "a curve's modifier": (lambda obj: setattr(curve().modifiers[0], "strength", 0.5), ["motion"]),
    "easing": (lambda obj: setattr(curve().keyframe_points[0], "easing", "EASE_OUT"), ["motion"]),
    "a rig's control": (lambda obj: ball().__setitem__("Squash", 2), ["motion"]),
    "weights": (lambda obj: ball().vertex_groups.new().add([0], 1, "ADD"), ["geometry"]),
    "a keyed colour": (lambda obj: ball().keyframe_insert("color"), []),
    "far scenery": (far_scenery, []),
    "the current frame": (lambda obj: bpy.context.scene.frame_set(5), []),
    "a far prop": (lambda obj: box("House", (5, 0, 0), (1, 1, 1)), []),
    "light, camera and paint": (light_and_shoot, []),
    "names": (rename, []),
    "the selection": (lambda obj: activate(ball()), []),
    "our own modifiers": (lambda obj: setattr(obj.modifiers[-1], "show_viewport", False), []),
}


@pytest.mark.parametrize("change", CHANGES)
def test_what_puts_a_bake_out_of_date(scene, change):
    obj = effects.make("snow", last=2)
    obj.modifiers.new("Thick", "SOLIDIFY")
    obj.modifiers.move(len(obj.modifiers) - 1, 0)
    ball().modifiers.new("Round", "BEVEL")
    ball().keyframe_insert("delta_location", index=0)
    curve().modifiers.new("NOISE").strength = 0.001
    studio.bake(obj)
    CHANGES[change][0](obj)
    assert studio.status(obj).out_of_date == CHANGES[change][1]


@pytest.mark.parametrize("name", effects.NAMES)
def test_a_bake_is_in_date_after_saving_and_opening(scene, tmp_path, name):
    studio.bake(effects.make(name, last=2))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    status = studio.status(bpy.data.objects["Surface"])
    assert (status.baked, status.frames, status.out_of_date, status.missing_frames) == (True, [1, 2], [], [])


def test_rigs_physics_and_nodes_count_by_their_settings_and_not_their_frame(scene, tmp_path):
    ground = effects.make("snow", last=3)
    bpy.ops.object.armature_add()
    bone = bpy.context.object.pose.bones[0]
    studio.key(bone, "location", {1: (0, 0, 0), 3: (0.1, 0, 0)})
    ball().modifiers.new("Rig", "ARMATURE").object = bpy.context.object
    crate = box("Crate", (0, 0, 0.2), (0.02,) * 3)
    bpy.ops.rigidbody.object_add()
    bpy.ops.node.new_geometry_nodes_modifier()
    tree = crate.modifiers[0].node_group
    value = tree.nodes.new("ShaderNodeMath").inputs[0]
    bpy.ops.object.text_add()
    text = bpy.context.object.data
    ball().modifiers.new("Spray", "PARTICLE_SYSTEM")
    studio.bake(ground)
    scene.frame_set(2)
    tree.nodes[0].location.x += 50
    assert not studio.status(ground).out_of_date
    for owner, name, new in (
        (bone, "scale", (2, 2, 2)),
        (crate.rigid_body, "mass", 3),
        (value, "default_value", 2),
        (text, "body", "Hi"),
        (ball().particle_systems[0].settings, "count", 5),
    ):
        studio.bake(ground)
        setattr(owner, name, new)
        assert studio.status(ground).out_of_date, name


def test_frames_that_are_gone_or_cut_short_are_listed(scene):
    obj = effects.make("rain")
    studio.bake(obj)
    folder = studio.folder_of(obj)
    (folder / "fog_0003.exr").unlink()
    os.truncate(folder / "drops_0006.exr", 500)
    assert studio.status(obj).missing_frames == [3, 6]
    assert (
        thumbnail.draw(studio.effect(obj), 5)[..., 0].std() > 0.02
        and not thumbnail.draw(studio.effect(obj), 6).any()
    )
    (folder / "manifest.json").write_text("[")
    assert studio.status(obj).missing_frames == list(range(1, 9))


FAULTS = {
    "none": (lambda obj: None, None),
    "a lost file": (
        lambda obj: (studio.folder_of(obj) / "height_0002.exr").unlink(),
        "Frames missing or cut short: 1, from frame 2. Bake again",
    ),
    "a longer shot": (
        lambda obj: setattr(bpy.context.scene, "frame_end", 3),
        "The scene has frames that the bake lacks",
    ),
    "a moved body": (
        lambda obj: setattr(ball().delta_location, "y", 0.01),
        "Motion has changed. Bake again",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_each_render_warns_of_a_faulty_bake_that_it_shows(scene, tmp_path, capsys, fault):
    def warnings():
        capsys.readouterr()
        studio.render(size=8, samples=1)
        return [line for line in capsys.readouterr().out.splitlines() if line.startswith("Petrichor")]

    studio.bake(effects.make("snow", last=2))
    camera((0, 0, 1), (0, 0.1, 0))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    obj, (cause, words) = bpy.data.objects["Surface"], FAULTS[fault]
    cause(obj)
    wanted = [f'Petrichor: "Surface" may render wrongly. {words}'] if words else []
    assert [warnings(), warnings()] == [wanted] * 2
    obj.hide_render = True
    assert not warnings()


@pytest.mark.parametrize("name", ["rain", "sand", "water", "membrane", "screen"])
def test_the_estimate_of_gpu_memory_is_near_what_is_taken(scene, name):
    def taken():
        gc.collect()
        fields = [each for each in gc.get_objects() if isinstance(each, Field)]
        return sum(4 * each.size[0] * each.size[1] * each.channels for each in fields)

    obj = effects.make(name, 256, last=3)
    idle, steps = taken(), batch.bake(bpy.context, [studio.effect(obj)], range(1, 5))
    while next(steps).done < 2:
        pass
    share = (taken() - idle) / estimates.memory(studio.effect(obj))
    list(steps)
    print(f"{name}: {share:.2f} of the estimate")
    assert 0.5 < share <= 1
