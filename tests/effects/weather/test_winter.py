"""Winter in whole scenes: trees, tracks, wind, a thaw and a frost."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import studio
from outdoors import add, at, dip, mask, picture, points, roof, yard
from stage import activate, box, camera, node, paint, set_inputs

ops = bpy.ops.petrichor
LEAF = 0.2  # its radius


def leaf_card(place=(0, 0, 1)):
    """Returns a clear card with a round leaf in its middle."""
    card, material = studio.plane(1, location=place), paint("Leaf", (0.1, 0.3, 0.05))
    card.data.materials.append(material)
    tree = material.node_tree
    spot, length, inside = (
        tree.nodes.new(f"ShaderNode{kind}") for kind in ("TexCoord", "VectorMath", "Math")
    )
    length.operation, inside.operation, inside.inputs[1].default_value = "DISTANCE", "LESS_THAN", LEAF
    length.inputs[1].default_value = 0.5, 0.5, 0
    tree.links.new(spot.outputs["UV"], length.inputs[0])
    tree.links.new(length.outputs["Value"], inside.inputs[0])
    tree.links.new(inside.outputs[0], node(material, "BSDF_PRINCIPLED").inputs["Alpha"])
    return card


def planted(card, places):
    tree = bpy.data.collections.new("Tree")
    card.users_collection[0].objects.unlink(card), tree.objects.link(card)
    for place in places:
        bpy.ops.object.collection_instance_add(collection=tree.name, location=place)
        yield bpy.context.object


def clumps(frame=1):
    """Returns the vertices of each instance, in the world, from left to right."""
    bpy.context.scene.frame_set(frame)
    found = [
        np.array([each.matrix_world @ vertex.co for vertex in each.object.data.vertices])
        for each in bpy.context.evaluated_depsgraph_get().object_instances
        if each.is_instance and each.parent.name.startswith("Weather Clumps")
    ]
    return sorted(found, key=lambda each: each[0, 0])


def test_snow_lies_on_the_leaf_and_not_on_its_card_with_one_mesh_for_all_in_the_open(scene):
    yard(), roof()
    list(planted(leaf_card(), [(-2, 0, 0), (1, 0, 0), (2.5, 0, 0)]))
    add("SNOW")
    assert len([obj for obj in bpy.data.objects if obj.name.startswith("Weather Clumps")]) == 1
    for clump, x in zip(clumps(), (1, 2.5), strict=True):
        assert 0.8 * LEAF < np.hypot(clump[:, 0] - x, clump[:, 1]).max() < LEAF + 0.03
        assert 0.98 < clump[:, 2].min() < 1.01 and 1.025 < clump[:, 2].max() < 1.1
    assert not np.isclose(studio.evaluated_points(bpy.data.objects["Weather Snow"])[:, 2], 1, atol=0.3).any()


def test_clumps_sway_with_their_tree_and_bend_with_its_mesh(scene):
    yard(3)
    card = leaf_card()
    card.shape_key_add()
    bent = card.shape_key_add()
    for vertex in bent.data:
        vertex.co.z += 0.2 * vertex.co.y
    studio.key(bent, "value", {1: 0, 3: 1})
    still, leaning = planted(card, [(-1, 0, 0), (1, 0, 0)])
    studio.key(leaning, "rotation_euler", {1: (0, 0, 0), 3: (0, 0.1, 0)})
    studio.bake(add("SNOW"))
    for before, after, tree in zip(clumps(1), clumps(3), (still, leaning), strict=True):
        own = before - tree.location + np.outer(0.2 * before[:, 1], (0, 0, 1))
        assert after == pytest.approx(own @ np.array(tree.matrix_world)[:3, :3].T + tree.location, abs=0.01)


def test_the_snow_of_a_tree_follows_it_out_of_a_view_layer(scene):
    yard()
    _, other = planted(leaf_card(), [(-1, 0, 0), (1, 0, 0)])
    add("SNOW")
    far = bpy.data.collections.new("Far")
    scene.collection.children.link(far), scene.collection.objects.unlink(other), far.objects.link(other)
    bpy.context.view_layer.layer_collection.children["Far"].exclude = True
    picture()
    assert [round(clump[:, 0].mean()) for clump in clumps()] == [-1]


def test_one_button_gives_tracks_whose_walls_are_snow_and_remove_gives_the_material_back(scene):
    ground = yard(3)
    ground.data.transform(np.diag([0.3, 0.3, 1, 1]))
    own = ground.active_material
    set_inputs(node(own, "BSDF_PRINCIPLED"), {"Base Color": (0, 0, 0, 1)})
    box("Bystander", (8, 0, 0), (3, 3, 0.1))
    add("SNOW", snow_depth=0.15)
    with pytest.raises(RuntimeError, match="Nothing moves"):
        ops.add_tracks()
    block = box("Block", (0, 0, 0), (0.3, 0.3, 0.2))
    studio.key(block, "location", {1: (0, 0, 0.5), 2: (0, 0, 0.125), 3: (0, 0, 3)})
    assert ops.add_tracks() == {"FINISHED"} and not bpy.data.objects["Bystander"].petrichor.effects
    assert studio.evaluated_points(bpy.data.objects["Weather Snow"])[:, 0].min() > 6
    studio.effect(ground).record.resolution = 256
    ops.bake_all()
    floor, beside = studio.heights_at(ground, [(0, 0), (0.7, 0)], 3)
    assert floor < 0.04 and beside == pytest.approx(0.15, abs=0.035)
    camera((0, -0.5, 0.6), (0, 0.15, 0.08), 200)
    block.hide_render = True
    assert picture(frame=3, samples=16).min() > 0.2
    assert mask("snow", 3) == pytest.approx(1, abs=0.02)
    ops.remove_weather(), activate(ground), ops.free_bake()
    assert ground.active_material == own


@pytest.mark.slow
def test_the_two_snows_meet_without_a_seam_as_they_gather_and_thaw(scene):
    ground = yard(5)
    ground.data.transform(np.diag([0.6, 0.6, 1, 1]))
    ground.location.x = -3
    studio.plane(6, location=(3, 0, 0)).data.materials.append(ground.active_material)
    activate(ground), ops.add_footprints(resolution=64, depth=0.2)
    add("SNOW", 18, pace=24_000)
    studio.key(scene.petrichor.weather, "temperature", {1: -2, 3: -2, 4: 6, 5: 6})
    ops.bake_all()
    depths = []
    for frame in (1, 3, 5):
        left, right = (
            studio.heights_at(obj, [(x, y) for y in np.linspace(-1.5, 1.5, 7)], frame)
            for obj, x in ((ground, -0.01), (bpy.data.objects["Weather Snow"], 0.01))
        )
        assert left == pytest.approx(right, abs=0.012)
        depths.append(np.mean(left))
    assert depths[0] == pytest.approx(0.2, rel=0.15) and depths[1] / depths[0] == pytest.approx(1.5, rel=0.02)
    assert depths[2] < 0.6 * depths[1]
    seen = picture(frame=3, samples=16)[8:-8]
    assert at(seen, -1) == pytest.approx(at(seen, 1), rel=0.03)


def test_a_thaw_takes_edges_and_dark_things_first_and_greys_drips_and_fills_puddles(scene):
    yard(5)
    for name, y, grey in (("Pale", -2, 0.6), ("Dark", 2, 0.02)):
        box(name, (2, y, 1), (1.5, 1.5, 0.1), paint(name, (grey,) * 3))
    weather = add("SNOW", 0, pace=3000)
    studio.key(scene.petrichor.weather, "temperature", {1: -2, 2: 5, 5: 5})
    studio.bake(weather)
    lying, places = bpy.data.objects["Weather Snow"], [(2, -2), (2, 2), (2.72, -2)]
    pale, dark, edge = np.divide(*(np.array(studio.heights_at(lying, places, f)) - 1.046 for f in (5, 1)))
    assert 0.7 > pale > 0.15 and max(dark, edge) < 0.3 * pale
    assert at(picture(frame=5, samples=16), -2) < 0.85 * at(picture(frame=1, samples=16), -2)
    assert len(points("Drips", 5)) > 3 and not len(points("Drips", 1))
    scene.petrichor.weather.snow_depth, scene.petrichor.weather.pace = 0.002, 3000
    studio.bake(weather)
    assert mask("puddle", 1).max() == 0 and mask("puddle", 5).mean() > 0.01 and mask("snow", 5).max() < 0.01


def test_near_zero_the_fall_is_sleet_and_a_lane_is_slush(scene):
    ground = yard(4)
    ground.data.transform(np.diag([0.45, 0.45, 1, 1]))
    studio.key(box("Sledge", (0, 0, 0), (0.8, 1, 0.2)), "location", {1: (0, -3, 0.14), 4: (0, 3, 0.14)})
    activate(ground), ops.add_footprints(resolution=64)
    lanes = []
    for temperature in (-2, 1):
        add("SNOW", 3, temperature=temperature), ops.bake_all()
        seen = picture(frame=4, samples=8)[8:-8]
        lanes.append(at(seen, 0) / at(seen, 1.5))
        assert len(points("Flakes")) > 100 and ("Weather Sleet" in bpy.data.objects) == (temperature > 0)
        assert temperature < 0 or len(points("Sleet")) > 100
        ops.remove_weather()
    assert lanes[0] > 0.7 and lanes[1] < 0.45


def test_eaves_that_drip_in_a_frost_grow_icicles_and_a_thaw_takes_them(scene):
    yard(6), roof()
    weather = add(rate=5, pace=24_000)
    studio.key(scene.petrichor.weather, "temperature", {1: 3, 2: -5, 3: -5, 4: 20, 6: 20})
    studio.bake(weather)
    before, frozen, after = (
        studio.evaluated_points(bpy.data.objects["Weather Icicles"], f) for f in (1, 3, 6)
    )
    assert not len(before) and not len(after) and len(points("Drips", 1)) and not len(points("Drips", 3))
    assert 0.9 < frozen[:, 2].min() < 1.35 and frozen[:, 2].max() < 1.7
    assert (np.abs(np.abs(frozen[:, :2] - (-2, 0)) - (2, 5)).min(1) < 0.3).all()


def test_a_frozen_puddle_is_white_in_its_shallows_and_clear_where_it_is_deep(scene):
    dip().data.materials.append(paint("Tar", (0.05, 0.05, 0.05), 0.9))
    add(rate=30)
    is_puddle, water = mask("puddle", size=96) > 0.95, picture(size=96)
    scene.petrichor.weather.temperature = -5
    whiter, rows = picture(size=96) - water, np.argwhere(is_puddle)
    outwards = np.linalg.norm(rows - rows.mean(0), axis=1)
    middle, rim = outwards < np.quantile(outwards, 0.15), outwards > np.quantile(outwards, 0.85)
    assert whiter[is_puddle][rim].mean() > 0.2 > 2 * whiter[is_puddle][middle].mean() > 0


def test_a_pond_takes_snow_only_in_a_hard_frost(scene):
    yard()
    pond = studio.plane(3, location=(2, 0, 0.3))
    pond.petrichor.weather_role = "WATER"
    add("SNOW")
    assert at(mask("snow")[8:-8], 2) < 0.05
    scene.petrichor.weather.temperature = -10
    assert at(mask("snow")[8:-8], 2) > 0.9


def test_a_blizzard_plasters_the_windward_side_of_a_pole_and_streams_along_the_ground(scene):
    yard(), box("Pole", (0, 0, 1.5), (0.4, 0.4, 3), paint("Bark", (0.1, 0.05, 0.02)))
    add("SNOW")
    assert "Weather Spindrift" not in bpy.data.objects
    studio.set_all(scene.petrichor.weather, {"wind": (11, 0, 0), "gusts": 4, "temperature": -8})
    wisps, white = points("Spindrift"), []
    assert len(wisps) > 100 and np.median(wisps[..., 2]) < 0.4
    for x in (-3, 3):
        camera((x, 0, 2), (0, 0, 2), 400)
        white.append(mask("snow").mean())
    assert white[0] > 0.5 and white[1] < 0.01


def test_the_temperature_goes_with_the_kind_until_the_artist_chooses_one(scene):
    yard(), add()
    weather = scene.petrichor.weather
    weather.kind = "SNOW"
    assert weather.temperature < 0 and mask("snow").mean() > 0.95
    weather.temperature, weather.kind = -7, "RAIN"
    assert weather.temperature == -7


def tracked_road(height=0.3, **settings):
    """Returns a thin road on the ground, which a sledge goes along."""
    yard(3)
    road = box("Road", (0, 0, 0.01), (4.5, 2, 0.02), paint("Tar", (0.1, 0.1, 0.1)))
    sledge = box("Sledge", (0, 0, 0), (0.5, 0.5, 0.5))
    studio.key(sledge, "location", {1: (-1, 0, height), 3: (1, 0, height)})
    add("SNOW", **settings)
    return road


def test_the_ground_s_snow_does_not_rise_through_a_road_or_a_pond_that_lies_on_it(scene):
    road = tracked_road()
    studio.plane(1.5, location=(0, 3, 0.02)).petrichor.weather_role = "WATER"
    ops.add_tracks()
    studio.effect(road).record.resolution = 64
    ops.bake_all()
    x, y, z = studio.evaluated_points(bpy.data.objects["Weather Snow"], 3).T
    is_covered = ((np.abs(x) < 1.8) & (np.abs(y) < 0.6)) | ((np.abs(x) < 0.4) & (np.abs(y - 3) < 0.4))
    assert z[is_covered].max(initial=0) < 0.02 < 0.07 < np.median(z[y < -2])


def test_a_sledge_on_deep_snow_gets_tracks_and_a_change_of_kind_leaves_no_copy_behind(scene):
    road = tracked_road(0.8, snow_depth=0.8)
    ops.add_tracks()
    scene.petrichor.weather.kind = "RAIN"
    assert road.petrichor.effects and road.active_material.name == "Tar"
    assert not [each for each in bpy.data.materials if "Snowy" in each.name]


def test_trees_that_a_ground_scatters_keep_their_snow_when_it_gets_footprints(scene):
    ground, card = yard(), leaf_card((0, 0, 0))
    ground.data.transform(np.diag([0.4, 0.4, 1, 1]))
    card.data.transform(Matrix.Translation((0, 0, 1)))
    card.parent, ground.instance_type = ground, "VERTS"
    add("SNOW")
    before = len(clumps())
    activate(ground), ops.add_footprints(resolution=32), picture()
    assert len(clumps()) == before >= 4
