"""Blender's exporters write the artist's colours and textures, and where they can, none of our helpers."""

import json
import shutil
from pathlib import Path

import bpy
import pytest

import files
import studio
from outdoors import add, yard
from stage import activate, box, node, paint

ops, D = bpy.ops.petrichor, bpy.data


@pytest.fixture
def street(scene, tmp_path):
    image = D.images.new("bricks", 4, 4)
    image.save(filepath=str(tmp_path / "bricks.png"))
    material = paint("Bricks", (1, 1, 1))
    texture = material.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image = D.images.load(str(tmp_path / "bricks.png"))
    material.node_tree.links.new(texture.outputs[0], node(material, "BSDF_PRINCIPLED").inputs[0])
    bpy.ops.mesh.primitive_cube_add(size=0.5)
    bpy.context.object.data.materials.append(material)
    yard(), box("Red", (2, 0, 0.5), (1, 1, 1), paint("Red", (0.75, 0, 0)))
    files.save(tmp_path / "shot.blend")


def fbx(folder, **options):
    bpy.ops.export_scene.fbx(filepath=str(folder / "out.fbx"), **options)
    data = (folder / "out.fbx").read_bytes()
    return data.count(b"TextureVideoClip"), data.count(b"\x00\x01Model")


def obj(folder, **options):
    bpy.ops.wm.obj_export(filepath=str(folder / "out.obj"), **options)
    lines = (folder / "out.mtl").read_text().splitlines()
    kept = sorted(line for line in lines if line.startswith(("map_Kd", "Kd 0.75", "Kd 0.4")))
    return kept, (folder / "out.obj").read_text().count("\no ")


def gltf(folder):
    bpy.ops.export_scene.gltf(
        filepath=str(folder / "out.gltf"), export_format="GLTF_SEPARATE", export_apply=True
    )
    found = json.loads((folder / "out.gltf").read_text())
    looks = sorted(json.dumps(each["pbrMetallicRoughness"]) for each in found["materials"])
    return (looks, [each["uri"] for each in found["images"]]), sorted(each["name"] for each in found["nodes"])


def usd(folder):
    bpy.ops.wm.usd_export(filepath=str(folder / "out.usda"))
    text = (folder / "out.usda").read_text()
    lines = [line.strip() for line in text.splitlines()]
    kept = [
        line
        for line in lines
        if "bricks.png" in line or "diffuseColor = (0.75" in line or "diffuseColor = (0.4" in line
    ]
    return sorted(kept), sorted(line for line in lines if line.startswith(("def Xform", "def Mesh")))


@pytest.mark.parametrize("kind", ["RAIN", "SNOW"])
def test_textures_and_colours_leave_and_helpers_do_not(street, tmp_path, kind):
    dry = {each: each(tmp_path) for each in (fbx, obj, gltf, usd)}
    assert all(looks for looks, _ in dry.values())
    add(kind), activate(D.objects["Cube"]), ops.add_wet_surface(resolution=32)
    wet = {each: each(tmp_path) for each in dry}
    assert {each: wet[each][0] for each in dry} == {each: dry[each][0] for each in dry}
    assert (wet[gltf][1], wet[usd][1]) == (dry[gltf][1], dry[usd][1])
    bpy.ops.object.select_all(action="SELECT")
    assert obj(tmp_path, export_selected_objects=True) == dry[obj]
    assert fbx(tmp_path, use_selection=True, object_types={"MESH", "CAMERA"}) == dry[fbx]


def test_a_layer_leaves_only_when_it_is_chosen(street, tmp_path):
    dry = gltf(tmp_path)[1]
    activate(D.objects["Plane"]), ops.add_footprints(resolution=32)
    assert gltf(tmp_path)[1] == dry
    ops.select_layer()
    assert gltf(tmp_path)[1] == sorted([*dry, "Plane Layer"])


def test_a_file_of_0_2_0_gets_its_outputs_back(tmp_path):
    stored = Path(__file__).parents[1] / "released" / "0.2.0" / "rain"
    bpy.ops.wm.open_mainfile(filepath=str(shutil.copytree(stored, tmp_path / "rain") / "rain.blend"))
    wet = [
        each.node_tree for each in D.materials if each.node_tree.get_output_node("CYCLES").target == "CYCLES"
    ]
    sources = [tree.get_output_node("ALL").inputs[0].links[0].from_node for tree in wet]
    assert len(wet) > 2 and not any(each.get("petrichor_effect") for each in sources)
    assert [each.name for each in D.objects["Weather"].users_collection] == ["Weather"]
    assert studio.status(D.objects["Weather"]).baked
