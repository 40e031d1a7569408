"""Zones, paint, roles and After the Rain."""

import bpy
import numpy as np
import pytest

import effects
import stage
import studio
from bl_ext.user_default.petrichor.addon import compat
from outdoors import add, at, mask, picture, points, roof, yard
from stage import activate, box, paint

ops = bpy.ops.petrichor


def zone(kind, x, radius=1.2):
    ops.add_zone(kind=kind, location=(x, 0, 0), radius=radius)
    return bpy.context.object


def spot(values, x):
    """The value at one x on the middle line of the yard."""
    return float(values[15:17, int((x / 8 + 0.5) * 32)].mean())


@pytest.mark.parametrize(
    ("kind", "name", "x", "inside"),
    [("DRY", "wet", 2, 0), ("WET", "wet", -2, 1), ("PUDDLE", "puddle", 2, 1), ("SNOW", "snow", -2, 1)],
)
def test_a_zone_overrules_the_weather_inside_it_and_leaves_the_bake_up_to_date(scene, kind, name, x, inside):
    yard(), roof()
    weather = add(puddles=0)
    studio.bake(weather)
    made = zone(kind, x)
    found = mask(name)
    assert spot(found, x) == pytest.approx(inside, abs=0.03)
    assert found[2:6, 16 + 4 * x].mean() == pytest.approx(1 - inside, abs=0.1)
    assert studio.status(weather).out_of_date == []
    bpy.data.objects.remove(made)
    assert spot(mask(name), x) == pytest.approx(1 - inside, abs=0.1)


def test_a_zone_s_edge_is_as_soft_as_it_is_told(scene):
    yard(), add(puddles=0)
    made, widths = zone("DRY", 0, 3.5), []
    for softness in (0.0, 1.0):
        made["Softness"] = softness
        made.update_tag()
        wet = mask(size=64)
        widths.append(((wet > 0.1) & (wet < 0.9)).mean())
    assert widths[0] < 0.02 and widths[1] > 0.05


@pytest.mark.slow
def test_a_dry_zone_goes_with_its_parent_clears_the_air_and_needs_no_extension(scene, tmp_path):
    yard(3)
    head = bpy.data.objects.new("Head", None)
    scene.collection.objects.link(head)
    studio.key(head, "location", {1: (-2, 0, 0), 3: (2, 0, 0)})
    studio.bake(add(rate=40, puddles=0))

    def drops_near(x, frame):
        return (np.linalg.norm(points("Rain", frame).mean(1) - (x, 0, 0), axis=1) < 0.9).sum()

    assert drops_near(2, 3) > 10
    zone("DRY", 0, 1.6).parent = head
    assert drops_near(-2, 1) == drops_near(2, 3) == 0 < drops_near(-2, 3)
    wet = mask(frame=3)
    assert spot(wet, 2) < 0.03 and spot(wet, -2) > 0.9
    here, scene.render.filepath = picture(samples=2), "//frame_"
    scene.frame_set(1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert np.abs(effects.on_a_bare_machine(tmp_path / "shot.blend", 3)[..., 1] - here).max() < 1e-3


def test_a_dry_zone_takes_the_lying_snow_away(scene):
    yard(), add("SNOW"), zone("DRY", 2)
    inside, outside = studio.heights_at(bpy.data.objects["Weather Snow"], [(2, 0), (-2, 0)])
    assert not inside > 0 and outside > 0.07 and spot(mask("snow"), 2) < 0.03


def painted_yard(kind):
    """White beyond x = 2, black before x = -2, and left to the weather between."""
    material = yard().active_material
    bpy.data.objects.remove(bpy.data.objects["Plane"])
    ground = stage.terrain("Ground", 10, 10, 20, lambda *_: 0)
    ground.data.materials.append(material)
    return ground, lambda: brush(ground, kind)


def brush(ground, kind):
    activate(ground), ops.paint_weather(kind=kind)
    assert bpy.context.mode == "PAINT_VERTEX"
    assert compat.vertex_paint_colour_holder(bpy.context.scene.tool_settings).color[:] == (1, 1, 1)
    bpy.ops.object.mode_set(mode="OBJECT")
    for vertex, item in zip(
        ground.data.vertices, ground.data.color_attributes.active_color.data, strict=True
    ):
        if abs(vertex.co.x) > 1.9:
            item.color = (*[float(vertex.co.x > 0)] * 3, 1)
    ground.data.update()


@pytest.mark.parametrize(
    ("kind", "settings", "wanted"),
    [
        ("WET", {}, (0, 1, 1)),
        ("WET", {"rate": 0}, (0, 0, 1)),
        ("PUDDLE", {"puddles": 0}, (0, 0, 1)),
        ("SNOW", {"kind": "SNOW"}, (0, 1, 1)),
    ],
)
def test_white_paint_adds_black_takes_away_and_grey_leaves_it_to_the_weather(scene, kind, settings, wanted):
    _, paint_it = painted_yard(kind)
    add(**settings), paint_it()
    found = mask(kind.lower())
    assert [at(found, x) for x in (-3, 0, 3)] == pytest.approx(wanted, abs=0.08)


def test_paint_leaves_the_mesh_s_own_colours_and_other_meshes_alone(scene):
    ground, paint_it = painted_yard("WET")
    plank = box("Plank", (-3, 0, 0.1), (1, 9, 0.2), ground.active_material)
    colours = ground.data.color_attributes
    colours.new("Own", "BYTE_COLOR", "CORNER")
    colours.default_color_name = "Own"
    add(), paint_it()
    assert colours.default_color_name == "Own" and at(mask(), plank.location.x) > 0.9


def test_a_mesh_with_no_colours_does_not_render_its_paint_as_one(scene):
    ground, paint_it = painted_yard("WET")
    add(), paint_it()
    assert ground.data.color_attributes.default_color_name != "petrichor_wet"


@pytest.mark.eevee
@pytest.mark.parametrize("kind", ["RAIN", "SNOW"])
def test_eevee_agrees_with_cycles_when_the_group_has_all_its_parts(scene, kind, monkeypatch):
    """EEVEE has its own way with what an object lacks: a label, or paint."""

    def change(engine):
        return (picture(engine, 2, samples=32) / dry[engine]).reshape(8, 4, 8, 4).mean((1, 3))

    # Mesa's software filter reads mipmaps even where a shader asks for none.
    filters = scene.render if hasattr(scene.render, "anisotropic_filter") else bpy.context.preferences.system
    monkeypatch.setattr(filters, "anisotropic_filter", "FILTER_0")
    ground, _ = painted_yard("WET")
    material, scene.cycles.diffuse_bounces = ground.active_material, 0
    box("Unpainted", (-3, 3, 0), (2, 2, 0.02), material)
    box("Pond", (3, 3, 0), (2, 2, 0.02), material).petrichor.weather_role = "WATER"
    van = box("Van", (0, 0, 0), (2, 2, 0.02), material)
    studio.key(van, "location", {1: (-2, -3, 0.02), 2: (0, -3, 0.02)})
    dry = {engine: picture(engine, 2, samples=32) for engine in ("CYCLES", studio.EEVEE)}
    weather = add(kind, puddles=0, snow_depth=0.02)
    studio.key(scene.petrichor.weather, "wind", {1: (4, 0, 0), 2: (-4, 0, 0)})
    brush(ground, "WET"), zone("DRY", 0), studio.bake(weather)
    scene.eevee.use_raytracing = False
    wanted = change("CYCLES")
    assert np.ptp(wanted) > 0.4 and change(studio.EEVEE) == pytest.approx(wanted, rel=0.15)


def test_directing_needs_weather_and_a_mesh(scene):
    yard()
    with pytest.raises(RuntimeError, match="no weather"):
        zone("DRY", 0)
    add(), zone("DRY", 0)
    with pytest.raises(RuntimeError, match="Select a mesh"):
        ops.paint_weather(kind="WET")


def test_each_role_changes_the_still_and_automatic_gives_it_back(scene):
    yard()
    cover, _ = roof(), add(puddles=0)
    for role, under in (("IGNORE", 1), ("SHELTER", 0), ("AUTO", 0)):
        cover.petrichor.weather_role = role
        assert at(mask(), -2) == pytest.approx(under, abs=0.1)
        assert cover.visible_camera == cover.visible_shadow == (role != "SHELTER")


def test_an_object_that_is_told_to_be_water_takes_rings_and_no_snow(scene):
    yard()
    pond = box("Thing", (2, 0, 0.1), (3, 9, 0.2), paint("Blue", (0, 0.1, 0.3), 0.1))
    add(rate=30, puddles=0)
    pond.petrichor.weather_role = "WATER"
    found = mask("puddle")
    assert at(found, 2) > 0.95 and at(found, -2) == 0
    scene.petrichor.weather.preset = "SNOW"
    found = mask("snow")
    assert at(found, 2) < 0.03 and at(found, -2) > 0.9


def test_after_the_rain_nothing_falls_eaves_drip_and_the_ground_dries_in_patches(scene):
    yard(), roof()
    scene.camera.data.ortho_scale = 8
    weather = add()
    scene.petrichor.weather.preset = "AFTER_RAIN"
    studio.bake(weather)
    assert len(points("Rain", 2)) == len(points("Splashes")) == 0 and len(points("Drips")) > 10
    wet = mask()[:, 20:]
    assert (wet > 0.9).mean() > 0.1 and (wet < 0.4).mean() > 0.1
