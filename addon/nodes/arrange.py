"""Lays nodes out from left to right, a frame at a time."""

from collections import defaultdict
from itertools import groupby

from bpy.types import Node, NodeTree

_GAP = 45


def _height(node: Node) -> float:
    """An estimate: Blender measures a node only when it draws it."""
    rows = sum(socket.enabled and not socket.hide for socket in (*node.inputs, *node.outputs))
    expanded_vectors = sum(
        socket.enabled and socket.type == "VECTOR" and not (socket.is_linked or socket.hide_value)
        for socket in node.inputs
    )
    return 90 + 22 * min(rows + 3 * expanded_vectors, 16) + 130 * (node.type == "TEX_IMAGE")


def arrange(tree: NodeTree, nodes: list[Node], origin: tuple[float, float]) -> None:
    """Puts each node in a column to the left of those it feeds. It must come before them in `nodes`."""
    targets = defaultdict(list)
    for link in tree.links:
        targets[link.from_node].append(link.to_node)
    left, places = origin[0], dict[Node, tuple[float, ...]]()
    for _, members in groupby(nodes, key=lambda node: node.parent):
        from_right: dict[Node, int] = {}  # each node's column, counted from the right of its frame
        for node in reversed(list(members)):
            from_right[node] = max(
                (from_right[target] + 1 for target in targets[node] if target in from_right), default=0
            )
        for column in range(max(from_right.values()), -1, -1):
            stack = [node for node in reversed(from_right) if from_right[node] == column]
            top = origin[1] + sum(map(_height, stack)) / 2
            for node in stack:
                places[node] = left, top
                top -= _height(node)
            left += max(node.width for node in stack) + _GAP
        left += _GAP
    # All at once, as Blender goes through the whole tree after each single change.
    every = [part for node in tree.nodes for part in places.get(node, node.location_absolute[:])]
    tree.nodes.foreach_set("location_absolute", every)
    tree.nodes.foreach_set("select", [node.select and node not in places for node in tree.nodes])
