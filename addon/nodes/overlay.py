"""Finds an effect's node groups in a material, and lays one over the material's surface or takes it out.

An overlay's first input and first output are the shader that it lies on and the result. Overlays lie in a
chain that starts from what the artist's output takes, and ends in our own outputs: see `material_outputs`.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, cast

import bpy
import numpy as np

from ..errors import PetrichorError
from . import chart, group, material, material_outputs
from .builder import IS_MANAGED, Out, Tree
from .group import Group
from .material_outputs import link_into

Material = bpy.types.Material
GroupNode = bpy.types.ShaderNodeGroup

_EFFECT, _ORDER = "petrichor_effect", "petrichor_order"  # on the node of an overlay
_OUTPUT_WAS = "petrichor_output_x"  # on one of release 0.2.0, which moved the artist's output aside


def find(owner: Material | None, groups: Sequence[Group]) -> list[GroupNode]:
    return [node for node in group_nodes(owner) if any(each.made(node.node_tree) for each in groups)]


def group_nodes(owner: Material | None) -> list[GroupNode]:
    trees = dict.fromkeys([owner.node_tree, material_outputs.tree_of(owner)]) if owner else ()
    nodes = (node for tree in trees if tree for node in tree.nodes)
    return [node for node in nodes if isinstance(node, GroupNode) and node.node_tree]


def overlays(tree: bpy.types.NodeTree | None, effect_id: str) -> list[GroupNode]:
    nodes = tree.nodes if tree else ()
    return [node for node in nodes if isinstance(node, GroupNode) and node.get(_EFFECT) == effect_id]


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


def copy_to_lay_on(under: Material | None, suffix: str, name: str) -> Material:
    """Returns a copy of the artist's material, or a plain one called `name` if it has no surface."""
    if under and material_outputs.with_surface(under):
        made = under.copy()
        made.name = f"{under.name} {suffix}"
        return made
    made = material.new(name, (0.8, 0.8, 0.8), lambda t: t.add("ShaderNodeBsdfPrincipled", (0.8, 0.8, 0.8)))
    if under:
        shader: Any = next(node for node in made.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
        made.diffuse_color = shader.inputs[0].default_value = (*np.array(under.diffuse_color)[:3], 1.0)  # type: ignore[assignment]
    return made


def check_can_copy(under: Material | None) -> None:
    if under and under.node_tree and material_outputs.tree_of(under) != under.node_tree:
        raise PetrichorError(
            'The output of the material "{}" is inside a node group, which its copies would share. '
            "Move the Material Output out of the group",
            under.name,
        )


def lay(owner: Material, effect_id: str, order: int, build: Callable[[Tree, Out], Out]) -> None:
    """`build` is given the shader so far. Overlays that are higher in the `order` stay on top."""
    tree = material_outputs.tree_of(owner)
    ours = material_outputs.ensure(tree)
    _copy_changes(tree, ours)
    places: dict[bpy.types.NodeSocket, list[bpy.types.NodeSocket]] = {}  # the inputs that each shader feeds
    for output in ours.values():
        socket = output.inputs["Surface"]
        while (link := link_into(socket)) and link.from_node.get(_ORDER, -1) > order:
            socket = link.from_node.inputs[0]
        if link and not link.is_muted and socket not in places.setdefault(link.from_socket, []):
            places[link.from_socket].append(socket)
    for source, sockets in places.items():
        t, above = Tree(tree), sockets[0].node
        shader = build(t, Out(t, source))
        mark(shader.node, effect_id, order)
        x, y = above.location_absolute[:]
        is_first = not source.node.get(_EFFECT) and material_outputs.is_ours(above)
        t.finish((x - 640, y) if is_first else (x - 640, y - 420))
        for socket in sockets:
            t.feed(socket, shader)
    if not places:
        follow(tree)


def mark(node: bpy.types.Node, effect_id: str, order: int) -> None:
    node[_EFFECT], node[_ORDER] = effect_id, order


def put_after(node: GroupNode, recipe: Group, reader: bpy.types.NodeTree) -> None:
    """Passes a node's shader through a group, which is fed by the reader's outputs and has the same holes."""
    t, targets = (
        Tree(cast(bpy.types.NodeTree, node.id_data)),
        [link.to_socket for link in node.outputs[0].links],
    )
    readers = (each for each in t.tree.nodes if getattr(each, "node_tree", None) == reader)
    sources = dict((next(readers, None) or t.group(reader).node).outputs.items())
    if "Alpha" in node.inputs and (link := link_into(node.inputs["Alpha"])):
        sources["Alpha"] = link.from_socket
    fed = {each.name: Out(t, sources[each.name]) for each in recipe.inputs if each.name in sources}
    made = t.group(recipe(), Out(t, node.outputs[0]), **fed)
    if node.get(_EFFECT):
        mark(made.node, node[_EFFECT], node[_ORDER])
    t.finish((node.location_absolute.x, node.location_absolute.y + 300))
    for target in targets:
        t.feed(target, made)


def _chain(output: bpy.types.Node) -> list[bpy.types.Node]:
    """Returns the overlays that lead to an output, from the top, past any nodes of the artist's."""
    link = link_into(output.inputs[0])
    if link and link.from_node.get(_EFFECT):
        return [link.from_node, *_chain(link.from_node)]
    feeding = _upstream([link.from_node]) if link else set()
    above = [node for node in feeding if node.get(_EFFECT)]
    return sorted(above, key=lambda node: -len(_upstream([node])))


def _bottom(output: bpy.types.Node, source: bpy.types.Node | None) -> bpy.types.NodeSocket:
    """Returns the input that takes the artist's surface. Overlays that their own output has stay under it."""
    theirs = _chain(source) if source else []
    return [output, *(node for node in _chain(output) if node not in theirs)][-1].inputs[0]


def _copy_changes(tree: bpy.types.NodeTree, ours: Mapping[material_outputs.Engine, bpy.types.Node]) -> None:
    theirs = material_outputs.theirs(tree)
    for engine, output in ours.items():
        for socket in material_outputs.take_changes(output, theirs.get(engine)):
            if socket.identifier != "Surface":
                material_outputs.copy_link(socket, output.inputs[socket.identifier])
                continue
            others = [other for each, other in ours.items() if theirs.get(each) != theirs[engine]]
            if any(set(_chain(other)) & set(_chain(output)) for other in others):
                _give_own_chain(tree, output)
            material_outputs.copy_link(socket, _bottom(output, theirs[engine]))


def _give_own_chain(tree: bpy.types.NodeTree, output: bpy.types.Node) -> None:
    """The artist has given one engine an output of its own, so the two can no longer share overlays."""
    socket = output.inputs[0]
    for node in _chain(output):
        copy: Any = tree.nodes.new(node.bl_idname)
        copy.node_tree, copy.width = getattr(node, "node_tree", None), node.width
        copy.location = node.location_absolute.x, node.location_absolute.y - 420
        for name, value in node.items():
            copy[name] = value
        for old, new in zip(node.inputs, copy.inputs, strict=True):
            material_outputs.copy_link(old, new)
            if hasattr(old, "default_value"):
                new.default_value = old.default_value
        tree.links.new(copy.outputs[0], socket)
        socket = copy.inputs[0]


def follow(tree: bpy.types.NodeTree) -> None:
    """Catches up with what the artist has plugged into their output, and with overlays that they deleted."""
    if not any(map(material_outputs.is_ours, tree.nodes)):
        return
    if any(node.get(_EFFECT) for node in tree.nodes):
        _copy_changes(tree, material_outputs.ensure(tree))
    else:
        _drop_outputs(tree)


def _drop_outputs(tree: bpy.types.NodeTree) -> None:
    theirs = material_outputs.theirs(tree)
    bottoms = {each: _bottom(node, theirs.get(each)) for each, node in material_outputs.ours(tree).items()}
    material_outputs.remove(tree, bottoms)


def upgrade(tree: bpy.types.NodeTree) -> None:
    """Release 0.2.0 wired overlays into the artist's output. This gives it back the shader under them."""
    old = [node for node in tree.nodes if node.get(_OUTPUT_WAS) is not None]
    if not old:
        return
    theirs = material_outputs.theirs(tree)
    direct = {
        each: chain
        for each, node in theirs.items()
        if (chain := _chain(node)) and link_into(node.inputs[0]).from_node == chain[0]
    }
    for engine, chain in direct.items():
        output = theirs[engine]
        material_outputs.copy_link(chain[-1].inputs[0], output.inputs[0])
        output.location.x = min(node.get(_OUTPUT_WAS, output.location.x) for node in chain)
    ours = material_outputs.ensure(tree) if direct else {}
    _copy_changes(tree, ours)
    for engine, chain in direct.items():
        tree.links.new(chain[0].outputs[0], ours[engine].inputs[0])
    for node in {node for chain in direct.values() for node in chain}:
        node.location.x += 260
    for node in old:
        del node[_OUTPUT_WAS]


def take_out(nodes: Sequence[GroupNode]) -> None:
    """Removes overlays of one tree, with the nodes that brought them their maps and their shared look."""
    if not nodes:
        return
    tree = cast(bpy.types.NodeTree, nodes[0].id_data)
    follow(tree)
    leading = (link.to_node for node in nodes for link in node.outputs[0].links)
    is_plain = all(each in nodes or material_outputs.is_ours(each) for each in leading)
    if is_plain and not any(node.get(_EFFECT) and node not in nodes for node in tree.nodes):
        _drop_outputs(tree)  # It spares the links, each of which costs Blender a look at every tree.
    for node in nodes:
        for target in [link.to_socket for link in node.outputs[0].links]:
            material_outputs.copy_link(node.inputs[0], target)
        with dropping_idle(node):
            tree.nodes.remove(node)
    follow(tree)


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
    ours |= {node for node in owner.node_tree.nodes if node.label == material.NO_THICKNESS}
    return [
        node
        for node in owner.node_tree.nodes
        if node not in ours and node.type not in {"OUTPUT_MATERIAL", "FRAME"}
    ]


def _is_ours(node: bpy.types.Node) -> bool:
    return isinstance(node, GroupNode) and bool(node.node_tree) and group.is_ours(node.node_tree)


def _feeders(node: bpy.types.Node) -> set[bpy.types.Node]:
    return {link.from_node for socket in node.inputs if socket.is_linked for link in socket.links}
