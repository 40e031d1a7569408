"""Node groups that are built once a file and upgraded in place.

A group is known by a custom property, so the artist may rename it. Sockets are public: a new revision
may add some, and never drops or renames one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import bpy

from .. import compat
from .builder import Out, Tree

_KEY, _REVISION = "petrichor_group", "petrichor_revision"


@dataclass(frozen=True)
class Socket:
    name: str
    kind: str  # what follows "NodeSocket" in its type
    tooltip: str
    default: Any = None  # None hides the value, for a socket that is meant to be linked
    limits: tuple[float, float] | None = None
    subtype: str | None = None


def factor(name: str, tooltip: str, default: float) -> Socket:
    return Socket(name, "Float", tooltip, default, (0, 1), "FACTOR")


@dataclass(frozen=True)
class Group:
    """Call it for the file's node tree. `body` takes the group's inputs and gives its outputs in order."""

    name: str
    kind: str
    revision: int
    inputs: Sequence[Socket]
    outputs: Sequence[Socket]
    body: Callable[[Tree, Out], Sequence[Any]]
    refracts: bool = False  # whether a material that uses it needs `refraction.prepare_material`

    @property
    def description(self) -> str:
        return (self.body.__doc__ or "").split("\n")[0].rstrip(".")

    def made(self, tree: Any) -> bool:
        """Whether the tree is this group. Appending can leave a file with several."""
        return bool(tree) and tree.get(_KEY) == self.name

    def find(self) -> Any:
        return next((tree for tree in bpy.data.node_groups if self.made(tree) and not tree.library), None)

    def __call__(self) -> Any:
        tree = self.find()
        if not tree:
            new: Any = bpy.data.node_groups.new
            tree = new(self.name, f"{self.kind}NodeTree")
            tree[_KEY] = self.name
        self.upgrade(tree)
        return tree

    def upgrade(self, tree: Any) -> None:
        if tree.get(_REVISION, 0) < self.revision:
            self._build(tree)

    def rebuilt(self) -> Any:
        """For a group whose nodes depend on more than its revision."""
        if tree := self.find():
            self._build(tree)
        return self()

    def _build(self, tree: Any) -> None:
        tree.description = self.description
        known = {item.name for item in tree.interface.items_tree if getattr(item, "in_out", "") == "INPUT"}
        for way, sockets in (("OUTPUT", self.outputs), ("INPUT", self.inputs)):
            for socket in sockets:
                _declare(tree.interface, way, socket)
        if tree.users:
            _give_defaults(tree, [each for each in self.inputs if each.name not in known and each.default])
        tree.nodes.clear()
        builder = Tree(tree)
        results = self.body(builder, builder.add("NodeGroupInput"))
        named = {socket.name: value for socket, value in zip(self.outputs, results, strict=True)}
        builder.place("NodeGroupOutput", options=None, **named)
        builder.finish()
        tree[_REVISION] = self.revision


def _give_defaults(tree: Any, added: list[Socket]) -> None:
    """Wherever a group is already in use, Blender starts a new input at zero."""
    user: Any
    for user in bpy.data.user_map(subset=[tree])[tree] if added else ():
        outer = user if isinstance(user, bpy.types.NodeTree) else getattr(user, "node_tree", None)
        for socket in added:
            for node in outer.nodes if outer else ():
                if getattr(node, "node_tree", None) == tree:
                    Tree(outer).feed(node.inputs[socket.name], socket.default)
            for modifier in getattr(user, "modifiers", ()):
                if getattr(modifier, "node_group", None) == tree:
                    compat.set_modifier_input(modifier, socket.name, socket.default)


def _declare(interface: Any, way: str, socket: Socket) -> None:
    known = (i for i in interface.items_tree if i.item_type == "SOCKET" and i.in_out == way)
    item = next((i for i in known if i.name == socket.name), None)
    if not item:
        item = interface.new_socket(socket.name, in_out=way, socket_type=f"NodeSocket{socket.kind}")
    item.description = socket.tooltip
    item.hide_value = socket.default is None and socket.kind != "Object"
    if socket.default is not None:
        item.default_value = (*socket.default, 1.0) if socket.kind == "Color" else socket.default
    if socket.limits:
        item.min_value, item.max_value = socket.limits
    if socket.subtype:
        item.subtype = socket.subtype


def rekey(tree: Any, old: str, new: str) -> None:
    """Hands on a group that is known by its owner's uid."""
    if tree.is_editable and _KEY in tree:
        tree[_KEY] = tree[_KEY].replace(old, new)


DEFINED: dict[str, Group] = {}  # by name


def define(
    name: str,
    kind: str,
    revision: int,
    inputs: Sequence[Socket],
    outputs: Sequence[Socket],
    refracts: bool = False,
) -> Callable[[Callable[[Tree, Out], Sequence[Any]]], Group]:
    """Makes a Group of a function. `kind` is Shader, Geometry or Compositor."""

    def keep(body: Callable[[Tree, Out], Sequence[Any]]) -> Group:
        DEFINED[name] = Group(name, kind, revision, inputs, outputs, body, refracts)
        return DEFINED[name]

    return keep


def is_ours(block: Any) -> bool:
    return bool(block.get(_KEY))


def made_to_order() -> list[Any]:
    """The file's trees that were built for one object."""
    return [tree for tree in bpy.data.node_groups if tree.get(_KEY) and tree[_KEY] not in DEFINED]


def upgrade_all() -> None:
    """Brings the file's groups up to date. Those from a later version are left as they are."""
    for tree in list(bpy.data.node_groups):
        known = DEFINED.get(tree.get(_KEY, ""))
        if known and tree.is_editable:
            known.upgrade(tree)


def discard_unused() -> None:
    while unused := [tree for tree in bpy.data.node_groups if tree.get(_KEY) and not tree.users]:
        bpy.data.batch_remove(unused)
