"""The right frame of a bake shows: between frames, under Time Stretching, and when it is re-timed."""

import bpy
import numpy as np
import pytest

import stage
import studio
import subjects
from subjects import EVERY, ON_MESHES, SNOW, WATER


def at(subject, frame):
    bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)
    return subject.seen(studio.render(size=subjects.PIXELS, samples=1))


@subjects.each(ON_MESHES)
@pytest.mark.parametrize("first", [1, -5])
def test_a_subframe_lies_between_its_frames(scene, subject, first):
    subjects.crossed(subject, first)
    before, between, after = (at(subject, first + step) for step in (1, 1.25, 2))
    assert subjects.apart(between, 0.75 * before + 0.25 * after) < 0.03 < subjects.apart(before, after)


@subjects.each(EVERY)
def test_a_bake_is_shifted_slowed_and_repeated_without_baking_again(scene, subject):
    surface = subjects.crossed(subject)
    second, third = at(subject, 2), at(subject, 3)
    surface.petrichor.frame_offset = 10
    assert subjects.apart(at(subject, 12), second) < 1e-3 and np.abs(at(subject, 3)).max() < 1e-3
    surface.petrichor.time_scale = 0.5
    assert subjects.apart(at(subject, 13), second) < 1e-3
    # The screen's shading is not in proportion to its map.
    linear = (lambda shade: np.arctanh(np.log2(shade + 1))) if subject is subjects.SCREEN else np.asarray
    assert subjects.apart(linear(at(subject, 14)), (linear(second) + linear(third)) / 2) < 0.03
    surface.petrichor.repeat = True
    assert subjects.apart(at(subject, 7), second) < 1e-3 and subjects.apart(at(subject, 21), third) < 1e-3
    assert "settings" not in studio.status(surface).out_of_date


@subjects.each(EVERY)
def test_a_bake_follows_its_bodies_when_time_is_stretched_afterwards(scene, subject):
    surface = subjects.crossed(subject)
    expected = at(subject, 2)
    scene.render.frame_map_new = 300
    assert subjects.apart(at(subject, 6), expected) < 1e-3
    assert "motion" in studio.status(surface).out_of_date


@subjects.each([SNOW, subjects.RAIN])
def test_marks_end_at_the_body_when_a_stretched_scene_is_baked(scene, subject):
    scene.render.frame_map_new = 200
    ball = studio.sphere(segments=16, ring_count=8)
    studio.key(ball, "location", {1: (-0.75, 0, 0.1), 4: (0.75, 0, 0.1)})
    subjects.look_down()
    surface = subject.add()
    studio.bake(surface, 8)
    subject.wire(surface)
    row = np.abs(at(subject, 5)[subjects.PIXELS // 2])
    end = np.linspace(-1, 1, subjects.PIXELS)[row > 0.5 * row.max()].max()
    assert end == pytest.approx(0.12, abs=0.08)


def test_slow_motion_slows_the_waves(scene):
    def ring(stretch):
        scene = subjects.new_file()
        scene.render.frame_map_new, pond = 100 * stretch, WATER.add()
        bpy.ops.petrichor.add_touch(frame=1, location=(0, 0, 0), size=0.3)
        studio.bake(pond, 1 + 6 * stretch)
        return WATER.marks(pond, 1 + 6 * stretch)

    assert subjects.apart(ring(2), ring(1)) < 0.05


@subjects.each(ON_MESHES)
def test_a_run_up_opens_the_shot_as_if_it_had_been_baked_from_earlier(scene, subject):
    ball = studio.sphere(segments=16, ring_count=8)
    studio.key(ball, "location", {1: (-0.75, 0, 0.1), 5: (0.75, 0, 0.1)})
    surface = subject.add()
    studio.bake(surface, 5)
    expected = [subject.marks(surface, frame) for frame in (3, 4, 5)]
    surface.petrichor.run_up = 3
    assert studio.status(surface).out_of_date == ["settings"]
    studio.bake(surface, frame_start=4)
    assert np.array_equal([subject.marks(surface, frame) for frame in (3, 4, 5)], expected)
    assert studio.status(surface).frames == [4, 5] and not list(studio.folder_of(surface).glob("*0002.exr"))


def test_a_copy_of_an_image_node_plays_too(scene):
    ground = subjects.crossed(SNOW)
    tree = ground.active_material.node_tree
    node = tree.nodes.new("ShaderNodeTexImage")
    node.image = ground.petrichor.effects[0].maps["height"].image
    bpy.context.view_layer.update()
    scene.frame_set(3)
    assert node.image_user.frame_offset + node.image_user.frame_duration == 3


def test_whole_frames_cost_no_second_displacement(scene):
    second = studio.shown(subjects.crossed(SNOW)).modifiers["Petrichor Displace Next"]
    scene.render.frame_map_old, scene.render.frame_map_new = 100, 300
    strengths = [(scene.frame_set(frame), second.strength)[1] for frame in (3, 4, 6)]
    assert strengths == pytest.approx([0, 1 / 3, 0], abs=0.003) and strengths[2] == 0


def nla(ball, tmp_path):
    data = ball.animation_data
    data.nla_tracks.new().strips.new("Roll", 1, data.action)
    data.action = None
    return lambda: setattr(data, "use_nla", False)


def scene_property(ball, tmp_path):
    bpy.context.scene["lift"] = 0.0
    driver = ball.driver_add("delta_location", 2).driver
    target, driver.type = driver.variables.new().targets[0], "SUM"
    target.id_type, target.id, target.data_path = "SCENE", bpy.context.scene, '["lift"]'
    return lambda: bpy.context.scene.__setitem__("lift", 0.5)


def alembic(ball, tmp_path):
    def export():
        stage.activate(ball)
        bpy.ops.wm.alembic_export(filepath=str(tmp_path / "new.abc"), selected=True, as_background_job=False)
        (tmp_path / "new.abc").replace(tmp_path / "ball.abc")

    export()
    bpy.ops.wm.alembic_import(filepath=str(tmp_path / "ball.abc"), as_background_job=False)
    return lambda: (
        setattr(ball, "delta_scale", (2, 2, 2)),
        export(),
        setattr(ball, "delta_scale", (1, 1, 1)),
    )


def mask(ball, tmp_path):
    image = bpy.data.images.new("Mask", 4, 4)
    image.pixels = np.ones(64)
    image.filepath_raw, image.file_format = str(tmp_path / "mask.png"), "PNG"
    image.save()
    bpy.data.objects["Plane"].petrichor.rain.mask_image = image
    return lambda: image.pixels.foreach_set(np.zeros(64, "f4"))


@pytest.mark.parametrize("make", [nla, scene_property, alembic, mask])
def test_the_check_sees_a_change_and_not_a_first_save(scene, tmp_path, make):
    scene.frame_end, ball = 3, studio.sphere(segments=8, ring_count=4)
    studio.key(ball, "location", {1: (-0.75, 0, 0.1), 3: (0.75, 0, 0.1)})
    surface = subjects.RAIN.add()
    change = make(ball, tmp_path)
    studio.bake(surface)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.file.make_paths_relative()
    assert not studio.status(surface).out_of_date
    change()
    assert studio.status(surface).out_of_date
