"""Every node group: in the Add menu, fit to be read, built once, and upgraded in place."""

import sys
from itertools import combinations

import bpy
import pytest

import build
import studio
from bl_ext.user_default.petrichor.addon.nodes import edits
from optics import add_lens, disc, inputs_of
from stage import node, paint

pytestmark = pytest.mark.blank_file

ops = bpy.ops.petrichor
OFFERED = [
    each
    for each in sys.modules[f"{build.MODULE}.addon.nodes.group"].DEFINED.values()
    if each.kind != "Geometry"
]


def editor(kind):
    """A context in which a node editor shows the active material, or the scene's compositor."""
    window = bpy.context.window_manager.windows[0]
    area = window.screen.areas[0]
    area.type, area.ui_type = "NODE_EDITOR", f"{kind}NodeTree"
    if kind == "Shader":
        studio.plane().data.materials.append(paint("Own", (1, 1, 1)))
        tree = bpy.context.object.active_material.node_tree
    else:
        tree = sys.modules[f"{build.MODULE}.addon.compat"].start_compositor(bpy.context.scene)
    area.spaces.active.path.start(tree)
    return tree, bpy.context.temp_override(window=window, area=area)


@pytest.mark.parametrize("group", OFFERED, ids=lambda group: group.name)
def test_a_group_is_added_from_the_menu_labelled_and_built_once(scene, group):
    tree, in_editor = editor(group.kind)
    with in_editor:
        ops.add_node(group=group.name)
        made = tree.nodes.active.node_tree
        made.name, count = "Renamed", len(bpy.data.node_groups)
        ops.add_node(group=group.name)
    assert tree.nodes.active.node_tree == made and len(bpy.data.node_groups) == count
    assert made.description and made["petrichor_revision"] == group.revision
    for socket in made.interface.items_tree:
        assert socket.description, socket.name
        if socket.in_out == "INPUT" and socket.socket_type == "NodeSocketFloat" and not socket.hide_value:
            assert -1e9 < socket.min_value <= socket.default_value <= socket.max_value < 1e9, socket.name
    assert all(link.is_valid for link in made.links)
    assert all(each.label for each in made.nodes if each.type == "FRAME")
    places = [each.location_absolute for each in made.nodes if each.type != "FRAME"]
    assert all(abs(a.x - b.x) > 100 or abs(a.y - b.y) > 80 for a, b in combinations(places, 2))


def test_a_refracting_group_readies_the_material_and_a_wrong_name_is_refused(scene):
    tree, in_editor = editor("Shader")
    with in_editor:
        ops.add_node(group="Lens")
        with pytest.raises(RuntimeError, match=r"Choose from .*Curvature Lens"):
            ops.add_node(group="Screen Ripple")
    assert bpy.context.object.active_material.use_raytrace_refraction and scene.eevee.use_raytracing
    assert tree.get_output_node("ALL").inputs["Thickness"].is_linked


def test_an_old_group_is_upgraded_on_load_with_its_links_values_and_keys(scene, tmp_path):
    inputs = add_lens(disc(), sphere=3)
    inputs["Left Axis"].keyframe_insert("default_value")
    tree, group = inputs["Color"].id_data, inputs["Color"].node.node_tree
    tree.links.new(tree.nodes.new("ShaderNodeRGB").outputs[0], inputs["Color"])
    count = len(group.nodes)
    group.nodes.clear()
    group.interface.remove(group.interface.items_tree["Unit Scale"])
    group["petrichor_revision"] = 0
    edits.seal(group)  # As if that revision had built it so.
    later = bpy.data.node_groups["Petrichor Refraction"]
    later["petrichor_revision"], later.use_fake_user = 999, True
    later.nodes.clear()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "old.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "old.blend"))

    inputs = inputs_of(bpy.context.object)
    assert len(inputs["Color"].node.node_tree.nodes) == count and inputs["Unit Scale"].default_value == 1
    assert inputs["Right Sphere"].default_value == 3 and inputs["Color"].is_linked
    assert node(bpy.context.object.active_material, "OUTPUT_MATERIAL").inputs["Surface"].is_linked
    assert inputs["Left Axis"].keyframe_delete("default_value")
    assert not bpy.data.node_groups["Petrichor Refraction"].nodes
