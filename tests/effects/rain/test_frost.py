"""Frost on Rain Glass, through the operators."""

import math

import bpy
import numpy as np
import pytest

import studio
from stage import activate, box

ops = bpy.ops.petrichor


def add(pane, preset="FROST", **settings):
    activate(pane)
    ops.add_rain_glass(resolution=128, preset=preset)
    studio.set_all(pane.petrichor.rain, settings)
    return pane


def outdoors(kind):
    box("Ground", (0, 0, -1), (2, 2, 0.1))
    ops.add_weather(kind=kind, resolution=32)
    return studio.pane(0.1)


def ferns(pane):
    return studio.read(next(studio.folder_of(pane).glob("ferns_final_*.exr")))


def frozen(pane, frame):
    """Over the map `frost`, on glass that needs no tile."""
    level, times = studio.baked(pane, "frost", frame), ferns(pane)[..., 3]
    rows, columns = (np.arange(new) * old // new for new, old in zip(level.shape, times.shape, strict=True))
    return level > times[np.ix_(rows, columns)]


def groups(pane):
    return sorted(
        node.node_tree.name for node in pane.active_material.node_tree.nodes if node.type == "GROUP"
    )


def test_keyed_frost_grows_in_from_the_edges_and_never_back(scene):
    pane = add(studio.pane(0.3))
    studio.key(pane.petrichor.rain, "frost", {1: 0.0, 5: 1.0})
    studio.bake(pane, 5)
    ice = np.array([frozen(pane, frame)[3:-3, 3:-3] for frame in range(1, 6)])
    assert ice.mean((1, 2)) == pytest.approx([0, 0.25, 0.5, 0.75, 1], abs=0.13)
    assert (ice[1:] >= ice[:-1]).all()
    assert ice[2, :3].mean() > 0.95 and ice[2, :, -3:].mean() > 0.95 and ice[2, 51:71, 51:71].mean() < 0.1
    assert not (studio.baked(pane, "drops", 3)[..., 3] > 0).any()


def test_each_pane_of_a_mesh_freezes_from_its_own_outline(scene):
    square = box("Square", (-0.2, 0, 0), (0.25, 0.004, 0.25))
    bpy.ops.mesh.primitive_circle_add(radius=0.125, fill_type="NGON", rotation=(math.pi / 2, 0, 0))
    square.select_set(True)
    bpy.ops.object.join()
    add(bpy.context.object, frost=0.3)
    look_at(scene, (-0.1, -1, 0), 0.5)
    picture = studio.render(size=50, samples=32)[..., 1]
    for middle in (15, 35):
        assert (
            picture[23:27, middle - 2 : middle + 2].mean() < 0.3 * picture[13, middle - 1 : middle + 1].mean()
        )


def look_at(scene, place, width):
    """A black world, and a sun that the glass does not mirror into the view."""
    bpy.ops.object.camera_add(location=place, rotation=(math.pi / 2, 0, 0))
    scene.camera = bpy.context.object
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", width
    bpy.ops.object.light_add(type="SUN", rotation=(math.pi / 4, 0, 0))
    bpy.context.object.data.energy = 5


@pytest.mark.parametrize("engine", ["CYCLES", pytest.param(studio.EEVEE, marks=pytest.mark.eevee)])
@pytest.mark.parametrize("size", [0.3, 4])
def test_frost_is_white_at_the_edges_and_clear_in_the_middle(scene, engine, size):
    add(studio.pane(size), frost=0.4)
    look_at(scene, (0, -1, 0), size)
    picture = studio.render(engine, size=48)[..., 1]
    assert picture[:2].mean() > 0.1 and picture[20:28, 20:28].mean() < 0.15 * picture[:2].mean()


@pytest.mark.parametrize("size", [0.2, 3])
def test_a_wiper_clears_frost_and_it_grows_back(scene, size):
    blade = box("Blade", (0, 0, 0), (0.01, 0.01, size / 2))
    studio.key(blade, "location", {1: (-0.3 * size, 0, 0), 3: (0.3 * size, 0, 0)})
    pane = add(studio.pane(size), frost=1, frost_time=6 / 24)
    studio.bake(pane, 10)
    before, wiped, half, back = (studio.baked(pane, "frost", frame) for frame in (1, 3, 6, 10))
    swept = np.s_[40:88, 68:96]
    assert before[swept].min() > 0.95 and not wiped[swept].any() and (wiped[:20] == before[:20]).all()
    assert 0.1 < half[swept].mean() < 0.6 and (back == before).all()


def test_a_finger_clears_frost(scene):
    pane = add(studio.pane(0.2), frost=1)
    ops.add_touch(frame=2, location=(0, 0, 0), size=0.04)
    studio.bake(pane, 3)
    level = studio.baked(pane, "frost", 3)
    assert level[62:66, 62:66].max() < 0.05 and level[10:30, 10:30].min() > 0.95


def test_a_roof_keeps_no_frost_off_but_a_mask_does(scene):
    box("Roof", (0, 0, 0.3), (4, 4, 0.1))
    ops.add_weather(kind="SNOW", resolution=32)
    image = bpy.data.images.new("Mask", 2, 1)
    image.pixels = (0, 0, 0, 1, 1, 1, 1, 1)
    pane = add(studio.pane(0.1), mask_image=image)
    studio.bake(pane, 1)
    level = studio.baked(pane, "frost", 1)
    assert not level[5:-5, 5:25].any() and level[5:-5, -25:-5] == pytest.approx(0.6, abs=0.01)


def test_glass_freezes_and_thaws_with_the_weather(scene):
    pane = add(outdoors("SNOW"), "SHOWER")
    assert "frost" not in studio.effect(pane).record.maps
    studio.key(scene.petrichor.weather, "temperature", {1: -2, 2: -10, 3: -10, 4: 5})
    studio.bake(pane, 4)
    assert [frozen(pane, frame).mean() for frame in (1, 3, 4)] == [0, pytest.approx(0.7, abs=0.2), 0]
    wet = [(studio.baked(pane, "drops", frame)[..., 3] > 0).mean() for frame in (1, 3)]
    assert wet[0] > 0.02 and wet[1] == 0


def test_the_panel_says_when_the_weather_has_melted_the_preset(scene):
    pane = add(outdoors("RAIN"))
    assert "too warm" in studio.effect(pane).advice(scene) and "frost" not in studio.effect(pane).record.maps
    studio.set_all(pane.petrichor.rain, {"follow_weather": False})
    assert not studio.effect(pane).advice(scene) and "frost" in studio.effect(pane).record.maps


@pytest.mark.parametrize("is_lens", [False, True])
def test_glass_without_frost_has_no_map_and_no_node_for_it(scene, is_lens):
    pane = studio.pane(0.1)
    if is_lens:
        ops.add_lens()
    dry = studio.census()
    add(pane, "SHOWER")
    before = groups(pane), sorted(image.name for image in bpy.data.images)
    studio.set_all(pane.petrichor.rain, {"frost": 0.5})
    assert groups(pane) == sorted([*before[0], "Window Frost"])
    studio.set_all(pane.petrichor.rain, {"frost": 0})
    assert (groups(pane), sorted(image.name for image in bpy.data.images)) == before
    studio.set_all(pane.petrichor.rain, {"frost": 0.5})
    ops.remove(effect="RAIN")
    assert studio.census()[0] == dry[0]


@pytest.mark.parametrize("scale", [0.01, 1, 1e4])
def test_closed_glass_freezes_at_any_scale(scene, scale):
    ball = add(studio.sphere(0.05), drop_scale=scale)
    studio.bake(ball, 1)
    assert np.isfinite(ferns(ball)).all() and studio.baked(ball, "frost", 1).max() == pytest.approx(
        0.6, abs=0.01
    )
