"""Lays a weather's group over the scene's own materials, and takes it out again."""

from collections.abc import Container, Iterable, Sequence

import bpy
from bpy.types import Material, NodeTree, ShaderNodeGroup

from ... import compat
from ...blender.write import traits
from ...nodes import group, material_outputs, overlay
from ...nodes.builder import Out, Tree

ID, ORDER = "WEATHER", 55

_TRAITS = "Roughness", "Soaks", "Alpha", "Normal", "Glows", "Porosity"
_BURIED = "Buried"
_FROM_GROUND = {
    "Tracks": {"Hollow": "Compaction", "Age": "Age"},
    "Snow": {_BURIED: "Cover"},
}  # by a key's first word
_HAVE_THEIR_OWN = {"Rain Glass", "Wet Lens", "Water", "Lens", "Curvature Lens"}  # groups of other effects


def nodes_of(material: Material) -> list[ShaderNodeGroup]:
    """Returns one node for each weather that lies on it, or two where the engines have different surfaces."""
    return overlay.overlays(material_outputs.tree_of(material), ID)


def can_be_wet(material: Material | None) -> bool:
    """A volume has no surface, and nothing can be added to a linked group that holds the output."""
    if not material or not compat.uses_nodes(material):
        return True
    tree = material_outputs.tree_of(material)
    return bool(material_outputs.with_surface(material)) and (tree == material.node_tree or tree.is_editable)


def wet(
    material: Material, tree: NodeTree, is_snow: bool, is_solid: bool = False, is_hero: bool = False
) -> None:
    """Leaves water and rain glass as they are, and a light unless it `is_solid`. It is safe to repeat."""
    groups = overlay.group_nodes(material)
    keys = {group.key_of(node.node_tree) for node in groups}
    own = [node for node in groups if node.node_tree == tree]
    if (
        own
        or keys & _HAVE_THEIR_OWN
        or (is_snow and "Snow" in keys and _BURIED not in tree.interface.items_tree)
    ):
        for node in own:
            _follow_ground(node, groups)
        return

    def build(t: Tree, dry: Out) -> Out:
        shader = t.group(tree, dry)
        traits.give(
            t, shader.node, {name: name for name in _TRAITS if name in shader.node.inputs}, doubts=is_hero
        )
        if is_light:
            t.feed(shader.node.inputs["Alpha"], 1.0)
        _follow_ground(shader.node, groups)
        t.move_last(shader.node)
        return shader

    surfaces = (output.inputs["Surface"] for output in material_outputs.with_surface(material))
    is_light = not any(map(traits.is_solid, surfaces))
    if (is_solid or not is_light) and can_be_wet(material):
        overlay.lay(material, ID, ORDER, build)


def _follow_ground(node: bpy.types.Node, groups: Sequence[ShaderNodeGroup]) -> None:
    """Tells the weather of the tracks and the snow of Footprints, if the material has those."""
    for other in [each for each in groups if each.id_data == node.id_data]:
        links = _FROM_GROUND.get(group.key_of(other.node_tree).partition(" ")[0], {})
        for ours, theirs in links.items():
            if ours in node.inputs and theirs in other.outputs and not node.inputs[ours].is_linked:
                other.id_data.links.new(other.outputs[theirs], node.inputs[ours])  # type: ignore[attr-defined]


def mark_leafy(names: Iterable[str], tree: NodeTree) -> None:
    by_name = {material.name_full: material for material in bpy.data.materials if material.is_editable}
    for material in filter(None, map(by_name.get, names)):
        for node in [node for node in nodes_of(material) if node.node_tree == tree]:
            overlay.set_input(node, "Leafy", 1.0)


def follow_new_inputs(tree: NodeTree) -> None:
    """Feeds the input that a group of release 0.2.0 has just gained."""
    for material in [each for each in bpy.data.materials if each.is_editable]:
        for node in [node for node in nodes_of(material) if node.node_tree == tree]:
            traits.add(node, "Porosity")


def dry(material: Material, spared: Container[bpy.types.NodeTree] = ()) -> None:
    """Takes out every weather but those with these groups."""
    nodes = [node for node in nodes_of(material) if node.node_tree not in spared]
    if nodes and nodes[0].id_data.is_editable:
        overlay.take_out(nodes)
