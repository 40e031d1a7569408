"""What the artist has changed or renamed is theirs."""

import dataclasses

import bpy
import numpy as np
import pytest

import stage
import studio
import subjects
from bl_ext.user_default.petrichor.addon.nodes import group
from subjects import MEMBRANE, ON_MESHES, SNOW, WATER

pytestmark = pytest.mark.blank_file

ops = bpy.ops.petrichor


def painted(name="Paint", x=0.0):
    obj = studio.plane(0.3, location=(x, 0, 0))
    obj.data.materials.append(stage.paint(name, (1, 0, 0)))
    return obj


def reopen(tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))


def add_node(material):
    material.node_tree.nodes.new("ShaderNodeTexNoise")


def rename(material):
    material.name = "Hero"


def change_value(material):
    nodes = (node for node in material.node_tree.nodes if node.type in {"BSDF_PRINCIPLED", "GROUP"})
    next(
        node.inputs[name] for node in nodes for name in ("Roughness", "Grain") if name in node.inputs
    ).default_value = 0.123


@pytest.mark.parametrize("edit", [add_node, rename, change_value])
@pytest.mark.parametrize("operator", ["add_wet_surface", "add_rain_glass", "add_ripples", "add_footprints"])
def test_remove_keeps_an_edited_material(scene, tmp_path, capfd, operator, edit):
    obj = painted()
    getattr(ops, operator)(
        resolution=32, **{"replace_material": True} if operator == "add_footprints" else {}
    )
    edit(obj.active_material)
    name = obj.active_material.name
    ops.remove()
    assert obj.active_material.name == "Paint" and f'with your edits: "{name}"' in capfd.readouterr().out
    reopen(tmp_path)
    assert name in bpy.data.materials


@subjects.each(ON_MESHES)
@pytest.mark.parametrize("is_active", [True, False])
def test_join_loses_no_material(scene, tmp_path, subject, is_active):
    wood, obj = painted("Wood", 1), subject.add(painted(), resolution=32)
    stage.activate(obj if is_active else wood)
    for each in (obj, wood):
        each.select_set(True)
    bpy.ops.object.join()
    reopen(tmp_path)
    assert {"Paint", "Wood"} <= set(bpy.data.materials.keys())
    if is_active:
        ops.remove()
        assert [slot.name for slot in bpy.context.object.material_slots] == ["Paint", "Wood"]
    assert len(bpy.context.scene.objects) == 1


@subjects.each([SNOW, WATER, MEMBRANE])
def test_a_bake_keeps_a_changed_modifier_and_a_changed_slot(scene, subject):
    obj = subject.add(resolution=32)
    displace = studio.shown(obj).modifiers["Petrichor Displace"]
    displace.strength, displace.mid_level, obj.active_material = 2, 0.01, stage.paint("Mine", (0, 1, 0))
    studio.bake(obj, 2)
    assert (displace.strength, displace.mid_level) == pytest.approx((2, 0.01))
    assert obj.active_material.name == studio.shown(obj).active_material.name == "Mine"


def test_a_modifier_that_was_added_to_the_layer_outlasts_remove(scene):
    ground = SNOW.add(resolution=32)
    studio.shown(ground).modifiers.new("Mine", "SOLIDIFY").thickness = 0.25
    ops.remove()
    assert [(each.name, each.thickness) for each in ground.modifiers] == [("Mine", 0.25)]


def test_an_edited_tracks_group_keeps_its_nodes_and_follows_the_settings(scene):
    ground = SNOW.add(resolution=32)
    tree = ground.petrichor.footprints.tracks_group
    tree.nodes.new("ShaderNodeTexNoise").name = "Mine"
    ground.petrichor.footprints.depth = 0.25
    studio.bake(ground, 2)
    assert ground.petrichor.footprints.tracks_group == tree and "Mine" in tree.nodes
    assert next(node for node in tree.nodes if node.label == "Depth").outputs[0].default_value == 0.25
    ops.remove()
    assert tree.use_fake_user


@pytest.mark.parametrize("edit", ["none", "node", "value", "name"])
def test_an_upgrade_rebuilds_only_a_group_that_is_still_ours(scene, tmp_path, monkeypatch, edit):
    tree, recipe = group.DEFINED["Water"](), group.DEFINED["Water"]
    tree.use_fake_user = True
    if edit == "node":
        tree.nodes.new("ShaderNodeTexNoise")
    elif edit == "value":
        next(node for node in tree.nodes if node.type == "FRESNEL").inputs["IOR"].default_value = 1.5
    elif edit == "name":
        tree.name = "Sea"
    name = tree.name
    monkeypatch.setitem(group.DEFINED, "Water", dataclasses.replace(recipe, revision=recipe.revision + 1))
    reopen(tmp_path)
    tree = bpy.data.node_groups[name]
    assert tree["petrichor_revision"] == recipe.revision + (edit == "none")
    assert (group.DEFINED["Water"]() == tree) == (edit == "none")


def test_each_still_outlasts_unpack_resources(scene, tmp_path):
    for depth in (0.05, 0.08):
        studio.plane(location=(100 * depth, 0, 0))
        ops.add_footprints(resolution=32, depth=depth)
    reopen(tmp_path)
    bpy.ops.file.unpack_all(method="USE_LOCAL")
    reopen(tmp_path)
    found = [
        studio.heights_at(bpy.data.objects[name], [(x, 0)]) for name, x in (("Plane", 5), ("Plane.001", 8))
    ]
    assert np.ravel(found) == pytest.approx([0.05, 0.08], abs=1e-3)
