"""One node group that holds the look of effects which were added together.

Each has a material of its own, because each has its own maps. The group feeds all of those the same values.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import bpy

from ...nodes import edits, group
from ...nodes.builder import Out, Tree

GroupNode = bpy.types.ShaderNodeGroup

_OF_ONE_OBJECT = {
    "Scale",
    "Unit Scale",
    "Alpha",
    "Fog",
    "Droplets",
    "Film",
    "Solid",
    "Depth",
    "Dry Roughness",
    "Soaks",
}


def new(node: GroupNode, key: str, name: str) -> bpy.types.NodeTree:
    """With the values of this node's inputs."""
    declared = group.DEFINED[node.node_tree["petrichor_group"]].inputs
    sockets = [each for each in declared if each.default is not None and each.name not in _OF_ONE_OBJECT]
    sockets = [each for each in sockets if not node.inputs[each.name].is_linked]

    def body(t: Tree, _: Out) -> list[Any]:
        """The look of several objects, set on the output node inside."""
        return [None] * len(sockets)

    tree = group.Group(f"Look {key}", "Shader", 1, [], sockets, body)()
    for socket in values(tree):
        socket.default_value = node.inputs[socket.name].default_value  # type: ignore[attr-defined]
    edits.name(tree, name)
    edits.seal(tree, is_free=True)
    return tree


def values(look: bpy.types.NodeTree) -> Sequence[bpy.types.NodeSocket]:
    outputs = (node for node in look.nodes if node.type == "GROUP_OUTPUT")
    return [socket for node in outputs for socket in node.inputs if socket.name and not socket.is_linked]


def link(nodes: Iterable[GroupNode], look: bpy.types.NodeTree | None) -> None:
    for node in nodes if look else ():
        tree: Any = node.id_data
        if free := [
            each for each in values(look) if each.name in node.inputs and not node.inputs[each.name].links
        ]:
            t = Tree(tree)
            shared = t.group(look)
            t.finish((node.location_absolute.x - 240, node.location_absolute.y + 60 + 24 * len(free)))
            for socket in free:
                t.feed(node.inputs[socket.name], shared[socket.name])


def unlink(nodes: Iterable[GroupNode], look: bpy.types.NodeTree | None) -> None:
    """Each node keeps the values as its own."""
    for node in nodes if look else ():
        tree: Any = node.id_data
        held: dict[str, Any] = {socket.name: socket for socket in values(look)}
        links = [link for socket in node.inputs for link in socket.links]
        links = [link for link in links if getattr(link.from_node, "node_tree", None) == look]
        for each in links:
            if each.from_socket.name in held:
                each.to_socket.default_value = held[each.from_socket.name].default_value  # type: ignore[attr-defined]
        for feeder in {each.from_node for each in links}:
            tree.nodes.remove(feeder)
