"""What Geometry Nodes and particles take from elsewhere in the file."""

import bpy
from bpy.types import ID, Collection, NodeTree, Object

from ... import compat
from ...nodes import group

_TAKING = {"OBJECT", "COLLECTION", "MATERIAL"}  # types of socket


def of(block: Object | NodeTree) -> list[ID]:
    """Returns the objects, collections and materials that a tree's nodes or an object's modifiers name."""
    if isinstance(block, NodeTree):
        sockets = (each for node in block.nodes for each in (*node.inputs, *node.outputs))
        values = [getattr(each, "default_value", None) for each in sockets if each.type in _TAKING]
        values += [getattr(node, name, None) for node in block.nodes for name in ("object", "collection")]
    else:
        trees = ((each, getattr(each, "node_group", None)) for each in block.modifiers)
        theirs = (modifier for modifier, tree in trees if tree and not group.is_ours(tree))
        values = [value for modifier in theirs for value in compat.inputs_of(modifier).values()]
        values += [each.settings.instance_collection for each in block.particle_systems]
        values += [each.settings.instance_object for each in block.particle_systems]
    return [value for value in values if isinstance(value, ID)]


def read_by_nodes_or_particles() -> set[Object]:
    trees = (tree for tree in bpy.data.node_groups if tree.type == "GEOMETRY" and not group.is_ours(tree))
    blocks: list[Object | NodeTree] = [*trees, *(obj for obj in bpy.data.objects if obj.modifiers)]
    named = {each for block in blocks for each in of(block)}
    members = (obj for each in named if isinstance(each, Collection) for obj in each.all_objects)
    return {each for each in named if isinstance(each, Object)}.union(members)
