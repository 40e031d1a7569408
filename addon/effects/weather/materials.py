"""Lays the weather's group over the scene's own materials, and takes it out again."""

import bpy

from ... import compat
from ...nodes import group, overlay, traits
from ...nodes.builder import Out, Tree

ID, ORDER = "WEATHER", 55

_TRAITS = "Roughness", "Soaks", "Alpha", "Normal", "Glows"
_HAVE_THEIR_OWN = {"Rain Glass", "Wet Lens", "Water", "Lens", "Curvature Lens"}  # groups of other effects


def node_of(material: bpy.types.Material) -> bpy.types.ShaderNodeGroup | None:
    return next(
        (
            node
            for node in overlay.group_nodes(material)
            if group.key_of(node.node_tree).startswith("Weather ")
        ),
        None,
    )


def is_volume(material: bpy.types.Material | None) -> bool:
    """With no surface."""
    nodes = (
        material.node_tree.nodes if material and material.node_tree and not overlay.outputs(material) else ()
    )
    return any(node.type == "OUTPUT_MATERIAL" and node.inputs["Volume"].is_linked for node in nodes)


def wet(material: bpy.types.Material, tree: bpy.types.NodeTree, is_snow: bool) -> None:
    """It is safe to repeat. Water, rain glass and lights are left as they are."""
    if (node := node_of(material)) and overlay.is_bypassed(node) and overlay.outputs(material):
        dry(material)
    keys = {group.key_of(node.node_tree) for node in overlay.group_nodes(material)}
    if node_of(material) or keys & _HAVE_THEIR_OWN or (is_snow and "Snow" in keys):
        return
    if not compat.uses_nodes(material):
        return
    tracks = next(
        (node for node in overlay.group_nodes(material) if group.key_of(node.node_tree).startswith("Tracks")),
        None,
    )

    def build(t: Tree, dry: Out) -> Out:
        shader = t.group(tree, dry)
        traits.give(t, shader.node, {name: name for name in _TRAITS})
        if tracks:
            for ours, theirs in (("Hollow", "Compaction"), ("Age", "Age")):
                t.feed(shader.node.inputs[ours], Out(t, tracks.outputs[theirs]))
        t.move_last(shader.node)
        return shader

    if any(traits.is_solid(output.inputs["Surface"]) for output in overlay.outputs(material)):
        overlay.lay(material, ID, ORDER, build)


def dry(material: bpy.types.Material) -> None:
    overlay.take_out(material, ID)
