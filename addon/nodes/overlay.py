"""Finds an effect's node groups in a material, and lays one over the material's surface or takes it out.

An overlay's first input and first output are the shader that it lies on and the result.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, cast

import bpy
import numpy as np

from .. import compat
from . import chart, group, material, refraction
from .builder import IS_MANAGED, Out, Tree
from .group import Group

Material = bpy.types.Material
GroupNode = bpy.types.ShaderNodeGroup

_EFFECT, _ORDER, _OUTPUT_WAS = (
    "petrichor_effect",
    "petrichor_order",
    "petrichor_output_x",
)  # on the node of an overlay


def find(owner: Material | None, groups: Sequence[Group]) -> list[GroupNode]:
    return [node for node in group_nodes(owner) if any(each.made(node.node_tree) for each in groups)]


def group_nodes(owner: Material | None) -> list[GroupNode]:
    nodes = owner.node_tree.nodes if owner and owner.node_tree else ()
    return [node for node in nodes if isinstance(node, GroupNode) and node.node_tree]


def bending_node(owner: Material | None) -> GroupNode | None:
    """A lens: one of our groups that gives out how it bends the view, so that drops can add to that."""
    ours = (node for node in group_nodes(owner) if group.is_ours(node.node_tree))
    return next((node for node in ours if "Bend" in node.outputs), None)


def _values(node: GroupNode) -> dict[tuple[str, str], Any]:
    sockets = (each for each in node.inputs if not each.is_linked and hasattr(each, "default_value"))
    return {(node.node_tree["petrichor_group"], socket.name): socket for socket in sockets}


def get_values(nodes: Iterable[GroupNode]) -> dict[tuple[str, str], object]:
    found = {key: socket.default_value for node in nodes for key, socket in _values(node).items()}
    return {key: value if isinstance(value, float | int) else tuple(value) for key, value in found.items()}


def set_values(nodes: Iterable[GroupNode], values: Mapping[tuple[str, str], object]) -> None:
    for node in nodes:
        for key, socket in _values(node).items():
            socket.default_value = values.get(key, socket.default_value)


def set_input(node: GroupNode, name: str, value: float) -> None:
    Tree(cast(bpy.types.NodeTree, node.id_data)).feed(node.inputs[name], value)


def outputs(owner: Material) -> list[bpy.types.Node]:
    """The outputs that the engines use. A material may have one for each."""
    if not compat.uses_nodes(owner):
        return []
    found = {owner.node_tree.get_output_node(engine) for engine in ("CYCLES", "EEVEE")}
    return [output for output in found if output and output.inputs["Surface"].is_linked]


def copy_to_lay_on(under: Material | None, suffix: str, name: str) -> Material:
    """A copy of the artist's material, or a plain one called `name` if it has no nodes."""
    if under and outputs(under):
        made = under.copy()
        made.name = f"{under.name} {suffix}"
        return made
    colour = tuple(np.array(under.diffuse_color)[:3].tolist()) if under else (0.8, 0.8, 0.8)
    return material.new(name, colour, lambda t: t.add("ShaderNodeBsdfPrincipled", colour))


def lay(owner: Material, effect_id: str, order: int, build: Callable[[Tree, Out], Out]) -> None:
    """`build` is given the shader so far. Overlays that are higher in the `order` stay on top."""
    for output in outputs(owner):
        socket = output.inputs["Surface"]
        while (above := socket.links[0].from_node).get(_ORDER, -1) > order and above.inputs[0].is_linked:
            socket = above.inputs[0]
        t = Tree(owner.node_tree)
        shader = build(t, Out(t, socket.links[0].from_socket))
        mark(shader.node, effect_id, order)
        is_top = socket.node == output
        t.finish((socket.node.location.x, socket.node.location.y - (0 if is_top else 1200)))
        t.feed(socket, shader)
        if is_top:
            shader.node[_OUTPUT_WAS] = output.location.x
            output.location.x = shader.node.location.x + 260


def mark(node: bpy.types.Node, effect_id: str, order: int) -> None:
    node[_EFFECT], node[_ORDER] = effect_id, order


def is_bypassed(node: bpy.types.Node) -> bool:
    """Whether it is an overlay, and the artist has plugged something else in where it led."""
    return bool(node.get(_EFFECT)) and not node.outputs[0].is_linked


def take_out(owner: Material, effect_id: str) -> None:
    """Also takes the nodes that brought the overlay its maps and its shared look."""
    tree = owner.node_tree
    for node in [node for node in group_nodes(owner) if node.get(_EFFECT) == effect_id]:
        for output in [
            link.to_node for link in node.outputs[0].links if link.to_node.type == "OUTPUT_MATERIAL"
        ]:
            output.location.x = node.get(_OUTPUT_WAS, output.location.x)
        for source in [link.from_socket for link in node.inputs[0].links]:
            for target in [link.to_socket for link in node.outputs[0].links]:
                tree.links.new(source, target)
        with dropping_idle(node):
            tree.nodes.remove(node)


@contextlib.contextmanager
def dropping_idle(node: bpy.types.Node) -> Iterator[None]:
    """Afterwards, removes those of our nodes that fed this one and now feed nothing."""
    tree, feeders = cast(bpy.types.NodeTree, node.id_data), _feeders(node)
    behind = _upstream(each for each in _upstream(feeders) if _is_our_image(each))
    behind |= {each for each in _upstream(feeders) if each.get(IS_MANAGED)} | set(filter(_is_ours, feeders))
    yield
    while idle := [each for each in behind if not any(output.is_linked for output in each.outputs)]:
        behind.difference_update(idle)
        for each in idle:
            tree.nodes.remove(each)


def _is_our_image(node: bpy.types.Node) -> bool:
    return node.type == "TEX_IMAGE" and any(map(_gives_chart_uv, _upstream([node])))


def _gives_chart_uv(node: bpy.types.Node) -> bool:
    return isinstance(node, bpy.types.ShaderNodeUVMap) and node.uv_map.startswith(chart.UV)


def _upstream(nodes: Iterable[bpy.types.Node]) -> set[bpy.types.Node]:
    found, waiting = set(), list(nodes)
    while waiting:
        if (node := waiting.pop()) not in found:
            found.add(node)
            waiting += _feeders(node)
    return found


def foreign_nodes(owner: Material) -> list[bpy.types.Node]:
    """Those that Petrichor has not put there, less the outputs."""
    groups = list(filter(_is_ours, owner.node_tree.nodes))
    feeding = _upstream(groups)
    ours = _upstream(filter(_is_our_image, feeding)).union(
        groups, (node for node in feeding if node.get(IS_MANAGED))
    )
    ours |= {
        link.from_node
        for node in groups
        if "Alpha" in node.inputs
        for link in node.inputs["Alpha"].links
        if link.from_node.type == "MAP_RANGE"
    }
    ours |= {node for node in owner.node_tree.nodes if node.label == refraction.NO_THICKNESS}
    return [
        node
        for node in owner.node_tree.nodes
        if node not in ours and node.type not in {"OUTPUT_MATERIAL", "FRAME"}
    ]


def _is_ours(node: bpy.types.Node) -> bool:
    return isinstance(node, GroupNode) and bool(node.node_tree) and group.is_ours(node.node_tree)


def _feeders(node: bpy.types.Node) -> set[bpy.types.Node]:
    return {link.from_node for socket in node.inputs for link in socket.links}
