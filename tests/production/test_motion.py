"""However a body is made and moved, it leaves the same track. tests/scene/ measures the groove in snow."""

import math

import bpy
import numpy as np
import pytest

import movers
import studio
from stage import activate
from subjects import EVERY, MEMBRANE, ON_MESHES, RAIN, SCREEN, WATER, apart, clean, each

ops = bpy.ops.petrichor
LEVEL = 0.06


def baked(subject, make, frames=4):
    body = make()
    surface = None if subject is SCREEN else studio.plane(location=(0, 0, LEVEL))
    surface = subject.add(surface, follows=body)
    studio.bake(surface, frames)
    return surface


def track(subject, make):
    return subject.marks(baked(subject, make), 4)


clean_track = clean(track)


def along(marks):
    """The strongest mark in each column."""
    return np.abs(marks).max(0)


@each([RAIN, WATER, MEMBRANE])
@pytest.mark.parametrize("make", movers.ALIKE[1:])
def test_a_ball_leaves_the_same_track(subject, make):
    expected = clean_track(subject, movers.by_keys)
    assert apart(track(subject, make), expected) < 0.1


@pytest.mark.parametrize("make", movers.BY_ORIGIN)
def test_a_touch_on_the_screen_follows_it(make):
    expected = clean_track(SCREEN, movers.by_keys)
    assert apart(track(SCREEN, make), expected) < 0.02


@each(ON_MESHES)
@pytest.mark.parametrize("make", [movers.as_curve, movers.as_text])
def test_curves_and_text_mark_as_their_meshes_do(subject, make):
    def converted():
        make()
        bpy.ops.object.convert(target="MESH")

    expected = clean_track(subject, converted)
    assert apart(track(subject, make), expected) < 0.02


@each([RAIN, WATER, MEMBRANE])
def test_bodies_that_are_not_rendered_or_do_not_touch_leave_no_mark(scene, subject):
    assert np.abs(track(subject, lambda: [make() for make in movers.UNFELT] and None)).max() < 1e-6


def wheel(turn=0.0):
    bpy.ops.mesh.primitive_cylinder_add(vertices=48, radius=0.15, depth=0.3, rotation=(math.pi / 2, 0, 0))
    made = bpy.context.object
    studio.key(made, "location", {1: movers.START, 4: movers.END})
    studio.key(made, "rotation_euler", {1: (math.pi / 2, 0, 0), 4: (math.pi / 2, turn, 0)})


@each(ON_MESHES)
def test_a_spinning_wheel_leaves_the_track_of_a_sliding_one(subject):
    expected = clean_track(subject, wheel)
    assert apart(track(subject, lambda: wheel(1.5 / 0.15)), expected) < 0.1


def keyed(*places):
    def make():
        ball = studio.sphere()
        studio.key(ball, "location", {frame + 1: (x, 0, 0.16) for frame, x in enumerate(places)})
        return ball

    return make


@each(EVERY)
def test_a_metre_a_frame_leaves_no_gaps(scene, subject):
    """Waves rise and fall, so their strength is taken over half a second."""
    surface = baked(subject, keyed(*np.arange(12) - 1.9), 12)
    strength = np.sqrt(np.mean([subject.marks(surface, frame) ** 2 for frame in range(1, 13)], (0, 1)))[8:-8]
    assert strength.min() > 0.6 * strength.max() > 1e-5


CUT = keyed(-0.75, -0.7, 0.7, 0.75)


@each(EVERY)
def test_a_jump_cut_leaves_no_streak(scene, subject):
    strength = along(track(subject, CUT))
    assert strength[24:34].max() < 0.05 * min(strength[:14].max(), strength[-14:].max())


@each([WATER, MEMBRANE])
def test_a_touch_that_follows_an_object_does_not_streak_across_a_cut(scene, subject):
    finger = CUT()
    finger.hide_render = True
    pond = subject.add()
    ops.add_touch(frame=1, duration=4, object=finger.name, size=0.2)
    studio.bake(pond, 4)
    strength = along(subject.marks(pond, 4))
    assert strength[24:34].max() < 0.05 * min(strength[:14].max(), strength[-14:].max())


def test_a_touch_on_the_screen_does_not_streak_when_the_camera_cuts(scene):
    holder = SCREEN.add(follows=keyed(-0.75, -0.7, -0.65, -0.6)())
    second = scene.camera.copy()
    second.location.x = -1.4
    scene.collection.objects.link(second)
    for frame, camera in ((1, scene.camera), (3, second)):
        scene.timeline_markers.new("Cut", frame=frame).camera = camera
    studio.bake(activate(holder), 4)
    strength = along(SCREEN.marks(holder, 4))
    assert strength[24:34].max() < 0.05 * min(strength[:14].max(), strength[-14:].max())
