"""Rain in real scenes, through the operators."""

import math

import bpy
import numpy as np
import pytest

import studio
from stage import activate, box, paint


def add(pane, resolution=128, preset="SHOWER", **settings):
    activate(pane)
    bpy.ops.petrichor.add_rain_glass(resolution=resolution, preset=preset)
    studio.set_all(pane.petrichor.rain, settings)
    return pane


def wet(pane, frame):
    return studio.baked(pane, "drops", frame)[..., 3] > 0


def lean(pane, frame):
    """Above 1 where the paths of drops run across the map, and below where they run up it."""
    cleared = studio.baked(pane, "droplets", frame)[8:-8, 8:-8]
    return np.abs(np.diff(cleared, axis=0)).sum() / np.abs(np.diff(cleared, axis=1)).sum()


@pytest.mark.parametrize("preset", ["SHOWER", "DRIZZLE", "DOWNPOUR", "TRAIN", "CONDENSATION", "CLASSIC"])
def test_each_preset_starts_wet(scene, preset):
    pane = add(studio.pane(0.1), preset=preset)
    studio.bake(pane, 1)
    assert 0.02 < wet(pane, 1).mean() < 0.5
    assert (studio.baked(pane, "fog", 1).mean() > 0.4) == (preset == "CONDENSATION")


def by_setting(pane):
    pane.petrichor.rain.wind = 22, 0, 0


def by_force_field(pane):
    bpy.ops.object.effector_add(type="WIND", rotation=(0, math.pi / 2, 0))
    bpy.context.object.field.strength = 22


def by_travel(pane):
    studio.key(pane, "location", {1: (1000, 0, 0), 3: (1000 - 22 * 2 / 24, 0, 0)})


def by_turning_the_pane(pane):
    pane.rotation_euler.y = math.pi / 2


@pytest.mark.parametrize("push", [by_setting, by_force_field, by_travel, by_turning_the_pane])
def test_drops_run_down_in_the_world_unless_pushed(scene, push):
    pane = add(studio.pane(0.15), preset="DOWNPOUR", droplet_time=30)
    studio.bake(pane, 3)
    assert lean(pane, 3) < 0.7
    push(pane)
    studio.bake(pane, 3)
    assert lean(pane, 3) > 1.2


def test_a_wind_field_that_is_not_rendered_does_not_blow(scene):
    pane = add(studio.pane(0.1), 64)
    studio.bake(pane, 2)
    calm = wet(pane, 2)
    by_force_field(pane)
    layer = bpy.data.collections.new("Other shot")
    scene.collection.children.link(layer)
    layer.objects.link(bpy.context.object)
    scene.collection.objects.unlink(bpy.context.object)
    bpy.context.view_layer.layer_collection.children[0].exclude = True
    studio.bake(pane, 2)
    assert (wet(pane, 2) == calm).all()


def test_a_jump_cut_shakes_no_drop_off(scene):
    pane = add(studio.pane(0.1), rate=0, wetness=0.6)
    studio.key(pane, "location", {1: (0, 0, 0), 3: (0, 0, 0), 4: (50, 0, 0), 6: (50, 0, 0)})
    studio.bake(pane, 6)
    assert (wet(pane, 6) != wet(pane, 1)).mean() < 0.005 < wet(pane, 1).mean()


def test_the_rate_can_be_keyed(scene):
    pane = add(studio.pane(0.15), wetness=0)
    studio.key(pane.petrichor.rain, "rate", {1: 0, 5: 0, 6: 300})
    studio.bake(pane, 12)
    assert not wet(pane, 5).any() and wet(pane, 12).mean() > 0.01


def test_a_loop_joins_with_no_jump(scene):
    pane = add(studio.pane(0.3), 256, preset="DOWNPOUR", loop=True)
    studio.bake(pane, 36)
    frames = [wet(pane, frame) for frame in range(1, 37)]
    changes = [(a != b).mean() for a, b in zip(frames, frames[1:] + frames[:1], strict=True)]
    # The join is a frame like its neighbour. Before it, drops that swap add about as much as the rain does.
    assert changes[-1] == pytest.approx(changes[0], rel=0.25) and np.mean(changes[18:]) < 2.4 * np.mean(
        changes[:17]
    )
    assert max(changes) < 0.4 * (frames[0] != frames[17]).mean()
    # A ghost would be a drop that is flatter than the rest.
    slopes = [
        np.linalg.norm(studio.baked(pane, "drops", f)[..., :3], axis=2)[frames[f - 1]].mean() for f in (9, 27)
    ]
    assert slopes[1] == pytest.approx(slopes[0], rel=0.1)


@pytest.mark.parametrize("side", [-1, 1])
def test_a_finger_writes_in_the_fog_from_either_side_of_solid_glass(scene, side):
    finger = studio.sphere(0.008)
    studio.key(finger, "location", {1: (-0.03, 0.012 * side, 0), 3: (0.03, 0.012 * side, 0)})
    pane = add(box("Pane", (0, 0, 0), (0.1, 0.008, 0.1)), preset="CONDENSATION", rate=0, wetness=0.1)
    studio.bake(pane, 3)
    fog = studio.baked(pane, "fog", 3)
    assert fog[62:66, 30:98].max() < 0.1 and fog[5:50].min() > 0.85 and fog[:, 5:12].min() > 0.85


@pytest.mark.parametrize("preset", ["DRIZZLE", "CLASSIC"])
@pytest.mark.parametrize("kind", ["group", "image"])
def test_a_mask_keeps_rain_off(scene, preset, kind):
    bpy.ops.mesh.primitive_grid_add(size=0.1, x_subdivisions=20, y_subdivisions=2)
    pane = add(bpy.context.object, preset=preset)
    if kind == "group":
        pane.vertex_groups.new(name="雨").add([v.index for v in pane.data.vertices if v.co.x > 0], 1, "ADD")
        pane.petrichor.rain.mask_group = "雨"
    else:
        image = bpy.data.images.new("Mask", 2, 1)
        image.pixels = (0, 0, 0, 1, 1, 1, 1, 1)
        pane.petrichor.rain.mask_image = image
    studio.bake(pane, 2)
    assert not wet(pane, 2)[:, :58].any() and wet(pane, 2)[:, 70:].mean() > 0.03
    assert not studio.baked(pane, "droplets", 2)[:, 5:58].any()


def test_a_mask_that_cannot_be_read_is_named(scene):
    pane = add(studio.pane(0.1), mask_group="Gone")
    with pytest.raises(RuntimeError, match='no vertex group "Gone"'):
        studio.bake(pane, 1)
    pane.data.uv_layers.remove(pane.data.uv_layers[0])
    pane.petrichor.rain.mask_group, pane.petrichor.rain.mask_image = "", bpy.data.images.new("Mask", 2, 1)
    with pytest.raises(RuntimeError, match="has no UVs"):
        studio.bake(pane, 1)


@pytest.mark.slow
def test_unit_scale_changes_nothing(scene):
    metric = add(studio.pane(0.1), preset="TRAIN")
    studio.bake(metric, 2)
    expected = wet(metric, 2)
    scene.unit_settings.scale_length = 0.01
    other = add(studio.plane(10, location=(90, 0, 0), rotation=(math.pi / 2, 0, 0)), preset="TRAIN")
    studio.bake(other, 2)
    assert (wet(other, 2) != expected).mean() < 0.01


@pytest.mark.slow
def test_a_wet_surface_leaves_the_artists_materials_alone(scene):
    car = box("Car", (0, 0, 0), (0.1, 0.1, 0.1), paint("Paint", (1, 0, 0)))
    car.data.materials.append(paint("Trim", (0, 0, 0)))
    before, nodes = studio.census(), len(car.active_material.node_tree.nodes)
    bpy.ops.petrichor.add_wet_surface(resolution=64)
    assert [slot.name for slot in car.material_slots] == ["Paint Wet", "Trim Wet"]
    assert len(bpy.data.materials["Paint"].node_tree.nodes) == nodes
    bpy.ops.petrichor.remove()
    assert studio.census() == before
