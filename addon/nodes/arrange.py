"""Lays nodes out from left to right, a frame at a time."""

from collections import defaultdict
from itertools import groupby
from typing import Any

_GAP = 45


def _height(node: Any) -> float:
    """An estimate: Blender measures a node only when it draws it."""
    rows = sum(socket.enabled and not socket.hide for socket in (*node.inputs, *node.outputs))
    open_vectors = sum(
        socket.enabled and socket.type == "VECTOR" and not (socket.is_linked or socket.hide_value)
        for socket in node.inputs
    )
    return 90 + 22 * min(rows + 3 * open_vectors, 16) + 130 * (node.type == "TEX_IMAGE")


def arrange(nodes: list[Any], links: Any, origin: tuple[float, float]) -> None:
    """Nodes come in the order of their making, so each follows all that feed it."""
    feeds = defaultdict(list)
    for link in links:
        feeds[link.from_node].append(link.to_node)
    left = origin[0]
    for _, members in groupby(nodes, key=lambda node: node.parent):
        from_right: dict[Any, int] = {}
        for node in reversed(list(members)):
            from_right[node] = max(
                (from_right[fed] + 1 for fed in feeds[node] if fed in from_right), default=0
            )
        for column in range(max(from_right.values()), -1, -1):
            stack = [node for node in reversed(from_right) if from_right[node] == column]
            top = origin[1] + sum(map(_height, stack)) / 2
            for node in stack:
                node.location_absolute = left, top
                top -= _height(node)
            left += max(node.width for node in stack) + _GAP
        left += _GAP
