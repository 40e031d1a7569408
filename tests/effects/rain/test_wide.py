"""True drops on surfaces that are too wide for one map."""

import math

import bpy
import numpy as np
import pytest

import outdoors
import studio
from bl_ext.user_default.petrichor.addon.ui import live
from optics import ENGINES, direction_world
from stage import activate, box, camera
from subjects import glazed_door

ops = bpy.ops.petrichor
SIZE, SEEN = 96, 0.08


def look_at(x, z=1.5, side=-1, seen=SEEN):
    scene = bpy.context.scene
    scene.camera or camera((0, 0, 0), (0, 1, 0))
    scene.camera.data.type, scene.camera.data.ortho_scale, scene.cycles.filter_width = "ORTHO", seen, 0.01
    scene.camera.location, scene.camera.rotation_euler = (
        (x, 0.2 * side, z),
        (math.pi / 2, 0, math.pi * (side > 0)),
    )
    scene.render.resolution_x = scene.render.resolution_y = SIZE


def shop_window(resolution=512, **settings):
    """The camera is close to it at x = 3."""
    look_at(3)
    pane = box("Pane", (0, 0, 2), (12, 0.01, 4))
    ops.add_rain_glass(resolution=resolution)
    studio.set_all(pane.petrichor.rain, {"droplets": 0, "rate": 0} | settings)
    return pane


def drops(x, frame=None, **view):
    look_at(x, **view)
    return outdoors.mask("drops", frame, SIZE, 1) > 0.5


def cover_and_grain(mask):
    """The share that is wet, and the mean width of a drop in pixels."""
    return mask.mean(), mask.sum() / max(np.diff(mask, axis=1).sum() / 2, 1)


def test_drops_are_true_everywhere_and_no_two_places_are_alike(scene):
    assert shop_window().petrichor.rain.drop_scale == 1
    near, *far = (drops(x, seen=0.2) for x in (3, -5, -2.2, 0.4, 5.6))
    covers, grains = np.transpose([cover_and_grain(each) for each in far])
    assert covers.min() > 0.03 and np.mean(covers) == pytest.approx(near.mean(), rel=0.35)
    assert grains == pytest.approx(cover_and_grain(near)[1], rel=0.25) and grains.max() * 0.2 / SIZE < 0.005
    assert np.abs(np.corrcoef([each.ravel() for each in (near, *far)]) - np.eye(5)).max() < 0.15


@pytest.mark.parametrize("engine", ENGINES)
def test_a_patch_s_drops_invert_the_view_from_either_side(scene, engine):
    direction_world()
    pane = shop_window(wetness=1)
    group = next(node for node in pane.active_material.node_tree.nodes if node.type == "GROUP")
    group.inputs["Rim"].default_value = group.inputs["Reflection"].default_value = 0
    for side in (-1, 1):
        mask = drops(-2, side=side, seen=0.06)
        inside = np.all([np.roll(mask, (i, j), (0, 1)) for i in (-1, 1) for j in (-1, 1)], 0) & mask
        picture = studio.render(engine, SIZE)
        assert inside.sum() > 100 and (np.gradient(picture[..., 2], axis=0)[inside] < 0).mean() > 0.75
        assert (np.gradient(picture[..., 0], axis=1)[inside] * side > 0).mean() > 0.75


def test_a_wiper_clears_it_near_the_camera_and_far_from_it(scene):
    blade = box("Blade", (0, 0, 0), (0.05, 0.02, 0.4))
    studio.key(blade, "location", {1: (-1, -0.012, 1.5), 3: (4, -0.012, 1.5)})
    blade.visible_camera = False
    pane = shop_window()
    studio.bake(pane, 3)
    assert not drops(3, 3).any() and not drops(0).any()
    assert min(drops(-3).mean(), drops(0, z=2.5).mean(), drops(3, 1).mean()) > 0.03
    unwiped, wiped = (studio.baked(pane, "cover", frame) for frame in (1, 3))
    assert unwiped.shape == (1, 1, 4) and wiped.shape == studio.baked(pane, "cover_final", 3).shape


def test_paint_and_glass_each_store_their_own_part_of_the_same_rain(scene):
    look_at(0, 0, seen=0.2)
    door = glazed_door(4)
    ops.add_wet_surface(resolution=128), ops.add_rain_glass(resolution=128)
    studio.bake(door, 1)
    on_paint, on_glass = (
        studio.read(studio.folder_of(door, name) / "drops_base_0000.exr")[..., 3] for name in ("WET", "RAIN")
    )
    assert on_paint.shape == (128, 256) and np.array_equal(on_paint[:, 128:], on_glass[:, 128:])
    assert not on_paint[:55, :128].any() and not on_glass[73:, :128].any()
    seam = on_paint[:, :128].any(1) & on_glass[:, :128].any(1)
    assert seam.sum() >= 4 and np.array_equal(on_paint[seam][1:-1] > 0, on_glass[seam][1:-1] > 0)
    assert min(half.mean() for half in np.split(drops(0, z=0, seen=0.15), 2)) > 0.03


def test_the_window_follows_the_camera_and_moving_that_spoils_no_bake(scene):
    pane = shop_window(256)
    scene.render.resolution_x = 1000

    def window():
        studio.bake(pane, 1)
        nodes = {node.label: node for node in pane.petrichor.effects[0].reader.nodes}
        return nodes["Window"].inputs[0].default_value / nodes["Metre"].outputs[0].default_value

    first = window()
    scene.camera.location.x -= 5
    assert studio.status(pane).out_of_date == []
    assert first - window() == pytest.approx(5, abs=0.05)


def test_the_preview_has_both_parts_of_the_cover(scene):
    shop_window(256)
    for frame in (1, 2):
        scene.frame_set(frame)
        live.tick(bpy.context, True)
    shown = {name: np.array(bpy.data.images[f"Pane {name}"].pixels) for name in ("cover", "cover_final")}
    live.end()
    assert (shown["cover"][:3] == 1).all() and shown["cover_final"][::4].mean() > 0.6


def test_heavy_rain_streams_down_tall_glass(scene):
    pane = shop_window(128, wetness=0)
    dry = drops(0, seen=1)
    pane.petrichor.rain.rate = 100
    streams = drops(0, seen=0.5)
    assert not dry.any() and streams.any(1).mean() > 0.7 and streams.mean() < 0.2


def test_whole_maps_are_refused_past_the_limit_and_an_atlas_is_not_exported(scene, tmp_path):
    pane = shop_window(64)
    studio.bake(pane, 1)
    with pytest.raises(RuntimeError, match="Turn on Whole Maps"):
        ops.export(filepath=f"{tmp_path}/")
    pane.petrichor.rain.whole_maps = True
    with pytest.raises(RuntimeError, match=r"limit is 400,000\. Raise Drop Scale"):
        studio.bake(pane, 1)
    pane.petrichor.rain.drop_scale = 10
    studio.bake(activate(pane), 1)
    assert ops.export(filepath=f"{tmp_path}/") == {"FINISHED"} and "Pane cover" not in bpy.data.images
