"""What renders show of the weather."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import studio
from outdoors import add, at, dip, mask, picture, points, roof, yard
from stage import activate, ball, box, node, paint

ENGINES = ["CYCLES", pytest.param(studio.EEVEE, marks=pytest.mark.eevee)]


@pytest.mark.parametrize("engine", ENGINES)
def test_open_ground_darkens_and_that_under_a_roof_does_not(scene, engine):
    yard(), roof()
    scene.cycles.diffuse_bounces = 0
    dry = picture(engine, samples=32)
    add(puddles=0)
    scene.eevee.use_raytracing = False
    wet = picture(engine, samples=32)
    assert 0.25 < at(wet, 3) / at(dry, 3) < 0.55 and at(wet, -2) == pytest.approx(at(dry, -2), rel=0.06)


def test_metal_does_not_darken_and_smooth_paint_beads_at_true_size(scene):
    shader = node(yard().active_material, "BSDF_PRINCIPLED")
    shader.inputs["Metallic"].default_value = 1
    dry = picture()
    add(puddles=0)
    assert picture().mean() == pytest.approx(dry.mean(), rel=0.08)
    bpy.ops.petrichor.remove_weather()
    shader.inputs["Metallic"].default_value, shader.inputs["Roughness"].default_value = 0, 0.2
    add(puddles=0)
    scene.camera.data.ortho_scale = 0.03
    close = picture(samples=32)
    scene.camera.data.ortho_scale, scene.cycles.filter_width = 3, 1.5
    assert close.std() > 2 * picture(samples=32).std()
    assert (
        0.02 < (close > 1.1 * np.median(close)).mean() < 0.4
        and (close < 0.8 * np.median(close)).mean() < 0.02
    )


def glass():
    made = paint("Glass", (1, 1, 1), 0)
    node(made, "BSDF_PRINCIPLED").inputs["Transmission Weight"].default_value = 1
    return roof(made)


def fog():
    made = paint("Fog", (1, 1, 1))
    tree, output = made.node_tree, node(made, "OUTPUT_MATERIAL")
    tree.links.remove(output.inputs["Surface"].links[0])
    tree.links.new(tree.nodes.new("ShaderNodeVolumeScatter").outputs[0], output.inputs["Volume"])
    return roof(made)


def blocker():
    roof().visible_camera = False


@pytest.mark.parametrize(
    ("make", "shelters"),
    [(glass, True), (fog, False), (blocker, False), (lambda: ball("Dome", (0, 0, 0), 200), False)],
    ids=["glass", "fog", "light blocker", "sky dome"],
)
def test_only_what_is_really_there_shelters(scene, make, shelters):
    yard(), make(), add()
    wet = mask()
    assert at(wet, 3) > 0.9 and at(wet, -2) == pytest.approx(1 - shelters, abs=0.1)


def test_wind_drives_rain_in_under_a_roof_and_the_edge_is_soft(scene):
    yard(), roof(), add()
    calm = mask()
    scene.petrichor.weather.wind = -6, 0, 0
    assert at(calm, -1.2) < 0.05 and at(mask(), -0.6) > 0.7
    assert ((calm > 0.1) & (calm < 0.9)).any(1).mean() > 0.8


@pytest.mark.slow
def test_things_wet_when_rain_begins_and_dry_when_it_ends(scene):
    yard(9)
    weather = add(pace=20_000)
    studio.key(scene.petrichor.weather, "rate", {1: 0, 2: 0, 3: 30, 4: 0, 9: 0})
    studio.bake(weather)
    first, raining, after = (mask(frame=frame).mean() for frame in (1, 3, 9))
    assert first < 1e-6 and raining > 0.9 and after < 0.3
    assert len(points("Rain", 1)) == len(points("Rain", 9)) == 0 < len(points("Rain", 3))


def test_a_moving_thing_carries_its_wetness_under_a_roof_and_a_parked_one_keeps_the_ground_dry(scene):
    yard(3), roof()
    studio.key(
        box("Van", (0, 0, 0), (1, 9, 0.2), paint("Van", (1, 1, 1), 0.9)),
        "location",
        {1: (3, 0, 0.6), 3: (-2, 0, 0.6)},
    )
    box("Parked", (1.8, 0, 1.55), (1.6, 10, 0.1))
    studio.bake(add(gusts=0, wind=(0, 0, 0)))
    wet = mask(frame=3)
    assert at(wet, -2) > 0.8 and at(wet, -3.2) < 0.05 and at(wet, 1.8) < 0.1 and at(wet, 3.7) > 0.8


def test_a_puddle_lies_in_the_dip_and_the_control_takes_it_away(scene):
    dip()
    add(rate=30)
    puddle = mask("puddle")
    assert puddle[15:17, 23:25].min() > 0.9 and puddle[:, :14].max() < 0.1
    scene.petrichor.weather.puddles = 0
    assert mask("puddle").max() == 0


@pytest.mark.slow
def test_ruts_fill_as_time_passes(scene):
    ground = yard(6)
    studio.key(box("Block", (0, 0, 0), (1, 9, 1)), "location", {1: (2, 0, 0.5), 2: (2, 0, 40), 6: (2, 0, 40)})
    (
        activate(ground),
        bpy.ops.petrichor.add_footprints(ground="MUD", depth=0.1, resolution=64, replace_material=True),
    )
    add(rate=2, pace=1e5)
    bpy.data.objects["Block"].visible_camera = False
    bpy.ops.petrichor.bake_all()
    puddle = mask("puddle", 6)
    assert at(puddle, 2) > 0.6 > 2 * at(puddle, -2) and at(mask("track"), 2) > 0.9


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "settings"), [("RAIN", {}), ("SNOW", {"temperature": -5, "start_wetness": 1, "snow_depth": 0})]
)
def test_the_largest_shader_fits_the_svm_stack(scene, kind, settings):
    """It would be black if it did not. A frost adds both ice and snow to it."""
    studio.key(
        studio.sphere(0.15, segments=12, ring_count=6), "location", {1: (0, -0.4, 0.1), 3: (0, 0.2, 0.1)}
    )
    ground = activate(yard(6))
    bpy.ops.petrichor.add_footprints(ground="MUD", resolution=256, replace_material=True)
    assert "pages" in ground.petrichor.effects["FOOTPRINTS"].maps
    dry = np.median(picture())
    bpy.ops.petrichor.add_wet_surface(resolution=32)
    add(kind, **settings)
    bpy.ops.petrichor.add_masks()
    assert np.median(picture()) > 0.2 * dry > 0


def test_rain_falls_at_its_speed_follows_the_camera_and_stops_at_roofs(scene):
    yard(), roof()
    scene.camera.location, scene.camera.rotation_euler = (-2, -3, 1), (np.pi / 2, 0, 0)
    add(wind=(0, 0, 0), gusts=0)
    streaks = points("Rain")
    x, y, z = streaks.mean(1).T
    assert not ((np.abs(x + 2) < 1.7) & (np.abs(y) < 4.6) & (np.abs(z - 0.7) < 0.8)).any() and len(x) > 5000
    level = np.abs(z - 1) < 0.1 * np.hypot(x + 2, y + 3)
    assert 5 < np.median(np.ptp(streaks[level, :, 2], axis=1)) / 0.014 < 11
    splashes, drips = points("Splashes").mean(1), points("Drips").mean(1)
    assert (
        len(splashes) > 300
        and not ((np.abs(splashes[:, :2] - (-2, 0)) < (1.5, 4.4)).all(1) & (splashes[:, 2] < 1)).any()
    )
    assert len(drips) > 20 and (np.abs(drips[:, :2] - (-2, 0)) / (2, 5)).max(1).min() > 0.85
    scene.camera.location.x = 500
    assert np.median(points("Rain").mean(1)[:, 0]) == pytest.approx(500, abs=1)


def test_rain_is_lit_by_the_scene_and_looks_alike_with_motion_blur(scene):
    yard()
    scene.camera.data.type, scene.camera.rotation_euler = "PERSP", (np.pi * 0.8, 0, 0)
    scene.render.film_transparent = True
    add(rate=50)
    lit = studio.render(size=48, samples=16).mean()
    scene.render.use_motion_blur = True
    assert lit > 0.002 and studio.render(size=48, samples=16).mean() == pytest.approx(lit, rel=0.15)
    node(scene.world, "BACKGROUND").inputs["Strength"].default_value = 0
    assert studio.render(size=48).max() == 0


def test_snow_has_thickness_and_grows_by_its_rate(scene):
    yard(5), roof()
    weather = add("SNOW", 36, pace=3000)
    studio.bake(weather)
    lying = bpy.data.objects["Weather Snow"]
    first, last = (
        studio.heights_at(lying, [(x, y) for x in (2, 3) for y in range(-3, 4)], f).mean() for f in (1, 5)
    )
    # Fresh snow is ten times as deep as its water.
    assert first == pytest.approx(0.1, abs=0.02) and last - first == pytest.approx(1e-4 * 3000 / 6, rel=0.2)
    cover = mask("snow")
    assert at(cover, 3) > 0.95 and at(cover, -2) < 0.05


@pytest.mark.slow
def test_snow_fills_old_tracks(scene):
    ground = yard(5)
    studio.key(box("Block", (0, 0, 0), (1, 1, 1)), "location", {1: (0, 0, 0.5), 2: (0, 0, 40), 5: (0, 0, 40)})
    activate(ground), bpy.ops.petrichor.add_footprints(resolution=64, replace_material=True)
    add("SNOW", 36, pace=30_000)
    bpy.ops.petrichor.bake_all()
    fresh, old = (studio.heights_at(ground, [(0, 0)], frame)[0] for frame in (1, 5))
    assert fresh < 0.02 and old > 0.08 and mask("snow").min() > 0.95


@pytest.mark.parametrize("width", [4.9, 10], ids=["one map", "pages"])
@pytest.mark.slow
def test_the_snow_of_footprints_thins_under_a_roof_until_the_weather_goes(scene, width):
    ground = yard()
    ground.data.transform(Matrix.Scale(width / ground.dimensions.x, 4))
    roof()
    line = [(x, 0.3) for x in np.linspace(-2, 2, 21)]
    add("SNOW")
    untrodden = studio.heights_at(bpy.data.objects["Weather Snow"], line[-4:], 1)
    bpy.ops.petrichor.remove_weather()
    activate(ground), bpy.ops.petrichor.add_footprints(resolution=64, depth=0.1, replace_material=True)
    own_maps = studio.effect(ground).record.static_maps.keys()
    add("SNOW")
    heights, cover = np.array(studio.heights_at(ground, line, 1)), mask("snow")
    assert heights[0] < 0.002 and heights[-4:] == pytest.approx(untrodden, abs=0.002)
    assert (np.diff(heights[:12]) > -1e-4).all() and ((heights > 0.01) & (heights < 0.09)).sum() >= 2
    assert at(cover[8:-8], -2) < 0.05 and at(cover[8:-8], 2) > 0.95
    bpy.ops.petrichor.remove_weather()
    assert studio.heights_at(ground, line, 1) == pytest.approx(0.1, abs=0.002)
    assert studio.effect(ground).record.static_maps.keys() == own_maps


def test_a_keyed_wind_moves_the_dry_patch(scene):
    yard(6), roof()
    weather = add(pace=1e5, gusts=0)
    studio.key(scene.petrichor.weather, "wind", {1: (6, 0, 0), 2: (6, 0, 0), 3: (-6, 0, 0), 6: (-6, 0, 0)})
    studio.bake(weather)
    first, last = mask(frame=1), mask(frame=6)
    assert at(first, 0.8) < 0.05 and at(first, -3.3) > 0.8 and at(first, 3) > 0.9
    assert at(last, -0.7) > 0.8 and at(last, 0.8) > 0.8 and at(last, -3.3) < 0.1
    x, y, z = points("Rain", 6).mean(1).T
    low = (np.abs(y) < 3) & (z > 0) & (z < 0.4)
    assert (low & (np.abs(x + 0.5) < 0.3)).any() and not (low & (np.abs(x + 3.3) < 0.3)).any()


def test_snow_rides_on_a_van_and_not_on_what_rolls(scene):
    yard(3)
    van, rolling = box("Van", (0, 0, 0), (2, 1, 1)), ball("Ball", (0, 3, 0.5), 0.5)
    studio.key(van, "location", {1: (-2, 0, 0.7), 3: (2, 0, 0.7)})
    studio.key(van, "rotation_euler", {1: (0, 0, 0), 3: (0, 0, np.pi / 2)})
    studio.key(rolling, "rotation_euler", {1: (0, 0, 0), 3: (2, 0, 0)})
    before = studio.census()
    studio.bake(add("SNOW"))
    assert [obj.name for obj in scene.objects if "Snow:" in obj.name] == ["Weather Snow: Van"]
    riding = bpy.data.objects["Weather Snow: Van"]
    assert studio.heights_at(riding, [(-2.8, 0), (-2, 0)], 1) == pytest.approx(1.3, abs=0.03)
    assert studio.heights_at(riding, [(2, 0.8), (2, 0)], 3) == pytest.approx(1.3, abs=0.03)
    bpy.ops.petrichor.remove_weather()
    assert studio.census()[0] == before[0]


def test_the_snow_of_a_van_goes_when_the_van_is_deleted(scene):
    yard()
    van = box("雪" * 20, (0, 0, 0), (2, 1, 1))
    studio.key(van, "location", {1: (-2, 0, 0.7), 2: (2, 0, 0.7)})
    studio.bake(add("SNOW"))
    assert len([obj for obj in scene.objects if "Snow:" in obj.name]) == 1
    activate(van), bpy.ops.object.delete(), picture()
    assert not [obj for obj in scene.objects if "Snow:" in obj.name]


def test_a_linked_volume_gets_no_wet_skin(scene, tmp_path):
    library, cloud = str(tmp_path / "fog.blend"), fog()
    cloud.location.z = 0.5
    node(cloud.active_material, "VOLUME_SCATTER").inputs["Density"].default_value = 0
    bpy.data.libraries.write(library, {cloud})
    studio.new_file(), yard()
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.objects = ["Roof"]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    add(puddles=0)
    wet = picture(samples=16)
    assert at(wet, -2) == pytest.approx(at(wet, 2), rel=0.15)
