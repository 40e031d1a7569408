"""Our two Material Outputs, which render in place of the artist's and give all that theirs gives.

Each engine prefers an output that targets it to one for All. Exporters want a Principled BSDF that is wired
straight to an output, and find the artist's as it was.
"""

from collections.abc import Iterator
from typing import Any, Literal

from bpy.types import Material, Node, NodeLink, NodeSocket, NodeTree

from .. import compat

Engine = Literal["CYCLES", "EEVEE"]
ENGINES: tuple[Engine, ...] = "CYCLES", "EEVEE"

_SEEN = "petrichor_seen"  # on each of ours: what fed each input of the artist's, when that was last copied
_FOLLOWS = "petrichor_follows"  # and the name of the artist's
# On one of the artist's that targeted an engine. Only one output can be active, so ours cannot outrank two.
_TARGET_WAS = "petrichor_target"


def _all(tree: NodeTree) -> list[Any]:
    return [node for node in tree.nodes if node.type == "OUTPUT_MATERIAL"]


def is_ours(node: Node) -> bool:
    return node.type == "OUTPUT_MATERIAL" and node.get(_SEEN) is not None


def tree_of(owner: Material | None) -> NodeTree | None:
    """Returns the tree that holds the material's output, which may be that of a group inside it."""

    def nested(tree: NodeTree) -> Iterator[NodeTree]:
        yield tree
        for inner in filter(None, (getattr(node, "node_tree", None) for node in tree.nodes)):
            yield from nested(inner)

    if not owner or not owner.node_tree:
        return None
    return next(filter(_all, nested(owner.node_tree)), owner.node_tree)


def ours(tree: NodeTree) -> dict[Engine, Node]:
    return {node.target: node for node in _all(tree) if is_ours(node) and node.target in ENGINES}


def theirs(tree: NodeTree) -> dict[Engine, Node]:
    """Returns the output that each engine would use if ours were not there."""
    nodes, found = _all(tree), {}
    followed = {node.target: node.get(_FOLLOWS) for node in nodes if is_ours(node)}
    for engine in ENGINES:
        fitting = [node for node in nodes if not is_ours(node) and _target(node) in {engine, "ALL"}]
        ranks = [(_target(n) == engine, n.is_active_output, n.name == followed.get(engine)) for n in fitting]
        if fitting:
            found[engine] = fitting[ranks.index(max(ranks))]
    return found


def _target(node: Any) -> str:  # noqa: ANN401 (The stubs' nodes have no `target`.)
    return str(node.get(_TARGET_WAS, "ALL") if node.target == "ALL" else node.target)


def with_surface(owner: Material) -> list[Node]:
    """Returns the artist's outputs that an engine uses, and that have a surface."""
    found = theirs(tree_of(owner)).values() if compat.uses_nodes(owner) else ()
    return [
        node for node in dict.fromkeys(found) if (link := link_into(node.inputs[0])) and not link.is_muted
    ]


def link_into(socket: NodeSocket) -> NodeLink | None:
    return socket.links[0] if socket.is_linked else None


def _state(socket: NodeSocket) -> str:
    link = link_into(socket)
    return f"{link.from_node.name}/{link.from_socket.identifier}/{link.is_muted}" if link else ""


def copy_link(source: NodeSocket, target: NodeSocket) -> None:
    """Makes one input take what another does."""
    tree: Any = target.id_data
    if link := link_into(source):
        made = tree.links.new(link.from_socket, target)
        if made.is_muted != link.is_muted:
            made.is_muted = link.is_muted
    elif link := link_into(target):
        tree.links.remove(link)


def ensure(tree: NodeTree) -> dict[Engine, Node]:
    """Returns ours, with one added for each engine that has an output of the artist's."""
    found, sources = ours(tree), theirs(tree)
    for row, (engine, source) in enumerate(sources.items()):
        if engine not in found:
            node: Any = tree.nodes.new("ShaderNodeOutputMaterial")
            node.target, node.label, node.select, node[_SEEN] = engine, "Petrichor Output", False, {}
            node.location = source.location_absolute.x + 900, source.location_absolute.y - 180 * row
            found[engine] = node
        untyped: Any = source
        if untyped.target != "ALL":
            source[_TARGET_WAS], untyped.target = untyped.target, "ALL"
        if found[engine].is_active_output:  # type: ignore[attr-defined]
            untyped.is_active_output = True  # A click has made ours active, and glTF would export that.
        if found[engine].get(_FOLLOWS) != source.name:
            found[engine][_FOLLOWS] = source.name
    return found


def take_changes(output: Node, source: Node | None) -> list[NodeSocket]:
    """Returns the inputs of the artist's output that they have linked anew since the last call."""
    seen = output[_SEEN].to_dict()
    now = {socket.identifier: _state(socket) for socket in source.inputs} if source else seen
    if now != seen:
        output[_SEEN] = now
    changed = {name for name in now if now[name] != seen.get(name, "")}
    return [socket for socket in source.inputs if socket.identifier in changed] if source else []


def remove(tree: NodeTree, surfaces: dict[Engine, NodeSocket]) -> None:
    """What the artist has wired into ours goes to theirs. `surfaces` stand for our Surface inputs."""
    sources, nodes = theirs(tree), _all(tree)
    for engine, output in ours(tree).items():
        seen = output[_SEEN].to_dict()
        for index, target in enumerate(sources[engine].inputs if engine in sources else ()):
            own = output.inputs[index] if index else surfaces[engine]
            if own.is_linked and _state(own) != seen.get(target.identifier, "") == _state(target):
                copy_link(own, target)
    for node in nodes:
        if is_ours(node):
            tree.nodes.remove(node)
        elif node.get(_TARGET_WAS):
            node.target = _target(node)
            del node[_TARGET_WAS]
