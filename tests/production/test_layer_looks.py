"""To a material, a layer is as its object was."""

import bpy
import pytest

import studio
from stage import activate, node, paint
from subjects import look_down

ops = bpy.ops.petrichor


def showing(kind, output, side, **options):
    """Ground that glows by one output of a node."""
    look_down(side=0.9 * side)
    ground, material = studio.plane(side), paint("Ground", (1, 1, 1))
    ground.data.materials.append(material)
    source = material.node_tree.nodes.new(kind)
    for name, value in options.items():
        setattr(source, name, value)
    material.node_tree.links.new(source.outputs[output], node(material, "OUTPUT_MATERIAL").inputs[0])
    return ground


@pytest.mark.parametrize("side", [3, 20])
@pytest.mark.parametrize("is_auto", [True, False])
@pytest.mark.parametrize("engine", ["CYCLES", pytest.param(studio.EEVEE, marks=pytest.mark.eevee)])
def test_generated_coordinates_keep_their_scale(scene, side, is_auto, engine):
    ground = showing("ShaderNodeTexCoord", "Generated", side)
    if not is_auto:
        ground.data.use_auto_texspace, ground.data.texspace_size = False, (side, 2 * side, 1)
    before = studio.render(engine, 16, 1)
    ops.add_footprints(depth=0.05, resolution=64)
    assert studio.render(engine, 16, 1) == pytest.approx(before, abs=0.03)


@pytest.mark.parametrize("holder", ["object", "mesh"])
@pytest.mark.parametrize("operator", ["add_footprints", "add_ripples"])
def test_properties_reach_the_material_as_they_are_edited_and_keyed(scene, holder, operator):
    def colour():
        return studio.render(size=4, samples=1).mean((0, 1)).tolist()

    ground = showing("ShaderNodeAttribute", "Color", 3, attribute_type="OBJECT", attribute_name='a "tint"')
    block, path = ground if holder == "object" else ground.data, r'["a \"tint\""]'
    block['a "tint"'] = 0.25, 0.5, 0.75
    getattr(ops, operator)(resolution=32, replace_material=False)
    assert colour() == pytest.approx([0.25, 0.5, 0.75])
    block['a "tint"'] = 1.0, 0.5, 0.0
    ground.update_tag(), bpy.context.view_layer.update()
    assert colour() == pytest.approx([1, 0.5, 0])
    block.keyframe_insert(path, frame=1)
    block['a "tint"'] = 0.0, 0.5, 1.0
    block.keyframe_insert(path, frame=3)
    ground.update_tag(), bpy.context.view_layer.update(), scene.frame_set(3)
    assert colour() == pytest.approx([0, 0.5, 1])


def test_a_keyed_object_colour_reaches_the_material(scene):
    ground = showing("ShaderNodeObjectInfo", "Color", 3)
    studio.key(ground, "color", {1: (1, 0, 0, 1), 2: (0, 1, 0, 1)})
    ops.add_footprints(resolution=32), scene.frame_set(1)
    assert studio.render(size=4, samples=1).mean((0, 1)) == pytest.approx([1, 0, 0])


@pytest.mark.parametrize("side", [3, 20])
def test_deleting_snowy_ground_leaves_nothing_and_says_nothing(scene, capfd, side):
    ball = studio.sphere()
    studio.key(ball, "location", {1: (-1, 0, 0.1), 3: (1, 0, 0.1)})
    ground = studio.plane(side)
    ops.add_footprints(resolution=64), studio.bake(ground, 3)
    activate(ground), bpy.ops.object.delete(), bpy.context.view_layer.update()
    assert "Traceback" not in "".join(capfd.readouterr()) and list(scene.objects) == [ball]
