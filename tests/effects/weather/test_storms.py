"""Overcast and lightning."""

import bpy
import numpy as np
import pytest

import effects
import studio
from bl_ext.user_default.petrichor.addon.blender import kinds
from outdoors import add, show_only
from stage import box, camera, node, paint, sky, sun

ENGINES = ["CYCLES", pytest.param(studio.EEVEE, marks=pytest.mark.eevee)]
SKY, LIT, SHADED = np.s_[28:], np.s_[6:10, 2:6], np.s_[9:11, 20:24]


def sunny_day():
    """A blue sky, and a slab out of view that shades the right half of the ground."""
    bpy.context.scene.frame_end = 2
    ground = studio.plane(60)
    ground.data.materials.append(paint("Grey", (0.5, 0.5, 0.5), 1))
    ground.petrichor.weather_role = "IGNORE"
    sky((0.1, 0.2, 0.5)), sun(90, 0, 3), box("Slab", (3, 4, 20), (6, 8, 0.1))
    bpy.data.lights["Sun"].shadow_maximum_resolution = 0.1
    camera((0, 0, 1.5), (0, 10, 1.5), 20)


def look(engine="CYCLES"):
    show_only()
    bpy.context.scene.eevee.use_raytracing = False
    return studio.render(engine, 32, 16, shadow_megabytes=128)


def artist_s(scene):
    light, background = bpy.data.lights["Sun"], node(scene.world, "BACKGROUND")
    values = [np.array(each.default_value).tolist() for each in background.inputs]
    return scene.world, len(scene.world.node_tree.nodes), values, light.energy, light.angle, light.color[:]


@pytest.mark.parametrize("engine", ENGINES)
def test_overcast_dims_the_sun_softens_shadows_and_greys_the_sky(scene, engine):
    sunny_day()
    dry, before = studio.census(), artist_s(scene)
    add()
    assert scene.petrichor.weather.overcast == 0 and not bpy.context.view_layer.world_override
    clear = look(engine)
    scene.petrichor.weather.overcast = 1
    grey = look(engine)
    assert clear[SHADED].mean() < 0.3 * clear[LIT].mean() and grey[SHADED].mean() > 0.85 * grey[LIT].mean()
    assert 0.15 < grey[LIT].mean() / clear[LIT].mean() < 0.8
    red, _, blue = grey[SKY].mean((0, 1))
    assert 0.2 < red < blue < 1.3 * red and artist_s(scene) == before
    bpy.ops.petrichor.remove_weather()
    assert artist_s(scene) == before and not bpy.context.view_layer.world_override
    assert {name: set(each) - {"Render Result"} for name, each in studio.census()[0].items()} == {
        name: set(each) for name, each in dry[0].items()
    }


def test_it_can_be_keyed_and_follows_the_artist_s_later_edits(scene):
    sunny_day(), add()
    clear = look()
    studio.key(scene.petrichor.weather, "overcast", {1: 0, 2: 1})
    scene.frame_set(1)
    assert look().mean((0, 1)) == pytest.approx(clear.mean((0, 1)), rel=0.02)
    inputs = node(scene.world, "BACKGROUND").inputs
    inputs["Color"].default_value = 0.4, 0.1, 0.1, 1
    assert look()[SKY].mean((0, 1)) == pytest.approx((0.4, 0.1, 0.1), abs=0.01)
    scene.frame_set(2)
    bpy.data.objects.remove(bpy.data.objects["Sun"])
    dim = look()[SKY].mean()
    inputs["Strength"].default_value = 3
    assert look()[SKY].mean() == pytest.approx(3 * dim, rel=0.03) and dim == pytest.approx(0.14, rel=0.3)
    assert len(bpy.data.worlds) == 2


def test_a_view_layer_s_own_world_is_clouded_and_given_back(scene):
    sunny_day()
    main = scene.world
    sky((0, 1, 0))
    own, scene.world = scene.world, main
    bpy.context.view_layer.world_override = own
    add().name, scene.petrichor.weather.overcast = "Weather", 0.1
    red, green, _ = look()[SKY].mean((0, 1))
    assert green > 3 * red > 0.05
    scene.petrichor.weather.overcast = 0
    assert bpy.context.view_layer.world_override == own


def test_each_view_layer_s_clouds_are_as_bright_as_its_own_world(scene):
    sunny_day(), bpy.data.objects.remove(bpy.data.objects["Sun"])
    main = scene.world
    sky((0.01, 0.02, 0.05))
    night, scene.world = scene.world, main
    add(overcast=1)
    day = look()[SKY].mean()
    second = scene.view_layers.new("Night")
    second.world_override, scene.view_layers[0].use = night, False
    assert look()[SKY].mean() == pytest.approx(day / 10, rel=0.05)


def test_the_clouds_follow_an_edit_inside_a_group_of_the_world_s(scene):
    sunny_day(), bpy.data.objects.remove(bpy.data.objects["Sun"])
    inner, tree = bpy.data.node_groups.new("Tint", "ShaderNodeTree"), scene.world.node_tree
    inner.interface.new_socket("Color", in_out="OUTPUT", socket_type="NodeSocketColor")
    tint, user = inner.nodes.new("NodeGroupOutput").inputs[0], tree.nodes.new("ShaderNodeGroup")
    tint.default_value, user.node_tree = (0.1, 0.1, 0.1, 1), inner
    scene.world.cycles.sampling_method = "NONE"  # Its map would take longer than the renders.
    tree.links.new(user.outputs[0], node(scene.world, "BACKGROUND").inputs["Color"])
    add(overcast=1)
    dim = look()[SKY].mean()
    tint.default_value = 0.4, 0.4, 0.4, 1
    assert look()[SKY].mean() == pytest.approx(4 * dim, rel=0.03)


def test_the_clouds_take_their_light_from_every_sun_and_from_its_keys(scene):
    sunny_day(), sky((0, 0, 0))
    add(overcast=1)
    one, first = look()[SKY].mean(), bpy.data.objects["Sun"]
    for _ in range(5):
        scene.collection.objects.link(last := first.copy())
    studio.key(first.data, "color", {1: (1, 1, 1), 2: (0.75, 0.5, 0.25)})
    studio.key(first.data, "exposure", {1: 0, 2: -1})
    scene.frame_set(1)
    assert look()[SKY].mean() == pytest.approx(6 * one, rel=0.03)
    bpy.data.objects.remove(last)
    scene.frame_set(2)
    assert look()[SKY].mean() == pytest.approx(5 * one / 4, rel=0.03)


def test_heavy_presets_set_it_and_light_ones_clear_it(scene):
    sunny_day(), add()
    weather = scene.petrichor.weather
    for weather.preset in ("DOWNPOUR", "STORM", "BLIZZARD", "DRIZZLE"):
        assert bool(bpy.context.view_layer.world_override) == (weather.preset != "DRIZZLE")
        assert ("Weather Lightning" in bpy.data.objects) == (weather.preset == "STORM")


def flashes(scene, frames):
    found = []
    for frame in frames:
        scene.frame_set(frame)
        lamp = bpy.data.objects["Weather Lightning"].evaluated_get(bpy.context.evaluated_depsgraph_get())
        found.append(lamp.data.energy)
    return np.array(found)


def test_seeded_lightning_is_brief_repeatable_and_lights_the_rain_and_the_scene(scene):
    sunny_day(), sky((0.002, 0.002, 0.004)), bpy.data.objects.remove(bpy.data.objects["Sun"])
    add(haze=0)
    weather, frames = scene.petrichor.weather, range(1, 61)
    weather.lightning = 0.1
    first = flashes(scene, frames)
    assert 2 <= (first > 0.25 * first.max()).sum() <= 12 and first[0] == 0
    assert (flashes(scene, frames[::-1])[::-1] == first).all()

    def lit(frame):
        scene.frame_set(frame), show_only("Rain")
        picture = studio.render(size=32)
        return np.array([picture[SKY].mean() - 0.008 / 3, picture[LIT].mean()])

    assert (lit(int(first.argmax()) + 1) > 20 * abs(lit(1))).all()
    weather.seed = 5
    assert (flashes(scene, frames) != first).any()


def test_keyed_lightning_is_the_flash_and_shines_through_the_clouds(scene):
    sunny_day(), add()
    weather = scene.petrichor.weather
    weather.overcast = 1
    studio.key(weather, "lightning", {1: 0, 2: 1})
    scene.frame_set(1)
    dark = look()
    scene.frame_set(2)
    bright = look()
    assert bright[SKY].mean() > 1.8 * dark[SKY].mean() and bright[LIT].mean() > 3 * dark[LIT].mean()


@pytest.mark.slow
def test_keyed_haze_clouds_and_lightning_render_without_the_extension(scene, tmp_path):
    sunny_day()
    studio.bake(add(rate=30), 3)
    weather = scene.petrichor.weather
    for name, last in (("haze", 4), ("overcast", 0.8), ("lightning", 0.5)):
        studio.key(weather, name, {1: 0, 3: last})
    scene.frame_set(3)
    here, scene.render.filepath = studio.render(size=16, samples=4), "//frame_"
    scene.frame_set(1)
    assert abs(studio.render(size=16, samples=4) - here).mean() > 0.1
    scene.render.filepath = "//frame_"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert abs(effects.on_a_bare_machine(tmp_path / "shot.blend", 3)[..., :3] - here).mean() < 2e-3


@pytest.mark.parametrize("kind", ["LINK_COPY", "FULL_COPY"])
def test_a_copy_of_a_scene_has_its_own_haze_and_clouds(scene, kind):
    def seen(each):
        bpy.context.window.scene = each
        return studio.render(size=16, samples=8).mean((0, 1))

    sunny_day(), add(rate=30)
    scene.petrichor.weather.overcast = 1
    bpy.ops.petrichor.add_air_layer()
    grey = seen(scene)
    bpy.ops.scene.new(type=kind)
    copy = bpy.context.scene
    assert seen(copy) == pytest.approx(grey, rel=0.03)
    copy.petrichor.weather.haze = copy.petrichor.weather.overcast = 0
    blue = seen(copy)
    assert blue[2] / blue[0] > 1.3 * grey[2] / grey[0] and seen(scene) == pytest.approx(grey, rel=0.03)
    bpy.context.window.scene = copy
    bpy.ops.petrichor.remove_weather()
    assert seen(scene) == pytest.approx(grey, rel=0.03)


def test_catching_up_with_nothing_new_changes_nothing(scene):
    def note(_, depsgraph):
        updates.extend(each.id.name for each in depsgraph.updates)

    sunny_day()
    holder, updates = add(), []
    scene.petrichor.weather.preset = "STORM"
    studio.key(scene.petrichor.weather, "haze", {1: 0, 2: 1})
    bpy.ops.petrichor.add_air_layer()
    look = kinds.look_of(studio.effect(holder))
    for _ in range(2):
        look.sync(scene), bpy.context.view_layer.update()
    bpy.app.handlers.depsgraph_update_post.append(note)
    look.sync(scene), bpy.context.view_layer.update()
    bpy.app.handlers.depsgraph_update_post.remove(note)
    assert not updates


def test_a_part_that_the_artist_deletes_comes_back_with_the_next_still(scene):
    sunny_day(), add()
    weather = scene.petrichor.weather
    weather.overcast = weather.lightning = 0.5
    for parts in (["Controls"], ["Haze", "Far Haze", "Haze Probe", "Cloud Cover", "Lightning", "Rain"]):
        bpy.data.batch_remove([bpy.data.objects[f"Weather {name}"] for name in parts])
        weather.haze += 1
        weather.seed += 1
        assert all(f"Weather {name}" in scene.objects for name in parts)
    assert 0.1 < studio.render(size=8, samples=2).mean() < 1
