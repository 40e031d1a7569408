"""Adding and removing weather, in scenes as artists bring them."""

import bpy
import numpy as np
import pytest

import effects
import stage
import studio
from bl_ext.user_default.petrichor.addon.bake import preview
from bl_ext.user_default.petrichor.addon.effects.weather import statics
from bl_ext.user_default.petrichor.addon.effects.weather.sim import table
from bl_ext.user_default.petrichor.addon.nodes import edits
from outdoors import add, at, mask, picture, points, roof, yard
from stage import activate, box, node, paint

ops = bpy.ops.petrichor


def plank(x, material=None):
    return box("Plank", (x, 0, 0.1), (1, 9, 0.2), material)


@pytest.mark.parametrize("kind", ["RAIN", "SNOW"])
def test_remove_puts_everything_back_and_keeps_later_edits(scene, kind):
    material = yard().active_material
    plank(2), plank(-2, paint("Wood", (0.5, 0.3, 0.1)))
    scene.eevee.use_raytracing = True
    before, outline = studio.census(), edits.outline(material.node_tree)
    add(kind)
    shader = node(material, "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = 1, 0, 0, 1
    ops.remove_weather()
    assert studio.census() == before and edits.outline(material.node_tree) == outline
    assert node(material, "OUTPUT_MATERIAL").inputs[0].links[0].from_node == shader
    assert shader.inputs["Base Color"].default_value[1] == 0
    assert not any(key.startswith("petrichor_") for block in (scene, *scene.objects) for key in block.keys())  # noqa: SIM118


def test_a_change_of_kind_and_back_gives_the_same_picture(scene):
    yard(), add()
    rain = picture()
    scene.petrichor.weather.preset = "BLIZZARD"
    assert picture().mean() > 2 * rain.mean() and "Weather Rain" not in bpy.data.objects
    scene.petrichor.weather.preset = "RAIN"
    assert picture() == pytest.approx(rain, abs=0.02)


def test_linked_instanced_bare_and_later_things_get_wet_and_those_left_out_do_not(scene, tmp_path):
    library, kit = str(tmp_path / "kit.blend"), bpy.data.collections.new("Kit")
    kit.objects.link(plank(-3, paint("Kit", (1, 1, 1), 0.9)))
    bpy.data.libraries.write(library, {kit})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.collections, wanted.materials = ["Kit"], ["Kit"]
    yard(), plank(-1.5, wanted.materials[0]), plank(0)
    bpy.ops.object.collection_instance_add(collection="Kit")
    instance, spared = bpy.context.object, bpy.data.collections.new("Spared")
    spared.objects.link(plank(3, bpy.data.materials["Asphalt"]))
    add(leave_out=spared)
    plank(1.5, paint("Later", (1, 1, 1), 0.9))
    for _ in range(2):
        wet = mask()
        assert [round(at(wet, x)) for x in (-3, -1.5, 0, 1.5, 3)] == [1, 1, 1, 1, 0]
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
        name = instance.name
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
        instance = bpy.data.objects[name]
    ops.remove_weather()
    assert instance.instance_collection.library and mask().max() == 0
    assert not [each for each in (*bpy.data.collections, *bpy.data.materials) if "Weathered" in each.name]


@pytest.mark.parametrize("kind", ["OBJECT", "COLLECTION"])
def test_linked_things_that_particles_scatter_get_wet_and_come_back(scene, tmp_path, kind):
    def scattered():
        found = bpy.context.evaluated_depsgraph_get().object_instances
        return [(each.object.data.name, each.matrix_world.copy()) for each in found if each.particle_system]

    def own_data():
        return [[each.name for each in items] for items in (bpy.data.objects, bpy.data.collections)]

    library, kit = str(tmp_path / "kit.blend"), bpy.data.collections.new("Kit")
    for name in ("Slab", "Flag"):
        kit.objects.link(box(name, (0, 0, 0), (2, 10, 0.1), paint(name, (1, 1, 1), 0.9)))
    bpy.data.libraries.write(library, {kit})
    studio.new_file(), yard()
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.collections = ["Kit"]
    emitter = stage.mesh("Emitter", [(-2, 0, 0.1), (0.5, 0, 0.1), (3, 0, 0.1)], [])
    settings = emitter.modifiers.new("Scatter", "PARTICLE_SYSTEM").particle_system.settings
    settings.count, settings.frame_end, settings.emit_from, settings.use_emit_random = 3, 1, "VERT", False
    settings.physics_type, settings.particle_size, settings.use_rotations = "NO", 1, True
    settings.rotation_mode, settings.normal_factor, settings.render_type = "GLOB_X", 0, kind
    settings.instance_collection, settings.instance_object = wanted.collections[0], bpy.data.objects["Slab"]
    before, had = scattered(), own_data()
    add()
    for _ in range(2):
        assert scattered() == before and len(before) == 3
        assert [at(mask(), x) for x in (-2, 0.5, 3)] == pytest.approx([1, 1, 1], abs=0.1)
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    ops.remove_weather()
    assert scattered() == before and own_data() == had


def test_another_scene_that_shares_the_materials_stays_dry(scene):
    yard()
    dry, other = picture(), scene.copy()
    add()
    with bpy.context.temp_override(scene=other, view_layer=other.view_layers[0]):
        assert picture() == pytest.approx(dry, abs=0.02)


def test_an_empty_or_oversized_scene_is_refused_and_left_alone(scene, monkeypatch):
    before = studio.census()
    with pytest.raises(RuntimeError, match="nothing for the weather to fall on"):
        add()
    assert studio.census() == before
    yard(), roof()
    before = studio.census()
    monkeypatch.setattr(statics, "MAX_TRIANGLES", 10)
    with pytest.raises(RuntimeError, match="up to 10 triangles"):
        add()
    assert studio.census() == before


@pytest.mark.parametrize(("metres", "away"), [(0.01, 0), (1, 1000)])
def test_units_and_place_do_not_matter(scene, metres, away):
    yard(), roof()
    scene.unit_settings.scale_length = metres
    for obj in scene.objects:
        obj.location = np.add(obj.location, (away, 0, 0)) / metres
        obj.scale = np.array(obj.scale) / (metres if obj.type == "MESH" else 1)
    scene.camera.data.ortho_scale /= metres
    scene.camera.data.clip_end /= metres
    add()
    wet = mask()
    assert at(wet, 1.2) > 0.9 and at(wet, -1.2) < 0.05


@pytest.mark.slow
def test_glass_and_water_follow_the_weather_and_its_shelter(scene):
    yard(), roof()
    covered, exposed, own_way = (
        studio.plane(0.2, location=(x, y, 0.5)) for x, y in ((-2, 0), (3, 0), (-2, 1))
    )
    ponds = [studio.plane(0.5, location=(x, -2, 0.1)) for x in (-2, 3)]
    for obj in (covered, exposed, own_way):
        activate(obj), ops.add_rain_glass(resolution=64)
    for obj in ponds:
        activate(obj), ops.add_ripples(resolution=64)
    own_way.petrichor.rain.follow_weather = False
    add()
    ops.bake_all()
    wet = [(studio.baked(obj, "drops", 2)[..., 3] > 0).mean() for obj in (covered, exposed, own_way)]
    assert wet[0] == 0 and min(wet[1:]) > 0.01
    assert [bool(studio.baked(obj, "height", 2).any()) for obj in ponds] == [False, True]
    scene.petrichor.weather.rate = 3
    assert [studio.status(obj).out_of_date for obj in (exposed, own_way)] == [["settings"], []]


def test_a_bake_goes_out_of_date_with_the_scene_but_not_with_the_camera(scene):
    yard()
    cover, weather = roof(), add()
    studio.bake(weather)
    picture()
    scene.camera.location.x += 1
    assert studio.status(weather).out_of_date == []
    cover.location.x += 1
    assert studio.status(weather).out_of_date == ["motion"]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["RAIN", "SNOW"])
def test_a_frame_renders_alike_without_the_extension(scene, tmp_path, kind):
    yard(3), roof()
    scene.camera.data.type, scene.camera.rotation_euler = "PERSP", (1.2, 0, 0)
    studio.bake(add(kind, 40))
    scene.frame_set(3)
    here = studio.render(size=48, samples=2)
    scene.render.filepath = "//frame_"
    scene.frame_set(1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert np.abs(effects.on_a_bare_machine(tmp_path / "shot.blend", 3) - here).max() < 1e-3
    assert len(points("Rain" if kind == "RAIN" else "Flakes")) > 1000


def test_the_live_preview_shows_what_a_bake_would(scene):
    yard(3)
    weather = add(pace=20_000)
    studio.key(scene.petrichor.weather, "rate", {1: 0, 2: 30, 3: 30})
    scene.frame_set(1)
    live = preview.Preview(bpy.context, studio.effect(weather))
    for frame in (2, 3):
        scene.frame_set(frame)
        live.advance(bpy.context)
    shown = next(entry.image for entry in studio.effect(weather).record.maps if entry.name == "table")
    amounts = np.reshape(shown.pixels[: 4 * (table.AMOUNTS + 1)], (-1, 4))
    live.close()
    studio.bake(weather)
    assert amounts[-1, 0] > 0.9 and amounts == pytest.approx(
        studio.baked(weather, "table", 3)[0, : len(amounts)], abs=0.01
    )


@pytest.mark.parametrize("kind", ["RAIN", "SNOW"])
def test_what_is_linked_straight_in_looks_as_if_it_were_local(scene, tmp_path, kind):
    library, street = str(tmp_path / "street.blend"), bpy.data.collections.new("Street")
    for obj in (yard(), roof(), plank(3), plank(1.5, paint("Wood", (0.8, 0.8, 0.8), 0.9))):
        street.objects.link(obj)
    bpy.data.libraries.write(library, {street})
    add(kind, puddles=0, snow_depth=0.02)
    local = picture(samples=64)
    studio.new_file()
    bpy.data.objects.remove(yard())
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.collections = ["Street"]
    bpy.context.scene.collection.children.link(wanted.collections[0])
    bpy.context.scene.eevee.use_raytracing = True
    dry = picture(samples=64)
    add(kind, puddles=0, snow_depth=0.02)
    for _ in range(2):
        wet = picture(samples=64)
        assert [at(wet, x) for x in (0.6, 1.5, 3)] == pytest.approx(
            [at(local, x) for x in (0.6, 1.5, 3)], rel=0.12
        )
        assert abs(at(wet, 3.8) / at(dry, 3.8) - 1) > 0.4
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    ops.remove_weather()
    assert not any(each.is_editable for each in (*bpy.data.materials, *bpy.data.meshes))
    assert len(bpy.data.objects) == len(bpy.data.collections["Street"].objects) + 1
    assert picture(samples=64) == pytest.approx(dry, abs=0.02)


def test_water_has_rings_only_where_the_rain_reaches_and_notices_a_moved_roof(scene):
    yard()
    cover, pond = roof(), studio.plane(4, location=(0, 0, 0.1))
    activate(pond), ops.add_ripples(resolution=128), add(wind=(0, 0, 0), gusts=0)
    pond.petrichor.ripples.lifetime = 0.2
    studio.bake(pond)
    heights = studio.baked(pond, "height", 2)
    assert heights[:, 80:].std() > 20 * heights[:, :32].std() and studio.status(pond).out_of_date == []
    cover.location.x += 1
    assert studio.status(pond).out_of_date == ["motion"]


@pytest.mark.parametrize("is_edited", [False, True])
def test_remove_keeps_snow_whose_bare_colour_the_artist_chose(scene, is_edited):
    ground = activate(yard())
    ops.add_footprints(resolution=32, replace_material=True)
    name, nodes = ground.active_material.name, ground.active_material.node_tree.nodes
    colour = next(each.inputs["Bare Color"] for each in nodes if "Bare Color" in each.inputs)
    assert colour.default_value[:3] == pytest.approx((0.4, 0.4, 0.4))
    if is_edited:
        colour.default_value = 1, 0, 0, 1
    ops.remove()
    assert (name in bpy.data.materials) == is_edited


def make_metal(tree, shader):
    shader.inputs["Metallic"].default_value, shader.inputs["Roughness"].default_value = 1, 0.3


def cut_holes(tree, shader):
    tree.links.new(tree.nodes.new("ShaderNodeTexChecker").outputs[1], shader.inputs["Alpha"])
    tree.links.new(tree.nodes.new("ShaderNodeTexChecker").outputs[1], shader.inputs["Metallic"])


def replace_shader(tree, shader):
    tree.nodes.remove(shader)
    tree.links.new(tree.nodes.new("ShaderNodeBsdfDiffuse").outputs[0], tree.get_output_node("ALL").inputs[0])


@pytest.mark.parametrize("edit", [make_metal, cut_holes, replace_shader])
def test_a_material_that_is_edited_in_the_rain_looks_as_if_edited_before(scene, edit):
    material = yard().active_material
    add(puddles=0)
    edit(material.node_tree, node(material, "BSDF_PRINCIPLED"))
    after, count = picture(samples=32), len(material.node_tree.nodes)
    ops.remove_weather(), add(puddles=0)
    assert after.mean() == pytest.approx(picture(samples=32).mean(), rel=0.01)
    assert len(material.node_tree.nodes) == count


def test_what_the_artist_sets_on_the_weather_s_node_outlasts_edits(scene):
    material = yard().active_material
    add()
    ours = node(material, "GROUP")
    ours.inputs["Soaks"].default_value = 0.25
    make_metal(material.node_tree, node(material, "BSDF_PRINCIPLED"))
    picture(samples=1)
    assert [ours.inputs[name].default_value for name in ("Soaks", "Roughness")] == pytest.approx([0.25, 0.3])
