"""Writes node trees as formulas: `bent = view + slope * (ior - 1)`."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from .arrange import arrange

_VECTORS = {"VECTOR", "INT_VECTOR", "RGBA"}


def _usable(sockets: Any, key: int | str) -> Any:
    """By position or name among the sockets that the node shows. Its other modes reuse the names."""
    shown = [socket for socket in sockets if socket.enabled]
    if isinstance(key, int):
        return shown[key]
    for socket in shown:
        if key.replace("_", " ").lower() == socket.name.lower():
            return socket
    raise KeyError(f"{key} is not one of {[socket.name for socket in shown]}")


def _is_vector(value: Any) -> bool:
    return value.socket.type in _VECTORS if isinstance(value, Out) else isinstance(value, tuple)


class Out:
    """An output socket. Arithmetic on it adds nodes, and `out["Name"]` is another output of its node."""

    def __init__(self, tree: "Tree", socket: Any) -> None:
        self.tree = tree
        self.socket = socket

    @property
    def node(self) -> Any:
        return self.socket.node

    def __getitem__(self, key: int | str) -> "Out":
        return Out(self.tree, _usable(self.node.outputs, key))

    def __add__(self, other: Any) -> "Out":
        return self.tree.math("ADD", self, other)

    def __sub__(self, other: Any) -> "Out":
        return self.tree.math("SUBTRACT", self, other)

    def __rsub__(self, other: Any) -> "Out":
        return self.tree.math("SUBTRACT", other, self)

    def __mul__(self, other: Any) -> "Out":
        if _is_vector(self) == _is_vector(other):
            return self.tree.math("MULTIPLY", self, other)
        vector, scale = (self, other) if _is_vector(self) else (other, self)
        return self.tree.math("SCALE", vector, scale)

    def __truediv__(self, other: Any) -> "Out":
        return self.tree.math("DIVIDE", self, other)

    def __rtruediv__(self, other: Any) -> "Out":
        return self.tree.math("DIVIDE", other, self)

    def __pow__(self, other: Any) -> "Out":
        return self.tree.math("POWER", self, other)

    def __neg__(self) -> "Out":
        return self * -1.0

    def __gt__(self, other: Any) -> "Out":
        return self.tree.math("GREATER_THAN", self, other)

    def __lt__(self, other: Any) -> "Out":
        return self.tree.math("LESS_THAN", self, other)

    __radd__ = __add__
    __rmul__ = __mul__

    def dot(self, other: Any) -> "Out":
        return self.tree.math("DOT_PRODUCT", self, other)

    def length(self) -> "Out":
        return self.tree.math("LENGTH", self)

    def unit(self) -> "Out":
        return self.tree.math("NORMALIZE", self)

    def parts(self) -> tuple["Out", "Out", "Out"]:
        split = self.tree.add("ShaderNodeSeparateXYZ", self)
        return split[0], split[1], split[2]

    def ramp(self, start: Any, end: Any, low: Any = 0.0, high: Any = 1.0) -> "Out":
        """Goes smoothly from `low` to `high` as the value goes from `start` up to `end`."""
        options = {"interpolation_type": "SMOOTHSTEP"}
        return self.tree.add("ShaderNodeMapRange", self, start, end, low, high, options=options)


class Tree:
    """Adds nodes to a tree, in labelled frames."""

    def __init__(self, tree: Any) -> None:
        self.tree = tree
        self._frame: Any = None
        self._added: list[Any] = []

    def add(self, kind: str, *values: Any, options: dict[str, Any] | None = None, **named: Any) -> Out:
        """Adds a node and gives its first output. Inputs are Outs or plain values; None skips one."""
        node = self.place(kind, *values, options=options, **named)
        return Out(self, _usable(node.outputs, 0))

    def place(self, kind: str, *values: Any, options: dict[str, Any] | None = None, **named: Any) -> Any:
        """Like `add`, for a node that may have no output. Gives the node."""
        node = self.tree.nodes.new(kind)
        node.parent, node.select = self._frame, False
        self._added.append(node)
        for name, value in (options or {}).items():
            setattr(node, name, value)
        inputs: list[tuple[Any, Any]] = [*enumerate(values), *named.items()]
        for key, value in inputs:
            if value is not None:
                self.feed(_usable(node.inputs, key), value)
        return node

    def feed(self, socket: Any, value: Any) -> None:
        if isinstance(value, Out):
            self.tree.links.new(value.socket, socket)
        elif socket.type == "VECTOR" and not isinstance(value, tuple):
            socket.default_value = (value,) * len(socket.default_value)
        elif socket.type == "RGBA":
            socket.default_value = (*value, 1.0)[:4]
        else:
            socket.default_value = value

    def group(self, node_tree: Any, *values: Any, **named: Any) -> Out:
        kind = self.tree.bl_idname.replace("Tree", "Group")
        out = self.add(kind, *values, options={"node_tree": node_tree}, **named)
        out.node.width = 190
        return out

    def math(self, operation: str, *values: Any) -> Out:
        kind = "ShaderNodeVectorMath" if any(map(_is_vector, values)) else "ShaderNodeMath"
        return self.add(kind, *values, options={"operation": operation})

    def vector(self, x: Any, y: Any, z: Any = 0.0) -> Out:
        return self.add("ShaderNodeCombineXYZ", x, y, z)

    def mix(self, share: Any, a: Any, b: Any) -> Out:
        """From `a` to `b`: two shaders, colours, vectors or numbers."""
        kinds = {value.socket.type if isinstance(value, Out) else type(value) for value in (a, b)}
        if "SHADER" in kinds:
            return self.add("ShaderNodeMixShader", share, a, b)
        kind = "VECTOR" if "VECTOR" in kinds else "RGBA" if kinds & {"RGBA", tuple} else "FLOAT"
        return self.add("ShaderNodeMix", share, a, b, options={"data_type": kind})

    def repeat(self, times: int, body: Callable[..., list[Out]], **state: tuple[str, Any]) -> list[Out]:
        """A repeat zone. Each keyword is a socket's type and first value; `body` gives the next values."""
        start, end = self.place("GeometryNodeRepeatInput", times), self.place("GeometryNodeRepeatOutput")
        start.pair_with_output(end)
        end.repeat_items.clear()
        for name, (kind, value) in state.items():
            end.repeat_items.new(kind, name)
            if value is not None:
                self.feed(start.inputs[name], value)
        for name, value in zip(state, body(*(Out(self, start.outputs[name]) for name in state)), strict=True):
            self.feed(end.inputs[name], value)
        self._added.append(self._added.pop(self._added.index(end)))
        return [Out(self, end.outputs[name]) for name in state]

    @contextlib.contextmanager
    def frame(self, label: str) -> Iterator[None]:
        self._frame = self.tree.nodes.new("NodeFrame")
        self._frame.label, self._frame.select = label, False
        yield
        self._frame = None

    def finish(self, origin: tuple[float, float] = (0, 0)) -> None:
        """Lays out the nodes that were added, to the right of `origin`."""
        arrange(self._added, self.tree.links, origin)
