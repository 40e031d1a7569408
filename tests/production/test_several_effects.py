"""One mesh carries an effect of each kind, in any order."""

import itertools
import json

import bpy
import numpy as np
import pytest

import effects
import models
import stage
import studio
import subjects
from bl_ext.user_default.petrichor.addon.blender import kinds
from bl_ext.user_default.petrichor.addon.ui import cli

ops = bpy.ops.petrichor
ADD = {
    "RAIN": lambda: ops.add_rain_glass(resolution=48),
    "WET": lambda: ops.add_wet_surface(resolution=48),
    "FOOTPRINTS": lambda: ops.add_footprints(ground="MUD", depth=0.01, resolution=48, replace_material=True),
    "WATER": lambda: ops.add_ripples(medium="WATER", resolution=48),
    "MEMBRANE": lambda: ops.add_ripples(medium="MEMBRANE", resolution=48),
    "LENS": lambda: ops.add_lens(sphere=5),
}
PAIRS = pytest.mark.parametrize("pair", list(itertools.combinations(ADD, 2)), ids="+".join)


def plate(*names):
    """A painted square that a ball crosses, with these effects added in turn."""
    subjects.new_file().frame_end = 3
    ball = stage.box("Ball", (0, 0, 0), (0.02, 0.02, 0.02))
    studio.key(ball, "location", {1: (-0.03, 0, 0.03), 2: (-0.02, 0, 0.008), 3: (0.02, 0, 0.008)})
    stage.sky((0.5, 0.7, 1))
    stage.sun(40, 60, 3)
    stage.camera((0, -0.1, 0.12), (0, 0, 0)).data.clip_start = 0.01
    obj = studio.plane(0.1)
    obj.name = "Plate"
    obj.data.materials.append(stage.paint("Paint", (0.6, 0.1, 0.1)))
    bpy.context.scene.eevee.use_raytracing = True
    for name in names:
        ADD[name]()
    return obj


def picture():
    bpy.context.scene.frame_set(3)
    return studio.render(size=24, samples=4)


def shape(obj):
    """What the object is made of, without names."""
    groups = [
        sorted(
            node.node_tree["petrichor_group"].split()[0]
            for node in slot.material.node_tree.nodes
            if node.type == "GROUP"
        )
        for slot in obj.material_slots
    ]
    counts = [
        len(getattr(bpy.data, name)) for name in ("materials", "textures", "node_groups", "objects", "meshes")
    ]
    images = sum(image.type != "RENDER_RESULT" for image in bpy.data.images)
    return groups, sorted(modifier.type for modifier in obj.modifiers), counts, images


def maps(obj, name):
    return {path.name: studio.read(path) for path in studio.folder_of(obj, name).glob("*.exr")}


@PAIRS
def test_the_order_of_adding_does_not_show(pair):
    found = []
    for names in (pair, pair[::-1]):
        obj = plate(*names)
        obj.petrichor.ripples.lifetime = 2  # Water and Membrane share it, and the first one chooses it.
        ops.bake()
        found.append((shape(obj), picture()))
    assert found[0][0] == found[1][0]
    assert np.abs(found[0][1] - found[1][1]).mean() < 0.002 * found[0][1].mean()


@subjects.clean
def alone(name):
    return shape(plate(name))


@PAIRS
def test_removing_one_leaves_the_other_as_if_alone_and_removing_both_leaves_nothing(pair):
    for gone, left in (pair, pair[::-1]):
        expected = alone(left)
        obj = plate()
        before = studio.census()
        for name in pair:
            ADD[name]()
        ops.remove(effect=gone)
        assert shape(obj) == expected
        ops.remove()
        assert studio.census() == before and not obj.is_property_set("petrichor")


@pytest.mark.parametrize(
    ("name", "other"),
    [("FOOTPRINTS", "WET"), ("WET", "FOOTPRINTS"), ("WATER", "FOOTPRINTS"), ("WATER", "MEMBRANE")],
)
def test_a_bake_is_the_same_and_stays_good_as_another_effect_comes_and_goes(name, other):
    obj = plate(name)
    ops.bake()
    expected, seen = maps(obj, name), picture()
    ADD[other]()
    assert not studio.status(obj, name).out_of_date and not studio.status(obj, other).baked
    ops.bake()
    assert effects.same(maps(obj, name), expected) and np.abs(picture() - seen).mean() > 1e-4
    ops.remove(effect=other)
    assert not studio.status(obj, name).out_of_date and np.abs(picture() - seen).max() < 1e-3


def test_ripples_on_mud_only_shade_it():
    obj = plate("FOOTPRINTS")
    ops.bake()
    points = studio.evaluated_points(obj, 3)
    ADD["WATER"]()
    ops.bake()
    assert np.array_equal(studio.evaluated_points(obj, 3), points)
    assert shape(obj)[0] == [["Mud", "Tracks", "Water", "Water"]]  # the film, and its maps


@pytest.mark.parametrize("names", [("RAIN", "WET"), ("WET", "RAIN")])
def test_a_truck_has_rain_on_its_glass_and_on_its_paint(scene, names):
    truck = models.truck()
    glass = truck.material_slots.find("glass")
    for name in names:
        ADD[name]()
    rain, wet = (studio.effect(truck, name) for name in ("RAIN", "WET"))
    assert rain.slots == [glass] and wet.slots == sorted({0, 1, 2} - {glass})
    assert rain.drop_scale == pytest.approx(1) and wet.drop_scale == 1
    studio.bake(truck, 2)
    for name in names:
        assert maps(truck, name)["drops_0002.exr"][..., 3].max() > 0
    layers = truck.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.uv_layers
    for effect in (rain, wet):
        reader, nodes = effect.record.reader, truck.material_slots[effect.slots[0]].material.node_tree.nodes
        assert reader in {getattr(node, "node_tree", None) for node in nodes}
        name = "petrichor_uv" + effect.record.uv_suffix
        assert name in layers and name in {node.uv_map for node in reader.nodes if node.type == "UVMAP"}


def test_the_artists_values_outlast_a_change_under_them():
    obj = plate("WET")
    kinds.look_of(studio.effect(obj)).group_nodes()[0].inputs["Roughness"].default_value = 0.4
    ADD["FOOTPRINTS"]()
    ops.remove(effect="FOOTPRINTS")
    assert kinds.look_of(studio.effect(obj)).group_nodes()[0].inputs[
        "Roughness"
    ].default_value == pytest.approx(0.4)


def test_a_duplicate_gets_its_own_of_both():
    obj = plate("FOOTPRINTS", "WET")
    ops.bake()
    folders = [studio.folder_of(obj, name) for name in ("FOOTPRINTS", "WET")]
    bpy.ops.object.duplicate()
    twin = bpy.context.object
    ops.bake()
    assert folders == [studio.folder_of(obj, name) for name in ("FOOTPRINTS", "WET")]
    assert not set(folders) & {studio.folder_of(twin, name) for name in ("FOOTPRINTS", "WET")}
    assert twin.active_material != obj.active_material
    for each in (obj, twin):
        groups = [node.node_tree for node in each.active_material.node_tree.nodes if node.type == "GROUP"]
        (reader,) = (tree for tree in groups if tree.name.startswith("Drops of"))
        shown = {node.image for node in reader.nodes if node.type == "TEX_IMAGE"}
        assert shown == {image for entry in studio.effect(each, "WET").record.maps for image in entry.images}


def test_arguments_choose_one_effect(tmp_path):
    obj = plate("WET", "FOOTPRINTS")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert obj.petrichor.effect == "FOOTPRINTS"
    ops.bake(effect="WET")
    assert [each.baked for each in obj.petrichor.effects] == [True, False]
    with pytest.raises(RuntimeError, match=r'no effect "RAIN".*FOOTPRINTS, WET'):
        ops.remove(effect="RAIN")
    ops.bake()
    for name in ("WET", "FOOTPRINTS", "WET"):
        ops.export(effect=name)
    found = {
        path.stem: json.loads(path.read_text())["effect"] for path in tmp_path.glob("petrichor_export/*.json")
    }
    assert found == {"Plate": "WET", "Plate_footprints": "FOOTPRINTS"}
    ops.free_bake(effect="FOOTPRINTS")
    assert [each.baked for each in obj.petrichor.effects] == [True, False]
    obj.petrichor.resolution = 64
    assert [each.resolution for each in obj.petrichor.effects] == [64, 64]
    ops.remove()
    assert obj.petrichor.effect == "WET"


def test_the_command_line_covers_each_effect(tmp_path, capsys):
    def baked():
        capsys.readouterr()
        assert cli.main(["status"]) == 0
        return {
            (each["object"], each["effect"]): each["baked"]
            for each in json.loads(capsys.readouterr().out)["objects"]
        }

    plate("WET", "FOOTPRINTS")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert cli.main(["bake", "--object", "Plate"]) == 0
    assert baked() == {("Plate", "WET"): True, ("Plate", "FOOTPRINTS"): True}
    assert cli.main(["free", "--effect", "WET"]) == 0
    assert baked() == {("Plate", "WET"): False, ("Plate", "FOOTPRINTS"): True}
    assert cli.main(["bake", "--effect", "rain"]) == 1
