"""Writes node trees as formulas: `bent = view + slope * (ior - 1)`."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias, cast

import bpy
from bpy.types import Node, NodeSocket, NodeTree

from ..colours import in_working_space
from .arrange import arrange

Operand: TypeAlias = "Out | float | tuple[float, ...]"  # a socket, a number, or a vector or colour
Value: TypeAlias = "Operand | str | bpy.types.ID | None"  # anything that an input can take
Options: TypeAlias = Mapping[str, object]  # a node's own properties, such as `operation`

IS_MANAGED = "petrichor_managed"  # on a node whose values Petrichor sets after it is built
IDLES = "petrichor_idles"  # on a Mix node that is muted while only whole frames can show

_VECTORS = {"VECTOR", "INT_VECTOR", "RGBA"}


def _find_socket(sockets: Iterable[NodeSocket], key: int | str) -> NodeSocket:
    """Finds by position or name. Disabled sockets are skipped: a node's other modes use the same names."""
    shown = [socket for socket in sockets if socket.enabled]
    if isinstance(key, int):
        return shown[key]
    for socket in shown:
        if key.replace("_", " ").lower() == socket.name.lower():
            return socket
    raise KeyError(f"{key} is not one of {[socket.name for socket in shown]}")


def _is_vector(value: Operand) -> bool:
    return value.socket.type in _VECTORS if isinstance(value, Out) else isinstance(value, tuple)


class Out:
    """An output socket. Arithmetic on it adds nodes, and `out["Name"]` is another output of its node."""

    def __init__(self, tree: "Tree", socket: NodeSocket) -> None:
        self.tree = tree
        self.socket = socket

    @property
    def node(self) -> Node:
        return cast(Node, self.socket.node)

    def __getitem__(self, key: int | str) -> "Out":
        return Out(self.tree, _find_socket(self.node.outputs, key))

    def __add__(self, other: Operand) -> "Out":
        return self.tree.math("ADD", self, other)

    def __sub__(self, other: Operand) -> "Out":
        return self.tree.math("SUBTRACT", self, other)

    def __rsub__(self, other: Operand) -> "Out":
        return self.tree.math("SUBTRACT", other, self)

    def __mul__(self, other: Operand) -> "Out":
        if _is_vector(self) == _is_vector(other):
            return self.tree.math("MULTIPLY", self, other)
        vector, scale = (self, other) if _is_vector(self) else (other, self)
        return self.tree.math("SCALE", vector, scale)

    def __truediv__(self, other: Operand) -> "Out":
        return self.tree.math("DIVIDE", self, other)

    def __rtruediv__(self, other: Operand) -> "Out":
        return self.tree.math("DIVIDE", other, self)

    def __pow__(self, other: Operand) -> "Out":
        return self.tree.math("POWER", self, other)

    def __neg__(self) -> "Out":
        return self * -1.0

    def __gt__(self, other: Operand) -> "Out":
        return self.tree.math("GREATER_THAN", self, other)

    def __lt__(self, other: Operand) -> "Out":
        return self.tree.math("LESS_THAN", self, other)

    __radd__ = __add__
    __rmul__ = __mul__

    def after(self, other: "Out") -> "Out":
        """The same value, which Cycles cannot have until it has worked out the other.

        Blender 4.5 begins every branch at once, and renders black if their values overflow its SVM stack.
        """
        return other.times_plus(1e-30, self)

    def as_parameter(self, name: str) -> "Out":
        """Makes a parameter of the values in its node's unlinked inputs, which saves a node for each."""
        self.node.label = self.node[IS_MANAGED] = name
        return self

    def times_plus(self, factor: Operand, term: Operand) -> "Out":
        """As one node. Cycles takes about as long over each, whatever it does."""
        return self.tree.math("MULTIPLY_ADD", self, factor, term)

    def dot(self, other: Operand) -> "Out":
        return self.tree.math("DOT_PRODUCT", self, other)

    def cross(self, other: Operand) -> "Out":
        return self.tree.math("CROSS_PRODUCT", self, other)

    def length(self) -> "Out":
        return self.tree.math("LENGTH", self)

    def unit(self) -> "Out":
        return self.tree.math("NORMALIZE", self)

    def parts(self) -> tuple["Out", "Out", "Out"]:
        """X, Y and Z."""
        split = self.tree.add("ShaderNodeSeparateXYZ", self)
        return split[0], split[1], split[2]

    def between(self, start: float, end: float) -> "Out":
        """A straight ramp from 0 to 1. Unlike `ramp`, Cycles works it out beforehand if it is constant."""
        return ((self - start) / (end - start)).clamped()

    def ramp(self, start: Operand, end: Operand, low: Operand = 0.0, high: Operand = 1.0) -> "Out":
        """Goes smoothly from `low` to `high` as the value goes from `start` up to `end`."""
        return self.mapped(start, end, low, high, "SMOOTHSTEP")

    def mapped(
        self, start: Operand, end: Operand, low: Operand, high: Operand, kind: str = "LINEAR"
    ) -> "Out":
        """Maps one range onto another, and stays within that. With vectors, one node maps each part."""
        values = self, start, end, low, high
        data_type = "FLOAT_VECTOR" if any(map(_is_vector, values)) else "FLOAT"
        options = {"data_type": data_type, "interpolation_type": kind}
        return self.tree.add("ShaderNodeMapRange", *values, options=options)

    def clamped(self) -> "Out":
        """Keeps the result of its Math node between 0 and 1."""
        cast(bpy.types.ShaderNodeMath, self.node).use_clamp = True
        return self


class Tree:
    """Adds nodes to a tree, in labelled frames."""

    def __init__(self, tree: NodeTree) -> None:
        self.tree = tree
        self._frame: Node | None = None
        self._added: list[Node] = []

    def add(self, kind: str, *values: Value, options: Options | None = None, **named: Value) -> Out:
        """Adds a node and returns its first output. Inputs go by position or name, and None skips one."""
        node = self.place(kind, *values, options=options, **named)
        return Out(self, _find_socket(node.outputs, 0))

    def place(self, kind: str, *values: Value, options: Options | None = None, **named: Value) -> Node:
        """Like `add`, for a node that may have no output. Returns the node."""
        node = self.tree.nodes.new(kind)
        node.parent = self._frame
        self._added.append(node)
        for name, value in (options or {}).items():
            if getattr(node, name) != value:  # Each write updates the whole tree.
                setattr(node, name, value)
        inputs: list[tuple[int | str, Value]] = [*enumerate(values), *named.items()]
        for key, value in inputs:
            if value is not None:
                self.feed(_find_socket(node.inputs, key), value)
        return node

    def feed(self, socket: NodeSocket, value: Value) -> None:
        """Links an Out to the socket, or else sets its value. A number fills a vector.

        A colour is in linear Rec. 709, and its alpha is 1.
        """
        untyped: Any = socket  # The stubs have `default_value` only on each subclass.
        if isinstance(value, Out):
            self.tree.links.new(value.socket, socket)
        elif socket.type == "VECTOR" and not isinstance(value, tuple):
            untyped.default_value = (value,) * len(untyped.default_value)
        elif socket.type == "RGBA":
            untyped.default_value = (*in_working_space(cast(tuple[float, ...], value)), 1.0)[:4]
        elif untyped.default_value != value:
            untyped.default_value = value

    def group(self, node_tree: NodeTree, *values: Value, **named: Value) -> Out:
        kind = self.tree.bl_idname.replace("Tree", "Group")
        out = self.add(kind, *values, options={"node_tree": node_tree}, **named)
        out.node.width = 190
        return out

    def math(self, operation: str, *values: Operand) -> Out:
        kind = "ShaderNodeVectorMath" if any(map(_is_vector, values)) else "ShaderNodeMath"
        return self.add(kind, *values, options={"operation": operation})

    def parameter(self, name: str, value: float | tuple[float, ...]) -> Out:
        """A constant that `Group.rebuilt` keeps up to date, even once the artist has edited the group."""
        if isinstance(value, tuple):
            made = self.vector(*value)
        else:
            made = self.add("ShaderNodeValue")
            self.feed(made.socket, value)
        return made.as_parameter(name)

    def vector(self, x: Operand, y: Operand, z: Operand = 0.0) -> Out:
        return self.add("ShaderNodeCombineXYZ", x, y, z)

    def mix(self, share: Operand, a: Operand, b: Operand) -> Out:
        """`a` where `share` is 0, and `b` where it is 1. They are shaders, colours, vectors or numbers."""
        kinds = {value.socket.type if isinstance(value, Out) else type(value) for value in (a, b)}
        if "SHADER" in kinds:
            return self.add("ShaderNodeMixShader", share, a, b)
        kind = "VECTOR" if "VECTOR" in kinds else "RGBA" if kinds & {"RGBA", tuple} else "FLOAT"
        return self.add("ShaderNodeMix", share, a, b, options={"data_type": kind})

    def repeat(
        self, times: "Out | int", body: Callable[..., list[Out]], **state: tuple[str, Value]
    ) -> list[Out]:
        """A repeat zone. Each keyword is a socket's type and first value; `body` gives the next values."""
        # The stubs let these two nodes have only the sockets that they start with.
        start: Any = self.place("GeometryNodeRepeatInput", times)
        end: Any = self.place("GeometryNodeRepeatOutput")
        start.pair_with_output(end)
        end.repeat_items.clear()
        for name, (kind, value) in state.items():
            end.repeat_items.new(kind, name)
            if value is not None:
                self.feed(start.inputs[name], value)
        for name, value in zip(state, body(*(Out(self, start.outputs[name]) for name in state)), strict=True):
            self.feed(end.inputs[name], value)
        self.move_last(end)
        return [Out(self, end.outputs[name]) for name in state]

    def move_last(self, node: Node) -> None:
        """For one that is fed by nodes added after it, as `arrange` wants those first."""
        self._added.append(self._added.pop(self._added.index(node)))

    @contextlib.contextmanager
    def frame(self, label: str) -> Iterator[None]:
        """Puts the nodes that are added inside the `with` block in a frame."""
        self._frame = self.tree.nodes.new("NodeFrame")
        self._frame.label, self._frame.select = label, False
        yield
        self._frame = None

    def finish(self, origin: tuple[float, float] = (0, 0)) -> None:
        """Lays out the nodes that were added, to the right of `origin`."""
        arrange(self.tree, self._added, origin)
