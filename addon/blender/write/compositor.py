"""Puts a node group last in a scene's compositor, and takes it out again."""

from collections.abc import Iterable
from typing import NamedTuple, cast

import bpy

from ... import compat
from ...errors import PetrichorError
from ...nodes import chart
from ...nodes.builder import IS_MANAGED, Out, Tree
from ...nodes.group import Group, is_ours
from ...props import owner
from .. import kinds, records

_PLAIN = {"R_LAYERS", "COMPOSITE", "GROUP_INPUT", "GROUP_OUTPUT", "VIEWER", "REROUTE"}
# Blender 5 puts the first two round each Mix node of a 4.5 file.
_ON_THE_WAY = {"SEPARATE_COLOR", "SETALPHA", "REROUTE"}


class Began(NamedTuple):
    """Tells which compositor switches Petrichor turned on, and must turn off with its last node."""

    compositor: bool
    compositing: bool

    @classmethod
    def of(cls, record: records.PetrichorRecord) -> "Began":
        return cls(record.began_compositor, record.began_compositing)


def _is_plain(tree: bpy.types.NodeTree) -> bool:
    return all(node.type in _PLAIN for node in tree.nodes)


def _output(tree: bpy.types.NodeTree) -> bpy.types.Node | None:
    outputs = [node for node in tree.nodes if node.type in {"COMPOSITE", "GROUP_OUTPUT"}]
    # Before 5.0 the output in use is not marked, but it is the one last clicked.
    outputs.sort(key=lambda node: not getattr(node, "is_active_output", node == tree.nodes.active))
    return outputs[0] if outputs else None


def check(scene: bpy.types.Scene) -> None:
    trees = compat.compositors_of(scene, only_rendered=True)
    if not all(map(_is_plain, trees)) and not (
        scene.render.use_compositing and compat.compositor_is_on(scene)
    ):
        raise PetrichorError(
            "The scene's compositor has nodes but is turned off, and turning it on would change the picture. "
            "Turn it on (Output > Post Processing > Compositing, and Use Nodes), or clear it"
        )
    for tree in trees:
        if not tree.is_editable and not compat.HAS_COMPOSITOR_STACK:
            raise PetrichorError("The scene's compositor is linked from another file. Make it local first")
        if tree.nodes and not (_output(tree) and _output(tree).inputs[0].is_linked):
            raise PetrichorError("Nothing reaches the compositor's output. Connect the picture to it first")


def insert(
    record: records.PetrichorRecord,
    scene: bpy.types.Scene,
    group: bpy.types.NodeTree,
    images: chart.Map,
    **values: float,
) -> None:
    """The group's first input is the picture, and its second is the map."""
    t, output = _start(record, scene)
    blended = chart.blend(*(t.add("CompositorNodeImage", options={"image": image}) for image in images))
    _put_before(output, t, t.group(group, None, blended, **values))


def insert_layer(
    record: records.PetrichorRecord,
    scene: bpy.types.Scene,
    group: bpy.types.NodeTree,
    layer: bpy.types.ViewLayer,
) -> None:
    """The group's second input is a view layer. It is a part of the scene, so it goes before our others."""
    t, output = _start(record, scene)
    rendered = t.add("CompositorNodeRLayers", options={"scene": scene, "layer": layer.name})
    _put_before(_first_of_ours(output), t, t.group(group, None, rendered))


def _first_of_ours(node: bpy.types.Node) -> bpy.types.Node:
    """Returns the first of the run of our groups that leads to a node, or with none that node."""
    before = node.inputs[0].links[0].from_node
    tree = getattr(before, "node_tree", None)
    return _first_of_ours(before) if tree and is_ours(tree) and before.inputs[0].is_linked else node


def _start(record: records.PetrichorRecord, scene: bpy.types.Scene) -> tuple[Tree, bpy.types.Node]:
    """Turns the compositor on, and returns its tree and its output."""
    record.began_compositor = not (compat.compositors_of(scene) and compat.compositor_is_on(scene))
    record.began_compositor |= compat.HAS_COMPOSITOR_STACK
    record.began_compositing = not scene.render.use_compositing
    for other in kinds.scene_effects(scene):  # Whichever is taken out last turns it off again.
        record.began_compositor |= other.record.began_compositor
        record.began_compositing |= other.record.began_compositing
    scene.render.use_compositing = True
    tree = compat.start_compositor(scene, owner(record).name)
    return Tree(tree), _output(tree)


def _put_before(target: bpy.types.Node, t: Tree, ours: Out) -> None:
    t.tree.links.new(target.inputs[0].links[0].from_socket, ours.node.inputs[0])
    t.tree.links.new(ours.node.outputs[0], target.inputs[0])
    t.finish((target.location_absolute.x - 300, target.location_absolute.y - 260))


def nodes_of(scene: bpy.types.Scene, image: bpy.types.Image) -> list[bpy.types.CompositorNodeGroup]:
    """The group nodes that `image` feeds. They are found by it, as the artist may move and rename them."""
    return [
        node
        for tree in compat.compositors_of(scene)
        for node in tree.nodes
        if isinstance(node, bpy.types.CompositorNodeGroup)
        and any(getattr(each, "image", 0) == image for each in _feeders(node.inputs))
    ]


def _feeders(sockets: Iterable[bpy.types.NodeSocket]) -> list[bpy.types.Node]:
    """The nodes that bring a map to these inputs. Each comes before those that feed it."""
    found = []
    for node in (link.from_node for socket in sockets for link in socket.links if link.is_valid):
        found.append(node)
        if node.get(IS_MANAGED) or node.type in _ON_THE_WAY:
            found += _feeders(node.inputs)
    return list(dict.fromkeys(found[::-1]))[::-1]


def take_out(
    began: Began, scene: bpy.types.Scene, group: Group, image: bpy.types.Image | None = None
) -> None:
    """Takes out the group's nodes that the image feeds, or with no image all of them."""
    every = (node for tree in compat.compositors_of(scene) if tree.is_editable for node in tree.nodes)
    found: Iterable[bpy.types.Node] = nodes_of(scene, image) if image else every
    nodes = [node for node in found if group.made(getattr(node, "node_tree", None))]
    trees = [cast(bpy.types.NodeTree, node.id_data) for node in nodes]
    for node, tree in zip(nodes, trees, strict=True):
        sources = [link.from_socket for link in node.inputs[0].links]
        targets = [link.to_socket for link in node.outputs[0].links]
        maps = _feeders([node.inputs[1]])
        tree.nodes.remove(node)
        for source in sources:
            for target in targets:
                tree.links.new(source, target)
        for each in maps:
            if not any(output.is_linked for output in each.outputs):
                tree.nodes.remove(each)
    for tree in set(filter(_is_plain, trees)) if began.compositor else ():
        compat.stop_compositor(scene, tree)
    if began.compositing and all(map(_is_plain, compat.compositors_of(scene, only_rendered=True))):
        scene.render.use_compositing = False
