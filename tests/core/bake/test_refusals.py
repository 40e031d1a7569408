"""A bake that cannot be made, or not all at once, says why and loses nothing."""

import contextlib
import gc

import bpy
import pytest

import effects
import studio
from bl_ext.user_default.petrichor.addon.bake import batch, estimates
from bl_ext.user_default.petrichor.addon.gpu import memory, program, source
from bl_ext.user_default.petrichor.addon.gpu.field import Field


def test_a_shader_that_fails_gives_one_error_and_keeps_the_last_bake(scene):
    obj = effects.make("water")
    studio.bake(obj)
    whole, before, shader = effects.files(obj), studio.census(), source.FOLDER / "lib" / "fetch.glsl"
    text = shader.read_text()
    program.release()
    try:
        shader.write_text(text + "not GLSL")
        with pytest.raises(RuntimeError, match="The graphics driver refused the shader") as error:
            bpy.ops.petrichor.bake()
    finally:
        shader.write_text(text)
    assert "Traceback" not in str(error.value)
    assert studio.census() == before and effects.same(effects.files(obj), whole)


def test_two_bakes_of_one_object_do_not_mix(scene):
    obj = effects.make("snow")
    with contextlib.closing(batch.bake(bpy.context, [studio.effect(obj)], range(1, 9))) as steps:
        next(steps)
        with pytest.raises(RuntimeError, match="Another process is baking"):
            bpy.ops.petrichor.bake()
        list(steps)
    assert not studio.status(obj).missing_frames


def test_what_cannot_fit_is_refused_at_once_with_the_figure(scene, monkeypatch):
    monkeypatch.setattr(memory, "limit", lambda: (6.4e9, "what the card can spare"))
    obj = effects.make("water")
    studio.bake(obj)
    obj.petrichor.resolution = 8192
    with pytest.raises(RuntimeError, match=r"needs about 1\d,\d+\.\d GB, and the disk .* Clean Cache"):
        bpy.ops.petrichor.bake(frame_end=100_000)
    with pytest.raises(RuntimeError, match=r"8192 texels needs about \d+\.\d GB of GPU memory"):
        bpy.ops.petrichor.bake(frame_end=1)
    assert not studio.status(obj).missing_frames


def test_bake_all_gives_the_same_frames_in_one_pass(scene):
    objects, alone, visits = [], [], []
    for name in ("water", "sand", "screen"):
        objects.append(effects.make(name))
    for obj in objects:
        studio.bake(obj)
        alone.append(effects.files(obj))
        bpy.ops.petrichor.free_bake()
    bpy.app.handlers.frame_change_post.append(
        lambda at, graph: visits.append((at == scene or graph.mode, at.frame_current))
    )
    bpy.ops.petrichor.bake_all()
    assert [frame for mode, frame in visits if mode is True] == [1, *range(1, 9), 1]  # a render visits first
    assert [frame for mode, frame in visits if mode == "RENDER"][-8:] == [*range(1, 9)]
    assert all(effects.same(effects.files(obj), each) for obj, each in zip(objects, alone, strict=True))


def test_surfaces_that_do_not_fit_together_take_turns(scene, monkeypatch):
    def taken():
        fields = [each for each in gc.get_objects() if isinstance(each, Field)]
        return sum(4 * each.size[0] * each.size[1] * each.channels for each in fields)

    objects = [effects.make(name, 128, last=3) for name in ("water", "sand", "membrane")]
    bpy.ops.petrichor.bake_all()
    together, visits = [effects.files(obj) for obj in objects], []
    limit = 1.2 * max(estimates.memory(studio.effect(obj)) for obj in objects)
    monkeypatch.setattr(memory, "limit", lambda: (limit, "the limit"))
    gc.collect()
    idle = taken()
    bpy.app.handlers.frame_change_post.append(
        lambda at: visits.append((at.frame_current, taken())) if at == scene else None
    )
    bpy.ops.petrichor.bake_all()
    assert [frame for frame, _ in visits] == [1, 1, 2, 3, 1] * 3
    assert limit / 3 < max(held for _, held in visits) - idle <= limit
    assert all(effects.same(effects.files(obj), each) for obj, each in zip(objects, together, strict=True))


@pytest.mark.parametrize(
    ("first", "last"), [(1_048_570, 1_048_575), (-1_048_575, -1_048_570), (2**31 - 2,) * 2]
)
def test_frames_beyond_blender_s_own_are_refused(scene, first, last):
    effects.make("snow")
    with pytest.raises(RuntimeError, match="Blender's own run from -1,048,574 to 1,048,574"):
        bpy.ops.petrichor.bake(frame_start=first, frame_end=last)


@pytest.mark.parametrize("name", ["rain", "snow", "water", "membrane"])
@pytest.mark.parametrize("fault", ["scale", "location", "rotation_euler", "parent", "unit"])
def test_a_transform_that_is_not_a_number_is_refused(scene, capsys, name, fault):
    obj = effects.make(name, 32, last=2)
    bare = studio.plane()
    for each in (obj, bare):
        if fault == "unit":
            scene.unit_settings.scale_length = float("nan")
        elif fault == "parent":
            each.parent = bpy.data.objects["Ball"]
            each.parent.scale.x = float("nan")
        else:
            getattr(each, fault)[0] = float("nan")
    for operator in (bpy.ops.petrichor.add_footprints, bpy.ops.petrichor.add_lens, lambda: studio.bake(obj)):
        with pytest.raises(RuntimeError, match="is not a number") as error:
            operator()
        assert "Traceback" not in str(error.value) + capsys.readouterr().err
