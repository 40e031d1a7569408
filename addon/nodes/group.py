"""Node groups that are built once in each file and upgraded in place.

A group is identified by a custom property, not by its name. One that the artist edits or renames is left
alone. Sockets are public: a new revision may add some, and never drops or renames one.
"""

import hashlib
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, cast

import bpy
import numpy as np
from bpy.types import NodeTree, NodeTreeInterface

from .. import compat
from ..colours import in_working_space
from . import edits, tiles
from .builder import IS_MANAGED, Out, Tree, Value

_KEY, _REVISION, _SOURCE = "petrichor_group", "petrichor_revision", "petrichor_source"
_MAPS = "petrichor_maps"
_RUN = uuid.uuid4().hex  # Another release may build other nodes from the same source.

# Takes the Group Input node, adds the nodes, and returns a value for each output in order.
Body: TypeAlias = Callable[[Tree, Out], Sequence[Value]]
Parameters: TypeAlias = Mapping[str, float | tuple[float, ...]]


@dataclass(frozen=True)
class Socket:
    name: str
    kind: str  # what follows "NodeSocket" in its type
    tooltip: str
    default: float | tuple[float, ...] | str | None = None  # None hides the value of a socket meant for links
    limits: tuple[float, float] | None = None
    subtype: str | None = None

    @property
    def in_file(self) -> float | tuple[float, ...] | str | None:
        """The default, with a colour in the file's working space."""
        is_colour = self.kind == "Color" and isinstance(self.default, tuple)
        return in_working_space(cast(tuple, self.default)) if is_colour else self.default


def factor(name: str, tooltip: str, default: float) -> Socket:
    return Socket(name, "Float", tooltip, default, (0, 1), "FACTOR")


@dataclass(frozen=True)
class Group:
    """The recipe for a node group. Calling it returns the file's node tree, built or upgraded if need be."""

    name: str
    kind: str
    revision: int
    inputs: Sequence[Socket]
    outputs: Sequence[Socket]
    body: Body
    refracts: bool = False  # whether a material that uses it needs `refraction.prepare_material`

    @property
    def description(self) -> str:
        return (self.body.__doc__ or "").split("\n")[0].rstrip(".")

    def made(self, tree: NodeTree | None) -> bool:
        """Whether the tree was built from this recipe. Appending can leave a file with several such."""
        return tree is not None and tree.get(_KEY) == self.name

    def find(self) -> NodeTree | None:
        """The file's own tree. One that is the artist's serves only the object that it was built for."""
        trees = (tree for tree in bpy.data.node_groups if self.made(tree) and not tree.library)
        return next((tree for tree in trees if self.name not in DEFINED or self._is_usable(tree)), None)

    def _is_usable(self, tree: NodeTree) -> bool:
        is_old = tree.get(_REVISION, 0) < self.revision
        return not edits.is_edited(tree) and not (is_old and edits.is_renamed(tree))

    def _new(self) -> NodeTree:
        tree = bpy.data.node_groups.new(self.name, f"{self.kind}NodeTree")  # type: ignore[arg-type]
        tree[_KEY] = self.name
        edits.name(tree)
        self.build(tree)
        return tree

    def __call__(self) -> NodeTree:
        tree = self.find() or self._new()
        self.upgrade(tree)
        return tree

    def upgrade(self, tree: NodeTree) -> None:
        if tree.get(_REVISION, 0) < self.revision and not edits.is_theirs(tree):
            # A new socket shows on each node that uses the group, and is no edit of the artist's.
            users = [each for each in bpy.data.user_map(subset=[tree])[tree] if isinstance(each, NodeTree)]
            sealed = [each for each in users if each.is_editable and edits.is_as_sealed(each)]
            self.build(tree)
            for each in sealed:
                edits.seal(each)

    def rebuilt(self) -> NodeTree:
        """For a group whose nodes depend on an object. If it is the artist's, only parameters change."""
        tree = self.find()
        if not tree:
            return self._new()
        if not edits.is_theirs(tree):
            self.build(tree)
            return tree
        fresh = self._new()
        parameters = {node[IS_MANAGED]: node for node in fresh.nodes if isinstance(node.get(IS_MANAGED), str)}
        for node in tree.nodes:
            if source := parameters.get(node.get(IS_MANAGED)):
                for new, old in zip(_held(source), _held(node), strict=True):
                    old.default_value = new.default_value  # type: ignore[attr-defined]
        bpy.data.node_groups.remove(fresh)
        return tree

    def updated(self, parameters: Parameters, source: object, maps: str = "") -> NodeTree:
        """Builds a large group only if it has changed. `repr(source)` tells all else that the body reads.

        `maps` names the layout of what it reads. A group of the artist's that was built for another cannot
        work any longer, so it is built anew, and their version stays in the file as a copy.
        """
        tree, digest = self.find(), hashlib.sha256(repr((_RUN, source, maps)).encode()).hexdigest()
        if tree and tree.get(_MAPS, "") != maps and edits.is_theirs(tree):
            disown(tree.copy())
            edits.name(tree)
            edits.seal(tree)
        if not tree or tree.get(_SOURCE) != digest:
            tree = self.rebuilt()
            tree[_SOURCE], tree[_MAPS] = "" if edits.is_theirs(tree) else digest, maps
        set_parameters(tree, parameters)
        return tree

    def build(self, tree: NodeTree) -> None:
        tree.pop(_SOURCE, None)
        tree.description = self.description
        assert tree.interface
        old_inputs = {item.name for item in _sockets(tree.interface, "INPUT")}
        for direction, sockets in (("OUTPUT", self.outputs), ("INPUT", self.inputs)):
            for socket in sockets:
                _declare(tree.interface, direction, socket)
        if tree.users:
            added = [each for each in self.inputs if each.name not in old_inputs and each.default]
            _apply_defaults(tree, added)
        tree.animation_data_clear()
        tree.nodes.clear()
        builder = Tree(tree)
        results = self.body(builder, builder.add("NodeGroupInput"))
        named = {socket.name: value for socket, value in zip(self.outputs, results, strict=True)}
        builder.place("NodeGroupOutput", options=None, **named)
        builder.finish()
        tree[_REVISION] = self.revision
        edits.seal(tree)


def _held(node: bpy.types.Node) -> list[bpy.types.NodeSocket]:
    """Returns the sockets that hold a parameter."""
    return [
        each
        for each in node.inputs or node.outputs
        if each.enabled and (each.is_output or not each.is_linked)
    ]


def _parts(node: bpy.types.Node, value: float | tuple[float, ...]) -> list[Any]:
    parts = np.reshape(value, (len(_held(node)), -1))
    return (parts if parts.shape[1] > 1 else parts[:, 0]).tolist()


def set_parameters(tree: NodeTree, values: Parameters) -> None:
    """Sets those that `Tree.parameter` and `Out.as_parameter` have made, without building the tree again."""
    for node in tree.nodes:
        if (value := values.get(node.get(IS_MANAGED))) is not None:
            for socket, part in zip(_held(node), _parts(node, value), strict=True):
                held: Any = socket  # A write to it updates the whole tree.
                if not np.array_equal(held.default_value, np.float32(part)):
                    held.default_value = part


def _apply_defaults(tree: NodeTree, added: list[Socket]) -> None:
    """Sets new inputs on nodes and modifiers that already use the tree, where Blender starts them at 0."""
    for user in bpy.data.user_map(subset=[tree])[tree] if added else ():
        outer = user if isinstance(user, NodeTree) else getattr(user, "node_tree", None)
        for socket in added:
            for node in outer.nodes if outer else ():
                if outer and getattr(node, "node_tree", None) == tree:
                    Tree(outer).feed(node.inputs[socket.name], socket.default)
            for modifier in getattr(user, "modifiers", ()):
                if getattr(modifier, "node_group", None) == tree:
                    compat.set_modifier_input(modifier, socket.name, socket.default)


def _sockets(interface: NodeTreeInterface, direction: str) -> list[bpy.types.NodeTreeInterfaceSocket]:
    sockets = (item for item in interface.items_tree if isinstance(item, bpy.types.NodeTreeInterfaceSocket))
    return [socket for socket in sockets if socket.in_out == direction]


def _declare(interface: NodeTreeInterface, direction: str, socket: Socket) -> None:
    """Adds the socket to the group's interface, or updates the one of its name."""
    # The stubs have defaults and limits only on each subclass, and list no socket types.
    item: Any = next((each for each in _sockets(interface, direction) if each.name == socket.name), None)
    if not item:
        kind = f"NodeSocket{socket.kind}"
        item = interface.new_socket(socket.name, in_out=direction, socket_type=kind)  # type: ignore[arg-type]
    item.description = socket.tooltip
    item.hide_value = socket.default is None and socket.kind not in {"Object", "Material", "Image"}
    if socket.default is not None:
        item.default_value = (*cast(tuple, socket.in_file), 1.0) if socket.kind == "Color" else socket.default
    if socket.limits:
        item.min_value, item.max_value = socket.limits
    if socket.subtype:
        item.subtype = socket.subtype


def rekey(tree: NodeTree, old: str, new: str) -> None:
    """Gives a group that was built for one object to another, by replacing the uid in its key."""
    if tree.is_editable and is_ours(tree):
        tree[_KEY] = tree[_KEY].replace(old, new)


DEFINED: dict[str, Group] = {}  # by name


def define(
    name: str,
    kind: str,
    revision: int,
    inputs: Sequence[Socket],
    outputs: Sequence[Socket],
    refracts: bool = False,
) -> Callable[[Body], Group]:
    """A decorator that turns a function into a Group. `kind` is Shader, Geometry or Compositor."""

    def register(body: Body) -> Group:
        DEFINED[name] = Group(name, kind, revision, inputs, outputs, body, refracts)
        return DEFINED[name]

    return register


def images_of(tree: NodeTree) -> set[bpy.types.Image]:
    held = (getattr(each, "default_value", None) for node in tree.nodes for each in node.inputs[:1])
    found = (*held, *(getattr(node, "image", None) for node in tree.nodes))
    return {each for each in found if isinstance(each, bpy.types.Image)}


def adopt(tree: NodeTree, name: str) -> None:
    """Makes a copy of the artist's group ours, so that it goes once nothing uses it."""
    tree[_KEY] = name
    edits.name(tree, name)
    edits.seal(tree, is_free=True)


def disown(tree: NodeTree) -> None:
    """Leaves it in the file, for the artist."""
    tree.pop(_KEY, None)
    tree.use_fake_user = True


def is_ours(block: bpy.types.ID) -> bool:
    return bool(block.get(_KEY))


def key_of(tree: bpy.types.ID) -> str:
    return str(tree.get(_KEY, ""))


def is_like(first: NodeTree, second: NodeTree) -> bool:
    return key_of(first) == key_of(second)


def made_to_order() -> list[NodeTree]:
    """The file's trees that were built for one object."""
    return [tree for tree in bpy.data.node_groups if tree.get(_KEY) and tree[_KEY] not in DEFINED]


def upgrade_all() -> None:
    """Brings the file's groups up to date. Those from a later version are left as they are."""
    for tree in list(bpy.data.node_groups):
        recipe = DEFINED.get(tree.get(_KEY, ""))
        if recipe and tree.is_editable:
            recipe.upgrade(tree)


def discard_unused() -> None:
    while unused := [tree for tree in bpy.data.node_groups if tree.get(_KEY) and not tree.users]:
        edits.discard(*unused)
    tiles.discard_unused()
