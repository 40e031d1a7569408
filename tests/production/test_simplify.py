"""Simplify's Texture Size Limit makes every effect coarser, and none wrong."""

import bpy
import numpy as np
import pytest

import stage
import studio
from outdoors import add, at, mask, roof, yard
from subjects import look_down

ops = bpy.ops.petrichor


def under_limits(scene, look):
    found = [look()]
    scene.render.use_simplify = True
    for scene.cycles.texture_limit_render in ("512", "128"):
        found.append(look())
    return found


def blocks(values):
    return values.reshape(8, len(values) // 8, 8, -1).mean((1, 3))


@pytest.mark.parametrize(("side", "frame"), [(3, 6), (200, 6), (200, 3.5)])
def test_tracks(scene, side, frame):
    ball = studio.sphere(0.25)
    studio.key(ball, "location", {1: (-1.2, 0, 0.25), 6: (1.2, 0.5, 0.25)})
    look_down(side=3)
    ground = studio.plane(side)
    ops.add_footprints(depth=0.15, resolution=600), studio.bake(ground, 6)
    ball.hide_render = True
    scene.frame_set(int(frame), subframe=frame % 1)
    whole, *limited = under_limits(scene, lambda: mask("track"))
    assert whole.mean() > 0.03
    for each in limited:
        assert blocks(each) == pytest.approx(blocks(whole), abs=0.2)
        assert each.mean() == pytest.approx(whole.mean(), rel=0.15)


@pytest.mark.parametrize(("kind", "name"), [("RAIN", "wet"), ("SNOW", "snow")])
def test_weather_its_shelter_and_what_moves(scene, kind, name):
    yard(), roof()
    van = stage.box("Van", (0, 0, 0), (1, 9, 0.2), stage.paint("Van", (1, 1, 1), 0.9))
    studio.key(van, "location", {1: (2.9, 0, 0.1), 2: (3, 0, 0.1)})
    weather = add(kind, resolution=512)
    studio.bake(weather)
    for each in under_limits(scene, lambda: mask(name, 2)):
        assert [at(each, x) for x in (-2, 1.2, 3)] == pytest.approx([0, 1, 1], abs=0.1)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "side"), [("foam", 30), ("drops", 0.1)])
def test_water_and_glass(scene, name, side):
    ball = studio.sphere(0.5)
    studio.key(ball, "location", {1: (-1, 0, 0.1), 6: (1, 0, 0.1)})
    ball.hide_render, ball.visible_camera = name == "drops", False
    look_down(side=min(side, 4))
    surface = studio.plane(side)
    (ops.add_ripples if name == "foam" else ops.add_rain_glass)(resolution=256)
    studio.bake(surface, 6)
    whole, *limited = under_limits(scene, lambda: mask(name, 6))
    assert whole.mean() > 0.005
    for each in limited:
        assert np.corrcoef(blocks(each).ravel(), blocks(whole).ravel())[0, 1] > 0.8
        assert each.mean() == pytest.approx(whole.mean(), rel=0.4)
