"""Add Float."""

import bpy
import numpy as np
import pytest

import studio
from bl_ext.user_default.petrichor.addon.ui import refresh
from stage import activate, box

ops = bpy.ops.petrichor


def pond(side=4, level=0.0, **settings):
    made = studio.plane(side, location=(0, 0, level))
    ops.add_ripples(resolution=64)
    with refresh.held():
        for name, value in settings.items():
            setattr(made.petrichor.ripples, name, value)
    return made


def floated(obj, density=0.25):
    activate(obj)
    ops.add_float()
    obj.petrichor.floating.density = density
    return obj


def poses(obj, frames):
    return np.array([bpy.context.scene.frame_set(frame) or np.array(obj.matrix_world) for frame in frames])


@pytest.mark.parametrize("density", [0.1, 0.5, 0.9])
def test_a_float_displaces_its_weight(scene, density):
    scene.frame_end = 2
    pond(level=3)
    crate, ball = (
        floated(box("Crate", (1, 0, 5), (0.5, 0.4, 0.3)), density),
        floated(studio.sphere(0.2), density),
    )
    draughts = [3 - studio.evaluated_points(each)[:, 2].min() for each in (crate, ball)]
    cap = draughts[1] / 0.2
    print(f"at {density}: a crate is {draughts[0] / 0.3:.3f} under, and a ball {cap**2 * (3 - cap) / 4:.3f}")
    assert (draughts[0] / 0.3, cap**2 * (3 - cap) / 4) == pytest.approx((density, density), abs=0.01)


def test_a_small_float_follows_long_waves_and_keeps_its_path(scene):
    scene.frame_end = 24
    water = pond(spray=0, body_strength=0)
    ops.add_touch(frame=2, location=(-1, -0.6, 0), size=1.2, strength=0.3)
    carrier = bpy.data.objects.new("Carrier", None)
    scene.collection.objects.link(carrier)
    box("Duck", (0, 0, 0), (0.1, 0.08, 0.02)).parent = carrier
    studio.key(carrier, "location", {1: (0, 0, 1), 24: (0.3, 0, 1)})
    studio.key(carrier, "rotation_euler", {1: (0, 0, 0), 24: (0, 0, 2)})
    frames = range(8, 25, 4)
    path = poses(carrier, frames)
    floated(carrier, 0.5)
    studio.bake(water, 24)
    assert not studio.status(water).out_of_date
    found = poses(carrier, frames)
    assert found[:, :2, 3] == pytest.approx(path[:, :2, 3]) and found[:, :2, 0] == pytest.approx(
        path[:, :2, 0], abs=0.03
    )
    steps = np.array([(0, 0), (0.05, 0), (-0.05, 0), (0, 0.05), (0, -0.05)])
    heights = np.array(
        [studio.heights_at(water, pose[:2, 3] + steps, f) for pose, f in zip(found, frames, strict=True)]
    )
    slopes = (heights[:, 1::2] - heights[:, 2::2]) / 0.1
    assert np.abs(found[:, 2, 3] - heights[:, 0]).max() < 0.15 * np.abs(heights[:, 0]).max()
    assert np.abs(-found[:, :2, 2] - slopes).max() < 0.25 * np.abs(slopes).max() > 0.005
    activate(water)
    ops.free_bake()
    assert np.abs(poses(carrier, frames)[:, 2, 3]).max() < 1e-3


def test_a_float_rides_the_breeze_and_the_fine_waves_of_a_lake(scene):
    scene.frame_end = 10
    lake = pond(16, breeze=7, spray=0)
    ops.add_touch(frame=2, location=(0.1, 0, 0), size=0.3, strength=0.3)
    studio.bake(lake, 10)
    leaf = floated(box("Leaf", (0, 0, 0), (0.03, 0.03, 0.002)), 0.5)
    frames = range(4, 11, 2)
    heights = np.array([studio.heights_at(lake, [(0, 0)], frame)[0] for frame in frames])
    assert np.abs(poses(leaf, frames)[:, 2, 3] - heights).max() < 0.25 * np.abs(heights).max() > 1e-3


def test_waves_pass_under_a_float_and_a_second_bake_is_the_same(scene):
    scene.frame_end = 12
    water = pond()
    ops.add_touch(frame=1, location=(-0.6, 0, 0), size=0.5)
    studio.bake(water, 12)
    alone = studio.baked(water, "height", 12)
    raft = floated(box("Raft", (0, 0, 0), (0.5, 0.5, 0.1)))
    for _ in range(2):
        studio.bake(water, 12)
        assert np.array_equal(studio.baked(water, "height", 12), alone)
    assert np.ptp(poses(raft, range(1, 13))[:, 2, 3]) > 1e-3


def test_remove_undoes_it_and_a_copy_keeps_riding(scene):
    scene.frame_end = 4
    water = pond()
    ops.add_touch(frame=1, size=0.8)
    studio.bake(water, 4)
    crate = box("Crate", (0.1, 0, 1), (0.3, 0.3, 0.3))
    still, before = poses(crate, [4]), studio.census()
    riding = poses(floated(crate), [4])
    bpy.ops.object.duplicate()
    twin = bpy.context.object
    activate(crate)
    ops.remove()
    assert np.array_equal(poses(crate, [4]), still) and np.allclose(poses(twin, [4]), riding)
    activate(twin)
    ops.remove()
    bpy.data.batch_remove([twin, twin.data])
    assert studio.census() == before and not crate.constraints


@pytest.mark.parametrize(
    ("fault", "words"),
    [("dry", "no water under"), ("empty", "nothing that renders"), ("physics", "keyframes")],
)
def test_what_cannot_float_is_refused_and_left_alone(scene, fault, words):
    scene.frame_end = 2
    pond()
    obj = activate(box("Crate", (9 * (fault == "dry"), 0, 0), (0.3, 0.3, 0.3)))
    if fault == "empty":
        bpy.ops.object.empty_add()
    elif fault == "physics":
        bpy.ops.rigidbody.object_add()
    before = studio.census()
    with pytest.raises(RuntimeError, match=words):
        ops.add_float()
    assert studio.census() == before and not obj.constraints


def test_a_selection_floats_and_children_ride_with_their_parent(scene):
    scene.frame_end = 2
    pond()
    crate, raft, mast = (
        box(name, (x, 0, 1), (0.3, 0.3, 0.3)) for name, x in (("Crate", -1), ("Raft", 1), ("Mast", 0))
    )
    mast.parent = raft
    for obj in scene.objects:
        obj.select_set(obj in (crate, raft, mast))
    ops.add_float(selected=True)
    assert [bool(obj.constraints) for obj in (crate, raft, mast)] == [True, True, False]
