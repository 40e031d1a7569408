"""Drops on the lens."""

import bpy
import numpy as np
import pytest

import outdoors
import studio
from optics import direction_world
from stage import camera

ops = bpy.ops.petrichor


@pytest.fixture
def view(scene):
    direction_world()
    scene.render.resolution_x = scene.render.resolution_y = 64
    scene.render.compositor_device = "CPU"
    return camera((0, 0, 1), (0, 1, 1), 24)


def add(**settings):
    ops.add_camera_rain(resolution=64)
    studio.set_all(bpy.context.object.petrichor.camera_rain, settings)
    return bpy.context.object


def water(obj, frame):
    return studio.baked(obj, "lens", frame)[..., 2]


def test_it_changes_the_picture_only_under_drops_and_remove_puts_all_back(scene, view):
    clear, before = studio.render(samples=1), studio.census()
    rain = add()
    studio.bake(rain, 1)
    change, share = np.abs(studio.render(samples=1) - clear).max(2), water(rain, 1)
    assert (share == 0).mean() > 0.2 and change[share == 0].max() < 1e-3 and change[share > 0.5].mean() > 0.02
    ops.add_screen_ripple(resolution=32)
    ops.remove(effect="CAMERA_RAIN"), ops.remove(effect="SCREEN")
    bpy.data.batch_remove([image for image in bpy.data.images if image.type == "COMPOSITING"])
    assert studio.census() == before and np.array_equal(studio.render(samples=1), clear)


def test_a_wider_aperture_blurs_the_drops_more(scene, view):
    rain, edges = add(), []
    for f_stop in (22, 5.6):
        view.data.dof.use_dof, view.data.dof.aperture_fstop = True, f_stop
        studio.bake(rain, 1)
        edges.append(np.abs(np.diff(water(rain, 1))).mean())
    assert edges[1] < 0.6 * edges[0]


def test_driving_into_rain_wets_the_lens_and_backing_away_does_not(scene, view):
    rain, caught = add(wetness=0, rate=60), []
    for speed in (8, -8):
        studio.key(view, "location", {1: (0, 0, 1), 25: (0, speed, 1)})
        studio.bake(rain, 24)
        caught.append(water(rain, 24).mean())
    assert caught[0] > 0.03 and caught[0] > 3 * caught[1]


def test_it_follows_the_weather(scene, view):
    studio.plane(10)
    rain, caught = add(wetness=0), []
    outdoors.add(rate=60)
    for wind in (-8, 8):
        scene.petrichor.weather.wind = 0, wind, 0
        studio.bake(rain, 24)
        caught.append(water(rain, 24).mean())
    assert caught[0] > 0.03 and caught[0] > 3 * caught[1]


def test_a_roof_keeps_the_lens_dry_until_the_camera_leaves_it(scene, view):
    studio.plane(10), outdoors.roof(x=0)
    studio.key(view, "location", {1: (0, 0, 1), 6: (0, 0, 1), 12: (9, 0, 1)})
    rain = add()
    outdoors.add(rate=200, wind=(0, -4, 0))
    studio.bake(rain, 16)
    assert water(rain, 6).max() == 0 and water(rain, 16).max() > 0.1
