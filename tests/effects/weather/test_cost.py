"""How many nodes and images the effects put into a material."""

import bpy
import pytest

import studio
from outdoors import add, picture, roof, yard
from stage import activate, box, node

ops = bpy.ops.petrichor


def samplers(tree):
    """Each image, with its way of being read, that EEVEE binds for the outputs of a tree.

    Linear and Cubic reads of an image share one binding.
    """
    waiting = [each for each in tree.nodes if each.type in {"GROUP_OUTPUT", "OUTPUT_MATERIAL", "OUTPUT_AOV"}]
    seen, found = set(), set()
    while waiting:
        if (each := waiting.pop()) not in seen:
            seen.add(each)
            inputs = [link.from_socket for link in each.internal_links] if each.mute else each.inputs
            waiting += [link.from_node for socket in inputs for link in socket.links]
            if each.type == "TEX_IMAGE":
                found.add((each.image.name, each.interpolation == "Closest", each.extension))
            elif each.type == "GROUP":
                found |= samplers(each.node_tree)
    return found


@pytest.mark.parametrize("kind", ["RAIN", "SNOW"])
def test_the_group_has_at_most_120_nodes_and_3_images(scene, kind):
    material = yard().active_material
    roof(), studio.key(box("Van", (0, 0, 0), (1, 1, 1)), "location", {1: (2, 0, 0.5), 2: (3, 0, 0.5)})
    studio.bake(add(kind))
    nodes = node(material, "GROUP").node_tree.nodes
    assert sum(each.type != "FRAME" for each in nodes) <= 120 and "GROUP" not in {each.type for each in nodes}
    assert len(samplers(material.node_tree)) == 3


def test_a_frost_builds_the_materials_group_again_and_not_the_rain_s(scene):
    yard()
    trees = studio.effect(add()).record.reader, bpy.data.objects["Weather Rain"].modifiers[0].node_group
    for tree in trees:
        tree.nodes[0]["is_old"] = True
    scene.petrichor.weather.temperature = -5
    assert ["is_old" in tree.nodes[0] for tree in trees] == [False, True]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("adding", "most"),
    [
        (lambda: ops.add_footprints(ground="MUD", resolution=256, replace_material=True), 9),
        (lambda: ops.add_wet_surface(resolution=64), 10),
        (lambda: ops.add_rain_glass(resolution=64), 6),
        (lambda: ops.add_ripples(resolution=64), 9),
    ],
    ids=["mud", "wet surface", "rain glass", "water"],
)
def test_a_wide_surface_in_the_rain_binds_no_image_of_the_next_frame(scene, adding, most):
    ground = activate(yard())
    adding(), add(), ops.bake_all(), scene.frame_set(2)
    assert 3 <= len(samplers(studio.shown(ground).active_material.node_tree)) <= most


def test_the_next_frame_is_bound_for_as_long_as_it_can_show(scene, tmp_path):
    ground = activate(studio.plane(1))
    ops.add_footprints(resolution=32, replace_material=True), studio.bake(ground, 2)
    tree = studio.shown(ground).active_material.node_tree
    whole = len(samplers(tree))
    for holder, name, value in ((ground.petrichor, "time_scale", 0.5), (scene.render, "frame_map_new", 250)):
        before = getattr(holder, name)
        for each, is_bound in ((value, True), (before, False)):
            setattr(holder, name, each)
            bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
            assert (len(samplers(tree)) > whole) == is_bound


@pytest.mark.slow
@pytest.mark.eevee
def test_mud_in_the_rain_leaves_eevee_room_for_20_of_the_artist_s_images(scene):
    ground = activate(yard())
    tree, last = ground.active_material.node_tree, None
    for _ in range(20):
        photo, mix = tree.nodes.new("ShaderNodeTexImage"), tree.nodes.new("ShaderNodeMixRGB")
        photo.image = bpy.data.images.new("Green", 2, 2)
        photo.image.generated_color = 0.1, 0.6, 0.1, 1
        (
            tree.links.new(last or photo.outputs[0], mix.inputs[1]),
            tree.links.new(photo.outputs[0], mix.inputs[2]),
        )
        last = mix.outputs[0]
    tree.links.new(last, node(ground.active_material, "BSDF_PRINCIPLED").inputs[0])
    ops.add_footprints(ground="MUD", resolution=32), add(puddles=0), ops.bake_all()
    scene.eevee.use_raytracing = False
    assert picture(studio.EEVEE, 2, size=8).mean() > 0.05
