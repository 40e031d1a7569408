"""Overlays leave the artist's Material Output and its links alone, and still follow them."""

import bpy
import pytest

import files
import studio
from files import reopen, snapshot
from outdoors import add, at, mask, picture, yard
from stage import activate, box, node, paint

ops, D = bpy.ops.petrichor, bpy.data


def two_outputs(tree, output, shader):
    output.target, second = "CYCLES", tree.nodes.new("ShaderNodeOutputMaterial")
    second.target = "EEVEE"
    tree.links.new(tree.nodes.new("ShaderNodeBsdfDiffuse").outputs[0], second.inputs[0])


def displaced(tree, output, shader):
    tree.links.new(tree.nodes.new("ShaderNodeDisplacement").outputs[0], output.inputs[2])
    tree.links.new(tree.nodes.new("ShaderNodeVolumeAbsorption").outputs[0], output.inputs[1])


def fog(tree, output, shader):
    tree.links.clear(), tree.links.new(tree.nodes.new("ShaderNodeVolumeScatter").outputs[0], output.inputs[1])


def framed(tree, output, shader):
    output.parent = shader.parent = tree.nodes.new("NodeFrame")


def muted(tree, output, shader):
    tree.links[0].is_muted = True


def empty(tree, output, shader):
    tree.nodes.clear()


def rerouted(tree, output, shader):
    reroute = tree.nodes.new("NodeReroute")
    tree.links.new(shader.outputs[0], reroute.inputs[0]), tree.links.new(reroute.outputs[0], output.inputs[0])
    tree.links.new(tree.nodes.new("ShaderNodeTexNoise").outputs[0], shader.inputs["Metallic"])


def in_a_group(tree, output, shader):
    inner = D.node_groups.new("Uber", "ShaderNodeTree")
    green = inner.nodes.new("ShaderNodeBsdfDiffuse")
    green.inputs[0].default_value = 0.5, 0.1, 0.05, 1
    inner.links.new(green.outputs[0], inner.nodes.new("ShaderNodeOutputMaterial").inputs[0])
    tree.nodes.clear()
    tree.nodes.new("ShaderNodeGroup").node_tree = inner


ZOO = [two_outputs, displaced, fog, framed, muted, empty, rerouted, in_a_group]


def shaped(material, shape):
    shape(material.node_tree, node(material, "OUTPUT_MATERIAL"), node(material, "BSDF_PRINCIPLED"))
    return material


def test_no_link_is_changed_and_remove_gives_every_material_back(scene, tmp_path):
    yard()
    for index, shape in enumerate(ZOO):
        box("Box", (index / 2 - 2, 0, 0.2), (0.3,) * 3, shaped(paint(shape.__name__, (1, 0, 0)), shape))
    box('名前 "/\\ {} %s', (0, 1, 0.2), (0.3,) * 3).data.materials.append(None)
    bpy.ops.object.text_add(), bpy.ops.object.metaball_add(), bpy.ops.curve.primitive_bezier_circle_add()
    reopen(tmp_path / "shot.blend")
    before, links = snapshot(), {each.name: files.nodes_of(each.node_tree)[1] for each in D.materials}
    add(), ops.bake_all(), reopen(tmp_path / "shot.blend")
    for name, theirs in links.items():
        assert set(theirs) <= set(files.nodes_of(D.materials[name].node_tree)[1]), name
    bpy.context.scene.petrichor.weather.preset = "SNOW"
    ops.remove_weather(), reopen(tmp_path / "shot.blend")
    assert snapshot() == before


@pytest.mark.parametrize("shape", [two_outputs, in_a_group])
@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("engine", ["CYCLES", pytest.param(studio.EEVEE, marks=pytest.mark.eevee)])
def test_each_engine_wets_what_it_showed(scene, shape, when, engine):
    material = yard().active_material
    dry = picture(engine).mean()
    if when == "after":
        add(puddles=0)
    shaped(material, shape)
    if when == "after":
        wet = picture(engine).mean()
        ops.remove_weather()
    dry = picture(engine).mean()
    if when == "before":
        add(puddles=0)
        wet = picture(engine).mean()
    assert 0.3 * dry < wet < 0.85 * dry


def test_what_the_artist_plugs_in_while_it_rains_renders(scene):
    tree = yard().active_material.node_tree
    add()
    glow = tree.nodes.new("ShaderNodeEmission")
    glow.inputs[1].default_value = 7
    tree.links.new(glow.outputs[0], tree.get_output_node("ALL").inputs[0])
    tree.links.new(tree.nodes.new("ShaderNodeDisplacement").outputs[0], tree.get_output_node("ALL").inputs[2])
    assert picture().mean() == pytest.approx(7, rel=0.01)
    assert all(tree.get_output_node(engine).inputs[2].is_linked for engine in ("CYCLES", "EEVEE"))


def test_a_node_that_the_artist_puts_after_the_weather_stays(scene):
    tree = yard().active_material.node_tree
    add()
    both, glow, ours = (
        *map(tree.nodes.new, ("ShaderNodeAddShader", "ShaderNodeEmission")),
        tree.get_output_node("CYCLES"),
    )
    tree.links.new(ours.inputs[0].links[0].from_socket, both.inputs[0])
    tree.links.new(glow.outputs[0], both.inputs[1]), tree.links.new(both.outputs[0], ours.inputs[0])
    assert picture().mean() > 1 and at(mask(), 0) > 0.9
    ops.remove_weather()
    assert picture().mean() == pytest.approx(1.4, abs=0.1)
    assert [each.type for each in tree.nodes].count("OUTPUT_MATERIAL") == 1


def test_an_effect_that_needs_a_copy_refuses_an_output_in_a_group(scene):
    ground = yard()
    shaped(ground.active_material, in_a_group)
    before = snapshot()
    with pytest.raises(RuntimeError, match="inside a node group"):
        activate(ground), ops.add_wet_surface(resolution=32)
    assert snapshot() == before
