"""Water that follows the weather into a hard frost."""

import bpy
import numpy as np
import pytest

import studio
from stage import box

ops = bpy.ops.petrichor


def pond(scene, kind, temperatures, size=2):
    box("Ground", (0, 0, -30), (4, 4, 0.1))
    ops.add_weather(kind=kind, resolution=32)
    studio.key(scene.petrichor.weather, "temperature", temperatures)
    water = studio.plane(size)
    ops.add_ripples(medium="WATER", resolution=64)
    return water


def has_ice_node(water):
    nodes = water.active_material.node_tree.nodes
    return any(node.type == "GROUP" and node.node_tree.name == "Water Ice" for node in nodes)


def test_water_that_never_freezes_has_no_map_and_no_node_for_ice(scene):
    water = pond(scene, "SNOW", {1: 4, 2: -3})
    assert "ice" not in studio.effect(water).record.maps and not has_ice_node(water)


def test_ice_stills_rain_wind_and_wakes_until_it_thaws(scene):
    ball = studio.sphere(0.2)
    studio.key(ball, "location", {1: (-0.8, 0, 0), 9: (0.8, 0, 0)})
    water = pond(scene, "RAIN", {1: 2, 3: 2, 4: -6, 7: -6, 8: -4.5, 9: 2})
    studio.bake(water, 9)
    assert has_ice_node(water)
    assert [studio.baked(water, "ice", frame)[..., 0].mean() for frame in (3, 6, 8, 9)] == [0, 1, 0.5, 0]
    before, frozen, after = (np.abs(studio.baked(water, "height", frame)).max() for frame in (3, 7, 9))
    assert min(before, after) > 1e-3 and frozen < 1e-6
    assert studio.baked(water, "foam", 3).any() and not studio.baked(water, "foam", 7).any()
    assert studio.baked(water, "shore", 3)[..., 1].any() and not studio.baked(water, "shore", 7)[..., 1].any()


@pytest.mark.parametrize(("kind", "least", "most"), [("RAIN", 0.0, 0.02), ("SNOW", 0.6, 0.98)])
def test_ice_is_dark_unless_snow_covers_most_of_it(scene, kind, least, most):
    studio.bake(pond(scene, kind, {1: -8, 2: -8}, 20), 1)
    for each in bpy.data.collections["Weather Air"].objects:
        each.hide_render = True
    bpy.ops.object.light_add(type="SUN", rotation=(1.0, 0, 0))
    bpy.context.object.data.energy, scene.world = np.pi / np.cos(1.0), None
    bpy.ops.object.camera_add(location=(0, 0, 20))
    scene.camera = bpy.context.object
    assert least <= (studio.render(size=32)[..., 1] > 0.7).mean() <= most
